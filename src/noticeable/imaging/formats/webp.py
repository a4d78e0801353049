"""WebP, through Pillow."""

import io

import numpy as np
from PIL.WebPImagePlugin import WebPImageFile

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats.orientation import exif_orientation, upright
from noticeable.imaging.image import Image
from noticeable.imaging.limits import check_size, check_still


def decode(data: bytes) -> Image:
    # Not `PIL.Image.open`, which has a lower limit on pixels that can only be changed for everyone.
    with WebPImageFile(io.BytesIO(data)) as file:
        check_size(*file.size)
        check_still(file.n_frames)
        samples = upright(np.array(file), exif_orientation(file.info.get("exif")))
        return assemble(samples, file.info.get("icc_profile") or None)
