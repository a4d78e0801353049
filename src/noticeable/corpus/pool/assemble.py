"""From the chosen rows of a pool to a conditions table."""

from pathlib import Path

import numpy as np
import pandas as pd

from noticeable.corpus.folder import UNCATEGORISED
from noticeable.corpus.pool.join import EXPLANATIONS, Fate, Joined
from noticeable.corpus.pool.request import Request
from noticeable.corpus.pool.source import Source
from noticeable.corpus.pool.spread import rank_levels
from noticeable.support.arrays import Indices, Mask
from noticeable.support.errors import InputError
from noticeable.support.fetch import locate, relocate, shown
from noticeable.tables.names import ORIGINAL, condition_name

LISTED_ROWS = 10_000
"""Of each cause for being left out."""
UNKNOWN_CODEC = "encode"
_MUST_AGREE = ("category", "codec", "path", "sha256")


def read_chosen(
    joined: Joined, chosen: Indices, pool: Source, details: Source | None, folder: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `chosen` rows in full, with paths as seen from `folder`, and the rows that were left out."""
    listed = np.sort(
        np.concatenate([np.flatnonzero(joined.fates == fate)[:LISTED_ROWS] for fate in EXPLANATIONS])
    )
    numbers, listed_numbers = (joined.rows["row"][which].astype(np.int64) for which in (chosen, listed))
    table = pool.rows(np.concatenate([numbers, listed_numbers]))
    pristine = joined.rows["pristine"][chosen]
    rows = pool.cells(table, numbers, pristine, pool.own)
    left_out = pool.labels(table).loc[listed_numbers].map(shown, na_action="ignore")
    causes = {
        pool.first.unit: listed_numbers,
        "cause": [Fate(fate).name.lower() for fate in joined.fates[listed]],
    }
    left_out = pd.concat([pd.DataFrame(causes), left_out.reset_index(drop=True).add_prefix("pool_")], axis=1)
    if details is None:
        return _relocated(rows, pool, folder), left_out
    their_numbers = joined.rows["details_row"][chosen].astype(np.int64)
    both = [field for field in _MUST_AGREE if field in pool.own and field in details.fields]
    more = details.cells(details.rows(their_numbers), their_numbers, pristine, [*details.own, *both])
    for field in both:
        ours, theirs = rows[field].str.lower(), more[field].str.lower()
        for row in np.flatnonzero(ours.notna() & theirs.notna() & (ours != theirs)):
            raise InputError(
                f"{pool.first.origin}, {pool.first.unit} {numbers[row]}: its {field} is "
                f"{shown(rows[field][row])!r}, but the row it joins ({details.first.origin}, "
                f"{details.first.unit} {their_numbers[row]}) has {shown(more[field][row])!r}. "
                f"Add --on {field}, or rename one of the columns."
            )
    return _relocated(rows, pool, folder).join(_relocated(more[details.own], details, folder)), left_out


def _relocated(rows: pd.DataFrame, source: Source, folder: Path) -> pd.DataFrame:
    def move(path: str) -> str:
        # An address that `prepare` would refuse is refused now.
        locate(path, source.folder)
        return relocate(path, source.folder, folder)

    return rows.assign(
        **{name: rows[name].map(move, na_action="ignore") for name in ("path", "original") if name in rows}
    )


def conditions_table(
    rows: pd.DataFrame, pristine: Mask, request: Request
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The manifest, and by codec what its levels were ranked by."""
    encodes = rows[~pristine].copy()
    for column, default in (("codec", UNKNOWN_CODEC), ("category", UNCATEGORISED)):
        encodes[column] = encodes.get(column, default)
    if "bpp" not in encodes and {"bytes", "width", "height"} <= set(encodes):
        encodes["bpp"] = 8 * encodes["bytes"] / (encodes["width"] * encodes["height"])
    if "bpp" in encodes:
        encodes["bpp"] = encodes["bpp"].where((encodes["bpp"] > 0) & (encodes["bpp"] < np.inf))
    if "setting" in encodes:
        encodes["setting"] = encodes["setting"].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    score, higher_is_better = next(iter(request.scores.items()))
    encodes["level"], ranked_by = rank_levels(encodes, encodes[score] * (1 if higher_is_better else -1))
    named = "condition" in encodes and encodes["condition"].notna().all()
    if not named or encodes.duplicated(["reference", "condition"]).any():
        encodes["condition"] = list(map(condition_name, encodes["codec"], encodes["level"]))

    firsts = encodes.drop_duplicates("reference")
    if "original" in rows:
        files = firsts.reindex(columns=["reference", "original", "original_sha256"])
        files = files.set_axis(["reference", "path", "sha256"], axis=1)
    else:
        files = rows[pristine].reindex(columns=["reference", "path", "sha256"])
    originals = firsts[["reference", "category"]].merge(files).assign(condition=ORIGINAL)
    table = pd.concat([originals, encodes]).astype({"level": "Int64", "sha256": "str"})
    table = table.sort_values(["category", "reference", "codec", "level"], na_position="first")
    columns = ["reference", "condition", "category", "codec", "level", "setting", "bpp", "path", "sha256"]
    table = table.reindex(columns=list(dict.fromkeys([*columns, *request.scores])))
    return table.dropna(axis=1, how="all").reset_index(drop=True), ranked_by
