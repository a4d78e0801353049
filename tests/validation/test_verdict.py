import numpy as np
import pytest

from noticeable.validation.groups import Corrected
from noticeable.validation.thresholds import Thresholds
from noticeable.validation.verdict import judge


def verdict(low, value, high, lead=2.0, these=None, **thresholds):
    return judge(Corrected(value, (low, high), these or (low, high)), Thresholds(**thresholds), lead=lead)


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ((-0.6, -0.3, -0.01), "inverted"),
        ((-0.6, -0.3, 0.01), "collapsed"),
        ((0.1, 0.3, 0.41), "struggles"),
        ((0.72, 0.77, 0.84), "struggles"),
        ((0.6, 0.77, 0.86), "undecided"),
        ((0.71, 0.775, 0.84), "tracks"),
        ((0.69, 0.9, 0.99), "undecided"),
        ((0.8, 0.9, 0.99, 0.9), "undecided"),
        ((0.8, 0.9, 0.99, np.nan), "tracks"),
    ],
)
def test_the_first_rule_that_fits_wins(figures, expected):
    assert verdict(*figures).verdict == expected


def test_thresholds_can_be_moved():
    assert (
        verdict(0.8, 0.85, 0.9, tracks_bottom=0.85, estimate=0.9, struggles_top=0.95).verdict == "struggles"
    )


def test_an_undecided_verdict_says_how_much_more_would_decide_it():
    # The bottom must come from 0.2 below the estimate to 0.1 below it.
    all_noise = verdict(0.6, 0.8, 0.95)
    assert (all_noise.answers_factor, all_noise.references_factor) == pytest.approx((4, 4))
    mostly_references = verdict(0.6, 0.8, 0.95, these=(0.75, 0.85))
    assert (mostly_references.answers_factor, mostly_references.references_factor) == pytest.approx(
        (np.nan, 4), nan_ok=True
    )
    assert verdict(0.8, 0.9, 0.99, lead=0.5).answers_factor == pytest.approx(4)
