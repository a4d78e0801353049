"""How many encodes the search takes, and how close it comes to the smallest file, on held-out images.

NOTICEABLE_DATA=... python benchmarks/encode_search.py CACHE_FOLDER

Each image is searched with a guess that was fitted without it and without anything cut from it.
"""

import math
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import skimage.data
from encode_fit import fit
from encode_tables import KNOTS, Picture, training_pictures, whole_pictures

from noticeable.corpus.guess import LOG_SIZE, Guesser
from noticeable.corpus.search import SettingSearch
from noticeable.corpus.smallest import Contest, Target
from noticeable.imaging.codecs import CODECS, FILE_CODECS
from noticeable.imaging.read import decode_image, from_array
from noticeable.imaging.writable import writable
from noticeable.metrics.registry import get_metric

WINDOW = 2
FOREIGN = [
    "astronaut",
    "coffee",
    "chelsea",
    "immunohistochemistry",
    "camera",
    "rocket",
    "coins",
    "page",
    "gravel",
]
BITRATES = ((0.3, 0.6, 1.2), (0.5, 1.0, 2.0))

FOLDER = Path(sys.argv[1])
TRAINING = training_pictures(FOLDER)


@cache
def constants_without(source: str) -> dict:
    return fit([picture for picture in TRAINING if picture.source != source])


def guesser_for(picture: Picture) -> Guesser:
    return Guesser.of(picture.image, constants_without(picture.source))


def targets_for(number: int) -> np.ndarray:
    """One in each ten points from 60 to 90, and others for each image."""
    return np.array([60, 70, 80]) + number * 3.7 % 10


def search(picture: Picture, codec: str, target: float, guesser: Guesser | None) -> list[tuple[int, float]]:
    """The size and score of each encode made."""
    made = []
    guess = guesser and guesser.guess(CODECS[codec], "ssimulacra2")
    finder = SettingSearch(
        lambda quality: made.append(picture.measure(codec, quality)) or made[-1][1],
        CODECS[codec].distinct_qualities,
        guess,
    )
    while finder.step(target, WINDOW):
        pass
    return made


def lands(made: list[tuple[int, float]], target: float) -> bool:
    return any(target <= score < target + WINDOW for _, score in made)


def smallest(made: list[tuple[int, float]], target: float) -> float:
    return min((size for size, score in made if score >= target), default=math.inf)


def every_encode(picture: Picture, codec: str) -> list[tuple[int, float]]:
    return [picture.measure(codec, quality) for quality in CODECS[codec].qualities]


def count_encodes(title: str, pictures: list[Picture]) -> None:
    found = defaultdict(list)
    for number, picture in enumerate(pictures):
        guesser = guesser_for(picture)
        for codec in picture.codecs:
            for target in targets_for(number):
                made = search(picture, codec, target, guesser)
                found[codec].append((len(made), lands(made, target), smallest(made, target) == math.inf))
    print(f"{title} ({len(pictures)}): encodes, share in the window, share out of the codec's reach")
    for codec, rows in found.items():
        print(f"  {codec:5}", *(f"{value:.2f}" for value in np.mean(rows, axis=0)))


def compare_with_every_setting(pictures: list[Picture]) -> None:
    print(f"Against every setting ({len(pictures)} images, targets 60 to 90)")
    for codec in KNOTS:
        counts, landed, excess = [], [], []
        for picture in pictures:
            guesser, every = guesser_for(picture), every_encode(picture, codec)
            for target in range(60, 91):
                made = search(picture, codec, target, guesser)
                counts.append((len(made), len(search(picture, codec, target, None))))
                landed += [lands(made, target)] * lands(every, target)
                if smallest(made, target) < math.inf:
                    excess.append(smallest(made, target) / smallest(every, target) - 1)
        guided, plain = np.mean(counts, axis=0)
        print(
            f"  {codec:5} {guided:.2f} encodes ({plain:.2f} with no guess), "
            f"in the window {np.mean(landed):.1%} of the time that a setting is, "
            f"{np.mean(excess):.1%} larger (90th centile {np.quantile(excess, 0.9):.1%})"
        )


def count_for_bitrates(pictures: list[Picture]) -> None:
    rows = [
        [ladder(picture, codec, bitrates, guesser) for guesser in (guesser_for(picture), None)]
        for picture in pictures
        for codec in KNOTS
        for bitrates in BITRATES
    ]
    for title, (encodes, nearest) in zip(("With", "Without"), np.mean(rows, axis=0), strict=True):
        print(f"{title} the guess: {encodes:.2f} encodes a bitrate, and {nearest:.1%} are the nearest of all")


def ladder(
    picture: Picture, codec: str, bitrates: tuple[float, ...], guesser: Guesser | None
) -> tuple[float, float]:
    qualities, made = CODECS[codec].qualities, []
    sizes = {quality: math.log(picture.measure(codec, quality)[0]) for quality in qualities}
    guess = guesser and guesser.guess(CODECS[codec], LOG_SIZE)
    finder = SettingSearch(
        lambda quality: made.append(quality) or sizes[quality], CODECS[codec].distinct_qualities, guess
    )
    goals = np.log(np.array(bitrates[::-1]) * picture.image.width * picture.image.height / 8)
    hits = [
        abs(sizes[finder.nearest(goal)] - goal) == min(abs(size - goal) for size in sizes.values())
        for goal in goals
    ]
    return len(made) / len(goals), np.mean(hits)


def compare_all_codecs(pictures: list[Picture]) -> None:
    metric, codecs, counts, excess = get_metric("ssimulacra2"), list(FILE_CODECS.values()), [], []
    for number, picture in enumerate(pictures):
        image, score = picture.image, metric.scorer(picture.image, threads=1)
        lossless = [(len(one.encode_lossless(image, e)), 100) for one in codecs for e in one.lossless_efforts]
        every = lossless + [encode for codec in KNOTS for encode in every_encode(picture, codec)]
        for target in targets_for(number):
            goal = Target(metric, target, WINDOW)
            contest = Contest(
                writable(image), codecs, goal, lambda data, score=score: score(decode_image(data)), 1
            )
            contest.search(guesser_for(picture))
            counts += [len(contest.entrants[codec].sizes) for codec in KNOTS]
            excess.append(len(contest.best.data) / smallest(every, target) - 1)
    print(
        f"All codecs at once: {np.mean(counts):.2f} encodes each, "
        f"{np.mean(excess):.1%} larger, at most {max(excess):.1%}"
    )


if __name__ == "__main__":
    whole = whole_pictures(FOLDER)
    small = [picture for picture in whole if picture.image.pixels.size <= 1_500_000]
    count_encodes("Shared images and samples", small)
    count_encodes(
        "Over a million pixels", [picture for picture in whole if picture.image.pixels.size > 1_500_000]
    )
    count_encodes("HDR crops", [picture for picture in TRAINING if picture.image.colour.is_hdr])
    arrays = {f"skimage-{name}": getattr(skimage.data, name)() for name in FOREIGN}
    count_encodes("scikit-image", [Picture(name, name, from_array(a), FOLDER) for name, a in arrays.items()])
    compare_with_every_setting(small[::5])
    count_for_bitrates(small[::5])
    compare_all_codecs(small[::5])
