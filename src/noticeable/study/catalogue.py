"""The references, conditions and scores that a study holds."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

import pandas as pd

from noticeable.study.folder import SETTINGS_FILE, Study, stimulus_path
from noticeable.support.errors import InputError
from noticeable.tables.names import KEY, ORIGINAL


@dataclass(frozen=True)
class Original:
    reference: str
    category: str
    source_sha256: str
    recipe: str
    stimulus: str
    crop_left: int
    crop_top: int
    width: int
    height: int


@dataclass(frozen=True)
class Encode:
    condition: str
    stimulus: str
    codec: str
    level: int
    target: float
    setting: int
    bytes: int
    encoder: str


def originals(study: Study) -> dict[str, Original]:
    rows = study.database.rows("SELECT * FROM originals ORDER BY reference")
    return {row["reference"]: Original(**row) for row in rows}


def encoded_references(study: Study) -> set[str]:
    return {row[0] for row in study.database.rows("SELECT DISTINCT reference FROM conditions")}


def answered_references(study: Study) -> set[str]:
    return {row[0] for row in study.database.rows("SELECT DISTINCT reference FROM responses")}


def put_original(study: Study, original: Original) -> None:
    """Add a reference, or replace one and with it its conditions."""
    with study.database.transaction():
        _delete(study, original.reference)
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
    """Store a reference's scores, by condition and metric."""
    with study.database.transaction():
        for (condition, metric), score in scores.items():
            row = {"reference": reference, "condition": condition, "metric": metric, "score": score}
            study.database.insert("scores", row)


def remove_references(study: Study, references: Iterable[str]) -> None:
    with study.database.transaction():
        for reference in references:
            _delete(study, reference)


def _delete(study: Study, reference: str) -> None:
    """The database refuses this for a reference that has answers."""
    study.database.rows("DELETE FROM originals WHERE reference = ?", reference)


def stimuli(study: Study) -> set[str]:
    rows = study.database.rows("SELECT stimulus FROM originals UNION SELECT stimulus FROM conditions")
    return {row[0] for row in rows}


def conditions_table(study: Study, *, duplicates: bool = False) -> pd.DataFrame:
    """The conditions, originals included, with a column per metric. A score not yet made is NaN."""
    with study.database.transaction(write=False):
        table = study.database.table(
            """SELECT reference, condition, category, codec, level, setting, target,
                      8.0 * bytes / (width * height) AS bpp, bytes, width, height, crop_left, crop_top,
                      encoder, conditions.stimulus, same_as
               FROM conditions JOIN originals USING (reference) ORDER BY reference, codec, level"""
        )
        scores = study.database.table("SELECT * FROM scores")
    table = table.astype({"level": "Int64", "setting": "Int64", "bytes": "Int64"})
    table["path"] = table["stimulus"].map(stimulus_path)
    wide = scores.pivot(index=KEY, columns="metric", values="score")
    wide = wide.reindex(columns=study.settings.scored_metrics).astype(float)
    table = table.join(wide, on=KEY)
    return table if duplicates else table[table["same_as"].isna()].drop(columns="same_as")


def require_prepared(study: Study) -> None:
    """Refuse a study that `prepare` has not finished, or whose settings have moved on since."""
    again = f"Run `noticeable prepare SOURCE {study.folder}` again."
    stored = originals(study)
    if any(original.recipe != study.settings.recipe for original in stored.values()):
        raise InputError(
            f"{study.folder / SETTINGS_FILE}: [images] or [levels] changed after the images were made. "
            f"Change them back, or: {again}"
        )
    table = conditions_table(study)
    if not stored or stored.keys() - set(table["reference"]):
        raise InputError(f"{study.folder}: not every image has been encoded. {again}")
    encodes = table[table["condition"] != ORIGINAL]
    if encodes.empty:
        raise InputError(
            f"{study.folder}: every encode is lossless, so there is nothing to judge. "
            "Use images with more detail, or lower [levels]."
        )
    for metric in study.settings.scored_metrics:
        if encodes[metric].isna().any():
            raise InputError(f"{study.folder}: not every image has its {metric} score. {again}")
