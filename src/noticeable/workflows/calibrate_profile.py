"""From a study, or a table of scores and JND, to a JND profile."""

import math
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from noticeable.calibration.fit_profile import Fitted, fit_profile
from noticeable.calibration.judged import Judged
from noticeable.corpus.review import GUIDE_METRIC
from noticeable.metrics.registry import METRICS
from noticeable.report.results import analyse
from noticeable.study.folder import Study
from noticeable.study.settings.model import Settings
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.conditions import FACTS
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.tables.read import TableSource, read_table
from noticeable.tables.scores import HEADERS, read_scores
from noticeable.tables.table import header_key
from noticeable.workflows.validate import Directions, parse_directions, validate

_KNOWN = {header_key(name): name for name in METRICS}
_STRAY = 5
_WITHOUT_JND = {"rating": "opinion scores", "staircase": "thresholds"}
_FROM_ANSWERS = (
    "The curves are fitted to the answers. With few of those, the intervals are wider than the images' own "
    "spread, and the study's scale, which the page's dots show, strays from the curves at its far end."
)
_OUR_SCORES = (
    f"`score` and `encode` cannot compute a supplied column, so the curves named {GUIDE_METRIC} come from "
    "Noticeable's own scores of the same encodes."
)
# In JND. A scale whose errors are this large owes much to its prior.
_SPARSE_ERROR = 0.5
_SPARSE = (
    "This scale's errors are large. If a prior drew it in, as that of `noticeable scale` does, the curves "
    "read short at their far end. A study's folder gives a profile that is fitted to the answers."
)


def profile_of_study(folder: Path, metrics: Directions | None) -> Fitted:
    with Study.open(folder) as study:
        settings = study.settings
        if settings.protocol in _WITHOUT_JND:
            raise InputError(
                f"{folder}: a {settings.protocol} study gives {_WITHOUT_JND[settings.protocol]}, and no "
                "scale in JND. For a profile, run a pair or aic3 study."
            )
        study.settings = _with_our_scores(settings)
        results = analyse(study)
    if results.validation.table.empty:
        raise InputError(
            f"{folder}: it has no answers to calibrate on yet. Judge it with `noticeable serve`."
        )
    chosen = _chosen(folder, metrics, {one.name: one.higher_is_better for one in results.metrics})
    anchors = {(one.reference, one.condition): one.jnd for one in settings.crowd.anchors}
    encodes = results.conditions[results.conditions["condition"] != ORIGINAL]
    # `bpp` may be a metric too.
    columns = list(dict.fromkeys([*KEY, *FACTS, *chosen]))
    encodes = encodes[columns].merge(results.scale[[*KEY, "jnd"]], how="left")
    placed = encodes[encodes["jnd"].notna()].astype({"level": float})
    placed["anchor"] = [anchors.get(key, math.nan) for key in zip(*(placed[one] for one in KEY), strict=True)]
    substituted = GUIDE_METRIC in chosen and study.settings != settings
    return fit_profile(
        encodes,
        chosen,
        results.validation.table,
        judged=Judged(placed, results.counted),
        source=settings.title,
        simulated=results.simulated,
        hdr=settings.images.is_hdr,
        viewing=str(settings.viewing),
        notes=[_FROM_ANSWERS, *[_OUR_SCORES] * substituted],
    )


def _with_our_scores(settings: Settings) -> Settings:
    """Every study has our SSIMULACRA 2 scores. A port's differ by points, even under the same name."""
    if not settings.supplied:
        return settings
    supplied = {name: one for name, one in settings.supplied.items() if name != GUIDE_METRIC}
    metrics = [*dict.fromkeys([*settings.metrics, GUIDE_METRIC])]
    return settings.model_copy(update={"metrics": metrics, "supplied": supplied})


def _chosen(folder: Path, metrics: Directions | None, scored: dict[str, bool]) -> dict[str, bool]:
    """The study knows its metrics' directions, so a name is enough."""
    spelt_out = {name: f"{name}:{'higher' if up else 'lower'}" for name, up in scored.items()}
    if metrics and not isinstance(metrics, Mapping):
        metrics = [spelt_out.get(one, one) for one in ([metrics] if isinstance(metrics, str) else metrics)]
    chosen = parse_directions(metrics, "--metric") if metrics else scored
    for name, up in chosen.items():
        if name not in scored:
            raise InputError(f"{folder}: {unknown_name('metric', name, scored)}")
        if up != scored[name]:
            raise InputError(
                f"{folder}: this study has {name} the other way. Write --metric {spelt_out[name]}."
            )
    return chosen


def profile_of_table(
    source: TableSource,
    metrics: Directions | None,
    columns: Mapping[str, str],
    *,
    hdr: bool | None,
    seed: int,
) -> Fitted:
    higher = parse_directions(metrics or _known_metrics(source, columns), "--metric")
    scores = read_scores(source, [*higher, "jnd"], columns=columns, shared=(), finished=True)
    _check_scale(scores.values["jnd"].dropna(), _name(source))
    # Noise only lowers a correlation, so taking the scale as exact withholds more mappings, never fewer.
    exact = "error" not in scores.errors or scores.entangled
    directions = {name: "higher" if up else "lower" for name, up in higher.items()}
    judged = validate(
        source, directions, human={"jnd": "lower"}, noise_free=exact, columns=columns, seed=seed
    )
    notes = ["The verdicts take the JND as exact, since it has no independent errors."] * exact
    if "error" in scores.errors and scores.errors["error"].median() > _SPARSE_ERROR:
        notes.append(_SPARSE)
    if lacking := scores.values.isna().any(axis=1).sum():
        notes.append(
            f"{lacking} of {len(scores.values)} encodes lack a JND or a score, and are left out there."
        )
    if not judged.encodes["reference"].duplicated().any():
        notes.append(
            "No two rows share a `reference`. If some share an original, the intervals are too narrow: name "
            "it with --column reference=HEADER."
        )
    # Under a metric's own name, `score` and `encode` can use its curves.
    names = {name: _KNOWN.get(header_key(name), name) for name in higher}
    facts = judged.encodes.reindex(columns=["reference", "category"]).assign(jnd=judged.encodes["human"])
    return fit_profile(
        facts.join(judged.scores[list(higher)].rename(columns=names)),
        {names[name]: up for name, up in higher.items()},
        judged.table.assign(metric=judged.table["metric"].map(names)),
        source=_name(source),
        simulated=judged.simulated,
        hdr=hdr,
        viewing=None,
        notes=notes,
    )


def _check_scale(jnd: "pd.Series[float]", name: str) -> None:
    if jnd.median() < 0:
        raise InputError(
            f"{name}: most of its jnd is negative. A profile needs 0 for the original and larger for worse: "
            "turn the sign of a scale on which higher is better."
        )
    top = jnd.nlargest(2)
    if len(top) == 2 and top.iloc[0] > _STRAY * max(top.iloc[1], 1):
        reference, condition = top.index[0]
        raise InputError(
            f"{name}: {condition} of {reference} has a jnd of {top.iloc[0]:g}, over {_STRAY} times any "
            "other. Correct that row, or remove it if it is a total."
        )


def _known_metrics(source: TableSource, columns: Mapping[str, str]) -> list[str]:
    table = read_table(source, [*HEADERS, "jnd", *METRICS], columns=columns)
    if found := [name for name in METRICS if table.has(name)]:
        return found
    raise InputError(
        f"{table.origin}: no column is a known metric; its headers are {', '.join(table.headers)}. "
        "Name one with --metric COLUMN:higher or --metric COLUMN:lower."
    )


def _name(source: TableSource) -> str:
    return "the table" if isinstance(source, pd.DataFrame) else Path(source).name
