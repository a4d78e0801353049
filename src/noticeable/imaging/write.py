"""Images to lossless files, with their colour, depth and alpha."""

from functools import cache
from pathlib import Path

import numpy as np

from noticeable.imaging.formats import avif, jxl, jxl_encoder, png
from noticeable.imaging.image import SRGB, Colour, Image
from noticeable.imaging.samples import depth_of
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError

DEPTHS = (8, 10, 12, 16)


def write_image(image: Image, path: str | Path, *, bits: int | None = None) -> None:
    """Write a lossless PNG, AVIF or JPEG XL, by the extension. `bits` defaults to what the image needs."""
    path = Path(path)
    encoders = {".png": _png_for_any_program, ".avif": avif.encode, ".jxl": jxl_encoder.encode}
    try:
        if path.suffix.lower() not in encoders:
            raise InputError(f"its name must end in {', '.join(encoders)}.")
        write_atomically(path, encoders[path.suffix.lower()](image, checked_depth(image, bits)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: it cannot be written ({error.strerror}). Choose another place.") from error


def checked_depth(image: Image, bits: int | None = None) -> int:
    allowed = DEPTHS[1:] if image.colour.is_hdr else DEPTHS
    if bits is not None and bits not in allowed:
        kind = "an HDR" if image.colour.is_hdr else "an"
        raise InputError(f"{kind} image is written with {', '.join(map(str, allowed))} bits, not {bits}.")
    return bits or max(depth_of(image.samples), allowed[0])


def encode_png(image: Image) -> bytes:
    """A PNG whose tags depend on nothing but the image's colour and sample type."""
    return png.encode(image, 8 if image.pixels.dtype == np.uint8 and not image.colour.is_hdr else 16)


@cache
def icc_profile(colour: Colour) -> bytes:
    """libjxl's profile for a colour. For HDR it has a `cicp` tag, and an SDR rendering for older programs."""
    return jxl.icc_profile(jxl_encoder.encode(Image(np.zeros((8, 8, 3), np.uint16), colour), 16, effort=1))


def profile_to_embed(image: Image) -> bytes | None:
    """For formats whose only colour tag is a profile. Without one, a file is sRGB."""
    return image.profile or (None if image.colour == SRGB else icc_profile(image.colour))


def _png_for_any_program(image: Image, bits: int) -> bytes:
    """A program that does not know `cICP` would take the picture for sRGB."""
    return png.encode(image, bits, profile=icc_profile(image.colour))
