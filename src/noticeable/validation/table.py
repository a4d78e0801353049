"""The validation table: each metric against the human scale, at every scope."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from noticeable.scaling.fit import Evidence
from noticeable.support.arrays import Floats
from noticeable.tables.names import KEY
from noticeable.validation.agreement import Choices
from noticeable.validation.comparison import PAIR_COLUMNS, compare_metrics
from noticeable.validation.correlations import FEWEST_CONDITIONS, FEWEST_TO_GENERALISE, Correlations
from noticeable.validation.features import build_features
from noticeable.validation.groups import (
    CROSS_CODEC,
    RANGE,
    AgainstDraws,
    AgainstMeasured,
    Corrected,
    Group,
    Scored,
    groups_of,
)
from noticeable.validation.human import Human
from noticeable.validation.posterior import draw_scales
from noticeable.validation.thresholds import Thresholds
from noticeable.validation.verdict import GUESSING, Verdict, judge

NEW_IMAGES, THESE_IMAGES = "new images", "these images only"
NO_ERRORS = "the scale has no errors to correct with, and is not declared noise-free"
_INFINITE = "{} is infinite for {} encodes, which keep their rank: they stand just beyond its other scores."

# The scopes that get the inflated bound too.
_MAIN_SCOPES = ("pooled", "within", "category", "reference")


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]


COLUMNS = [
    *("metric", "scope", "group", "references", "n", "missing"),
    *_with_ends("srocc", "plcc", "corrected"),
    *("ceiling", "verdict", "reason", "interval_for", "more_answers", "more_references"),
    *("corrected_these_low", "corrected_these_high", "srocc_these_low", "srocc_these_high"),
    *("level_corrected", "answers", "agreement", "baseline", "repeat_agreement"),
    *("cross_codec_agreement", "cross_codec_baseline", "pearson", "kendall", "rmse"),
    *_with_ends("srocc_synthetic", "plcc_synthetic"),
]


@dataclass(frozen=True)
class Validation:
    table: pd.DataFrame
    # A row per pair of metrics: the significance matrix.
    comparisons: pd.DataFrame
    # The encodes with their measured `human` value, larger for worse; `scores` has the same rows.
    encodes: pd.DataFrame
    scores: pd.DataFrame
    higher_is_better: Mapping[str, bool]
    notes: tuple[str, ...] = ()
    simulated: bool = False
    human_label: str = ""
    human_negated: bool = False

    @classmethod
    def of_nothing(cls, higher_is_better: Mapping[str, bool]) -> Self:
        empty = pd.DataFrame(columns=[*KEY, "category", "codec", "human"])
        return cls(
            pd.DataFrame(columns=COLUMNS), pd.DataFrame(columns=PAIR_COLUMNS), empty, empty, higher_is_better
        )

    def rows(self, metric: str, *scopes: str) -> pd.DataFrame:
        return self.table[(self.table["metric"] == metric) & self.table["scope"].isin(scopes)]


@dataclass(frozen=True)
class Validator:
    """The human side of a study, ready for any number of metrics."""

    human: Human
    # None for a finished scale.
    evidence: Evidence | None
    thresholds: Thresholds
    seed: int = 0
    draws: int = 400
    scopes: Collection[str] | None = None

    def validate(self, scores: pd.DataFrame, higher_is_better: Mapping[str, bool]) -> Validation:
        """`scores` is indexed by reference and condition, and has a column per metric."""
        encodes = self.human.encodes
        scores = scores.reindex(pd.MultiIndex.from_frame(encodes[KEY])).reset_index(drop=True)
        infinite = (scores[list(higher_is_better)].abs() == np.inf).sum()
        scores = scores.assign(**{name: _finite(scores[name]) for name in higher_is_better})
        badness = {
            name: scores[name].to_numpy(float) * (-1 if up else 1) for name, up in higher_is_better.items()
        }
        # The matrices are small: one thread is quicker, and the digits then depend on no setting.
        with threadpool_limits(1):
            each = zip(badness.items(), self._noise_free([*badness.values()], self.draws), strict=True)
            rows = [{"metric": name, **row} for (name, own), draws in each for row in self._rows(own, draws)]
            comparisons = compare_metrics(self.human, badness)
        points = encodes.assign(human=self.human.measured.values)
        return Validation(
            pd.DataFrame(rows, columns=COLUMNS),
            comparisons,
            points,
            scores,
            higher_is_better,
            notes=tuple(_INFINITE.format(name, count) for name, count in infinite.items() if count),
            human_label=self.human.label,
            human_negated=self.human.negated,
        )

    def _rows(self, scores: Floats, draws: Floats) -> Iterator[dict[str, object]]:
        human, scored = self.human, Scored(self.human, scores)
        measured = AgainstMeasured(scored, human.measured)
        inflated = human.with_synthetic_votes and AgainstMeasured(scored, human.with_synthetic_votes)
        posterior = AgainstDraws(scored, draws)
        compared = self.evidence is not None and len(self.evidence.comparisons)
        choices = Choices(human, self.evidence.comparisons if self.evidence and compared else None, scores)
        for group, common in self._groups:
            parts, found = scored.parts(group), measured(group)
            references = len({owner for rows in parts for owner in scored.owner[rows]})
            row = {
                "scope": group.scope,
                "group": group.name,
                "references": references,
                "n": sum(map(len, parts)),
            }
            row["missing"] = int((group.members & ~scored.known).sum())
            if found is None:
                reason = f"needs {FEWEST_CONDITIONS} scored conditions that differ for people"
                yield {**row, "verdict": "undecided", "reason": reason}
                continue
            corrected = self._corrected(group, found, posterior)
            agreement = choices.agreement(group.members, across_only=group.scope == CROSS_CODEC)
            # One codec has no cross-codec pairs of its own, and is no easier a test for that.
            lead = choices.lead(group.members | (group.scope == "codec"), draws)
            verdict = self._verdict(group, corrected, lead)
            row["interval_for"] = NEW_IMAGES if references >= FEWEST_TO_GENERALISE else THESE_IMAGES
            figures = _figures(
                found, inflated(group) if inflated and group.scope in _MAIN_SCOPES else None, corrected
            )
            yield {**row, **common, **figures, **agreement, **self._advice(group, verdict, references)}

    @cached_property
    def _groups(self) -> list[tuple[Group, dict[str, float]]]:
        """Each group with the figures that need no metric.

        A perfect metric is the noise-free scale itself, so the ceiling is how that correlates with the
        measured one.
        """
        human = self.human
        groups = [group for group in groups_of(human) if self.scopes is None or group.scope in self.scopes]
        if not human.noise_known:
            return [(group, {}) for group in groups]
        (draws,) = self._noise_free([None], self.draws // 3)
        ceiling, level = (
            AgainstDraws(Scored(human, one), draws)
            for one in (human.measured.values, human.encodes["level"].to_numpy(float))
        )
        return [
            (one, {"ceiling": ceiling.median(one), "level_corrected": level.median(one)}) for one in groups
        ]

    @cached_property
    def _answers_by_reference(self) -> dict[Hashable, float]:
        if self.evidence is None:
            return {}
        answers = self.evidence.comparisons if len(self.evidence.comparisons) else self.evidence.ratings
        return answers.astype({"reference": "str"}).groupby("reference")["weight"].sum().to_dict()

    def _noise_free(self, metrics: Sequence[Floats | None], draws: int) -> Iterable[Floats]:
        """Draws of the noise-free scale, given each metric's scores."""
        human = self.human
        if human.observations is None:
            return [human.measured.values[None]] * len(metrics)
        features = (build_features(human.encodes, None if one is None else pd.Series(one)) for one in metrics)
        return draw_scales(features, human.observations, draws, self.seed)

    def _corrected(self, group: Group, measured: Correlations, posterior: AgainstDraws) -> Corrected | None:
        if self.human.observations is not None:
            return posterior.corrected(group)
        srocc = measured.srocc
        return (
            Corrected(srocc.value, srocc.interval, (srocc.value, srocc.value))
            if self.human.noise_known
            else None
        )

    def _verdict(self, group: Group, corrected: Corrected | None, lead: float) -> Verdict:
        if corrected is None:
            return Verdict("undecided", NO_ERRORS)
        if (test := self.human.guessing) is not None:
            # A part whose interval excludes 0 was not guessed, and one reference is too small to test.
            in_doubt = corrected.interval[0] < 0 < corrected.interval[1] and group.scope != "reference"
            own = in_doubt and test.could_be_guessing(self._references(group))
            if own or test.could_be_guessing():
                return Verdict("undecided", GUESSING)
        verdict = judge(corrected, self.thresholds, lead=lead)
        if group.scope == RANGE and verdict.verdict != "inverted":
            return Verdict(
                "undecided", "the thresholds are for whole ladders; a narrow range lowers any correlation"
            )
        return verdict

    def _advice(self, group: Group, verdict: Verdict, references: int) -> dict[str, object]:
        answers = sum(self._answers_by_reference.get(one, 0) for one in self._references(group)) or np.nan
        more_answers = np.ceil((verdict.answers_factor - 1) * answers / 10) * 10
        few = references < FEWEST_TO_GENERALISE
        more_references = np.nan if few else np.ceil((verdict.references_factor - 1) * references)
        ways = [
            f"{count:.0f} more {noun}"
            for count, noun in ((more_answers, "answers"), (more_references, "references"))
            if count > 0
        ]
        if ways:
            verdict = replace(verdict, reason=f"{verdict.reason}; about {' or '.join(ways)} would decide it")
        elif few and verdict.verdict != "undecided":
            verdict = replace(verdict, reason=f"{verdict.reason} ({THESE_IMAGES})")
        return {
            "verdict": verdict.verdict,
            "reason": verdict.reason,
            "more_answers": more_answers,
            "more_references": more_references,
        }

    def _references(self, group: Group) -> list[str]:
        return list(self.human.encodes["reference"][group.members].unique())


def _finite(scores: "pd.Series[float]") -> "pd.Series[float]":
    """An infinite score, such as a lossless encode's PSNR, moves to just beyond the others."""
    finite = scores[np.isfinite(scores)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    step = (high - low) / 10 or 1.0
    return scores.clip(low - step, high + step)


def _figures(
    measured: Correlations, inflated: Correlations | None, corrected: Corrected | None
) -> dict[str, float]:
    figures = {"pearson": measured.pearson, "kendall": measured.kendall, "rmse": measured.rmse}
    estimates = {
        "srocc": measured.srocc,
        "plcc": measured.plcc,
        "corrected": corrected,
        "srocc_synthetic": inflated and inflated.srocc,
        "plcc_synthetic": inflated and inflated.plcc,
    }
    for name, estimate in estimates.items():
        if estimate:
            figures[name] = estimate.value
            figures[f"{name}_low"], figures[f"{name}_high"] = estimate.interval
            figures[f"{name}_these_low"], figures[f"{name}_these_high"] = estimate.these_images
    return figures
