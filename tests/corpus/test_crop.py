import numpy as np
import pytest
from builders import picture, save_picture

from noticeable import InputError
from noticeable.corpus.crop import cut_reference
from noticeable.corpus.frames import ImageSettings


@pytest.mark.parametrize(("top", "left"), [(0, 0), (229, 437), (100, 200)])
def test_the_crop_finds_the_detail(tmp_path, top, left):
    page = np.full((301, 533, 3), 255, np.uint8)
    page[top : top + 72, left : left + 96] = picture(0)
    save_picture(tmp_path / "page.png", page)
    crop = cut_reference(tmp_path / "page.png", ImageSettings(crop=(128, 96)))
    assert np.array_equal(crop.image.pixels, page[crop.top : crop.top + 96, crop.left : crop.left + 128])
    assert (crop.image.pixels != 255).any(axis=2).sum() == 72 * 96


def test_a_small_image_stays_whole_and_transparency_is_flattened(tmp_path):
    pixels = np.dstack([picture(1), np.full((72, 96), 255, np.uint8)])
    pixels[:10, :, 3] = 0
    save_picture(tmp_path / "logo.png", pixels)
    crop = cut_reference(tmp_path / "logo.png", ImageSettings())
    assert (crop.image.pixels[:10] == 255).all()
    assert np.array_equal(crop.image.pixels[10:], pixels[10:, :, :3])


def test_hdr_never_silently_becomes_sdr(data):
    with pytest.raises(InputError, match=r"desk-pq\.png: an HDR image"):
        cut_reference(data / "pairs/desk-pq.png", ImageSettings())
