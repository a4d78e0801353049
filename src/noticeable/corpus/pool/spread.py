"""Which of a reference's encodes to show, and their levels."""

import numpy as np
import pandas as pd

from noticeable.support.arrays import Floats, Indices

# An encode may lie this many steps further from its target, if its codec has been used once less.
_CODEC_WEIGHT = 0.75


def spread(scores: Floats, codecs: Indices, count: int) -> Indices:
    """The positions of `count` encodes: the best, the worst, each codec, and even steps between them.

    The steps are even half in score and half in rank. Scores alone would spend most of them between an
    outlier and the rest, and ranks alone where the pool happens to be dense.
    """
    if len(scores) <= count:
        return np.arange(len(scores))
    distinct, ranks = np.unique(scores, return_inverse=True)
    places = (ranks / max(len(distinct) - 1, 1) + (scores - distinct[0]) / (np.ptp(distinct) or 1)) / 2
    costs = np.abs(places[:, None] * (count - 1) - np.arange(count))
    uses, chosen = np.zeros(codecs.max() + 1), []

    def take(allowed: Floats) -> None:
        # A codec that has not been used comes before all else.
        penalties = np.where(uses == 0, -count, _CODEC_WEIGHT * uses)[codecs] + allowed
        encode, target = np.unravel_index(np.argmin(costs + penalties[:, None]), costs.shape)
        costs[encode], costs[:, target] = np.inf, np.inf
        uses[codecs[encode]] += 1
        chosen.append(encode)

    for end in list(dict.fromkeys([distinct[-1], distinct[0]]))[:count]:
        take(np.where(scores == end, 0, np.inf))
    while len(chosen) < count:
        take(np.zeros(len(scores)))
    return np.array(chosen)


def rank_levels(
    encodes: pd.DataFrame, goodness: "pd.Series[float]"
) -> tuple["pd.Series[int]", dict[str, str]]:
    """Each encode's level within its reference and codec, and by codec what gave the order.

    The score under test comes last: levels guide the scale, and should not bring the metric into it.
    """
    levels, ranked_by = pd.Series(0, encodes.index), {}
    for codec, rows in encodes.groupby("codec"):
        ranked_by[str(codec)], severity = _severity(rows, goodness[rows.index])
        ordered = pd.DataFrame({"severity": severity, "tie": rows["path"]}).sort_values(["severity", "tie"])
        levels[ordered.index] = ordered.groupby(rows["reference"]).cumcount() + 1
    return levels, ranked_by


def _severity(rows: pd.DataFrame, goodness: "pd.Series[float]") -> tuple[str, "pd.Series[float]"]:
    for column, sign in (("level", 1), ("bpp", -1)):
        if column in rows and rows[column].notna().all():
            return column, sign * rows[column]
    if "setting" in rows:
        settings = pd.to_numeric(rows["setting"], errors="coerce")
        if settings.notna().all():
            # The scores only say whether the setting is a quality or a distance.
            centred = settings - settings.groupby(rows["reference"]).transform("mean")
            return "setting", -np.sign((centred * goodness).sum()) * settings
    return "score", -goodness
