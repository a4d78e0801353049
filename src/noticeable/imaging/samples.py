"""Arithmetic on stored samples, whatever their type."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Samples
from noticeable.imaging.transfer import Curve


def full_scale(samples: Samples) -> int:
    """The value that means white, or opaque."""
    return 1 if samples.dtype.kind == "f" else (1 << 8 * samples.itemsize) - 1


def to_unit(samples: Samples) -> NDArray[np.float32]:
    return np.asarray(samples / np.float32(full_scale(samples)), dtype=np.float32)


def round_to_uint8(samples: Samples) -> NDArray[np.uint8]:
    rounded = np.empty(samples.shape, np.uint8)
    for rows in strips(samples):
        rounded[rows] = np.rint(np.clip(to_unit(samples[rows]), 0, 1) * 255)
    return rounded


def stretch(samples: NDArray[Any], white: int) -> Samples:
    """Rescale integers from 0 to `white` to the whole range of uint8 if that is exact, or else of uint16."""
    if white not in (255, 65535) or samples.dtype != np.min_scalar_type(white):
        if samples.max() > white:
            raise ValueError(f"a sample exceeds the maximum of {white}")
        if white > 65535:
            return np.asarray(samples / white, np.float32)
        top, dtype = (255, np.uint8) if 255 % white == 0 else (65535, np.uint16)
        table = np.rint(np.arange(white + 1) * (top / white)).astype(dtype)
        samples = table[samples.view(np.uint8) if samples.dtype == np.bool_ else samples]
    return samples


def strips(samples: Samples, pixels: int = 1 << 15) -> Iterator[slice]:
    """Runs of rows small enough that temporaries stay in the cache and off the peak memory."""
    height, width = samples.shape[:2]
    rows = max(1, pixels // width)
    return (slice(top, top + rows) for top in range(0, height, rows))


def curve_for(samples: Samples, curve: Curve) -> Callable[[Samples], NDArray[np.float32]]:
    """`curve` as a function of stored samples: a table look-up where they are integers."""
    if samples.dtype.kind == "f":
        return lambda part: curve(part.astype(np.float64)).astype(np.float32)
    table = curve(np.linspace(0, 1, full_scale(samples) + 1)).astype(np.float32)
    return lambda part: table.take(part.astype(np.intp))


def require_rgb8(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """`pixels`, contiguous. Encoders would take other types and shapes, and mistag them."""
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3:
        raise ValueError(f"expected uint8 of shape (height, width, 3), not {pixels.dtype} of {pixels.shape}")
    return np.ascontiguousarray(pixels)
