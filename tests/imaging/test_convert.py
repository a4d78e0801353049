import tracemalloc

import numpy as np
import pytest
from imaging.image_files import noise
from numpy.testing import assert_allclose, assert_array_equal

from noticeable.imaging.convert import flatten, to_linear, to_srgb8
from noticeable.imaging.image import Colour, Image, Primaries, Transfer
from noticeable.imaging.read import from_array
from noticeable.support.errors import InputError


def light_of_greys(values, colour):
    return to_linear(Image(np.repeat(np.float32(values), 3).reshape(1, -1, 3), colour))[0, :, 1]


def test_the_srgb_curve_is_mirrored_and_unclipped():
    light = light_of_greys([0, 0.04, 0.5, 1, -0.5, 1.1], Colour())
    assert_allclose(light, [0, 0.003096, 0.214041, 1, -0.214041, 1.242770], atol=1e-6)


def test_every_sample_type_gives_the_same_light():
    light = to_linear(Image(noise()))
    assert light.dtype == np.float32
    assert_allclose(to_linear(Image(noise() * np.uint16(257))), light, atol=1e-7)
    assert_allclose(to_linear(Image(noise() / np.float32(255))), light, atol=1e-6)


def test_pq_levels():
    light = light_of_greys([0, 0.508078, 0.580689, 0.751827, 1], Colour(Primaries.BT2020, Transfer.PQ))
    assert_allclose(light * 255, [0, 100, 203, 1000, 10_000], rtol=1e-4)


def test_hlg_levels_on_the_reference_display():
    light = light_of_greys([0, 0.38, 0.75, 1], Colour(Primaries.BT2020, Transfer.HLG))
    assert_allclose(light * 255, [0, 26, 203, 1000], atol=0.3)


def test_hlg_gain_follows_luminance_rather_than_each_channel():
    red = Image(np.float32([[[1, 0, 0]]]), Colour(Primaries.BT2020, Transfer.HLG))
    assert to_linear(red)[0, 0] @ [0.2126, 0.7152, 0.0722] * 255 == pytest.approx(1000 * 0.2627**1.2, abs=0.1)


@pytest.mark.parametrize(
    ("primaries", "published"),
    [
        (
            Primaries.BT2020,
            [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
        ),
        (Primaries.DISPLAY_P3, [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]),
    ],
)
def test_wide_primaries_match_the_published_matrices(primaries, published):
    corners = Image(np.eye(3, dtype=np.uint8)[None] * 255, Colour(primaries))
    assert_allclose(to_linear(corners)[0].T, published, atol=1e-4)


def test_linear_light_needs_little_memory_beyond_its_result():
    image = Image(np.zeros((1080, 1920, 3), np.uint16), Colour(Primaries.BT2020, Transfer.HLG))
    tracemalloc.start()
    try:
        light = to_linear(image)
        assert tracemalloc.get_traced_memory()[1] < 1.2 * light.nbytes
    finally:
        tracemalloc.stop()


def test_flattening_blends_encoded_values():
    colour = Colour(Primaries.DISPLAY_P3)
    image = Image(np.full((1, 3, 3), 255, np.uint8), colour, np.uint8([[0, 51, 255]]))
    flat = flatten(image, 0.1)
    assert (flat.colour, flat.alpha, flat.pixels.dtype) == (colour, None, np.float32)
    assert_allclose(flat.pixels[0, :, 0], [0.1, 0.28, 1], atol=1e-7)
    assert flatten(flat, 0.9) is flat


def test_what_is_fully_transparent_does_not_matter():
    first = noise(4)
    first[:8, :, 3] = 0
    second = first.copy()
    second[:8, :, :3] = 7
    assert_array_equal(flatten(from_array(first), 0.9).pixels, flatten(from_array(second), 0.9).pixels)


def test_srgb8_keeps_eight_bits_and_rounds_sixteen():
    assert_array_equal(to_srgb8(Image(noise())), noise(), strict=True)
    deep = np.repeat(np.arange(65536, dtype=np.uint16), 3).reshape(256, 256, 3)
    assert_array_equal(to_srgb8(Image(deep)), np.rint(deep / 257))


def test_srgb8_converts_and_clips():
    # Display P3's own red lies outside sRGB. The second colour is sRGB's red.
    image = Image(
        np.float32([[[1, 0, 0], [0.9175, 0.2003, 0.1386], [0.4, 0.4, 0.4]]]), Colour(Primaries.DISPLAY_P3)
    )
    assert to_srgb8(image).tolist() == [[[255, 0, 0], [255, 0, 0], [102, 102, 102]]]


def test_srgb8_refuses_hdr_and_transparency():
    with pytest.raises(InputError, match="HDR"):
        to_srgb8(Image(noise(), Colour(Primaries.BT2020, Transfer.PQ)))
    with pytest.raises(ValueError, match="flatten"):
        to_srgb8(from_array(noise(4)))
