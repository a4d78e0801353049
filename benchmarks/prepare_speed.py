"""Preparing 50 references of 12 conditions as a whole process, beside its encoders alone."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from processes import run_noticeable

import noticeable as nt
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.image import Image
from noticeable.study import catalogue
from noticeable.study.folder import Study
from noticeable.support.parallel import available_cores, map_tasks

REFERENCES, ROUNDS = 50, 3


def write_sources(folder):
    """The shared images, and mirror images of as many as it takes."""
    paths = sorted(Path(os.environ["NOTICEABLE_DATA"], "images").glob("*/*.png"))
    for number, path in zip(range(REFERENCES), paths * 2, strict=False):
        pixels = nt.read_image(path).pixels[:, :: 1 if number < len(paths) else -1]
        nt.write_image(Image(np.ascontiguousarray(pixels)), folder / path.parent.name / f"{number}.png")


def time_encoders(folder):
    """The seconds that the study's encodes take, with nothing else to do."""
    with Study.open(folder) as study:
        crops = [study.read_stimulus(one.stimulus) for one in catalogue.originals(study).values()]
        ladders = study.settings.levels.codecs
    tasks = [(crop, CODECS[name], quality) for crop in crops for name in ladders for quality in ladders[name]]
    start = time.perf_counter()
    map_tasks(lambda task: task[1].encode(task[0], task[2]), tasks)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as scratch:
        images, ratios = Path(scratch, "images"), []
        write_sources(images)
        for metric in ("ssimulacra2", "ssimulacra2-exact"):
            nt.score(*[next(images.rglob("*.png"))] * 2, metric=metric)
        # By turns, since a machine's speed drifts.
        for number in range(ROUNDS):
            folder = Path(scratch, f"study {number}")
            ours, alone = run_noticeable("prepare", images, folder), time_encoders(folder)
            ratios.append(ours.seconds / alone)
            print(f"prepare: {ours}; its encoders alone: {alone:.1f} s", flush=True)
    print(f"The median on {available_cores()} cores is {np.median(ratios):.2f} times the encoders' time.")


if __name__ == "__main__":
    main()
