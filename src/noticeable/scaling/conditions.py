"""What is known of each condition that the answers mention."""

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.names import ORIGINAL

KEY = ["reference", "condition"]
_FACTS = {"codec": "str", "level": "float64", "bpp": "float64"}


def describe_conditions(answers: pd.DataFrame, given: pd.DataFrame | None) -> pd.DataFrame:
    """Codec, level and bpp: by the conditions table, else by the answers, else by a name such as `avif_3`.

    A condition that is only in the table is listed too, if its reference has answers.
    """
    described = _mentioned(answers).set_index(KEY)
    if given is not None:
        listed = given[given["reference"].isin(described.index.unique("reference"))].set_index(KEY)
        if listed.index.intersection(described.index).empty:
            reference, condition = described.index[0]
            raise InputError(
                f"the conditions table has none of the answers' conditions, such as {condition} of "
                f"{reference}. "
                "Its `reference` and `condition` must be spelled as in the answers."
            )
        described = listed.combine_first(described)
    table = fill_from_names(described.reset_index())
    return table if "category" in table else table.assign(category=None)


def fill_from_names(conditions: pd.DataFrame) -> pd.DataFrame:
    """A codec or level that is not given is read from a name such as `avif_3`. An original has neither."""
    table = conditions.reindex(columns=conditions.columns.union(list(_FACTS), sort=False)).astype(_FACTS)
    named = table["condition"].str.extract(r"^(?P<codec>.+)_(?P<level>\d+)$").astype({"level": float})
    table = table.fillna(named)
    table.loc[table["condition"] == ORIGINAL, list(_FACTS)] = None
    return table


def _mentioned(answers: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for side in ("a", "b", "condition"):
        names = {
            "reference": "reference",
            side: "condition",
            f"{side}_codec": "codec",
            f"{side}_level": "level",
        }
        if side in answers:
            rows = (
                answers[[name for name in names if name in answers]].drop_duplicates().rename(columns=names)
            )
            parts.append(rows.astype({name: "str" for name in (*KEY, "codec") if name in rows}))
    rows = pd.concat(parts).reindex(columns=[*KEY, *_FACTS]).astype(_FACTS)
    rows = rows[rows["condition"] != ""].assign(codec=lambda rows: rows["codec"].where(rows["codec"] != ""))
    facts = rows[rows["condition"] != ORIGINAL].groupby(KEY)[["codec", "level"]].nunique()
    if (torn := facts.max(axis=1) > 1).any():
        reference, condition = facts.index[torn][0]
        raise InputError(
            f"the answers give {condition} of {reference} more than one codec or level. Name them apart."
        )
    return rows.groupby(KEY, as_index=False).first()
