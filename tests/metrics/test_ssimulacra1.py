from functools import partial

import numpy as np
import pytest
from metrics.test_ssimulacra2 import make_pair

import noticeable as nt
from noticeable.imaging.convert import to_linear
from noticeable.imaging.image import Colour, Image, Transfer
from noticeable.support.errors import InputError

score = partial(nt.score, metric="ssimulacra1")

# Both tables are from ssimulacra_main of Debian's libjxl-devtools 0.7.0, which prints eight decimals.
REAL_PAIRS = {
    "city-jpeg40": 0.04946255,
    "night-avif60": 0.00780181,
    "graph-avif60": 0.00776080,
    "beam-jpeg97": 0.00071936,
    "report-jpeg97": 0.00494887,
    "small-jpeg40": 0.04431462,
    "tiny-jpeg97": 0.00153438,
}
BUILT_PAIRS = [
    ((8, 8, np.uint8), 0.00215965),
    ((9, 15, np.uint8), 0.00331117),
    ((61, 38, np.uint16), 0.02186557),
    ((8, 301, np.uint8), 0.00282316),
    ((253, 259, np.uint8), 0.02415758),
]


@pytest.mark.parametrize("name", REAL_PAIRS)
def test_real_images_agree_with_libjxl(data, name):
    pair = data / "pairs" / f"{name.partition('-')[0]}.png", data / "pairs" / f"{name}.png"
    assert score(*pair) == pytest.approx(REAL_PAIRS[name], abs=1e-6)


@pytest.mark.parametrize(("arguments", "expected"), BUILT_PAIRS)
def test_odd_sizes_and_depths_agree_with_libjxl(arguments, expected):
    assert score(*make_pair(*arguments)) == pytest.approx(expected, abs=1e-6)


def test_neither_threads_nor_reuse_change_a_score():
    original, encoded = make_pair(90, 130)
    expected, scorer = score(original, encoded, threads=1), nt.Scorer(original, "ssimulacra1", threads=3)
    assert [scorer(encoded), scorer(original), scorer(encoded)] == [expected, 0, expected]


def test_scores_run_from_a_perfect_copy_to_the_opposite():
    original = make_pair(70, 90)[0]
    assert score(original, original.astype(np.uint16) * 257) == 0
    checks = (np.indices((64, 64)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert score(checks, 255 - checks) == 1


def test_the_colour_description_counts():
    pair = make_pair(70, 90)
    linear = [Image(to_linear(Image(pixels)), Colour(transfer=Transfer.LINEAR)) for pixels in pair]
    assert score(*linear) == pytest.approx(score(*pair), abs=1e-4)


def test_overflow_is_refused():
    grey, glaring = (Image(np.full((20, 20, 3), value, np.float32)) for value in (0.5, 1e30))
    with pytest.raises(InputError, match="overflow"):
        score(grey, glaring)
