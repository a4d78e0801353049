"""The worst disagreements, as pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.corpus.crop import busiest_window
from noticeable.imaging.convert import to_srgb8
from noticeable.imaging.image import Image
from noticeable.imaging.tone_map import tone_map
from noticeable.imaging.write import encode_png
from noticeable.metrics.metric import Measure
from noticeable.report.html import data_url
from noticeable.report.results import Results
from noticeable.study.folder import Study
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.validation.disagreements import clear_differences, worst_disagreements
from noticeable.validation.verdict import BAD_VERDICTS

_SHOWN = 6
_WINDOW = (320, 240)


@dataclass(frozen=True)
class Disagreement:
    pair: dict[Any, Any]
    original: str
    chosen: str
    other: str


def for_any_screen(image: Image, study: Study) -> NDArray[np.uint8]:
    """8-bit sRGB. HDR is tone-mapped from the study's display, and a page that shows it must say so."""
    return to_srgb8(tone_map(image, study.settings.viewing.described()))


def disagreement_pictures(study: Study, results: Results, metric: Measure) -> list[Disagreement]:
    """Each pair is cut, losslessly, to where the metric's favourite is furthest from the original."""
    rated = results.value == "mos"
    scaled = results.scaled.assign(jnd=results.scaled[results.value] * (-1 if rated else 1))
    answers = clear_differences(scaled) if rated else results.counted
    pairs = worst_disagreements(scaled, answers, metric.name, higher_is_better=metric.higher_is_better)
    # A bad verdict's own references come first.
    rows = results.validation.rows(metric.name, "category")
    blamed = results.conditions["category"].isin(rows.loc[rows["verdict"].isin(BAD_VERDICTS), "group"])
    elsewhere = ~pairs["reference"].isin(results.conditions.loc[blamed, "reference"])
    pairs = pairs.iloc[np.argsort(elsewhere.to_numpy(), kind="stable")]
    stimuli = results.conditions.set_index(KEY)["stimulus"]
    found = []
    for pair in pairs.head(_SHOWN).to_dict("records"):
        original, chosen, other = (
            for_any_screen(study.read_stimulus(stimuli[pair["reference"], condition]), study)
            for condition in (ORIGINAL, pair["chosen"], pair["other"])
        )
        window = busiest_window(
            (np.maximum(original, other) - np.minimum(original, other)).max(axis=2), *_WINDOW
        )
        cuts = [encode_png(Image(pixels[window])) for pixels in (original, chosen, other)]
        found.append(Disagreement(pair, *(data_url("image/png", cut) for cut in cuts)))
    return found
