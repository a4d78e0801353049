"""What the metrics' benchmarks share: a pair of images, and a race in which contenders take turns."""

import io
import statistics
import time
from functools import partial

import numpy as np
from PIL import Image


def make_pair(path, width=1920, height=1080):
    """The image tiled or cut to size, and a JPEG of that, as uint8 RGB."""
    pixels = np.asarray(Image.open(path).convert("RGB"))
    original = np.tile(pixels, (-(-height // pixels.shape[0]), -(-width // pixels.shape[1]), 1))
    original = np.ascontiguousarray(original[:height, :width])
    jpeg = io.BytesIO()
    Image.fromarray(original).save(jpeg, "JPEG", quality=75)
    return original, np.asarray(Image.open(jpeg))


def timed(clock, function, *arguments, **options):
    start = clock()
    score = function(*arguments, **options)
    return clock() - start, score


def on_cpu(function, *arguments, **options):
    """A contender that is timed by this process's CPU time, which a busy machine disturbs least."""
    return partial(timed, time.process_time, function, *arguments, **options)


def race(title, contenders, rounds, against=None):
    """Print each contender's times and score, and return the best times in seconds.

    A contender is a function that gives seconds and a score. The last column is its best time over
    that of the one named `against`.
    """
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            results[name].append(contender())
    best = {name: min(seconds for seconds, _ in runs) for name, runs in results.items()}
    print(f"\n{title:<34}{'best ms':>9}{'median':>9}{'score':>12}{f'  ÷ {against}' * (against in best)}")
    for name, runs in results.items():
        median = statistics.median(seconds for seconds, _ in runs)
        ratio = f"{best[name] / best[against]:9.2f}" if against in best else ""
        print(f"{name:<34}{best[name] * 1000:9.2f}{median * 1000:9.2f}{runs[0][1]:12.6f}{ratio}")
    return best
