"""Files and arrays to images."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats import FORMATS, SIGNATURE_BYTES, Format
from noticeable.imaging.image import Image
from noticeable.imaging.relative import RelativeLight
from noticeable.support.errors import InputError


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
    decoded = _decode(_identify(data[:SIGNATURE_BYTES]), data)
    return decoded if isinstance(decoded, Image) else decoded.to_image(luminance_scale, like)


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
    except FileNotFoundError as error:
        raise InputError("there is no such file. Check the path.") from error
    except IsADirectoryError as error:
        raise InputError("it is a folder. Name an image file.") from error
    except OSError as error:
        raise InputError(
            f"it cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from error


def _identify(head: bytes) -> Format:
    if not head:
        raise InputError("the file is empty. Copy or export it again.")
    for known in FORMATS:
        if known.matches(head):
            return known
    *others, last = (known.title for known in FORMATS)
    raise InputError(f"it is not a {', '.join(others)} or {last} image. Convert it to one of those.")


def _decode(found: Format, data: bytes) -> Image | RelativeLight:
    decode = found.decoder()
    try:
        return decode(data)
    except InputError:
        raise
    except MemoryError as error:
        raise InputError("there is not enough memory to read it. Crop it or scale it down.") from error
    # On damaged input the libraries raise nearly every built-in exception, and share no base class.
    except Exception as error:
        raise InputError(
            f"the {found.title} data is truncated or damaged ({error}). Copy or export it again."
        ) from error
