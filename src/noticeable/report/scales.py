"""Which model scales a study's answers so far."""

from dataclasses import dataclass, field, replace

import pandas as pd

from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.conditions import describe_conditions
from noticeable.scaling.fit import Evidence, Fit, Options
from noticeable.scaling.models import fit_model
from noticeable.scaling.notes import notes_on
from noticeable.scaling.solver import ConvergenceError
from noticeable.study.settings.model import Settings
from noticeable.tables.conditions import FACTS
from noticeable.tables.names import KEY, ORIGINAL

_ONLY_BOOSTED = (
    "No plain answer shows an original so far, so the scale is in boosted JND, which overstates what plain "
    "viewing shows."
)
_NO_LADDERS = (
    "The boosted answers are left out: joining them to the plain ones needs each encode's codec, and its "
    "level or bitrate."
)


@dataclass(frozen=True)
class Scaled:
    """`fit` is None while the answers place no encode. `value` names the scale's column."""

    value: str
    evidence: Evidence | None = None
    fit: Fit | None = None
    notes: list[str] = field(default_factory=list)


def scale_study(settings: Settings, responses: pd.DataFrame, conditions: pd.DataFrame) -> Scaled:
    """As `noticeable scale` does by default. The weights already hold the screening."""
    answers, facts = fitted_rows(responses), _facts(conditions)
    if settings.protocol in ("rating", "staircase"):
        if (answers["condition"] == ORIGINAL).all():
            return Scaled("mos")
        return _fitted(
            "ratings", "mos", Evidence(answers.iloc[:0], describe_conditions(answers, facts), answers)
        )
    boosted, encodes = answers["protocol"] == "boosted", facts[facts["condition"] != ORIGINAL]
    shows_original = (answers[["a", "b"]] == ORIGINAL).any(axis=1)
    model, value, notes = "davidson", "jnd", []
    if not shows_original.any():
        return Scaled(value)
    if not shows_original[~boosted].any():
        answers, value, notes = answers[boosted], "boosted_jnd", [_ONLY_BOOSTED]
    elif boosted.any() and encodes[["codec", "level"]].isna().any(axis=None):
        answers, notes = answers[~boosted], [_NO_LADDERS]
    elif boosted.any():
        model = "aic3"
    anchors: dict[str, dict[str, float]] = {}
    for anchor in settings.crowd.anchors if value == "jnd" else ():
        anchors.setdefault(anchor.reference, {})[anchor.condition] = anchor.jnd
    scaled = _fitted(model, value, Evidence(answers, describe_conditions(answers, facts), anchors=anchors))
    return replace(scaled, notes=[*notes, *scaled.notes])


def _facts(conditions: pd.DataFrame) -> pd.DataFrame:
    """A ladder that lacks some of its bitrates goes by its levels."""
    facts = conditions[[*KEY, *FACTS]].astype({"level": float})
    partial = facts["bpp"].isna().groupby([facts["reference"], facts["codec"]], dropna=False).transform("any")
    return facts.assign(bpp=facts["bpp"].mask(partial & facts["codec"].notna()))


def _fitted(model: str, value: str, evidence: Evidence) -> Scaled:
    try:
        fit = fit_model(model, evidence, Options(lapses=True))
    except ConvergenceError:
        return Scaled(value, notes=[f"The {model} model finds no best fit to the answers so far."])
    return Scaled(value, evidence, fit, [*fit.notes, *notes_on(fit, Options())])
