"""squintly's `responses.tsv`: pair trials, whose `choice` names the better side, and single ones."""

import logging

import pandas as pd

from noticeable.tables.layouts.parts import SIDES, Layout, Request, optional_text, other_side
from noticeable.tables.names import condition_name
from noticeable.tables.table import Table, respell

# squintly's 1 is "imperceptible" and its 4 "I hate it"; our ratings rise with quality.
_RATINGS = {"1": "4", "2": "3", "3": "2", "4": "1", "flag_broken": "nan"}


def _read(table: Table, request: Request) -> pd.DataFrame:
    table.require("kind", "choice", "b_encoding_id")
    is_pair = table.choices("kind", {"pair": "pair", "single": "single"}) == "pair"
    names = _condition_names(table)
    parts = [_pairs(table.where(is_pair), names, request)] if is_pair.any() else []
    if not is_pair.all():
        if request.ratings or not parts:
            parts.append(_singles(table.where(~is_pair), names))
        else:
            logging.getLogger(__name__).info(
                "%s: left out %d single-image ratings; the unified model uses them.",
                table.origin,
                (~is_pair).sum(),
            )
    return pd.concat(parts)


def _pairs(table: Table, names: dict[str, str], request: Request) -> pd.DataFrame:
    side = table.choices("choice", SIDES)
    rows = {
        "reference": table.text("source_hash"),
        **{end: respell(table.text(f"{end}_encoding_id"), names.get) for end in "ab"},
        "better": other_side(side) if request.chosen == "worse" else side,
        **optional_text(
            table, observer="observer_id", batch="session_id", a_codec="a_codec", b_codec="b_codec"
        ),
    }
    if table.has("repeat_of_trial_id"):
        earlier = table.text("repeat_of_trial_id", optional=True)
        rows["kind"] = respell(earlier, lambda trial: "repeat" if trial else "question")
    return pd.DataFrame(rows)


def _singles(table: Table, names: dict[str, str]) -> pd.DataFrame:
    rows = {
        "reference": table.text("source_hash"),
        "condition": respell(table.text("a_encoding_id"), names.get),
        "rating": table.choices("choice", _RATINGS).astype(float),
        **optional_text(table, observer="observer_id"),
    }
    return pd.DataFrame(rows).dropna(subset="rating")


def _condition_names(table: Table) -> dict[str, str]:
    """Codec and quality by encoding id. An encoding that those do not tell apart keeps its id."""
    sides = []
    for end in "ab":
        described = optional_text(table, id=f"{end}_encoding_id", codec=f"{end}_codec")
        if table.has(f"{end}_quality"):
            described["quality"] = table.numbers(f"{end}_quality", optional=True)
        sides.append(pd.DataFrame({"reference": table.text("source_hash"), **described}).drop_duplicates())
    encodings = pd.concat(sides).reindex(columns=["reference", "id", "codec", "quality"]).drop_duplicates()
    unclear = encodings.duplicated(["reference", "codec", "quality"], keep=False) | encodings.isna().any(
        axis=1
    )
    unclear |= encodings.duplicated("id", keep=False)
    return {
        key: key if keep_id else condition_name(codec, f"{quality:g}")
        for (_, key, codec, quality), keep_id in zip(encodings.itertuples(index=False), unclear, strict=True)
    }


SQUINTLY = Layout(
    marks=("source_hash", "a_encoding_id"),
    others=(
        *("b_encoding_id", "a_codec", "b_codec", "a_quality", "b_quality", "kind", "choice"),
        *("observer_id", "session_id", "repeat_of_trial_id"),
    ),
    read=_read,
)
