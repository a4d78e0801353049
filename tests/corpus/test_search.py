import math

import numpy as np
import pytest
import skimage.data
from encode_metrics import Crop, encodes
from hypothesis import given
from hypothesis import strategies as st

from noticeable.corpus.guess import LOG_SIZE, Guess, Guesser
from noticeable.corpus.search import SettingSearch
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.read import from_array
from noticeable.metrics.registry import get_metric


@given(st.lists(st.floats(0.01, 10), min_size=2, max_size=100), st.floats(-10, 600), st.booleans())
def test_finds_the_nearest_setting_of_any_rising_measure_however_wrong_the_guess(rises, target, guessing):
    values = [sum(rises[: index + 1]) for index in range(len(rises))]
    guess = Guess(np.linspace(0, 50, len(values)), np.eye(len(values)) + 1) if guessing else None
    found = SettingSearch(values.__getitem__, range(len(values)), guess).nearest(target)
    assert abs(values[found] - target) == min(abs(value - target) for value in values)


@pytest.mark.parametrize("clamp", [31, 100])
@pytest.mark.parametrize("targets", [(90, 80, 72), (72, 90), (120, 75)])
def test_a_dial_that_runs_backwards_gives_the_same_levels(clamp, targets):
    def quantised(step):
        return 100 - min(step, clamp)

    for dial in (range(1, 101), range(100, 0, -1)):
        search = SettingSearch(quantised, dial)
        assert [search.nearest(target) for target in targets] == [max(100 - one, 1) for one in targets]


@pytest.mark.parametrize(
    ("measure", "levels"),
    [
        (lambda setting: max(setting, 36 - setting), {120: 100, 60: 60, 30: 30, 25: 25}),
        (lambda setting: 15 if setting == 100 else setting + 20, {130: 99, 80: 60, 50: 30}),
    ],
    ids=["grows again at the bottom", "lossless and smallest at the top"],
)
def test_a_target_out_of_reach_does_not_turn_a_dial_with_odd_ends(measure, levels):
    search = SettingSearch(measure, range(1, 101))
    assert {target: search.nearest(target) for target in levels} == levels


def test_measures_few_settings_and_none_twice():
    measured = []
    search = SettingSearch(lambda setting: measured.append(setting) or math.sqrt(setting), range(1, 101))
    assert [search.nearest(target) for target in (9, 7, 4)] == [81, 49, 16]
    assert len(set(measured)) == len(measured) <= 16


def test_ends_on_a_flat_or_uneven_measure():
    assert SettingSearch(lambda setting: 100.0, range(1, 101)).nearest(50) == 1
    uneven = [setting + (4 if setting % 2 else 0) for setting in range(101)]
    assert abs(uneven[SettingSearch(uneven.__getitem__, range(101)).nearest(50)] - 50) <= 3


def test_stops_in_the_window():
    measured = []
    search = SettingSearch(lambda setting: measured.append(setting) or setting, range(101))
    while search.step(49, 2):
        pass
    assert measured == [50]


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif", "jxl"])
def test_the_guess_holds_on_images_that_it_was_not_fitted_to(name):
    codec, for_scores, for_sizes = CODECS[name], [], []
    for pixels in (skimage.data.astronaut(), skimage.data.coffee(), skimage.data.chelsea()):
        image = from_array(pixels[60:252, 120:312])
        guesser, score = Guesser.of(image), get_metric("ssimulacra2").scorer(image, threads=1)

        def scored(quality, image=image, score=score):
            for_scores.append(quality)
            return score(codec.decode(codec.encode(image, quality), image))

        def sized(quality, image=image):
            for_sizes.append(quality)
            return math.log(len(codec.encode(image, quality)))

        for target in (66, 81):
            search = SettingSearch(scored, codec.distinct_qualities, guesser.guess(codec, "ssimulacra2"))
            while search.step(target, 2):
                pass
        SettingSearch(sized, codec.distinct_qualities, guesser.guess(codec, LOG_SIZE)).nearest(math.log(5000))
    assert len(for_scores) / 6 <= 2.5
    assert len(for_sizes) / 3 <= 4.5


def test_the_guess_saves_encodes_for_other_metrics():
    crop, codec = Crop(skimage.data.chelsea()), CODECS["jpeg"]
    counts = [
        [encodes(crop, name, codec, target, guess) for guess in (crop.guesser.guess(codec, name), None)]
        for name in ("psnr-y", "ssim", "ssimulacra1")
        for target in (crop.signed(name, codec, quality) for quality in (30, 45, 60, 75, 90))
    ]
    guided, plain = np.mean(counts, axis=0)
    assert guided < 0.85 * plain


def test_a_dial_whose_files_grow_again_at_the_bottom_does_not_mislead():
    sizes = [9, 8, 7, 6, 5, *range(5, 50)]
    guess = Guess(np.arange(20.0, 70), 1 + np.eye(50))
    assert sizes[SettingSearch(sizes.__getitem__, range(50), guess).nearest(6)] == 6


def test_a_measure_that_was_seen_to_fall_is_searched_around_the_bracket():
    values, expected = ([*range(8), hidden, 30, 60, 58, 70, 80] for hidden in (49, 20))
    guess = Guess(np.array(expected, float), np.eye(len(values)))
    search = SettingSearch(values.__getitem__, range(len(values)), guess)
    search.nearest(58)
    assert values[search.nearest(50)] == 49
