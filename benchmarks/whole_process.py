"""What a command costs, start-up included. Linux only."""

import subprocess
import sys

# Memory is measured by a small parent, since a child inherits its parent's high-water mark.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = used.ru_utime + used.ru_stime
print(f"{time.perf_counter() - start:.1f} s ({cpu:.2f} s of CPU), {used.ru_maxrss / 1024:.0f} MB", end="")
"""


def cost(command):
    return subprocess.check_output([sys.executable, "-c", _MEASURE, *command], text=True)
