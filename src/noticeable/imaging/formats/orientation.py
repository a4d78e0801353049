"""EXIF orientation, whose eight codes TIFF shares."""

import struct

from noticeable.imaging.image import Samples

ORIENTATION_TAG = 0x0112


def upright(samples: Samples, orientation: int) -> Samples:
    """A view that is the right way up. As in viewers, a code outside 1 to 8 changes nothing."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return samples


def exif_orientation(exif: bytes | None) -> int:
    """The orientation code. Damaged EXIF is common, and viewers then show the image as it is stored."""
    if not exif:
        return 1
    from PIL.Image import Exif

    fields = Exif()
    try:
        fields.load(exif)
        return int(fields.get(ORIENTATION_TAG, 1))
    except (SyntaxError, ValueError, TypeError, OSError, struct.error):
        return 1
