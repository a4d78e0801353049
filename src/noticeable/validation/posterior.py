"""Draws of the noise-free scale, from a hierarchical regression on the metric and the ladders.

    value = shared coefficients + the category's own + the reference's offset, gain and slope on the metric
            + what the metric misses: an effect per reference and codec, and one per condition

Every coefficient's prior is centred on 0, so the answers alone say which way a metric points. Given the
prior scales all of this is normal, so the scales move by Metropolis steps with the rest integrated out.
The draws serve the verdict only, and never become an exported scale: they lean on the metric.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dpotrs, dtrtrs

from noticeable.support.arrays import Floats
from noticeable.validation.features import SHARED_BLOCKS, WIDE, Features
from noticeable.validation.observations import Observations

_WARM_UP = 120
_REFINE_EVERY = 20
_WIDE_SD = 2.0
# The variance of a condition that has no score, which the regression cannot place.
_UNSCORED_VARIANCE = 4.0
# The references' scales. Those of the categories' misses follow.
_OFFSET, _GAIN, _SLOPE, _MISS, _CODEC_SHARE, _GROWTH, _UNEVENNESS, _BY_CATEGORY = range(8)
# The priors' typical scales: of the offset, gain, slope and miss, and of a category's own coefficients.
_TYPICAL = np.array([0.25, 0.25, 0.15, 0.7])
_TYPICAL_OF_CATEGORIES = 0.1


def draw_scales(
    features: Features, observations: Observations, draws: int, rng: np.random.Generator
) -> Floats:
    """A row per draw, and a column per encode."""
    chain = _Chain(features, observations, rng)
    kept = []
    for sweep in range(-_WARM_UP, draws):
        chain.sweep(adapt=sweep < 0)
        if sweep < -_WARM_UP + 15 or sweep % (_REFINE_EVERY if sweep > 0 else 5) == 0:
            chain.refine()
        if sweep >= 0:
            kept.append(chain.draw()[features.present])
    return np.array(kept)


class _Walker:
    """Random-walk Metropolis for a vector of numbers, each with a step of its own."""

    def __init__(self, start: Floats, rng: np.random.Generator) -> None:
        self.at, self._step, self._rng = start, np.full(len(start), 0.3), rng

    def propose(self, indices: int | slice) -> Floats:
        moved = self.at.copy()
        moved[indices] += (self._step * self._rng.standard_normal(len(moved)))[indices]
        return moved

    def settle(self, moved: Floats, indices: int | slice, gain: Floats | float, *, adapt: bool) -> np.ndarray:
        accepted = np.asarray(np.log(self._rng.random(np.shape(gain))) < gain)
        self.at[indices] = np.where(accepted, moved[indices], self.at[indices])
        if adapt:
            self._step[indices] *= np.exp(0.25 * (accepted - 0.44))
        return accepted


def _sd(position: Floats) -> Floats:
    """A standard deviation from its walker's position. The power gives "next to nothing" a fair prior."""
    return np.abs(position) ** 1.5


def _scale_prior(position: Floats, typical: float | Floats) -> Floats:
    """Heavy-tailed, so that one odd category is not pulled towards the others."""
    return -np.log1p((_sd(position) / typical) ** 2)


class _Chain:
    def __init__(self, features: Features, observations: Observations, rng: np.random.Generator) -> None:
        self._features, self._rng = features, rng
        self._approximation = observations.first()
        self._references = _Walker(
            np.array([0.4, 0.3, 0.3, 0.5, 0.7, 0, 0.3, *np.zeros(features.categories)]), rng
        )
        # One scale per block, and last the typical scale of the categories' blocks.
        self._blocks = _Walker(np.full(SHARED_BLOCKS + features.categories + 1, 0.5), rng)
        self._identity = np.eye(features.present.shape[1])
        self._same_codec = features.codec[:, :, None] == features.codec[:, None, :]
        self._unscored = _UNSCORED_VARIANCE * ~features.scored[:, :, None] * self._identity
        self._expected = self._regression = np.zeros(features.present.shape)
        self._observe()

    def sweep(self, *, adapt: bool) -> None:
        self._move_coefficients(adapt)
        self._move_reference_scales(adapt)

    def refine(self) -> None:
        """Bring the likelihood's approximation, and each condition's expected size, up to date."""
        self._approximation = self._approximation.refined(*self._conditional(self._regression_mean))
        self._expected = (self._expected + self._regression_mean) / 2
        self._observe()

    def draw(self) -> Floats:
        mean, covariance = self._conditional(self._regression)
        root = np.linalg.cholesky(covariance + 1e-9 * self._identity)
        return np.asarray(mean + np.matvec(root, self._rng.standard_normal(mean.shape)))

    def _observe(self) -> None:
        """Rewrite the likelihood as `seen` = `lens` · values + unit noise."""
        normal, features = self._approximation.normal, self._features
        strengths, axes = np.linalg.eigh(normal.precision)
        roots = np.sqrt(np.maximum(strengths, 1e-10))
        self._lens = roots[:, :, None] * axes.mT
        self._seen = np.matvec(axes.mT, normal.pull) / roots
        self._seen_design = self._lens @ features.design
        expected = self._expected[features.present]
        self._severity = np.clip((self._expected - expected.mean()) / max(expected.std(), 0.3), -2, 2)
        self._directions = np.stack([features.present, self._expected, features.slope], axis=-1)

    def _covariance(self, at: Floats) -> Floats:
        """Of each reference's values around the regression."""
        features = self._features
        directions = self._directions * _sd(at[:_MISS])
        miss = _sd(at[_MISS]) * np.exp(at[_UNEVENNESS] * at[_BY_CATEGORY:])[features.category]
        size = miss[:, None] * np.exp(at[_GROWTH] * self._severity)
        share = np.sin(at[_CODEC_SHARE]) ** 2
        missed = (
            size[:, :, None] * size[:, None, :] * (share * self._same_codec + (1 - share) * self._identity)
        )
        return np.asarray(directions @ directions.mT + missed + self._unscored)

    def _seen_covariance(self, at: Floats) -> Floats:
        return np.asarray(self._lens @ self._covariance(at) @ self._lens.mT + self._identity)

    def _conditional(self, regression: Floats) -> tuple[Floats, Floats]:
        prior = self._covariance(self._references.at)
        seen = self._lens @ prior
        gain = np.linalg.solve(seen @ self._lens.mT + self._identity, seen).mT
        mean = regression + np.matvec(gain, self._seen - np.matvec(self._lens, regression))
        return mean, prior - gain @ seen

    def _move_coefficients(self, adapt: bool) -> None:
        features, walker = self._features, self._blocks
        whiten = np.linalg.inv(np.linalg.cholesky(self._seen_covariance(self._references.at)))
        design = (whiten @ self._seen_design).reshape(-1, len(features.block))
        information, pull = design.T @ design, design.T @ np.matvec(whiten, self._seen).ravel()

        def posterior(at: Floats) -> tuple[float, Floats, Floats]:
            scales = _sd(at[:-1])
            scales[WIDE] = _WIDE_SD
            scales[SHARED_BLOCKS:] *= _sd(at[-1])
            sd = scales[features.block]
            root = np.linalg.cholesky(information * np.outer(sd, sd) + np.eye(len(sd)))
            centre = dtrtrs(root.T, sd * pull, trans=1)[0]
            prior = _scale_prior(at[:SHARED_BLOCKS], 0.5).sum() + _scale_prior(at[SHARED_BLOCKS:-1], 1).sum()
            return (
                centre @ centre / 2
                - np.log(root.diagonal()).sum()
                + prior
                + _scale_prior(at[-1], _TYPICAL_OF_CATEGORIES),
                root,
                sd,
            )

        state = posterior(walker.at)
        movable = [block for block in np.unique(features.block) if block != WIDE] + [len(walker.at) - 1]
        for block in self._rng.permutation(movable)[:6]:
            moved = walker.propose(block)
            proposed = posterior(moved)
            if walker.settle(moved, block, proposed[0] - state[0], adapt=adapt):
                state = proposed
        _, root, sd = state
        mean = sd * dpotrs(root.T, sd * pull)[0]
        noise = sd * dtrtrs(root.T, self._rng.standard_normal(len(sd)))[0]
        self._regression_mean, self._regression = features.design @ mean, features.design @ (mean + noise)

    def _move_reference_scales(self, adapt: bool) -> None:
        walker, category = self._references, self._features.category
        logliks = self._loglik_by_reference(self._seen - np.matvec(self._lens, self._regression))

        def prior(at: Floats) -> float:
            scales = _scale_prior(at[: _MISS + 1], _TYPICAL).sum()
            return float(scales - (at[_GROWTH] / 0.3) ** 2 / 2 - (at[_UNEVENNESS] / 0.6) ** 2 / 2)

        current = logliks(walker.at)
        for index in (
            _MISS,
            *self._rng.choice([_OFFSET, _GAIN, _SLOPE, _CODEC_SHARE, _GROWTH, _UNEVENNESS], 3, False),
        ):
            moved = walker.propose(index)
            proposed = logliks(moved)
            if walker.settle(
                moved, index, (proposed - current).sum() + prior(moved) - prior(walker.at), adapt=adapt
            ):
                current = proposed
        # No two categories share a reference, so they all move at once.
        own = slice(_BY_CATEGORY, None)
        moved = walker.propose(own)
        gain = np.bincount(category, logliks(moved) - current) + (walker.at[own] ** 2 - moved[own] ** 2) / 2
        walker.settle(moved, own, gain, adapt=adapt)

    def _loglik_by_reference(self, residual: Floats) -> Callable[[Floats], Floats]:
        # With the residual as a last row, one factorisation gives the determinant and the whitened residual.
        size = residual.shape[1]
        bordered = np.zeros((len(residual), size + 1, size + 1))
        bordered[:, -1, :-1] = residual
        bordered[:, -1, -1] = 2 * (residual**2).sum(axis=1) + 1

        def loglik(at: Floats) -> Floats:
            bordered[:, :-1, :-1] = self._seen_covariance(at)
            root = np.linalg.cholesky(bordered)
            return np.asarray(
                -np.log(root.diagonal(0, 1, 2)[:, :-1]).sum(axis=1) - (root[:, -1, :-1] ** 2).sum(axis=1) / 2
            )

        return loglik
