"""The steps of HDR-VDP, in order."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from noticeable.imaging.viewing import Viewing
from noticeable.metrics.buffers import Floats
from noticeable.metrics.hdr_vdp.curves import DARKEST, log_luminance, look_up
from noticeable.metrics.hdr_vdp.masking import Comparison, compare
from noticeable.metrics.hdr_vdp.model import Base, Model, Pooled
from noticeable.metrics.hdr_vdp.optics import frequencies, transmission
from noticeable.metrics.hdr_vdp.planes import resize
from noticeable.metrics.hdr_vdp.pyramid import Level, decompose, most_halvings
from noticeable.metrics.hdr_vdp.version_2 import Version2
from noticeable.metrics.hdr_vdp.version_3 import DETECTION, QUALITY, Version3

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
        count = self._halvings + 2
        centres = [self._pixels_per_degree / 2 ** (level + 1) for level in range(count)]
        log_adaptation = log_luminance((before.adaptation + after.adaptation) / 2)

        pairs = zip(before.levels, after.levels, strict=True)
        levels = [compare(*next(pairs)) for _ in range(count - 1)]
        [([base_before], [base_after])] = pairs
        base_before, base_after, base_sensitivity = self._model.weigh_bases(
            Base(base_before, before.adaptation),
            Base(base_after, after.adaptation),
            centres[-1],
            resize(log_adaptation, base_before.shape),
        )
        levels.append(compare([base_before], [base_after]))

        pooled = []
        for number, frequency in enumerate(centres):
            shape = levels[number].maskers[0].shape
            if number < count - 1:
                sensitivity = look_up(self._model.sensitivity(frequency), resize(log_adaptation, shape))
            else:
                sensitivity = np.full(shape, base_sensitivity, np.float32)
            totals = self._pool(levels, number, sensitivity, changed)
            pooled.append([Pooled(frequency, sensitivity.size, total) for total in totals])
        return self._model.score(pooled)

    def _pool(
        self, levels: list[Comparison], number: int, sensitivity: Floats, changed: Floats
    ) -> list[float]:
        excitation, inhibition = self._model.gains(sensitivity, number)
        gains = excitation * np.abs(resize(changed, sensitivity.shape)), inhibition
        # The base is masked by the level above it, but masks nothing else.
        neighbours = [levels[other] for other in (number - 1, number + 1) if 0 <= other < len(levels) - 1]
        return self._model.masking.pooled(levels[number], neighbours, gains, self._threads)

    def _prepare(self, light: Floats) -> _Original:
        shown = self._show(light)
        optics = transmission(frequencies(shown.shape[1:], self._pixels_per_degree))
        scattered = np.empty_like(shown)
        for plane, target in zip(shown, scattered, strict=True):
            target[...] = self._scatter(plane, optics)
        return _Original(shown, optics, scattered, self._see(scattered))

    def _see_both(self, light: Floats) -> tuple[_Seen, _Seen, Floats]:
        """The original and the encode, and 1 at each pixel that differs."""
        kept = self._original
        original = kept if isinstance(kept, _Original) else self._prepare(kept)
        shown = self._show(light)
        changed = np.zeros(shown.shape[1:], bool)
        for plane, before, scattered in zip(shown, original.shown, original.scattered, strict=True):
            change = plane - before
            size = np.abs(change)
            changed |= size > _SMALLEST_CHANGE * before
            # A float32 FFT spreads the rounding of highlights into the shadows, where it would pass for
            # a difference. So the change alone is filtered, unless it is the larger of the two.
            if size.sum() < plane.sum():
                plane[...] = scattered + self._model.scatter(change, original.optics, self._threads)
            else:
                plane[...] = self._scatter(plane, original.optics)
        return original.seen, self._see(shown), changed.astype(np.float32)

    def _show(self, light: Floats) -> Floats:
        return self._model.display(np.moveaxis(light, 2, 0).copy())

    def _scatter(self, plane: Floats, optics: Floats) -> Floats:
        """A dark surround is not quite black."""
        return self._model.scatter(plane - DARKEST, optics, self._threads) + DARKEST

    def _see(self, scattered: Floats) -> _Seen:
        response, adaptation = self._model.respond(np.maximum(scattered, DARKEST), self._threads)
        return _Seen(decompose(response, self._model.filters, self._halvings, self._threads), adaptation)


def version_2(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version2(), original, viewing, threads, reuse)


def quality(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version3(QUALITY, viewing.pixels_per_degree), original, viewing, threads, reuse)


def detection(original: Floats, *, threads: int, reuse: bool, viewing: Viewing) -> Scorer:
    return Scorer(Version3(DETECTION, viewing.pixels_per_degree), original, viewing, threads, reuse)
