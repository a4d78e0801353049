import subprocess
import sys

import pytest

SCRIPT = """
import resource, signal, threading
from noticeable.support.crashes import reporting_crashes, working_on
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with reporting_crashes():
    with working_on("finished.png"):
        beside = working_on("beside.png")
    (other := threading.Thread(target=beside.__enter__)).start()
    other.join()
    with working_on("bad 1.tif"):
        {end}
"""


@pytest.mark.parametrize(
    ("end", "said"),
    [
        ("signal.raise_signal(signal.SIGABRT)", "Error: bad 1.tif: the work on it crashed (Aborted)"),
        ("signal.raise_signal(signal.SIGKILL)", "Error: killed while at work on bad 1.tif, beside.png"),
        ("raise SystemExit(2)", ""),
    ],
    ids=["crash", "kill", "exit"],
)
def test_a_dead_process_still_names_its_work(end, said):
    died = subprocess.run([sys.executable, "-c", SCRIPT.format(end=end)], capture_output=True, text=True)
    assert died.stderr.partition(". ")[0] == said
