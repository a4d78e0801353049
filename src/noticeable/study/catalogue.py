"""The references, conditions and scores that a study holds."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

import pandas as pd

from noticeable.corpus.review import GUIDE, GUIDE_METRIC
from noticeable.metrics.registry import get_metric
from noticeable.study.folder import Study, stimulus_path
from noticeable.tables.names import KEY, ORIGINAL


@dataclass(frozen=True)
class Original:
    reference: str
    category: str
    source: str | None
    source_sha256: str
    recipe: str
    stimulus: str
    crop_left: int
    crop_top: int
    width: int
    height: int
    luminance_scale: float | None

    def follows(self, study: Study) -> bool:
        """Whether the study's settings would make the same pixels now."""
        return self.recipe == study.settings.recipe(self.reference, ready_made=self.source is None)


@dataclass(frozen=True)
class Encode:
    condition: str
    stimulus: str
    codec: str | None
    level: int | None
    target: float | None
    setting: int | str | None
    bytes: int | None
    bpp: float | None
    encoder: str | None


def originals(study: Study) -> dict[str, Original]:
    rows = study.database.rows("SELECT * FROM originals ORDER BY reference")
    return {row["reference"]: Original(**row) for row in rows}


def encoded_references(study: Study) -> set[str]:
    return {row[0] for row in study.database.rows("SELECT DISTINCT reference FROM conditions")}


def answered_references(study: Study) -> set[str]:
    return {row[0] for row in study.database.rows("SELECT DISTINCT reference FROM trials WHERE answered")}


def put_original(study: Study, original: Original) -> None:
    """Add a reference, or replace one and with it its conditions."""
    with study.database.transaction():
        remove_references(study, [original.reference])
        study.database.insert("originals", asdict(original))


def add_encodes(study: Study, original: Original, encodes: Iterable[Encode]) -> None:
    """Store all of a reference's conditions. Of those with the same pixels, the first is kept."""
    database = study.database
    first_with = {original.stimulus: ORIGINAL}
    key = {"reference": original.reference}
    with database.transaction():
        database.insert("conditions", {**key, "condition": ORIGINAL, "stimulus": original.stimulus})
        for encode in encodes:
            database.insert(
                "conditions", {**key, **asdict(encode), "same_as": first_with.get(encode.stimulus)}
            )
            first_with.setdefault(encode.stimulus, encode.condition)


def add_scores(study: Study, reference: str, scores: Mapping[tuple[str, str], float]) -> None:
    """Store a reference's scores, by condition and metric. The original's infinite PSNR is left out."""
    with study.database.transaction():
        for (condition, metric), score in scores.items():
            if math.isfinite(score) or condition != ORIGINAL:
                basis = str(study.settings.viewing) if get_metric(metric).depends_on_viewing else None
                values = (reference, condition, metric, basis, score)
                study.database.rows("REPLACE INTO scores VALUES (?, ?, ?, 0, ?, ?)", *values)


def put_supplied_scores(study: Study, scores: pd.DataFrame) -> None:
    """Store a manifest's scores, which have passed their checks. Conditions that it lacks keep theirs."""
    with study.database.transaction():
        for name, declared in study.settings.supplied.items():
            study.database.rows(
                """INSERT INTO scores SELECT reference, condition, ?, 1, ?, NULL FROM conditions WHERE true
                   ON CONFLICT DO UPDATE SET basis = excluded.basis""",
                name,
                declared.check,
            )
            for (reference, condition), score in zip(scores.index, scores[name], strict=True):
                study.database.rows(
                    "UPDATE scores SET score = ? WHERE (reference, condition, metric, supplied) = (?, ?, "
                    "?, 1)",
                    *(None if math.isnan(score) else score, reference, condition, name),
                )


def remove_references(study: Study, references: Iterable[str]) -> None:
    """The database refuses this for a reference that has answers."""
    with study.database.transaction():
        for reference in references:
            study.database.rows("DELETE FROM originals WHERE reference = ?", reference)


def stimuli(study: Study) -> dict[str, str]:
    """Every frame in use, with a reference that shows it."""
    tables = ("originals", "conditions", "boosted")
    rows = study.database.rows(" UNION ".join(f"SELECT stimulus, reference FROM {table}" for table in tables))
    return dict(map(tuple, rows))


def conditions_table(study: Study, *, duplicates: bool = False, rejected: bool = False) -> pd.DataFrame:
    """The conditions, originals included, with a column per metric. A score not yet made is NaN."""
    settings = study.settings
    with study.database.transaction(write=False):
        table = study.database.table(
            """SELECT reference, condition, category, codec, level, setting, target, bpp, bytes,
                      listed.width, listed.height, crop_left, crop_top, luminance_scale, encoder,
                      conditions.stimulus, same_as, flashes
               FROM conditions JOIN listed USING (reference) LEFT JOIN boosted USING (reference, condition)
               WHERE included OR ? ORDER BY reference, codec, level, conditions.rowid""",
            rejected,
        )
        ours, theirs = (scores_table(study, supplied=supplied) for supplied in (False, True))
    numbers = dict.fromkeys(["target", "bpp", "luminance_scale"], "float64")
    table = table.astype(
        {"codec": "str", "level": "Int64", "bytes": "Int64", "flashes": "boolean", **numbers}
    )
    table["setting"] = table["setting"].convert_dtypes()
    table["path"] = table["stimulus"].map(stimulus_path)
    unused = [name for name in ("luminance_scale", "flashes") if table[name].isna().all()]
    scores = ours.reindex(columns=settings.computed_metrics).assign(
        **{GUIDE: lambda rows: rows[GUIDE_METRIC]}
    )
    table = table.drop(columns=unused).join(scores.astype(float), on=KEY)
    for name, declared in settings.supplied.items():
        column = theirs.reindex(columns=[name]).astype(float) * declared.factor
        table[name] = table[KEY].join(column, on=KEY)[name]
    if any(get_metric(name).depends_on_viewing for name in settings.computed_metrics):
        table["viewing"] = str(settings.viewing)
    return table if duplicates else table[table["same_as"].isna()].drop(columns="same_as")


def scores_table(study: Study, *, supplied: bool) -> pd.DataFrame:
    """By reference and condition. Scores that were made for another viewing are left out."""
    scores = study.database.table(
        "SELECT * FROM scores WHERE supplied = ? AND (supplied OR coalesce(basis = ?, 1))",
        supplied,
        str(study.settings.viewing),
    )
    return scores.pivot(index=KEY, columns="metric", values="score")
