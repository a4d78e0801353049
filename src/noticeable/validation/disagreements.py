"""The judged pairs on which a metric and the observer disagree most."""

import numpy as np
import pandas as pd

from noticeable.tables.names import ORIGINAL


def clear_differences(scaled: pd.DataFrame) -> pd.DataFrame:
    """Ratings have no pairs, so those whose values differ beyond their errors stand in, as answers."""
    rows = scaled[["reference", "condition", "jnd"]].assign(margin=(scaled["high"] - scaled["low"]) / 2)
    pairs = rows.merge(rows, on="reference", suffixes=("_a", "_b"))
    pairs = pairs[pairs["jnd_b"] - pairs["jnd_a"] > np.hypot(pairs["margin_a"], pairs["margin_b"])]
    return pairs.rename(columns={"condition_a": "a", "condition_b": "b"}).assign(better="a")


def worst_disagreements(
    scaled: pd.DataFrame, answers: pd.DataFrame, metric: str, *, higher_is_better: bool
) -> pd.DataFrame:
    """The worst pair of each reference, worst first: `chosen` by the observer, `other` by the metric.

    Both the direct answers and the scale must go against the metric, so that a slip of the finger
    seldom makes the list. Pairs rank by the gap in score times the gap in JND.
    """
    encodes = answers[(answers["a"] != ORIGINAL) & (answers["b"] != ORIGINAL)]
    both_ways = pd.concat(
        pd.DataFrame(
            {
                "reference": encodes["reference"],
                "chosen": encodes[side],
                "other": encodes[opposite],
                "wins": encodes["better"] == side,
                "losses": encodes["better"] == opposite,
                "answers": 1,
            }
        )
        for side, opposite in ("ab", "ba")
    )
    pairs = both_ways.groupby(["reference", "chosen", "other"], as_index=False).sum()
    if pairs.empty:
        return pairs
    for role in ("chosen", "other"):
        names = {"condition": role, metric: f"{role}_score", "jnd": f"{role}_jnd"}
        pairs = pairs.merge(scaled[["reference", *names]].rename(columns=names))
    score_gap = (pairs["other_score"] - pairs["chosen_score"]) * (1 if higher_is_better else -1)
    jnd_gap = pairs["other_jnd"] - pairs["chosen_jnd"]
    pairs["severity"] = np.where((score_gap > 0) & (pairs["wins"] > pairs["losses"]), score_gap * jnd_gap, 0)
    worst = pairs[pairs["severity"] > 0].sort_values("severity", ascending=False, kind="stable")
    return worst.drop_duplicates("reference")
