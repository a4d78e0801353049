"""Files and arrays to images."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import SRGB, Colour, Image, Primaries, Transfer
from noticeable.imaging.samples import full_scale
from noticeable.support.errors import InputError

IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".webp", ".avif", ".jxl", ".tif", ".tiff", ".ppm", ".pgm"}
)


def read_image(path: str | Path) -> Image:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    for name in ("png", "jpeg8", "webp", "avif", "jpegxl", "tiff"):
        if getattr(imagecodecs, f"{name}_check")(data):
            try:
                image = from_array(getattr(imagecodecs, f"{name}_decode")(data))
            except (RuntimeError, ValueError) as error:
                raise InputError(f"{path}: the file is damaged ({error}). Export it again.") from error
            colour = Colour(Primaries.BT2020, Transfer.PQ) if b"cICP\x09\x10" in data[:200] else SRGB
            return Image(image.pixels, colour, image.alpha)
    raise InputError(f"{path}: this is not an image that can be read. Convert it to PNG.")


def from_array(array: NDArray[Any]) -> Image:
    if array.dtype not in (np.uint8, np.uint16) or array.ndim not in (2, 3):
        raise InputError("an image array must be uint8 or uint16, with 1 to 4 channels.")
    array = np.atleast_3d(array)
    channels = array.shape[2]
    alpha = array[..., -1] if channels in (2, 4) and array[..., -1].min() < full_scale(array) else None
    pixels = array[..., :3] if channels >= 3 else array[..., :1].repeat(3, axis=2)
    return Image(np.ascontiguousarray(pixels), SRGB, alpha)
