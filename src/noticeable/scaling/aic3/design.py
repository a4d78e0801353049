"""One reference's conditions, arranged in ladders."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from noticeable.scaling.comparisons import Comparisons, Tally
from noticeable.scaling.fit import Evidence
from noticeable.support.arrays import Floats, Indices
from noticeable.support.errors import InputError
from noticeable.tables.names import ORIGINAL

_FEWEST_PLAIN_ANSWERS = 20


@dataclass(frozen=True)
class Ladder:
    """One codec's conditions, the mildest first."""

    codec: str
    conditions: Indices
    levels: Floats
    # Bitrates, or minus the levels where there are none.
    rates: Floats
    has_bitrates: bool

    @property
    def centre(self) -> float:
        return float(self.rates[0] + self.rates[-1]) / 2

    @property
    def span(self) -> float:
        return float(self.rates[0] - self.rates[-1]) or 1.0

    def positions(self, rates: Floats | None = None) -> Floats:
        """From −0.5 at the mildest condition to 0.5 at the worst, so that one prior suits any bitrates."""
        return (self.centre - (self.rates if rates is None else rates)) / self.span


@dataclass(frozen=True)
class Design:
    """`comparisons` holds the original and all that is connected to it."""

    comparisons: Comparisons
    ladders: list[Ladder]
    anchors: dict[int, float]

    @cached_property
    def tally(self) -> Tally:
        return self.comparisons.tally()

    @cached_property
    def plain_answers(self) -> Indices:
        return self._answers_per_condition(boosted=False)

    @cached_property
    def boosted_answers(self) -> Indices:
        return self._answers_per_condition(boosted=True)

    @cached_property
    def thin(self) -> set[str]:
        """The codecs that have too few answers for their curves."""
        return {ladder.codec for ladder in self.ladders if self._is_thin(ladder)}

    @property
    def sound_ladders(self) -> list[Ladder]:
        return [ladder for ladder in self.ladders if ladder.codec not in self.thin]

    def _answers_per_condition(self, *, boosted: bool) -> Indices:
        rows = self.comparisons.where(self.comparisons.boosted == boosted)
        return np.bincount(np.concatenate([rows.chosen, rows.other]), minlength=len(rows.conditions))

    def _is_thin(self, ladder: Ladder) -> bool:
        """Plain answers must fix both of the curve's parameters.

        Two levels do that only if the ladder is also compared within itself, not just with another codec's.
        """
        plain = self.plain_answers[ladder.conditions]
        own = [0, *ladder.conditions]
        within = (np.isin(self.comparisons.chosen, own) & np.isin(self.comparisons.other, own)).any()
        return bool(
            len(set(ladder.rates[plain > 0])) < (2 if within else 3) or plain.sum() < _FEWEST_PLAIN_ANSWERS
        )


def designs_of(evidence: Evidence, anchors: Mapping[str, Mapping[str, float]]) -> list[Design]:
    """Of each reference that has a ladder."""
    described = dict(list(evidence.conditions.set_index("condition").groupby("reference")))
    designs = (
        _arrange(one, described[one.reference], anchors.get(one.reference, {})) for one in evidence.references
    )
    return [design for design in designs if design.ladders]


def _arrange(comparisons: Comparisons, conditions: pd.DataFrame, anchors: Mapping[str, float]) -> Design:
    """`conditions` are this reference's, by name."""
    reference = comparisons.reference
    if comparisons.conditions[0] != ORIGINAL:
        raise InputError(
            f"reference {reference} has no answers about its original, which the aic3 model measures from. "
            "Name that condition `original`, or use --model thurstone."
        )
    connected = comparisons.among(np.flatnonzero(comparisons.linked_to(np.array([0]))))
    encodes = conditions.loc[connected.conditions[1:]]
    codecs, levels, bitrates = (
        encodes["codec"].to_numpy(),
        *(encodes[name].to_numpy(float) for name in ("level", "bpp")),
    )
    if (unplaced := pd.isna(codecs) | (np.isnan(levels) & np.isnan(bitrates))).any():
        raise InputError(
            f"the aic3 model needs each condition's codec, and its bpp or level, and "
            f"{encodes.index[unplaced][0]} of {reference} lacks them. Give them with --conditions."
        )
    ladders = []
    for codec in sorted(set(codecs)):
        own = np.flatnonzero(codecs == codec)
        if (lacking := own[np.isnan(bitrates[own])]).size not in (0, own.size):
            raise InputError(
                f"{encodes.index[lacking[0]]} of {reference} has no bpp, while other levels of {codec} do. "
                "Give all of a codec's bitrates with --conditions, or none."
            )
        rates = -levels if lacking.size else bitrates
        own = own[np.argsort(-rates[own], kind="stable")]
        ladders.append(Ladder(str(codec), own + 1, levels[own], rates[own], has_bitrates=not lacking.size))
    known = {
        index: anchors[name] for index, name in enumerate(connected.conditions) if index and name in anchors
    }
    return Design(connected, ladders, known)
