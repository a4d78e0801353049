from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from imaging.image_files import noise
from PIL import Image as Pillow

from noticeable.corpus.crop import ImageSettings, cut_reference
from noticeable.imaging.codecs import CODECS, get_codec
from noticeable.imaging.image import SRGB
from noticeable.imaging.read import from_array
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError

PICTURE = np.asarray(Pillow.fromarray(noise()).resize((203, 131), Pillow.Resampling.BICUBIC))


@pytest.fixture(params=["jpeg", "webp", "avif", "jxl"])
def codec(request):
    return get_codec(request.param)


def test_higher_quality_is_larger_and_closer_but_never_lossless(codec):
    qualities = (codec.highest_quality, *codec.default_qualities, codec.lowest_quality)
    encodes = [codec.encode(PICTURE, quality) for quality in dict.fromkeys(qualities)]
    errors = [np.abs(codec.decode(content) - PICTURE.astype(int)).mean() for content in encodes]
    assert (np.diff([len(content) for content in encodes]) < 0).all()
    assert (np.diff(errors) > 0).all()
    assert 0 < errors[0] < 4


@pytest.mark.parametrize("pixels", [PICTURE, np.full((8, 8, 3), 200, np.uint8)], ids=["colour", "flat-grey"])
def test_an_encode_is_a_file_that_reads_as_its_decode(codec, read, pixels):
    content = codec.encode(pixels, 50)
    image, decoded = read(content), codec.decode(content)
    assert (image.colour, image.alpha) == (SRGB, None)
    assert (decoded.shape, decoded.dtype) == (pixels.shape, np.uint8)
    assert np.array_equal(image.pixels, decoded)


def test_the_bytes_depend_on_neither_thread_nor_memory_layout(codec):
    with ThreadPoolExecutor(4) as pool:
        encodes = pool.map(lambda pixels: codec.encode(pixels, 60), [PICTURE, np.asfortranarray(PICTURE)] * 3)
    assert len(set(encodes)) == 1


def test_a_quality_out_of_range_is_refused(codec):
    for quality in (codec.lowest_quality - 1, codec.highest_quality + 1, 50.5):
        with pytest.raises(InputError, match=f"{codec.title} has no quality {quality}"):
            codec.encode(PICTURE, quality)


def test_deeper_samples_are_refused_rather_than_mistagged(codec):
    with pytest.raises(ValueError, match="expected uint8"):
        codec.encode(PICTURE.astype(np.uint16), 50)


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif"])
def test_the_longest_side(name):
    codec = CODECS[name]
    too_wide = np.zeros((8, codec.longest_side + 1, 3), np.uint8)
    assert codec.decode(codec.encode(too_wide[:, 1:], 50)).shape[1] == codec.longest_side
    with pytest.raises(InputError, match="cannot hold"):
        codec.encode(too_wide, 50)


def test_the_description_records_versions_and_settings():
    description = get_codec("avif").describe()
    for part in ("libavif 1.", "aom", "imagecodecs 20", "speed=6", "pixelformat=yuv444"):
        assert part in description


def test_a_misspelt_codec_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'jpeg'"):
        get_codec("jpg")


def test_a_picture_too_small_to_be_read_still_decodes(codec):
    assert codec.decode(codec.encode(PICTURE[:5, :3], 90)).shape == (5, 3, 3)


def test_jxl_is_rounded_rather_than_dithered():
    codec = get_codec("jxl")
    decoded = codec.decode(codec.encode(np.full((64, 64, 3), (201, 97, 43), np.uint8), 60))
    assert (decoded == decoded[0, 0]).all()


def test_the_default_ladder_runs_from_barely_visible_to_obvious(codec, data):
    folders = ("chart", "lineart", "pixelart", "screenshot", "text")
    paths = [path for folder in folders for path in (data / "images" / folder).glob("*.png")]
    assert len(paths) == 14
    scores = []
    for path in paths:
        pixels = cut_reference(path, ImageSettings(crop=(320, 256))).pixels
        score = get_metric("ssimulacra2").scorer(from_array(pixels), threads=1)
        scores.append(
            [score(from_array(codec.decode(codec.encode(pixels, q)))) for q in codec.default_qualities]
        )
    mildest, middle, worst = np.median(scores, axis=0)
    assert 93 > mildest > 80 > middle > 62 > worst > 35
