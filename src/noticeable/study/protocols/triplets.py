"""JPEG AIC-3's plain and boosted triplets: which of two images is the more distorted."""

import random

import pandas as pd

from noticeable.sampling.triplets import triplet_batches
from noticeable.study.folder import Study
from noticeable.study.observations import Telemetry
from noticeable.study.protocols.pair import Pair
from noticeable.study.records import Item
from noticeable.tables.names import KEY

TIMING = "timing"
# A phase is off beyond this share of its length, or half a frame. One dropped frame at 60 Hz is 17%.
_PHASE_TOLERANCE, _SLOWEST_REFRESH_HZ = 0.12, 45
_MOST_PHASES_OFF, _WORST_PHASE_ERROR = 0.1, 0.5


class Plain(Pair):
    name = "plain"
    ask = "more distorted"
    is_timed = True

    def designs(self) -> list[list[Item]]:
        aic3 = self.settings.aic3
        if aic3.design != "fixed":
            return []
        self.require_ladders()
        batches = triplet_batches(
            self.encodes,
            most_per_batch=self.settings.questions.batch,
            cross_codec_share=aic3.cross_codec_share,
            rng=self.rng,
        )
        return [
            [*(Item("question", *question) for question in batch), *self._traps(), *self._bias_questions()]
            for batch in batches
        ]

    def fault(self, telemetry: Telemetry) -> str | None:
        return "hidden tab" if telemetry.hidden_ms else super().fault(telemetry)

    def _traps(self) -> list[Item]:
        """Half of them with the original on the left."""
        pairs = (self.obvious.deal() for _ in range(self.settings.aic3.traps))
        return [
            Item("trap", reference, *((a, b) if number % 2 else (b, a)))
            for number, (reference, a, b) in enumerate(pairs)
        ]

    def _bias_questions(self) -> list[Item]:
        drawn = self.rng.choices(self.encodes[KEY].to_numpy().tolist(), k=self.settings.aic3.bias_questions)
        return [Item("bias", reference, condition, condition) for reference, condition in drawn]


class Boosted(Plain):
    name = "boosted"
    frames = "boosted"
    flickers = True
    offers_original = False

    def __init__(self, study: Study, conditions: pd.DataFrame, rng: random.Random) -> None:
        if study.settings.aic3.flash_check:
            conditions = conditions[~conditions["flashes"].fillna(True)]
        super().__init__(study, conditions, rng)

    def fault(self, telemetry: Telemetry) -> str | None:
        return super().fault(telemetry) or (None if self._kept_time(telemetry) else TIMING)

    def _kept_time(self, telemetry: Telemetry) -> bool:
        wanted = self.settings.aic3.flicker_ms
        half_frame = 500 / max(telemetry.refresh_hz or 60, _SLOWEST_REFRESH_HZ) + 1
        errors = [abs(phase - wanted) for phase in telemetry.phases_ms or ()]
        off = sum(error > max(_PHASE_TOLERANCE * wanted, half_frame) for error in errors)
        worst = max(errors, default=0)
        return off <= max(_MOST_PHASES_OFF * len(errors), 1) and worst <= _WORST_PHASE_ERROR * wanted

    def _bias_questions(self) -> list[Item]:
        return []
