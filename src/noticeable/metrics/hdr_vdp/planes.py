"""Operations on whole float32 planes."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.threads import map_strips

_Taps = tuple[NDArray[np.uint32], Floats]
"""For each sample of a resized line, its places in the source and their weights."""


def by_strips(make: Callable[[slice], Floats], like: Floats, threads: int) -> Floats:
    """A plane of the shape of `like`, from a function that makes some of its rows."""
    plane = np.empty(like.shape, np.float32)
    map_strips(lambda rows: np.copyto(plane[rows], make(rows)), plane, threads)
    return plane


def gather(plane: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
    """Like `plane[np.ix_(rows, columns)]`, but faster, and with no check of the bounds."""
    result = np.empty((rows.size, columns.size), np.float32)
    _gather(plane, rows, columns, result)
    return result


def mix(weights: NDArray[np.float64], planes: Floats) -> Floats:
    """Weighted sums of three planes, one for each row of `weights`."""
    mixed = np.empty((len(weights), *planes.shape[1:]), np.float32)
    first, second, third = (plane.ravel() for plane in planes)
    for row, target in zip(weights.astype(np.float32), mixed, strict=True):
        _weigh(row, first, second, third, target.ravel())
    return mixed


def resize(plane: Floats, shape: tuple[int, ...], rows: slice = slice(None)) -> Floats:
    """Some `rows` of a bicubic resize, with antialiasing and mirrored edges, as in Octave's `imresize`."""
    if plane.shape == shape:
        return plane[rows]
    (places, weights), across = map(_cubic_taps, plane.shape, shape)
    top, bottom = int(places[rows].min()), int(places[rows].max()) + 1
    source, down = plane[top:bottom], (places[rows] - top, weights[rows])
    # The pass along the rows transposes, so it gets the smaller of the two heights.
    if shape[0] < plane.shape[0]:
        return _blend_rows(_blend_rows(source, down).T, across).T.copy()
    return _blend_rows(_blend_rows(source.T, across).T, down)


def _blend_rows(plane: Floats, taps: _Taps) -> Floats:
    result = np.zeros((len(taps[0]), plane.shape[1]), np.float32)
    _add_rows(np.ascontiguousarray(plane), *taps, result)
    return result


@lru_cache(maxsize=128)
def _cubic_taps(length: int, new_length: int) -> _Taps:
    """Keys's kernel (1981), widened when shrinking."""
    step = length / new_length
    stretch = max(step, 1)
    reach = int(np.ceil(2 * stretch))
    centres = (np.arange(new_length)[:, None] + 0.5) * step - 0.5
    taps = np.floor(centres).astype(np.intp) + np.arange(1 - reach, reach + 1)
    away = np.minimum(np.abs(taps - centres) / stretch, 2)
    weights = np.where(away <= 1, 1 + away**2 * (1.5 * away - 2.5), (1 - away) * (2 - away) ** 2 / 2)
    places = np.pad(np.arange(length, dtype=np.uint32), reach, "symmetric")[taps + reach]
    return places, (weights / stretch).astype(np.float32)


@kernel
def _gather(plane: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp], result: Floats) -> None:
    for y in range(rows.size):
        source, target = plane[rows[y]], result[y]
        for x in range(columns.size):
            target[x] = source[np.uintp(columns[x])]


@kernel
def _add_rows(plane: Floats, places: NDArray[np.uint32], weights: Floats, result: Floats) -> None:
    for y in range(len(result)):
        for k in range(places.shape[1]):
            weight, row = weights[y, k], places[y, k]
            for x in range(result.shape[1]):
                result[y, x] += weight * plane[row, x]


@kernel
def _weigh(weights: Floats, first: Floats, second: Floats, third: Floats, target: Floats) -> None:
    a, b, c = weights[0], weights[1], weights[2]
    for i in range(target.size):
        target[i] = a * first[i] + b * second[i] + c * third[i]
