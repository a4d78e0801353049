import io

import numpy as np
import pytest
from imaging.image_files import noise
from PIL import Image as Pillow

import noticeable as nt
from noticeable.imaging.image import Image
from noticeable.imaging.samples import round_to_uint8
from noticeable.imaging.write import encode_png


def test_a_png_is_exact_and_tagged_only_as_srgb():
    pixels = noise()[:, ::-1]
    content = encode_png(Image(pixels))
    picture = Pillow.open(io.BytesIO(content))
    assert np.array_equal(picture, pixels)
    assert picture.info == {"srgb": 0}
    assert content == encode_png(Image(pixels.copy()))


def test_an_array_is_written_and_a_failure_names_the_file(tmp_path):
    nt.write_image(noise(), tmp_path / "noise.png")
    assert np.array_equal(Pillow.open(tmp_path / "noise.png"), noise())
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(nt.InputError, match=r"folder\.png: it cannot be written"):
        nt.write_image(noise(), tmp_path / "folder.png")


def test_every_sixteen_bit_value_rounds_to_its_nearest_in_eight():
    values = np.arange(65536, dtype=np.uint16).reshape(256, 256, 1)
    assert np.array_equal(round_to_uint8(values), np.rint(values / 257))
