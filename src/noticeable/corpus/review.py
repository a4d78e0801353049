"""What a researcher should know about a prepared ladder before anyone judges it."""

from collections.abc import Iterator

import pandas as pd

from noticeable.tables.names import ORIGINAL

# Only a rough guide to visibility is needed here, so the metric under test can give it.
GUIDE_METRIC = "ssimulacra2"
# Its column, which stays ours where a manifest supplies scores under the same name.
GUIDE = "guide"
BARELY_VISIBLE_FROM = 80
OBVIOUS_UP_TO = 65

_BITRATE_TOLERANCE = 0.1
_SCORE_TOLERANCE = 2.0
_CLEAR_RISE = 5.0


def review_ladders(conditions: pd.DataFrame, *, levels_by: str) -> pd.DataFrame:
    """One row per reference, from all its conditions: the duplicates, marked by `same_as`, included."""
    rows = []
    for (reference, category), group in conditions.groupby(["reference", "category"]):
        ladder = group[group["condition"] != ORIGINAL]
        kept = ladder[ladder["same_as"].isna()]
        notes = [*_duplicates(ladder), *_span(kept), *_missed_targets(kept, levels_by)]
        if ladder.empty:
            notes = ["no encode is listed, so it is left out of the study"]
        rows.append(
            {
                "reference": reference,
                "category": category,
                "conditions": len(kept),
                "highest_score": kept[GUIDE].max(),
                "lowest_score": kept[GUIDE].min(),
                "note": "; ".join(notes),
            }
        )
    return pd.DataFrame(rows)


def upside_down_codecs(encodes: pd.DataFrame) -> list[str]:
    """Those whose last level is clearly better than their first, on most references."""
    placed = encodes.dropna(subset=["codec", "level"])
    by_level = placed.groupby(["codec", "reference", "level"])[GUIDE].mean().groupby(["codec", "reference"])
    rise = (by_level.last() - by_level.first()).groupby("codec").median()
    return list(rise.index[rise > _CLEAR_RISE])


def _duplicates(ladder: pd.DataFrame) -> Iterator[str]:
    for twin, dropped in ladder.groupby("same_as"):
        cause = "lossless" if twin == ORIGINAL else f"the same pixels as {twin}"
        yield f"dropped {', '.join(dropped['condition'])} ({cause})"


def _span(kept: pd.DataFrame) -> Iterator[str]:
    scores = kept[GUIDE]
    if kept.empty:
        yield "does not span the range: every encode is lossless, so it is left out of the study"
    if scores.min() > OBVIOUS_UP_TO:
        yield f"does not span the range: no encode is obviously damaged (lowest score {scores.min():.0f})"
    if scores.max() < BARELY_VISIBLE_FROM:
        yield f"does not span the range: no encode is near lossless (highest score {scores.max():.0f})"


def _missed_targets(kept: pd.DataFrame, levels_by: str) -> Iterator[str]:
    if levels_by == "quality" or kept["target"].isna().all():
        return
    tolerance = _BITRATE_TOLERANCE * kept["target"] if levels_by == "bpp" else _SCORE_TOLERANCE
    missed = kept[(kept[levels_by] - kept["target"]).abs() > tolerance]
    for condition, reached, target in zip(
        missed["condition"], missed[levels_by], missed["target"], strict=True
    ):
        yield f"{condition} reaches {levels_by} {reached:.3g}, not {target:g}"
