"""Draws of the noise-free scale, from a hierarchical regression on the metric and the ladders.

    value = shared coefficients + the category's own + the reference's offset, gain and slope on the metric
            + what the metric misses: an effect per reference and codec, and one per condition

Every coefficient's prior is centred on 0, so the answers alone say which way a metric points. Given the
prior scales all of this is normal, so the scales move by Metropolis steps with the rest integrated out.
The draws serve the verdict only, and never become an exported scale: they lean on the metric.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import numpy as np
from scipy import stats
from scipy.linalg.lapack import dtrtrs

from noticeable.support.arrays import Floats, Mask
from noticeable.validation.features import SHARED_BLOCKS, WIDE, Features
from noticeable.validation.observations import Observations

_WARM_UP = 120
_REFINE_EVERY = 20
# Beyond this many in their covariances, chains that run side by side no longer fit the cache.
_NUMBERS_SIDE_BY_SIDE = 30_000
_WIDE_SD = 2.0
# The precision of what no answer shows, such as a slot without an encode.
_UNSEEN = 1e-6
# The variance of a condition that has no score, which the regression cannot place.
_UNSCORED_VARIANCE = 4.0
# The references' scales. Those of the categories' misses follow.
_OFFSET, _GAIN, _SLOPE, _MISS, _CODEC_SHARE, _GROWTH, _UNEVENNESS, _BY_CATEGORY = range(8)
# The priors' typical scales: of the offset, gain, slope and miss, and of a category's own coefficients.
_TYPICAL = np.array([0.25, 0.25, 0.15, 0.7])
_TYPICAL_OF_CATEGORIES = 0.1


def draw_scales(
    features: Iterable[Features], observations: Observations, draws: int, seed: int
) -> Iterator[Floats]:
    """For each metric's features, an array with a row per draw and a column per encode.

    Small chains run side by side, since calling NumPy costs them more than the arithmetic. They share their
    random numbers, so a metric's draws do not depend on which others are there.
    """
    for _, alike in groupby(features, lambda one: one.block.tobytes()):
        for first in alike:
            references, slots = first.present.shape
            together = [first, *islice(alike, _NUMBERS_SIDE_BY_SIDE // (references * slots**2))]  # noqa: B031
            yield from _run(_Chain(together, observations, np.random.default_rng(seed)), draws)


def _run(chain: "_Chain", draws: int) -> Floats:
    kept = []
    for sweep in range(-_WARM_UP, draws):
        chain.sweep(adapt=sweep < 0)
        if sweep < -_WARM_UP + 15 or sweep % (_REFINE_EVERY if sweep > 0 else 5) == 0:
            chain.refine()
        if sweep >= 0:
            kept.append(chain.draw())
    return np.stack(kept, axis=1)


class _Walker:
    """Random-walk Metropolis for a row of numbers per chain, each with a step of its own."""

    def __init__(self, start: Floats, chains: int, rng: np.random.Generator) -> None:
        self.at, self._step, self._rng = np.tile(start, (chains, 1)), np.full((chains, len(start)), 0.3), rng

    def propose(self, indices: int | slice) -> Floats:
        moved = self.at.copy()
        moved[:, indices] += (self._step * self._rng.standard_normal(moved.shape[1]))[:, indices]
        return moved

    def settle(self, moved: Floats, indices: int | slice, gain: Floats, *, adapt: bool) -> Mask:
        accepted = np.asarray(np.log(self._rng.random(gain.shape[1:])) < gain)
        self.at[:, indices] = np.where(accepted, moved[:, indices], self.at[:, indices])
        if adapt:
            self._step[:, indices] *= np.exp(0.25 * (accepted - 0.44))
        return accepted


def _sd(position: Floats) -> Floats:
    """A standard deviation from its walker's position. The power gives "next to nothing" a fair prior."""
    return np.abs(position) ** 1.5


def _scale_prior(position: Floats, typical: float | Floats) -> Floats:
    """Heavy-tailed, so that one odd category is not pulled towards the others."""
    return -np.log1p((_sd(position) / typical) ** 2)


def _bordered(vectors: Floats) -> Floats:
    """Room for matrices, with `vectors` as a last row. The corner keeps them positive definite."""
    size = vectors.shape[-1]
    bordered = np.zeros((*vectors.shape[:-1], size + 1, size + 1))
    bordered[..., -1, :-1], bordered[..., -1, -1] = vectors, 1e100
    return bordered


def _whitened(root: Floats) -> tuple[Floats, Floats]:
    """From a bordered Cholesky factor: half the whitened vector's square, and half the log-determinant."""
    last = root[..., -1, :-1]
    return np.vecdot(last, last) / 2, np.log(root.diagonal(0, -2, -1)[..., :-1]).sum(axis=-1)


class _Chain:
    """Several metrics' chains. The first axis of every array that differs between them is the metric's."""

    def __init__(
        self, each: Sequence[Features], observations: Observations, rng: np.random.Generator
    ) -> None:
        self._features, self._rng = (features := each[0]), rng
        self._design, self._slope = (
            np.stack([one.design for one in each]),
            np.stack([one.slope for one in each]),
        )
        self._approximations = [observations.first()] * len(each)
        start = np.array([0.4, 0.3, 0.3, 0.5, 0.7, 0, 0.3, *np.zeros(features.categories)])
        self._references = _Walker(start, len(each), rng)
        # One scale per block, and last the typical scale of the categories' blocks.
        self._blocks = _Walker(np.full(SHARED_BLOCKS + features.categories + 1, 0.5), len(each), rng)
        self._identity = np.eye(features.present.shape[1])
        # Numbered within each reference, since conditions without a codec each count as one.
        codec = stats.rankdata(features.codec, "dense", axis=1)
        self._of_codec = codec[..., None] == np.unique(codec)
        self._in_category = np.eye(features.categories)[features.category]
        self._unscored = _UNSCORED_VARIANCE * ~np.stack([one.scored for one in each])
        self._expected = self._regression = np.zeros(self._slope.shape)
        self._observe()

    def sweep(self, *, adapt: bool) -> None:
        self._move_coefficients(adapt)
        self._move_reference_scales(adapt)

    def refine(self) -> None:
        """Bring the likelihood's approximation, and each condition's expected size, up to date."""
        moments = zip(self._approximations, *self._conditional(self._regression_mean), strict=True)
        self._approximations = [one.refined(mean, covariance) for one, mean, covariance in moments]
        self._expected = (self._expected + self._regression_mean) / 2
        self._observe()

    def draw(self) -> Floats:
        mean, covariance = self._conditional(self._regression)
        root = np.linalg.cholesky(covariance + 1e-9 * self._identity)
        values = mean + np.matvec(root, self._rng.standard_normal(mean.shape[1:]))
        return np.asarray(values[:, self._features.present])

    def _observe(self) -> None:
        """Rewrite the likelihood as `seen` = values + normal errors, whose covariance is `noise`."""
        normals, present = [one.normal for one in self._approximations], self._features.present
        self._noise = np.linalg.inv(np.stack([one.precision for one in normals]) + _UNSEEN * self._identity)
        self._seen = np.matvec(self._noise, np.stack([one.pull for one in normals]))
        expected = self._expected[:, present, None]
        centre, spread = expected.mean(axis=1, keepdims=True), expected.std(axis=1, keepdims=True)
        self._severity = np.clip((self._expected - centre) / np.maximum(spread, 0.3), -2, 2)
        self._directions = np.stack(np.broadcast_arrays(present, self._expected, self._slope), axis=-1)

    def _covariance(self, at: Floats) -> Floats:
        """Of each reference's values around the regression."""
        directions = self._directions * _sd(at[:, None, None, :_MISS])
        miss = _sd(at[:, _MISS, None]) * np.exp(at[:, _UNEVENNESS, None] * at[:, _BY_CATEGORY:])
        size = miss[:, self._features.category, None] * np.exp(at[:, _GROWTH, None, None] * self._severity)
        share = np.sin(at[:, _CODEC_SHARE, None, None]) ** 2
        # All of it is a product of narrow matrices, but for the diagonal.
        by_codec = (np.sqrt(share) * size)[..., None] * self._of_codec
        factors = np.concatenate([directions, by_codec], axis=-1)
        covariance = factors @ np.ascontiguousarray(factors.mT)
        np.einsum("...ii->...i", covariance)[...] += (1 - share) * size**2 + self._unscored
        return np.asarray(covariance)

    def _conditional(self, regression: Floats) -> tuple[Floats, Floats]:
        prior = self._covariance(self._references.at)
        gain = np.linalg.solve(prior + self._noise, prior).mT
        return regression + np.matvec(gain, self._seen - regression), prior - gain @ prior

    def _move_coefficients(self, adapt: bool) -> None:
        block_of, walker = self._features.block, self._blocks
        whiten = np.linalg.inv(np.linalg.cholesky(self._covariance(self._references.at) + self._noise))
        design = (whiten @ self._design).reshape(len(whiten), -1, len(block_of))
        seen = np.matvec(whiten, self._seen).reshape(len(whiten), -1)
        information, pull = design.mT @ design, np.vecmat(seen, design)
        identity = np.eye(len(block_of))

        def posterior(at: Floats) -> tuple[Floats, Floats, Floats]:
            scales = _sd(at[:, :-1])
            scales[:, WIDE] = _WIDE_SD
            scales[:, SHARED_BLOCKS:] *= _sd(at[:, -1:])
            sd = scales[:, block_of]
            bordered = _bordered(sd * pull)
            bordered[:, :-1, :-1] = information * (sd[:, :, None] * sd[:, None, :]) + identity
            root = np.asarray(np.linalg.cholesky(bordered), float)
            explained, determinant = _whitened(root)
            return explained - determinant + _scale_prior(at, typical).sum(axis=1), root, sd

        typical = np.array(
            [0.5] * SHARED_BLOCKS + [1.0] * self._features.categories + [_TYPICAL_OF_CATEGORIES]
        )
        state = posterior(walker.at)
        movable = [block for block in np.unique(block_of) if block != WIDE] + [len(typical) - 1]
        for block in self._rng.permutation(movable)[:6]:
            moved = walker.propose(block)
            proposed = posterior(moved)
            accepted = walker.settle(moved, block, proposed[0] - state[0], adapt=adapt)
            for kept, new in zip(state, proposed, strict=True):
                kept[accepted] = new[accepted]
        _, roots, sd = state
        noise = self._rng.standard_normal(len(block_of))
        solved = [dtrtrs(root[:-1, :-1].T, np.column_stack([root[-1, :-1], noise]))[0] for root in roots]
        mean, error = np.moveaxis(self._design @ (sd[..., None] * solved)[:, None], -1, 0)
        self._regression_mean, self._regression = mean, mean + error

    def _move_reference_scales(self, adapt: bool) -> None:
        walker, residual = self._references, self._seen - self._regression
        bordered = _bordered(residual)

        def logliks(at: Floats) -> Floats:
            np.add(self._covariance(at), self._noise, out=bordered[..., :-1, :-1])
            return np.asarray(-np.add(*_whitened(np.asarray(np.linalg.cholesky(bordered), float))))

        def prior(at: Floats) -> Floats:
            scales = _scale_prior(at[:, : _MISS + 1], _TYPICAL).sum(axis=1)
            return np.asarray(scales - (at[:, _GROWTH] / 0.3) ** 2 / 2 - (at[:, _UNEVENNESS] / 0.6) ** 2 / 2)

        current = logliks(walker.at)
        others = self._rng.choice([_OFFSET, _GAIN, _SLOPE, _CODEC_SHARE, _GROWTH, _UNEVENNESS], 3, False)
        for index in (_MISS, *others):
            moved = walker.propose(index)
            proposed = logliks(moved)
            gain = (proposed - current).sum(axis=1) + prior(moved) - prior(walker.at)
            current = np.where(walker.settle(moved, index, gain, adapt=adapt)[:, None], proposed, current)
        # No two categories share a reference, so they all move at once.
        own = slice(_BY_CATEGORY, None)
        moved = walker.propose(own)
        gain = (logliks(moved) - current) @ self._in_category + (
            walker.at[:, own] ** 2 - moved[:, own] ** 2
        ) / 2
        walker.settle(moved, own, gain, adapt=adapt)
