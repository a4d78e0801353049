"""SSIMULACRA 2's speed and memory, beside its peers.

    python benchmarks/ssimulacra2.py IMAGE [--rounds N]

IMAGE is tiled or cut to 1080p and 4K, and scored against a JPEG of itself. The peers are optional:
VSZIP_PYTHON names an interpreter with `vapoursynth-vszip`, and LIBJXL_SSIMULACRA2 libjxl's tool.
Contenders take turns, so that a busy machine slows them alike.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from timing import make_pair, race, timed

import noticeable as nt
from noticeable.support.parallel import available_cores

METRICS = ("ssimulacra2", "ssimulacra2-exact")
# A child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6)
"""


def start_vszip(pair, folder, stack):
    paths = [folder / "original.npy", folder / "encoded.npy"]
    for path, pixels in zip(paths, pair, strict=True):
        np.save(path, pixels)
    command = [os.environ["VSZIP_PYTHON"], Path(__file__).with_name("ssimulacra2_vszip.py"), *paths]
    peer = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    def score_once():
        peer.stdin.write(b"\n")
        peer.stdin.flush()
        return tuple(map(float, peer.stdout.readline().split()))

    return score_once


def our_contenders(pair, clock, threads):
    contenders = {}
    for metric in METRICS:
        contenders[f"{metric}, pair"] = partial(timed, clock, nt.score, *pair, metric=metric, threads=threads)
        contenders[f"{metric}, Scorer"] = partial(timed, clock, nt.Scorer(pair[0], metric, threads), pair[1])
    return contenders


def whole_processes(image, folder):
    tools = {"noticeable score": [Path(sys.executable).with_name("noticeable"), "score"]}
    if "LIBJXL_SSIMULACRA2" in os.environ:
        tools["libjxl"] = [os.environ["LIBJXL_SSIMULACRA2"]]
    print(f"\n{'Whole process, from PNG files':<34}{'best s':>9}{'peak MB':>9}")
    for size, (width, height) in {"1080p": (1920, 1080), "4K": (3840, 2160)}.items():
        paths = [folder / "original.png", folder / "encoded.png"]
        for path, pixels in zip(paths, make_pair(image, width, height), strict=True):
            Image.fromarray(pixels).save(path)
        for name, tool in tools.items():
            command = [sys.executable, "-c", MEASURE, *tool, *paths]
            runs = np.array([subprocess.check_output(command).split() for _ in range(5)], float)
            print(f"{f'{name}, {size}':<34}{runs[:, 0].min():9.2f}{runs[:, 1].max():9.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("image", type=Path)
    parser.add_argument("--rounds", type=int, default=50)
    options = parser.parse_args()
    pair = make_pair(options.image, 1920, 1080)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        peers = {"vszip": start_vszip(pair, folder, stack)} if "VSZIP_PYTHON" in os.environ else {}
        contenders = peers | our_contenders(pair, time.process_time, 1)
        race("1080p, one thread, CPU time", contenders, options.rounds, against="vszip")
        cores = available_cores()
        race(
            f"1080p, {cores} threads, wall time",
            our_contenders(pair, time.perf_counter, cores),
            options.rounds,
        )
        whole_processes(options.image, folder)


if __name__ == "__main__":
    main()
