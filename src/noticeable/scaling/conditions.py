"""What is known of each condition that the answers mention."""

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.names import KEY, ORIGINAL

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
                f"{reference}. Its `reference` and `condition` must be spelled as in the answers."
            )
        described = listed.combine_first(described)
    unstated = described["level"].isna().to_numpy()
    table = fill_from_names(described.reset_index())
    table["level"] = table["level"].mask(unstated, _levels_by_evidence(table, table[unstated], answers))
    return table if "category" in table else table.assign(category=None)


def _levels_by_evidence(
    table: pd.DataFrame, guessed: pd.DataFrame, answers: pd.DataFrame
) -> "pd.Series[float]":
    """The number in `jpeg_90` is a quality and no level. Bitrates tell, or else the answers do."""
    guessed = guessed.dropna(subset="codec")
    ladder = [guessed["reference"], guessed["codec"]]
    levels = guessed["level"]
    if levels.notna().any() and "better" in answers:
        rising = guessed["codec"].isin(_codecs_whose_numbers_rise_with_quality(guessed, answers))
        levels = levels.mask(rising, levels.groupby(ladder).rank(ascending=False, method="dense"))
    by_bitrate = guessed["bpp"].groupby(ladder).rank(ascending=False, method="dense")
    return by_bitrate.where(by_bitrate.notna().groupby(ladder).transform("all"), levels).reindex(table.index)


def _codecs_whose_numbers_rise_with_quality(guessed: pd.DataFrame, answers: pd.DataFrame) -> list[str]:
    """Only numbers that do not count from 0 or 1 are doubted: a ladder of levels may truly be inverted."""
    doubted = guessed[guessed["level"].groupby(guessed["codec"]).transform("min") > 1]
    if doubted.empty:
        return []
    pairs = answers.groupby(["reference", "a", "b", "better"]).size().rename("count").reset_index()
    pairs = pairs.astype(dict.fromkeys(["reference", "a", "b", "better"], "str")).query("better != 'tie'")
    for side in "ab":
        pairs = pairs.merge(
            doubted[[*KEY, "codec", "level"]].rename(columns={"condition": side, "level": f"{side}_level"})
        )
    higher_won = (pairs["a_level"] > pairs["b_level"]) == (pairs["better"] == "a")
    net = pairs["count"].where(higher_won, -pairs["count"]).groupby(pairs["codec"]).sum()
    return list(net.index[net > 0])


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
            f"{side}_bpp": "bpp",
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
