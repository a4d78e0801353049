import io

import numpy as np
from imaging.image_files import noise
from PIL import Image as Pillow

from noticeable.imaging.image import Image
from noticeable.imaging.write import encode_png


def test_a_png_is_exact_and_tagged_only_as_srgb():
    pixels = noise()[:, ::-1]
    content = encode_png(Image(pixels))
    picture = Pillow.open(io.BytesIO(content))
    assert np.array_equal(picture, pixels)
    assert picture.info == {"srgb": 0}
    assert content == encode_png(Image(pixels.copy()))
