"""Operations on whole float32 planes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from noticeable.imaging.samples import strips
from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel

Result = TypeVar("Result")


def map_strips(task: Callable[[slice], Result], plane: Floats, threads: int) -> list[Result]:
    """Run `task` on strips of rows. They are the same for any `threads`, and so is the rounding."""
    parts = list(strips(plane, 1 << 16))
    if min(threads, len(parts)) == 1:
        return [task(rows) for rows in parts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(task, parts))


def mix(weights: NDArray[np.float64], planes: Floats) -> Floats:
    """Weighted sums of three planes, one for each row of `weights`."""
    mixed = np.empty((len(weights), *planes.shape[1:]), np.float32)
    first, second, third = (plane.ravel() for plane in planes)
    for row, target in zip(weights.astype(np.float32), mixed, strict=True):
        _weigh(row, first, second, third, target.ravel())
    return mixed


def power(values: Floats, exponent: float) -> Floats:
    """For values ≥ 0. NumPy vectorises log and exp on more processors than it does `**`."""
    with np.errstate(divide="ignore"):
        result = np.log(values)
    result *= exponent
    return np.exp(result, out=result)


def resize(plane: Floats, shape: tuple[int, ...]) -> Floats:
    """Bicubic, with antialiasing and mirrored edges, as Octave's `imresize` defines it."""
    if plane.shape == shape:
        return plane
    vertical, horizontal = map(_cubic_weights, plane.shape, shape)
    # The horizontal pass transposes, so it gets the smaller of the two heights.
    if shape[0] < plane.shape[0]:
        return np.ascontiguousarray((horizontal @ (vertical @ plane).T).T)
    return np.asarray(vertical @ (horizontal @ plane.T).T)


@lru_cache(maxsize=128)
def _cubic_weights(length: int, new_length: int) -> "csr_array[np.float32]":
    """Keys's kernel (1981), widened when shrinking."""
    step = length / new_length
    stretch = max(step, 1)
    reach = int(np.ceil(2 * stretch))
    centres = (np.arange(new_length)[:, None] + 0.5) * step - 0.5
    taps = np.floor(centres).astype(np.intp) + np.arange(1 - reach, reach + 1)
    away = np.minimum(np.abs(taps - centres) / stretch, 2)
    weights = np.where(away <= 1, 1 + away**2 * (1.5 * away - 2.5), (1 - away) * (2 - away) ** 2 / 2)
    sources = np.pad(np.arange(length), reach, "symmetric")[taps + reach]
    starts = np.arange(new_length + 1) * 2 * reach
    entries = (weights / stretch).astype(np.float32).ravel()
    return csr_array((entries, sources.ravel(), starts), shape=(new_length, length))


@kernel
def _weigh(weights: Floats, first: Floats, second: Floats, third: Floats, target: Floats) -> None:
    a, b, c = weights[0], weights[1], weights[2]
    for i in range(target.size):
        target[i] = a * first[i] + b * second[i] + c * third[i]
