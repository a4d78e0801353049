import numpy as np
import pytest

from noticeable.report.chart import Axis, Chart


def test_marks_meet_the_ticks_of_their_values_on_falling_and_logarithmic_axes():
    chart = Chart(Axis.around("bpp", [0.1, 10], kind="log"), Axis.around("JND", [0, 4], rising=False))
    columns, rows = ({label: place for place, label in ticks} for ticks in (chart.columns, chart.rows))
    assert list(columns) == ["0.1", "0.2", "0.5", "1", "2", "5", "10"]
    assert columns["1"] == pytest.approx((columns["0.1"] + columns["10"]) / 2)
    # On a page, y grows downwards.
    assert rows["0"] < rows["4"]
    chart.line("ladder", [0.2, 5], [3, 1])
    assert chart.marks[0].path == f"M{columns['0.2']:g} {rows['3']:g}L{columns['5']:g} {rows['1']:g}"


def test_unknown_values_break_a_line_and_stretch_no_axis():
    values = [1, 2, np.nan, 3, np.inf]
    chart = Chart(Axis.around("level", range(5), kind="whole"), Axis.around("score", values))
    chart.line("ladder", range(5), values)
    chart.dots(range(5), values)
    assert (chart.up.start, chart.up.end) == pytest.approx((0.9, 3.1))
    assert [(mark.path.count("M"), mark.path.count("L")) for mark in chart.marks] == [(2, 1), (3, 0)]


@pytest.mark.parametrize("kind", ["round", "whole", "log"])
@pytest.mark.parametrize("values", [[], [np.nan], [3, 3], [0, 2], [1e-9, 2e-9], [1, 1e12]])
def test_any_values_give_an_axis(values, kind):
    axis = Axis.around("score", values, kind=kind)
    assert axis.start < axis.end
    assert len(axis.ticks) <= 13
    assert all(-1e-9 <= share <= 1 + 1e-9 for share in axis.share(axis.ticks))


def test_a_crowd_of_dots_keeps_its_outlier_and_a_small_size():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    chart = Chart(Axis("x", -10, 10), Axis("y", -10, 10))
    chart.dots([*x, 10], [*y, 10])
    assert "M322 8h0" in chart.marks[0].path
    assert len(chart.marks[0].path) < 50_000


def test_rounding_is_no_difference_and_ticks_differ():
    assert np.ptp(Axis.around("score", [1, 1 + 1e-12]).share([1, 1 + 1e-12])) < 1e-6
    near = Axis.around("score", [0.999997, 1.000002])
    labels = [label for _, label in Chart(near, near).rows]
    assert len(set(labels)) == len(labels) > 2
