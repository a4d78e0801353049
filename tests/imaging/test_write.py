import io

import numpy as np
import pytest
from imaging.image_files import noise
from PIL import Image as Pillow

from noticeable.imaging.write import encode_png


def test_a_png_is_exact_and_tagged_only_as_srgb():
    pixels = noise()[:, ::-1]
    content = encode_png(pixels)
    picture = Pillow.open(io.BytesIO(content))
    assert np.array_equal(picture, pixels)
    assert picture.info == {"srgb": 0}
    assert content == encode_png(pixels.copy())


@pytest.mark.parametrize("pixels", [noise(4), noise(1), noise(3, np.uint16)])
def test_only_rgb8_is_written(pixels):
    with pytest.raises(ValueError, match="expected uint8"):
        encode_png(pixels)
