"""WebP. Pillow reads the tags, and imagecodecs the pixels, as it lets other threads run meanwhile."""

import io

import imagecodecs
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
        samples = upright(imagecodecs.webp_decode(data), exif_orientation(file.info.get("exif")))
        return assemble(samples, file.info.get("icc_profile") or None)
