import math

from hypothesis import given
from hypothesis import strategies as st

from noticeable.corpus.search import SettingSearch


@given(st.lists(st.floats(0.01, 10), min_size=2, max_size=100), st.floats(-10, 600))
def test_finds_the_nearest_setting_of_any_rising_measure(rises, target):
    values = [sum(rises[: index + 1]) for index in range(len(rises))]
    found = SettingSearch(values.__getitem__, range(len(values))).nearest(target)
    assert abs(values[found] - target) == min(abs(value - target) for value in values)


def test_measures_few_settings_and_none_twice():
    measured = []
    search = SettingSearch(lambda setting: measured.append(setting) or math.sqrt(setting), range(1, 101))
    assert [search.nearest(target) for target in (9, 7, 4)] == [81, 49, 16]
    assert len(set(measured)) == len(measured) <= 16


def test_ends_on_a_flat_or_uneven_measure():
    assert SettingSearch(lambda setting: 100.0, range(1, 101)).nearest(50) == 1
    uneven = [setting + (4 if setting % 2 else 0) for setting in range(101)]
    assert abs(uneven[SettingSearch(uneven.__getitem__, range(101)).nearest(50)] - 50) <= 3
