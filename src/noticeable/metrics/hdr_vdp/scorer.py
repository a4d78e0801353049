"""The steps of HDR-VDP, in order."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from noticeable.imaging.viewing import Viewing
from noticeable.metrics.buffers import Floats
from noticeable.metrics.hdr_vdp.curves import DARKEST, LUMINANCES, log_luminance, look_up
from noticeable.metrics.hdr_vdp.masking import Comparison, compare
from noticeable.metrics.hdr_vdp.model import Base, Model, Pooled
from noticeable.metrics.hdr_vdp.optics import gains_by_frequency, transmission
from noticeable.metrics.hdr_vdp.planes import by_strips, resize
from noticeable.metrics.hdr_vdp.pyramid import Level, decompose, most_halvings
from noticeable.metrics.hdr_vdp.retina import Curve
from noticeable.metrics.hdr_vdp.version_2 import Version2
from noticeable.metrics.hdr_vdp.version_3 import DETECTION, QUALITY, Version3
from noticeable.metrics.threads import map_strips

_SMALLEST_CHANGE = 0.001
"""A pixel counts only if its light changes by more than this share."""


class _Seen(NamedTuple):
    levels: Iterable[Level]
    adaptation: Floats


class _Original(NamedTuple):
    shown: Floats
    optics: Floats
    scattered: Floats
    seen: _Seen


class Scorer:
    def __init__(self, model: Model, original: Floats, viewing: Viewing, threads: int, reuse: bool) -> None:
        self._model, self._threads = model, threads
        self._pixels_per_degree = viewing.pixels_per_degree
        self._halvings = min(model.halvings, most_halvings(original.shape[:2], model.filters))
        self._original: Floats | _Original = original
        if reuse:
            kept = self._prepare(original)
            self._original = kept._replace(seen=kept.seen._replace(levels=list(kept.seen.levels)))

    def __call__(self, encoded: Floats) -> float:
        before, after, changed = self._see_both(encoded)
        count, threads = self._halvings + 2, self._threads
        centres = [self._pixels_per_degree / 2 ** (level + 1) for level in range(count)]
        log_adaptation = by_strips(
            lambda rows: log_luminance((before.adaptation[rows] + after.adaptation[rows]) / 2),
            changed,
            threads,
        )

        pairs = zip(before.levels, after.levels, strict=True)
        levels = [compare(*next(pairs), threads) for _ in range(count - 1)]
        [([base_before], [base_after])] = pairs
        base_before, base_after, base_sensitivity = self._model.weigh_bases(
            Base(base_before, before.adaptation),
            Base(base_after, after.adaptation),
            centres[-1],
            resize(log_adaptation, base_before.shape),
        )
        levels.append(compare([base_before], [base_after], threads))
        curves = [
            *map(self._model.sensitivity, centres[:-1]),
            np.full(LUMINANCES.size, float(base_sensitivity)),
        ]

        pooled = []
        for number, (frequency, curve) in enumerate(zip(centres, curves, strict=True)):
            totals = self._pool(levels, number, curve, log_adaptation, changed)
            pooled.append([Pooled(frequency, levels[number].maskers[0].size, total) for total in totals])
        return self._model.score(pooled)

    def _pool(
        self,
        levels: list[Comparison],
        number: int,
        sensitivity: Curve,
        log_adaptation: Floats,
        changed: Floats,
    ) -> list[float]:
        like = levels[number].maskers[0]
        # The base is masked by the level above it, but masks nothing else.
        neighbours = [levels[other] for other in (number - 1, number + 1) if 0 <= other < len(levels) - 1]

        def pool(rows: slice) -> list[float]:
            local = look_up(sensitivity, resize(log_adaptation, like.shape, rows))
            excitation, inhibition = self._model.gains(local, number)
            gains = excitation * np.abs(resize(changed, like.shape, rows)), inhibition
            return self._model.masking.pooled(levels[number], neighbours, gains, rows)

        return [sum(strips) for strips in zip(*map_strips(pool, like, self._threads), strict=True)]

    def _prepare(self, light: Floats) -> _Original:
        shown = self._show(light)
        optics = gains_by_frequency(transmission, shown.shape[1:], self._pixels_per_degree, self._threads)
        scattered = shown.copy()
        for plane in scattered:
            self._scatter_change(plane, DARKEST, DARKEST, optics)
        return _Original(shown, optics, scattered, self._see(scattered))

    def _see_both(self, light: Floats) -> tuple[_Seen, _Seen, Floats]:
        """The original and the encode, and 1 at each pixel that differs."""
        kept = self._original
        original = kept if isinstance(kept, _Original) else self._prepare(kept)
        shown = self._show(light)
        changed = np.empty(shown.shape[1:], np.float32)

        def measure(rows: slice) -> Floats:
            before, after = original.shown[:, rows], shown[:, rows]
            size = np.abs(after - before)
            changed[rows] = (size > _SMALLEST_CHANGE * before).any(axis=0)
            return np.asarray(size.sum(axis=(1, 2)) - after.sum(axis=(1, 2)))

        excesses = np.sum(map_strips(measure, changed, self._threads), axis=0)
        for plane, before, scattered, excess in zip(
            shown, original.shown, original.scattered, excesses, strict=True
        ):
            # A float32 FFT spreads the rounding of highlights into the shadows, where it would pass for
            # a difference. So the change alone is filtered, unless it is the larger of the two.
            if excess < 0:
                self._scatter_change(plane, before, scattered, original.optics)
            else:
                self._scatter_change(plane, DARKEST, DARKEST, original.optics)
        return original.seen, self._see(shown), changed

    def _show(self, light: Floats) -> Floats:
        shown = np.empty((3, *light.shape[:2]), np.float32)

        def fill(rows: slice) -> None:
            shown[:, rows] = self._model.display(np.moveaxis(light[rows], 2, 0))

        map_strips(fill, light, self._threads)
        return shown

    def _scatter_change(
        self, plane: Floats, known: Floats | float, scattered: Floats | float, optics: Floats
    ) -> None:
        """In place, from some `known` light that gives `scattered`. A dark surround is not quite black."""
        plane -= known
        self._model.scatter(plane, optics, self._threads)
        plane += scattered

    def _see(self, scattered: Floats) -> _Seen:
        response, adaptation = self._model.respond(scattered, self._threads)
        return _Seen(decompose(response, self._model.filters, self._halvings, self._threads), adaptation)


def version_2(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version2(), original, viewing, threads, reuse)


def quality(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version3(QUALITY, viewing.pixels_per_degree), original, viewing, threads, reuse)


def detection(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version3(DETECTION, viewing.pixels_per_degree), original, viewing, threads, reuse)
