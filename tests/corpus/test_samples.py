from collections import Counter

import numpy as np
import pytest

from noticeable.corpus.samples import draw_samples
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.image import SRGB
from noticeable.imaging.read import from_array, read_image
from noticeable.metrics.registry import get_metric


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    draw_samples(folder)
    paths = sorted(folder.glob("*/*"))
    assert len(paths) == 10
    return paths


def test_two_different_pictures_in_each_category(samples):
    categories = ("text", "charts", "line-art", "interfaces", "pixel-art")
    assert Counter(path.parent.name for path in samples) == dict.fromkeys(categories, 2)
    assert len({path.read_bytes() for path in samples}) == 10
    for image in map(read_image, samples):
        assert (image.pixels.shape, image.pixels.dtype) == ((512, 640, 3), np.uint8)
        assert (image.colour, image.alpha) == (SRGB, None)


def test_drawing_again_gives_the_same_files(samples, tmp_path):
    draw_samples(tmp_path)
    for path in samples:
        assert (tmp_path / path.parent.name / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif", "jxl"])
def test_the_default_ladder_visibly_damages_every_sample(samples, name):
    codec = CODECS[name]
    for path in samples:
        pixels = read_image(path).pixels[128:384, 160:480]
        score = get_metric("ssimulacra2").scorer(from_array(pixels), threads=1)
        mildest, middle, worst = (
            score(codec.decode(codec.encode(from_array(pixels), quality), from_array(pixels)))
            for quality in codec.default_qualities
        )
        assert mildest > middle > worst, path.name
        assert worst < min(70, mildest - 15), path.name
