"""Time and memory at the usual size and at ten times it: python benchmarks/growth.py [score|scale|prepare]...

Each is a whole process. A tiny job shows what starting up costs.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from processes import run_noticeable


def picture(seed, width, height):
    rng = np.random.default_rng(seed)
    blocks = (
        rng.integers(30, 226, (height // 12 + 1, width // 12 + 1, 3), np.uint8).repeat(12, 0).repeat(12, 1)
    )
    return Image.fromarray(blocks[:height, :width] + rng.integers(0, 12, (height, width, 1), np.uint8))


def score(folder, pixels):
    height = round((pixels * 9 / 16) ** 0.5)
    original = picture(0, pixels // height, height)
    original.save(folder / "original.png", compress_level=1)
    original.save(folder / "encoded.jpg")
    return "score", folder / "original.png", folder / "encoded.jpg"


def scale(folder, count):
    """500 answers to a reference, from 24 simulated observers."""
    from simulated_studies import ladder_study

    answers, _ = ladder_study(np.random.default_rng(0), references=count // 500, answers=500, observers=24)
    answers.to_csv(folder / "answers.csv", index=False)
    return "scale", folder / "answers.csv", "-o", folder / "scale.tsv"


def prepare(folder, references):
    """Small pictures, on which the bookkeeping shows beside the encoders."""
    (folder / "images").mkdir()
    for seed in range(references):
        picture(seed, 64, 48).save(folder / "images" / f"{seed}.png")
    return "prepare", folder / "images", folder / "study"


# The unit, a tiny size and the usual one.
JOBS = {
    "score": (score, "pixels", 10_000, 1920 * 1080),
    "scale": (scale, "answers", 500, 10_000),
    "prepare": (prepare, "references", 1, 30),
}


def cost_of(job, size):
    # A child's peak memory starts at its parent's, so the inputs are made in a process of their own.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as maker:
        return run_noticeable(*maker.submit(job, Path(scratch), size).result(), cores=2)


if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        job, unit, tiny, usual = JOBS[name]
        # The first run may compile.
        _, start, small, large = (cost_of(job, size) for size in (tiny, tiny, usual, 10 * usual))
        for size, cost in ((tiny, start), (usual, small), (10 * usual, large)):
            print(f"{name:<8}{size:>12,} {unit:<11}{cost}")
        time, memory = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
        print(f"{'':<8}ten times the job takes {time:.1f}× the CPU time and {memory:.1f}× the memory")
