from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from imaging.image_files import noise
from PIL import Image as Pillow

from noticeable.corpus.crop import cut_reference
from noticeable.corpus.frames import ImageSettings
from noticeable.imaging.codecs import CODECS, get_codec
from noticeable.imaging.image import SRGB
from noticeable.imaging.read import from_array
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError

PICTURE = np.asarray(Pillow.fromarray(noise()).resize((203, 131), Pillow.Resampling.BICUBIC))


@pytest.fixture(params=["jpeg", "webp", "avif", "jxl"])
def codec(request):
    return get_codec(request.param)


def encode(codec, pixels, quality):
    return codec.encode(from_array(pixels), quality)


def decode(codec, content):
    return codec.decode(content, from_array(PICTURE)).pixels


def test_higher_quality_is_larger_and_closer_but_never_lossless(codec):
    qualities = (codec.qualities[-1], *codec.default_qualities, codec.qualities[0])
    encodes = [encode(codec, PICTURE, quality) for quality in dict.fromkeys(qualities)]
    errors = [np.abs(decode(codec, content) - PICTURE.astype(int)).mean() for content in encodes]
    assert (np.diff([len(content) for content in encodes]) < 0).all()
    assert (np.diff(errors) > 0).all()
    assert 0 < errors[0] < 4


@pytest.mark.parametrize("pixels", [PICTURE, np.full((8, 8, 3), 200, np.uint8)], ids=["colour", "flat-grey"])
def test_an_encode_is_a_file_that_reads_as_its_decode(codec, read, pixels):
    content = encode(codec, pixels, 50)
    image, decoded = read(content), decode(codec, content)
    assert (image.colour, image.alpha) == (SRGB, None)
    assert (decoded.shape, decoded.dtype) == (pixels.shape, np.uint8)
    assert np.array_equal(image.pixels, decoded)


def test_the_bytes_depend_on_neither_thread_nor_memory_layout(codec):
    with ThreadPoolExecutor(4) as pool:
        encodes = pool.map(
            lambda pixels: encode(codec, pixels, 60), [PICTURE, np.asfortranarray(PICTURE)] * 3
        )
    assert len(set(encodes)) == 1


def test_avif_skips_exactly_the_qualities_that_repeat_a_file():
    codec, firsts = get_codec("avif"), {}
    for quality in codec.qualities:
        firsts.setdefault(encode(codec, noise(), quality), quality)
    assert list(firsts.values()) == codec.distinct_qualities


def test_a_quality_out_of_range_is_refused(codec):
    for quality in (codec.qualities[0] - 1, codec.qualities[-1] + 1, 50.5):
        with pytest.raises(InputError, match=f"{codec.title} has no quality {quality}"):
            encode(codec, PICTURE, quality)


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif"])
def test_deeper_samples_are_refused_rather_than_cut(name):
    with pytest.raises(InputError, match="cannot hold 16 bits"):
        encode(CODECS[name], PICTURE.astype(np.uint16), 50)


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif"])
def test_the_longest_side(name):
    codec = CODECS[name]
    too_wide = np.zeros((8, codec.longest_side + 1, 3), np.uint8)
    assert decode(codec, encode(codec, too_wide[:, 1:], 50)).shape[1] == codec.longest_side
    with pytest.raises(InputError, match="cannot hold"):
        encode(codec, too_wide, 50)


def test_the_description_records_versions_and_settings():
    description = get_codec("avif").describe()
    for part in ("libavif 1.", "aom", "speed 6", "4:4:4"):
        assert part in description


def test_a_misspelt_codec_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'jpeg'"):
        get_codec("jpg")


def test_jxl_is_rounded_rather_than_dithered():
    codec = get_codec("jxl")
    decoded = decode(codec, encode(codec, np.full((64, 64, 3), (201, 97, 43), np.uint8), 60))
    assert (decoded == decoded[0, 0]).all()


def test_the_default_ladder_runs_from_barely_visible_to_obvious(codec, data):
    folders = ("chart", "lineart", "pixelart", "screenshot", "text")
    paths = [path for folder in folders for path in (data / "images" / folder).glob("*.png")]
    assert len(paths) == 14
    scores = []
    for path in paths:
        pixels = cut_reference(path, ImageSettings(crop=(320, 256))).image.pixels
        score = get_metric("ssimulacra2").scorer(from_array(pixels), threads=1)
        scores.append(
            [score(from_array(decode(codec, encode(codec, pixels, q)))) for q in codec.default_qualities]
        )
    mildest, middle, worst = np.median(scores, axis=0)
    assert 93 > mildest > 80 > middle > 62 > worst > 35
