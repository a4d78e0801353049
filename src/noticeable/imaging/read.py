"""Files and arrays to images."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats import FORMATS, SIGNATURE_BYTES, Format, format_of
from noticeable.imaging.image import SRGB, Image
from noticeable.imaging.relative import RelativeLight
from noticeable.support.errors import InputError

_NO_MEMORY = "there is not enough memory to read it. Crop it or scale it down."


def read_image(path: str | Path, *, luminance_scale: float | None = None, like: Image | None = None) -> Image:
    """Read a still image at full depth, upright, with its colour. Raises `InputError` naming the file.

    An EXR or Radiance file becomes Rec. 2100 PQ, with its value 1 at `luminance_scale` cd/m². Without one,
    the scale is the file's own, or that fitted to `like` (its original), or else fitted to the picture.
    """
    try:
        return decode_image(load_contents(Path(path)), luminance_scale=luminance_scale, like=like)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def decode_image(data: bytes, *, luminance_scale: float | None = None, like: Image | None = None) -> Image:
    """The image in a file's contents."""
    try:
        decoded = _decode(_identify(data[:SIGNATURE_BYTES]), data)
        if not isinstance(decoded, Image):
            return decoded.to_image(luminance_scale, like)
        return decoded if like is None else _with_gamma_as_in(like, decoded)
    except MemoryError as error:
        raise InputError(_NO_MEMORY) from error


def format_name(data: bytes) -> str:
    return _identify(data[:SIGNATURE_BYTES]).module


def from_array(array: NDArray[Any]) -> Image:
    """Wrap sRGB samples: (height, width), or with grey, grey and alpha, RGB or RGBA channels last."""
    if not isinstance(array, np.ndarray):
        raise InputError(f"an image must be a path or a NumPy array, not {type(array).__name__}.")
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(
            f"an image array must hold sRGB values as uint8 or uint16, not {array.dtype}. "
            "For floats from 0 to 1, pass (array * 65535).round().astype('uint16')."
        )
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InputError(
            "an image array must have the shape (height, width) or (height, width, 1 to 4 channels), "
            f"not {array.shape}. Put the channels last."
        )
    return assemble(np.asarray(array, array.dtype.newbyteorder("=")), None)


def load_contents(path: Path) -> bytes:
    """An image file's bytes. The errors leave it to the caller to name the file."""
    try:
        with path.open("rb") as file:
            head = file.read(SIGNATURE_BYTES)
            # Before the rest is read, since a file of another kind may be huge.
            _identify(head)
            return head + file.read()
    except MemoryError as error:
        raise InputError(_NO_MEMORY) from error
    except FileNotFoundError as error:
        raise InputError("there is no such file. Check the path.") from error
    except IsADirectoryError as error:
        raise InputError("it is a folder. Name an image file.") from error
    except OSError as error:
        raise InputError(
            f"it cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from error


def _with_gamma_as_in(original: Image, encoded: Image) -> Image:
    """An encoder that copies a PNG's lone gAMA into its own format has changed nothing."""
    if _is_read_as_gamma_22(original) == _is_read_as_gamma_22(encoded):
        return encoded
    if original.says_gamma_22 and encoded.says_gamma_22 and encoded.stored and encoded.stored.image:
        return assemble(encoded.stored.image.samples, SRGB)
    # A lossy JPEG XL with a profile decodes to floats, whatever the profile says.
    if np.uint8 in (original.pixels.dtype, encoded.pixels.dtype):
        _explain_gamma_22()
    return encoded


def _is_read_as_gamma_22(image: Image) -> bool:
    return image.says_gamma_22 and image.stored is not None


@cache
def _explain_gamma_22() -> None:
    logging.getLogger(__name__).warning(
        "One image of a pair is tagged as gamma 2.2, and the other is not. Chromium shows the first with "
        "darker shadows, and scores count that. If its values are sRGB, as in ImageMagick 6's PNGs, remove "
        "the tag with `mogrify -strip`."
    )


def _identify(head: bytes) -> Format:
    if not head:
        raise InputError("the file is empty. Copy or export it again.")
    if known := format_of(head):
        return known
    *others, last = (known.title for known in FORMATS)
    raise InputError(f"it is not a {', '.join(others)} or {last} image. Convert it to one of those.")


def _decode(found: Format, data: bytes) -> Image | RelativeLight:
    decode = found.decoder()
    try:
        return decode(data)
    except (InputError, MemoryError):
        raise
    # On damaged input the libraries raise nearly every built-in exception, and share no base class.
    except Exception as error:
        raise InputError(
            f"the {found.title} data is truncated or damaged ({error}). Copy or export it again."
        ) from error
