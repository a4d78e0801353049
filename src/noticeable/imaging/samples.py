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


def contiguous(samples: Samples) -> Samples:
    return samples if samples.flags.c_contiguous else samples.copy()


def to_unit(samples: Samples) -> NDArray[np.float32]:
    return np.asarray(samples / np.float32(full_scale(samples)), dtype=np.float32)


def round_to_uint8(samples: Samples) -> NDArray[np.uint8]:
    return np.asarray(quantise(samples, 8), np.uint8)


def quantise(samples: Samples, bits: int) -> Samples:
    """The nearest integers from 0 to 2^bits − 1, as an encoder takes them."""
    white = (1 << bits) - 1
    if samples.dtype.kind != "f" and full_scale(samples) == white:
        return contiguous(samples)
    codes = np.empty(samples.shape, np.uint8 if bits == 8 else np.uint16)
    for rows in strips(samples):
        if samples.dtype == np.uint16 and bits == 8:
            # The same in whole numbers, and much quicker: every decoded JPEG XL passes here.
            codes[rows] = (np.minimum(samples[rows], 65535 - 128) + 128) // 257
        else:
            codes[rows] = np.rint(np.clip(to_unit(samples[rows]), 0, 1) * white)
    return codes


def at_depth(samples: Samples, bits: int) -> Samples:
    """Rounded to that many bits, and spanning the whole range of their type."""
    return stretch(quantise(samples, bits), (1 << bits) - 1)


def depth_of(samples: Samples) -> int:
    """The fewest bits among 8, 10, 12 and 16 that a file needs for samples of this type and these values."""
    if samples.dtype != np.uint16:
        return 8 if samples.dtype == np.uint8 else 16
    fitting = (
        bits
        for bits in (10, 12)
        if all(np.array_equal(at_depth(samples[rows], bits), samples[rows]) for rows in strips(samples))
    )
    return next(fitting, 16)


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
