"""Recipe values from clips whose VMAF was measured."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from noticeable.calibration.conformal import FEWEST_TO_GUARANTEE, Conformal, Trial
from noticeable.calibration.curves import Curves, Line, Sample
from noticeable.calibration.sources import Sources, interval
from noticeable.calibration.values import (
    FEWEST_ROWS,
    LIMITS,
    NOT_ZERO,
    OFFSET,
    SALIENCY,
    WIDTH,
    Value,
    label,
    neutral,
    number,
)

_WORTHWHILE_GAIN = 0.5
# Among so few sources, one shapes the others' errors too, so its trial takes a whole new calibration.
_REFITTED = range(3, 13)
_MOST_REFITTED_ROWS = 50_000
# Experiments whose classes' shares differ by less than this cannot pass off their own bias as a class's.
_BALANCED_WITHIN = 0.05


@dataclass(frozen=True)
class Measured:
    """One class's curve from VMAF to opinion, beside that of the clips that it can be compared with."""

    curves: Curves
    name: str
    curve: Line
    overall: Line
    offset: Value

    @property
    def sample(self) -> Sample:
        return self.curves.samples[self.name]

    def width(self, rng: np.random.Generator) -> Value:
        """Around the VMAF that the opinion implies."""
        conformal = _around_opinion(self.curves, self.name)
        return _width(conformal, _refitted_trial(self.curves, self.name) or conformal.trial(), "opinion", rng)


def sources_of(clips: pd.DataFrame) -> Sources:
    # Any irrational weights would do: they only make equal sums rare.
    content = clips["mos"] * np.pi + clips["vmaf"].fillna(0) + np.sqrt(clips["width"].fillna(0))
    return Sources(clips["source"].to_numpy(), content.to_numpy())


def measure_classes(clips: pd.DataFrame, target: float, rng: np.random.Generator) -> dict[str, Measured]:
    """The classes that have enough rows with VMAF.

    A class that was rated in several experiments is measured where it has other classes beside it, and
    of those where it has most sources.
    """
    clips = clips[clips["vmaf"].notna()]
    alone = "a corpus of one class has no offset"
    if clips["content_class"].nunique() > 1:
        alone = "no other class was rated in its experiment"
    found: list[Measured] = []
    for rows in _comparable(clips):
        if rows["vmaf"].nunique() < 2 or rows["source"].nunique() < 2:
            continue
        samples = {
            str(name): Sample(own["vmaf"].to_numpy(), own["mos"].to_numpy(), sources_of(own))
            for name, own in rows.groupby("content_class")
        }
        found += _measure(Curves(samples), target, alone, rng)
    found.sort(key=lambda one: (len(one.curves.samples) > 1, one.sample.sources.count))
    return {one.name: one for one in found}


def direct_values(clips: pd.DataFrame, sources: Sources, rng: np.random.Generator) -> dict[str, Value]:
    """Those that need no opinion score: the width around `predicted_vmaf`, and the saliency."""
    values = {}
    errors, gain = (clips["vmaf"] - clips["predicted_vmaf"]).abs(), clips["saliency_gain"].to_numpy()
    if (known := errors.notna()).sum() >= FEWEST_ROWS:
        conformal = Conformal(errors[known].to_numpy(), sources if known.all() else sources_of(clips[known]))
        values[WIDTH] = _width(conformal, conformal.trial(), "predicted_vmaf", rng)
    if (counted := np.isfinite(gain)).sum() >= FEWEST_ROWS:
        values[SALIENCY] = label(SALIENCY, gain >= _WORTHWHILE_GAIN, counted, sources, "measured", rng)
    return values


def _comparable(clips: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Each experiment's rows, with those of the experiments that have the same mix of classes."""
    counts = clips.groupby(["experiment", "content_class"]).size().unstack(fill_value=0)
    shares = counts.div(counts.sum(axis=1), axis=0)
    while len(shares):
        first = shares.iloc[0]
        alike = (((shares - first).abs() <= _BALANCED_WITHIN) & ((shares > 0) == (first > 0))).all(axis=1)
        yield clips if alike.sum() == len(counts) else clips[clips["experiment"].isin(shares.index[alike])]
        shares = shares[~alike]


def _measure(curves: Curves, target: float, alone: str, rng: np.random.Generator) -> Iterator[Measured]:
    overall = curves.fitted(None)
    obstacle = alone if len(curves.samples) == 1 else None
    if not obstacle and not overall.score[0] <= target <= overall.score[-1]:
        obstacle = f"the target, {target:g}, is outside the VMAF measured"
    draws = {} if obstacle else curves.resampled(rng)
    for name, sample in curves.samples.items():
        if len(sample.score) < FEWEST_ROWS:
            continue
        offset = neutral(OFFSET, "measured", obstacle) if obstacle else _offset(curves, name, draws, target)
        yield Measured(curves, name, curves.fitted(name), overall, offset)


def _around_opinion(curves: Curves, name: str) -> Conformal:
    sample = curves.samples[name]
    return Conformal(np.abs(sample.score - curves.held_out(name, inverse=True)), sample.sources)


def _refitted_trial(curves: Curves, name: str) -> Trial | None:
    sample, rows = curves.samples[name], sum(len(one.score) for one in curves.samples.values())
    if sample.sources.count not in _REFITTED or rows > _MOST_REFITTED_ROWS:
        return None
    errors, reach = np.empty((2, len(sample.score)))
    for source in range(sample.sources.count):
        new = sample.sources.block == source
        score, human = sample.score[~new], sample.human[~new]
        if not np.ptp(score):
            return None
        rest = Curves(
            {**curves.samples, name: Sample(score, human, Sources(sample.sources.block[~new], human))}
        )
        curve = rest.fitted(name)
        errors[new] = np.abs(sample.score[new] - np.interp(sample.human[new], curve.human, curve.score))
        reach[new] = _around_opinion(rest, name).reach
    return Trial(errors, reach, sample.sources.weight)


def _offset(curves: Curves, name: str, draws: dict[str | None, Line], target: float) -> Value:
    own, opinion = curves.fitted(name), curves.fitted(None).at(target)
    raw = float(own.reaching(opinion)) - target
    wanted = draws[None].at(target)
    limits = -target, max(100, own.score[-1]) - target
    others = sum(one.sources.blocks for other, one in curves.samples.items() if other != name)
    blocks = min(curves.samples[name].sources.blocks, others)
    ends = interval(raw, draws[name].reaching(wanted) - target, blocks, limits)
    if ends is None:
        return neutral(OFFSET, "measured", "one source cannot tell a class from itself")
    # Where a curve ends short of the opinion, its end is only a bound, and the interval is open beyond it.
    below, above = (wanted < draws[name].human[:, 0]).mean(), (wanted > draws[name].human[:, -1]).mean()
    ends = limits[0] if below > 0.025 else ends[0], limits[1] if above > 0.025 else ends[1]
    value = number(OFFSET, raw, ends, "measured")
    if NOT_ZERO in value.caveats:
        value = replace(value, value=0.0, clamped=False, caveats=(NOT_ZERO,))
    if not own.human[0] <= opinion <= own.human[-1]:
        bound = "a bound: the class never has the target's opinion in the VMAF measured"
        value = replace(value, caveats=(*value.caveats, bound))
    return replace(value, details={"opinion_at_target": float(opinion)})


def _width(conformal: Conformal, trial: Trial | None, around: str, rng: np.random.Generator) -> Value:
    sources, raw = conformal.sources, 2 * conformal.reach
    draws = 2 * conformal.reaches(sources.resample(rng))
    value = number(WIDTH, raw, interval(raw, draws, sources.blocks, (0, np.inf)), "measured")
    whole = trial.coverage() if trial else None
    clamped = trial.coverage(*np.divide(LIMITS[WIDTH], 2)) if trial else None
    caveats = list(value.caveats)
    if value.clamped and clamped is not None:
        caveats.append(f"it covers {clamped:.0%} of held-out clips, and the unclamped width {whole:.0%}")
    if not (guaranteed := sources.count >= FEWEST_TO_GUARANTEE):
        caveats.append(f"no 90% guarantee under {FEWEST_TO_GUARANTEE} sources")
    details = {"around": around, "coverage": clamped, "unclamped_coverage": whole, "guaranteed": guaranteed}
    return replace(value, caveats=tuple(caveats), details=details)
