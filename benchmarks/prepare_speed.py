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

REFERENCES = 50


def write_sources(folder):
    """The shared images, and mirror images of as many as it takes."""
    paths = sorted(Path(os.environ["NOTICEABLE_DATA"], "images").glob("*/*.png"))
    for number, path in zip(range(REFERENCES), paths * 2, strict=False):
        pixels = nt.read_image(path).pixels[:, :: 1 if number < len(paths) else -1]
        nt.write_image(Image(np.ascontiguousarray(pixels)), folder / path.parent.name / f"{number}.png")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        images, folder = Path(scratch, "images"), Path(scratch, "study")
        write_sources(images)
        for metric in ("ssimulacra2", "ssimulacra2-exact"):
            nt.score(*[next(images.rglob("*.png"))] * 2, metric=metric)
        ours = run_noticeable("prepare", images, folder)
        with Study.open(folder) as study:
            crops = [study.read_stimulus(one.stimulus) for one in catalogue.originals(study).values()]
            ladders = study.settings.levels.codecs
    tasks = [(crop, CODECS[name], quality) for crop in crops for name in ladders for quality in ladders[name]]
    wall, cpu = time.perf_counter(), time.process_time()
    map_tasks(lambda task: task[1].encode(task[0], task[2]), tasks)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{len(tasks)} encodes alone, on {available_cores()} cores: {wall:.1f} s, {cpu:.1f} s of CPU")
    print(
        f"prepare: {ours}; {ours.seconds / wall:.2f} times their time, {ours.cpu_seconds / cpu:.2f} times "
        "their CPU"
    )


if __name__ == "__main__":
    main()
