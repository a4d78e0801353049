"""What the `ladder` model expects of a scale before its answers are in.

A condition's value is a shared curve over levels, plus its codec's shared departure from that curve, plus
what is peculiar to the reference, to the codec on that reference, and to the condition itself. Every
effect comes twice: in JND, and in proportion to the expected value. The answers decide how large each
is. The curve's prior is centred on zero, so not even the direction of the levels is assumed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.support.arrays import Floats, Indices
from noticeable.tables.names import ORIGINAL

# Each effect's standard deviation before any answer: in JND, and as a share of the expected value.
OWN_EFFECTS = {
    "reference": (0.2, 0.25),
    "reference_bend": (0.2, 0.1),
    "reference_codec": (0.2, 0.15),
    "reference_codec_bend": (0.15, 0.1),
    "condition": (0.18, 0.06),
}
# The effects that bend a reference's ladders out of the shared shape. Some references have more of them.
IRREGULAR = np.tile([float(effect != "reference") for effect in OWN_EFFECTS], 2)
SHARED_EFFECTS = {
    "curve_bend": (1.2, 1.0),
    "curve_step": (0.2, 1.0),
    "codec": (0.3, 0.25),
    "codec_bend": (0.2, 0.1),
    "codec_step": (0.1, 0.05),
}
_CURVE_HEIGHT_SD = 3.0
_CURVE_RISE_SD = 4.0
# Without an original, nothing says where the ladder begins.
_FREE_ZERO_SD = 30.0
# Keeps every covariance invertible.
_LEAST_SD = 0.01
# How far along the ladder, from 0 to 1, a bend reaches.
_BEND_LENGTH = 0.5
# These bound the cost of a step. Further levels are interpolated; rarer codecs have no shared effect.
_MOST_KNOTS = 12
_MOST_CODEC_KNOTS = 100


@dataclass(frozen=True)
class Effects:
    """A covariance that is linear in the effects' variances: first those in JND, then the proportional."""

    fixed: Floats
    # One correlation matrix per effect.
    patterns: Floats

    def bases(self, expected: Floats) -> Floats:
        return np.concatenate([self.patterns, self.patterns * (expected[:, None] * expected)])

    def covariance(self, bases: Floats, variances: Floats) -> Floats:
        return np.asarray(self.fixed + (variances @ bases.reshape(len(bases), -1)).reshape(self.fixed.shape))


@dataclass(frozen=True)
class ReferencePrior:
    # Times the shared values, this gives the conditions' expected values.
    design: Floats
    effects: Effects


@dataclass(frozen=True)
class LadderPrior:
    references: list[ReferencePrior]
    shared: Effects
    # Times the shared values, this gives what each one's proportional effects are a share of.
    curve_under: Floats


def ladder_prior(conditions: pd.DataFrame, *, doubt: float = 0.0) -> LadderPrior:
    """From `reference`, `condition`, `codec` and `level`, with each reference's rows together.

    Levels count by rank. A condition without a codec is a codec of its own, shared by name.
    `doubt`, in JND, is a spread that every condition keeps, however regular the ladders prove to be.
    """
    encode = (conditions["condition"] != ORIGINAL).to_numpy()
    reference = pd.factorize(conditions["reference"])[0]
    codec = pd.factorize(conditions["codec"].fillna(conditions["condition"]))[0]
    rank = conditions["level"].astype(float).where(encode).rank(method="dense").to_numpy() - 1
    levels = int(np.nanmax(rank, initial=0)) + 1
    position = rank / max(levels - 1, 1)
    knots = np.linspace(0, 1, min(levels, _MOST_KNOTS))
    # One more value of the curve serves all the conditions that have no level.
    on_curve = np.column_stack(
        [*(np.interp(np.nan_to_num(position), knots, unit) for unit in np.eye(len(knots))), np.isnan(rank)]
    )
    on_curve[np.isnan(rank), :-1] = 0
    on_curve *= encode[:, None]
    knot_codec, knot = _codec_knots(on_curve, codec, reference)
    design = np.hstack([on_curve, on_curve[:, knot] * (codec[:, None] == knot_codec)])
    rows = np.split(np.arange(len(reference)), np.flatnonzero(np.diff(reference)) + 1)
    references = [
        ReferencePrior(design[own], _own_effects(encode[own].astype(float), codec[own], position[own], doubt))
        for own in rows
    ]
    curve = np.arange(len(knots) + 1)
    curve_under = np.zeros((design.shape[1],) * 2)
    curve_under[len(curve) + np.arange(len(knot)), knot] = 1
    shared = _shared_effects(
        np.concatenate([np.full(len(curve), -1), knot_codec]),
        np.append(knots, np.nan)[np.concatenate([curve, knot])],
    )
    return LadderPrior(references, shared, curve_under)


def starting_log_variances(effects: dict[str, tuple[float, float]]) -> Floats:
    return np.asarray(2 * np.log(np.array(list(effects.values())).T.ravel()))


def _codec_knots(on_curve: Floats, codec: Indices, reference: Indices) -> tuple[Indices, Indices]:
    """The codecs and knots that several references have in common, the commonest first."""
    row, knot = np.nonzero(on_curve > 1e-9)
    used = np.unique(np.column_stack([codec[row], knot, reference[row]]), axis=0)
    found, references = np.unique(used[:, :2], axis=0, return_counts=True)
    commonest = np.argsort(-references, kind="stable")[:_MOST_CODEC_KNOTS]
    kept = found[commonest[references[commonest] > 1]]
    return kept[:, 0], kept[:, 1]


def _bend(position: Floats) -> Floats:
    return np.asarray(np.nan_to_num(np.exp(-0.5 * ((position[:, None] - position) / _BEND_LENGTH) ** 2)))


def _own_effects(encode: Floats, codec: Indices, position: Floats, doubt: float) -> Effects:
    every = np.outer(encode, encode)
    same_codec, bend = every * (codec[:, None] == codec), _bend(position)
    # The original is held at 0, so its variance only has to be positive.
    zero = every * _FREE_ZERO_SD**2 if encode.all() else np.diag(1 - encode)
    patterns = np.array([every, bend, same_codec, same_codec * bend, np.diag(encode)])
    return Effects(zero + (_LEAST_SD**2 + doubt**2) * np.eye(len(encode)), patterns)


def _shared_effects(codec: Indices, position: Floats) -> Effects:
    """The curve's own values have the codec -1."""
    curve = (codec < 0).astype(float)
    on_curve, bend, step = np.outer(curve, curve), _bend(position), np.eye(len(codec))
    same_codec = (codec[:, None] == codec) - on_curve
    rise = curve * np.nan_to_num(position - 0.5)
    fixed = _CURVE_HEIGHT_SD**2 * on_curve + _CURVE_RISE_SD**2 * np.outer(rise, rise)
    fixed += np.diag(_LEAST_SD**2 + _CURVE_HEIGHT_SD**2 * curve * np.isnan(position))
    patterns = [on_curve * bend, on_curve * step, same_codec, same_codec * bend, same_codec * step]
    return Effects(fixed, np.array(patterns))
