"""How long `noticeable report` takes as a whole process: python benchmarks/report_speed.py [STUDY...]

Without a study, on 50 references under each protocol, with simulated answers and the default metrics.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from processes import run_noticeable

import noticeable as nt

ANSWERS = {"pair": 2400, "rating": 3000, "aic3": 12_000, "staircase": 6000}


def simulated_studies(folder):
    for number in range(50):
        rng = np.random.default_rng(number)
        blocks = rng.integers(30, 226, (20, 27, 3)).repeat(12, 0).repeat(12, 1)
        file = folder / "images" / f"category {number % 7}" / f"{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.uint8(blocks + rng.integers(-6, 7, (240, 324, 1)))).save(file)
    for protocol, answers in ANSWERS.items():
        nt.prepare(folder / "images", folder / protocol, protocol=protocol)
        nt.simulate(folder / protocol, answers=answers)
        yield folder / protocol


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for study in [*map(Path, sys.argv[1:])] or simulated_studies(Path(scratch)):
            # The better of two, since the first may compile.
            cost = min(run_noticeable("report", study, cores=2) for _ in range(2))
            size = (study / "report" / "index.html").stat().st_size / 1e6
            print(f"{study.name:<20}{cost}, a page of {size:.1f} MB")
