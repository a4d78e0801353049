import numpy as np
import pytest
from builders import picture
from scipy import ndimage

from noticeable.imaging.gamut import apply_matrix, between
from noticeable.imaging.image import Colour, Image, Primaries, Transfer
from noticeable.imaging.transfer import srgb_to_linear
from noticeable.metrics.filters.luma import luma
from noticeable.metrics.filters.planes import new_plane
from noticeable.metrics.filters.separable import correlate, halve

SIZES = [(1, 1), (3, 7), (20, 64), (37, 203)]
SCIPY_MODES = {"constant": "constant", "edge": "nearest", "reflect": "mirror", "symmetric": "reflect"}


def noise(size):
    return np.random.default_rng(0).uniform(0, 1, size).astype(np.float32)


@pytest.mark.parametrize("size", SIZES)
def test_luma_has_the_weights_of_bt709_at_any_depth(size):
    pixels = picture(0, *size)
    plane = luma(Image(pixels))
    assert plane.dtype == np.float32
    assert plane == pytest.approx(pixels @ [0.2126, 0.7152, 0.0722], abs=3e-5)
    assert np.array_equal(luma(Image(pixels * np.uint16(257))), plane)
    assert luma(Image(pixels / np.float32(255))) == pytest.approx(plane, abs=5e-5)
    assert np.array_equal(luma(Image(pixels[::-1, ::2])), plane[::-1, ::2])


def test_a_grey_is_exactly_its_value():
    greys = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert np.array_equal(luma(Image(np.dstack([greys] * 3))), greys)


def test_other_sdr_colours_are_converted_to_srgb():
    pixels = picture(1)
    wide = apply_matrix(between(Primaries.SRGB, Primaries.BT2020), srgb_to_linear(pixels / 255))
    tagged = Image(wide, Colour(Primaries.BT2020, Transfer.LINEAR))
    assert luma(tagged) == pytest.approx(luma(Image(pixels)), abs=0.01)


def test_pq_keeps_its_code_values_and_its_own_weights():
    pixels = picture(2) * np.uint16(200)
    expected = pixels @ [0.2627, 0.678, 0.0593] / 257
    assert luma(Image(pixels, Colour(Primaries.BT2020, Transfer.PQ))) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("edge", SCIPY_MODES)
@pytest.mark.parametrize("taps", [[1, 2, 5, 3, 4], [3, 1]])
def test_filtering_matches_scipy(size, edge, taps):
    expected = plane = noise(size)
    for axis in (0, 1):
        expected = ndimage.correlate1d(expected, taps, axis, mode=SCIPY_MODES[edge], origin=len(taps) % 2 - 1)
    assert correlate(plane, taps, edge) == pytest.approx(expected, rel=1e-6)


def test_the_valid_region_is_the_middle():
    plane, taps = noise((37, 203)), [1, 2, 5, 3, 4]
    assert np.array_equal(correlate(plane, taps, "valid"), correlate(plane, taps, "edge")[2:-2, 2:-2])


@pytest.mark.parametrize("size", SIZES)
def test_halving_repeats_an_odd_edge(size):
    plane = noise(size)
    padded = np.pad(plane, [(0, length % 2) for length in size], "edge")
    expected = padded.reshape(len(padded) // 2, 2, -1, 2).mean(axis=(1, 3))
    assert halve(plane) == pytest.approx(expected, rel=1e-6)


def test_a_plane_is_lent_again_only_after_its_last_view():
    view = new_plane(301, 307)[:5].reshape(-1)
    start = view.ctypes.data
    other = new_plane(301, 307)
    assert not np.shares_memory(other, view)
    del view
    assert new_plane(301, 307).ctypes.data == start
