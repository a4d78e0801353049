"""How long `scale` takes with 1,000 resamples, beside its peers, and how it grows. Linux only.

NOTICEABLE_PEERS names a Python that has evalica, choix and pandas; NOTICEABLE_DATA the public answers.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_studies import choose

import noticeable as nt

RESAMPLES = 1000
SIZES = {
    "50 scales of 10, 2,400 answers": (50, 10, 2400),
    "1 scale of 300, 100,000 answers": (1, 300, 100_000),
}
# Memory is measured by a small parent, since a child inherits its parent's high-water mark.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print((
    f"{time.perf_counter() - start:.1f} s, "
    f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB"
))
"""


def random_pairs(references, conditions, count, ties=0.0):
    rng = np.random.default_rng(0)
    jnd, names = (
        rng.uniform(0, 3, (references, conditions)),
        np.array([f"c{index}" for index in range(conditions)]),
    )
    reference, a = np.arange(count) % references, rng.integers(conditions, size=count)
    b = (a + rng.integers(1, conditions, count)) % conditions
    better = choose(jnd[reference, b] - jnd[reference, a], rng, ties)
    observer = rng.integers(max(count // 1000, 30), size=count)
    return pd.DataFrame(
        {"reference": reference, "a": names[a], "b": names[b], "better": better, "observer": observer}
    )


def cpu_seconds(answers, **options):
    times = []
    for _ in range(4):
        start = time.process_time()
        nt.scale(answers, resamples=RESAMPLES, **options)
        times.append(time.process_time() - start)
    return min(times)


def beside_the_peers(folder):
    for name, size in SIZES.items():
        answers = random_pairs(*size)
        answers.to_csv(folder / "answers.csv", index=False)
        peers = {}
        for peer in ("evalica", "choix"):
            script = Path(__file__).with_name("scale_peers.py")
            command = [os.environ["NOTICEABLE_PEERS"], script, peer, folder / "answers.csv", str(RESAMPLES)]
            peers[peer] = float(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        print(f"{name}: " + ", ".join(f"{peer} {seconds:.1f} s" for peer, seconds in peers.items()))
        for intervals in ("auto", "answers", "questions"):
            ours = cpu_seconds(answers, intervals=intervals)
            ratios = ", ".join(f"{seconds / ours:.1f}× {peer}" for peer, seconds in peers.items())
            print(f"  intervals={intervals}: {ours:.2f} s, {ratios}", flush=True)


def whole_command(label, files, folder):
    command = [sys.executable, "-m", "noticeable", "scale", *files, "-o", folder / "scale.tsv"]
    print(
        f"{label}: {subprocess.check_output([sys.executable, '-c', MEASURE, *command], text=True)}",
        end="",
        flush=True,
    )


def main(folder):
    cores = os.sched_getaffinity(0)
    if "NOTICEABLE_PEERS" in os.environ:
        os.sched_setaffinity(0, {min(cores)})
        beside_the_peers(folder)
        os.sched_setaffinity(0, cores)
    public = sorted(Path(os.environ["NOTICEABLE_DATA"], "answers").glob("jpeg-ai-sdr25-*"))
    whole_command(f"The public AIC-3 answers on {len(cores)} cores", public, folder)
    for count in (200_000, 1_000_000, 2_000_000):
        random_pairs(100, 25, count, ties=0.2).to_csv(folder / "answers.csv", index=False)
        whole_command(f"{count:,} answers, 100 scales of 25", [folder / "answers.csv"], folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
