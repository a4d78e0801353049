"""SSIMULACRA 1: SSIM at six scales, with weight on new edges and on the worst blocks, rows and columns."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from noticeable.imaging.image import Image
from noticeable.imaging.samples import strips
from noticeable.metrics.buffers import Floats
from noticeable.metrics.ssimulacra1.lab import lab_planes
from noticeable.metrics.ssimulacra1.moments import local_moments
from noticeable.support.parallel import map_tasks

_MOST_SCALES, _SMALLEST_HALVED = 6, 8
_MEAN_STABILISER, _VARIANCE_STABILISER = 0.0001, 0.0004


class _Weights(NamedTuple):
    """Of the mean SSIM and of its worst block at each scale, of the mean edge map, and of each bad line."""

    mean: tuple[float, ...]
    worst: tuple[float, ...]
    edges: float
    lines: float


_LIGHTNESS = _Weights(
    (0.0448, 0.2856, 0.3001, 0.2363, 0.1333, 0.1), (0.02, 0.03, 0.025, 0.02, 0.012, 0.005), 1.5, 1.0
)
_CHROMA = _Weights(
    (0.003, 0.00896, 0.05712, 0.06002, 0.06726, 0.05),
    (0.00005, 0.00025, 0.001, 0.0015, 0.00175, 0.00175),
    0.1,
    0.1,
)


class _Level(NamedTuple):
    """One plane at one scale."""

    samples: Floats
    mean: Floats
    variance: Floats


class Ssimulacra1:
    """Scores encodes against `original`: 0 for a perfect copy, and at most 1."""

    def __init__(self, original: Image, *, threads: int, reuse: bool) -> None:
        self._threads, self._planes = threads, lab_planes(original, threads)
        self._kept = [list(_levels(plane)) for plane in self._planes] if reuse else None

    def __call__(self, encoded: Image) -> float:
        originals = self._kept or map(_levels, self._planes)
        encodes = map(_levels, lab_planes(encoded, self._threads))
        planes = zip(originals, encodes, (_LIGHTNESS, _CHROMA, _CHROMA), strict=True)
        by_plane = map_tasks(lambda plane: _likenesses(*plane), planes, self._threads)
        weights, likenesses = np.concatenate(by_plane).T
        # Images that are each other's opposite can have a likeness below zero.
        return float(1 / np.clip(np.average(likenesses, weights=weights), 0.5, 1) - 1)


def _levels(plane: Floats) -> Iterator[_Level]:
    for _ in range(_MOST_SCALES):
        yield _Level(plane, *local_moments(plane))
        if min(plane.shape) < _SMALLEST_HALVED:
            return
        plane = _block_means(plane, 2)


@np.errstate(all="ignore")  # An overflow ends as NaN, which the caller reports.
def _likenesses(
    original: Iterable[_Level], encoded: Iterable[_Level], weights: _Weights
) -> list[tuple[float, float]]:
    """One plane's measures, each 1 at best, after their weights."""
    measures = []
    for scale, (a, b) in enumerate(zip(original, encoded, strict=True)):
        similarity = _similarity(a, b)
        blocks = _block_means(similarity, 4)
        measures += [(weights.mean[scale], _mean(similarity)), (weights.worst[scale], float(blocks.min()))]
        if scale == 0:
            edges = _free_of_new_edges(a, b, out=similarity)
            measures.append((weights.edges, _mean(edges)))
            measures += [(weights.lines, _bad_line(*lines)) for lines in product((blocks, edges), (0, 1))]
    return measures


def _similarity(a: _Level, b: _Level) -> Floats:
    result, _ = local_moments(a.samples * b.samples)
    for rows in strips(result):
        mean_a, mean_b = a.mean[rows], b.mean[rows]
        means = mean_a * mean_b
        shared = (2 * means + _MEAN_STABILISER) * (2 * (result[rows] - means) + _VARIANCE_STABILISER)
        spread = a.variance[rows] + b.variance[rows] + _VARIANCE_STABILISER
        result[rows] = shared / ((mean_a * mean_a + mean_b * mean_b + _MEAN_STABILISER) * spread)
    return result


def _free_of_new_edges(a: _Level, b: _Level, out: Floats) -> Floats:
    for rows in strips(out):
        gained = np.abs(b.samples[rows] - b.mean[rows]) - np.abs(a.samples[rows] - a.mean[rows])
        out[rows] = 1 - np.maximum(gained, 0)
    return out


def _block_means(plane: Floats, side: int) -> Floats:
    """Added in libjxl's order. The last row and column are repeated to fill their blocks."""
    missing = [(0, -length % side) for length in plane.shape]
    whole = np.pad(plane, missing, "edge") if np.any(missing) else plane
    total = sum(whole[y::side, x::side] for y, x in product(range(side), repeat=2))
    return np.asarray(total / side**2, np.float32)


def _mean(plane: Floats) -> float:
    return float(plane.mean(dtype=np.float64))


def _bad_line(plane: Floats, axis: int) -> float:
    """The second percentile of the means of the rows or columns, which finds a codec's grid of blocks."""
    means = np.sort(plane.mean(axis, np.float64))
    return float(means[len(means) // 50])
