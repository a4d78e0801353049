"""Draws of the noise-free scale, from a hierarchical regression on the metric and the ladders.

    value = shared coefficients + the category's own + the reference's offset, gain and slope on the metric
            + what the metric misses: an effect per reference and codec, and one per condition

Every coefficient's prior is centred on 0, so the answers alone say which way a metric points. Given the
prior scales all of this is normal, so the scales move by Metropolis steps with the rest integrated out.
The draws serve the verdict only, and never become an exported scale: they lean on the metric.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from scipy.linalg.lapack import dtrtrs

from noticeable.support.arrays import Floats
from noticeable.support.parallel import available_cores, map_tasks
from noticeable.validation import moves
from noticeable.validation.features import SHARED_BLOCKS, WIDE, Features
from noticeable.validation.observations import Approximation, Observations

_WARM_UP = 120
_REFINE_EVERY = 20
# The precision of what no answer shows, such as a slot without an encode.
_UNSEEN = 1e-6
# The variance of a condition that has no score, which the regression cannot place.
_UNSCORED_VARIANCE = 4.0
_BESIDES_THE_MISS = np.array(
    [moves.OFFSET, moves.GAIN, moves.SLOPE, moves.CODEC_SHARE, moves.GROWTH, moves.UNEVENNESS]
)


def draw_scales(
    features: Iterable[Features], observations: Observations, draws: int, seed: int
) -> Iterator[Floats]:
    """For each metric's features, an array with a row per draw and a column per encode.

    Every chain has the same random numbers, so a metric's draws do not depend on which others are there.
    """
    waiting = iter(features)
    while together := list(islice(waiting, available_cores())):
        yield from map_tasks(lambda one: _run(_Chain(one, observations, seed), draws), together)


def _run(chain: "_Chain", draws: int) -> Floats:
    kept = []
    for sweep in range(-_WARM_UP, draws):
        chain.sweep(adapt=sweep < 0)
        if sweep < -_WARM_UP + 15 or sweep % (_REFINE_EVERY if sweep > 0 else 5) == 0:
            chain.refine()
        if sweep >= 0:
            kept.append(chain.draw())
    return np.array(kept)


def _walker(*start: float) -> moves.Walker:
    return moves.Walker(np.array(start), np.full(len(start), 0.3), *np.empty((2, len(start))))


def _narrowed(features: Features) -> moves.Design:
    used = features.design.any(axis=1)
    columns = np.sort(np.argsort(~used, kind="stable")[:, : used.sum(axis=1).max()])
    return moves.Design(np.take_along_axis(features.design, columns[:, None], -1), columns, features.block)


class _Chain:
    def __init__(self, features: Features, observations: Observations, seed: int) -> None:
        self._present, self._rng = features.present, np.random.default_rng(seed)
        self._design = _narrowed(features)
        self._scales = _walker(0.4, 0.3, 0.3, 0.5, 0.7, 0, 0.3, *np.zeros(features.categories))
        # One scale per block, and last the typical scale of the categories' blocks.
        self._blocks = _walker(*np.full(SHARED_BLOCKS + features.categories + 1, 0.5))
        self._movable = np.setdiff1d([*features.block, len(self._blocks.at) - 1], WIDE)
        self._regression = self._regression_mean = np.zeros(features.present.shape)
        self._references = moves.References(
            size=features.present.sum(axis=1),
            category=features.category.copy(),
            codec=features.codec,
            slope=features.slope,
            unscored=np.where(features.scored, 0.0, _UNSCORED_VARIANCE),
            expected=self._regression,
            severity=self._regression,
            noise=np.empty(0),
        )
        self._observe(observations.first())

    def sweep(self, *, adapt: bool) -> None:
        self._move_coefficients(adapt)
        order = np.array([moves.MISS, *self._rng.choice(_BESIDES_THE_MISS, 3, replace=False)])
        self._throw_dice(self._scales, [*order, slice(moves.BY_CATEGORY, None)])
        moves.move_scales(self._scales, order, self._references, self._seen - self._regression, adapt)

    def refine(self) -> None:
        """Bring the likelihood's approximation, and each condition's expected size, up to date."""
        mean, root = self._conditional(self._regression_mean)
        if (refined := self._approximation.refined(mean, root @ root.mT)) is not self._approximation:
            self._observe(refined)
        expected = (self._references.expected + self._regression_mean) / 2
        centre, spread = expected[self._present].mean(), expected[self._present].std()
        severity = np.clip((expected - centre) / max(spread, 0.3), -2, 2)
        self._references = self._references._replace(expected=expected, severity=severity)

    def draw(self) -> Floats:
        mean, root = self._conditional(self._regression)
        return np.asarray((mean + np.matvec(root, self._rng.standard_normal(mean.shape)))[self._present])

    def _move_coefficients(self, adapt: bool) -> None:
        design, order = self._design, self._rng.permutation(self._movable)[:6]
        self._throw_dice(self._blocks, order)
        information = moves.weigh(self._references, self._scales.at, design, self._seen)
        sd, root = moves.move_blocks(self._blocks, order, information, design.block, adapt)
        whitened = np.array([root[-1, :-1], self._rng.standard_normal(len(sd))])
        coefficients = sd[:, None] * dtrtrs(root[:-1, :-1].T, whitened.T)[0]
        both = design.values @ coefficients[design.columns]
        self._regression_mean, self._regression = both[..., 0], both[..., 0] + both[..., 1]

    def _throw_dice(self, walker: moves.Walker, order: Iterable[int | slice]) -> None:
        # Here, since handing a generator to compiled code costs more than a small study's moves.
        for part in order:
            walker.jump[part] = self._rng.standard_normal(len(walker.jump))[part]
            walker.luck[part] = self._rng.random(walker.luck[part].shape)

    def _observe(self, approximation: Approximation) -> None:
        """Rewrite the likelihood as `seen` = values + normal errors, whose covariance is `noise`."""
        self._approximation, normal = approximation, approximation.normal
        noise = np.asarray(np.linalg.inv(normal.precision + _UNSEEN * np.eye(self._present.shape[1])), float)
        self._seen, self._references = np.matvec(noise, normal.pull), self._references._replace(noise=noise)

    def _conditional(self, regression: Floats) -> tuple[Floats, Floats]:
        departure, root = moves.conditional(self._references, self._scales.at, self._seen - regression)
        return regression + departure, root
