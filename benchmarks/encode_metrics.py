"""Fits the lines that lend SSIMULACRA 2's first guess to other metrics, and counts encodes on other images.

NOTICEABLE_DATA=... python benchmarks/encode_metrics.py fit|count METRIC...
"""

import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import skimage.data

from noticeable.corpus.guess import USUAL_SCORE, Guesser, opened, straightened
from noticeable.corpus.search import SettingSearch
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.convert import flatten, to_srgb8
from noticeable.imaging.read import from_array, read_image
from noticeable.metrics.registry import get_metric

LOSSY = [CODECS[name] for name in ("jpeg", "webp", "avif", "jxl")]
FOREIGN = ("rocket", "immunohistochemistry", "camera", "logo")
SIDE = 192


class Crop:
    def __init__(self, pixels):
        top, left = ((side - SIDE) // 2 for side in pixels.shape[:2])
        self.image = from_array(pixels[top : top + SIDE, left : left + SIDE].copy())
        self.guesser = Guesser.of(self.image)
        self._decoded = cache(
            lambda codec, quality: codec.decode(codec.encode(self.image, quality), self.image)
        )
        self._scorer = cache(lambda metric: get_metric(metric).scorer(self.image, threads=1))
        self.signed = cache(self._signed)

    def _signed(self, metric, codec, quality):
        score = self._scorer(metric)(self._decoded(codec, quality))
        return score if get_metric(metric).higher_is_better else -score

    def near(self, codec, score):
        """The quality that is guessed to have this SSIMULACRA 2 score, and its straightened guess."""
        mean = self.guesser.guess(codec, "ssimulacra2").mean
        place = np.abs(mean - straightened(score)).argmin()
        return codec.distinct_qualities[place], mean[place]


def fit(crops, metric):
    lines = []
    for crop in crops:
        for codec in LOSSY:
            qualities, guessed = zip(*(crop.near(codec, score) for score in (60, 85)), strict=True)
            found = [opened(get_metric(metric), crop.signed(metric, codec, one)) for one in qualities]
            lines.append(np.polyfit(np.array(guessed) - straightened(USUAL_SCORE), found, 1)[::-1])
    print(f'    "{metric}": {tuple(np.median(lines, axis=0).round(2).tolist())},', flush=True)


def encodes(crop, metric, codec, target, guess):
    search = SettingSearch(
        lambda quality: crop.signed(metric, codec, quality), codec.distinct_qualities, guess
    )
    return sum(iter(lambda: search.step(target), False))


def count(crops, metric):
    """Until two neighbouring qualities enclose a target: the score of a fair JPEG, and of a good one."""
    counts = [
        [encodes(crop, metric, codec, target, guess) for guess in (crop.guesser.guess(codec, metric), None)]
        for crop in crops
        for target in (crop.signed(metric, LOSSY[0], quality) + 1e-9 for quality in (55, 88))
        for codec in LOSSY
    ]
    print("{}: {:.1f} encodes, and {:.1f} with no guess".format(metric, *np.mean(counts, axis=0)), flush=True)


if __name__ == "__main__":
    task, *metrics = sys.argv[1:]
    if task == "fit":
        paths = sorted(Path(os.environ["NOTICEABLE_DATA"]).glob("images/*/*.png"))[1::4]
        crops = [Crop(to_srgb8(flatten(read_image(path), 1))) for path in paths]
    else:
        crops = [Crop(getattr(skimage.data, name)()) for name in FOREIGN]
    for name in metrics:
        {"fit": fit, "count": count}[task](crops, name)
