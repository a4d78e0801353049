"""The verdicts in plain words."""

import math
from collections.abc import Iterator

import pandas as pd

from noticeable.metrics.registry import METRICS
from noticeable.validation.table import NEW_IMAGES, NO_ERRORS, Validation
from noticeable.validation.verdict import BAD_VERDICTS, GUESSING, NO_BETTER_THAN_LEVEL

# ITU-R BT.500 asks for at least this many observers.
_PANEL = 15
# Four times the answers halve the noise; and each observer should see every condition about twice.
_MORE_ANSWERS = 4
_MOST_METRICS_NAMED = 5
_PHRASES = {
    "inverted": "is inverted",
    "collapsed": "collapses",
    "struggles": "struggles",
    "tracks": "tracks the answers",
    "undecided": "is undecided",
}
_ADVICE = {
    "inverted": "Do not trust it on {}: there it prefers the images that were found worse.",
    "collapsed": "Do not trust it on {}: there it says little about which image is better.",
    "struggles": "Use it with care on {}: there it often gets the order wrong.",
    "tracks": "It can be trusted on {}: there it orders the images much as the answers do.",
}


def title_of(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def overall(result: Validation) -> pd.DataFrame:
    """Each metric's main row, in the order given: within references, where there are any."""
    table = result.table
    return table[table["scope"] == ("within" if (table["scope"] == "within").any() else "pooled")]


def headline(result: Validation, *, simulated: bool) -> str:
    main = overall(result)
    row = main.iloc[0]
    title, categories = title_of(row["metric"]), result.rows(row["metric"], "category")
    if main["srocc"].isna().all():
        sentence = "Too few encodes have a place on the human scale for a verdict"
    elif row["reason"] == NO_ERRORS:
        leaders = [
            f"{title_of(rows.nlargest(1, 'srocc')['metric'].iloc[0])} {where}"
            for scope, where in (("pooled", "pooled"), ("within", "within references"))
            if not (rows := result.table[result.table["scope"] == scope].dropna(subset="srocc")).empty
        ]
        sentence = f"This scale allows no verdict. The highest correlation: {_listed(leaders)}"
    elif row["reason"] == GUESSING:
        sentence = f"No verdict on {title}: {GUESSING}"
    else:
        sentence = f"{title} {_PHRASES[row['verdict']]} overall"
        bad = [
            (verdict, _named(categories, verdict)) for verdict in BAD_VERDICTS if verdict != row["verdict"]
        ]
        exceptions = [f"{_PHRASES[verdict]} on {names}" for verdict, names in bad if names]
        sentence += f", and {_listed(exceptions)}" if exceptions else ""
        if len(main) > _MOST_METRICS_NAMED and main["corrected"].notna().any():
            best = title_of(main.nlargest(1, "corrected")["metric"].iloc[0])
            sentence += f". Of {len(main)} metrics, the highest correlation is that of {best}"
    return f"{'Simulated: ' if simulated else ''}{sentence}."


def findings(result: Validation) -> Iterator[str]:
    main = overall(result)
    first = main["metric"].iloc[0]
    categories = result.rows(first, "category")
    if main["reason"].iloc[0] not in (NO_ERRORS, GUESSING):
        for verdict, sentence in _ADVICE.items():
            if names := _named(categories, verdict):
                yield sentence.format(names)
        undecided = categories.loc[categories["verdict"] == "undecided", "group"].tolist()
        if len(categories) > 1 and (names := _listed(undecided)):
            yield f"It is undecided on {names}; the table says what would decide it."
    if len(main) > _MOST_METRICS_NAMED and main["reason"].iloc[0] not in (NO_ERRORS, GUESSING):
        counts = [f"{count} “{verdict}”" for verdict, count in main["verdict"].value_counts().items()]
        unproven = main["reason"].str.startswith(NO_BETTER_THAN_LEVEL).sum()
        why = f" Of the undecided, {unproven} are {NO_BETTER_THAN_LEVEL}." if unproven else ""
        yield f"The verdicts on all {len(main)} metrics: {_listed(counts)}.{why}"
    column = "corrected" if main["corrected"].notna().any() else "srocc"
    for row in main.dropna(subset=column).nlargest(_MOST_METRICS_NAMED, column).to_dict("records"):
        yield (
            f"{title_of(row['metric'])}: {'corrected for noise, ' if column == 'corrected' else ''}its rank "
            f"correlation {'within references ' if row['scope'] == 'within' else ''}is {row[column]:.2f} "
            f"(95% interval {row[f'{column}_low']:.2f} to {row[f'{column}_high']:.2f})."
        )


def confirmation(result: Validation) -> Iterator[str]:
    """The size of the study with several observers that would confirm one observer's bad verdicts."""
    first = overall(result).iloc[:1]
    rows = result.rows(first["metric"].iloc[0], "category")
    bad = rows[rows["verdict"].isin(BAD_VERDICTS)]
    bad = first[first["verdict"].isin(BAD_VERDICTS)] if bad.empty else bad
    if not bad.empty:
        each = math.ceil(max(_MORE_ANSWERS * bad["answers"].sum() / _PANEL, bad["n"].sum()) / 10) * 10
        yield (
            f"To confirm a bad verdict for people at large, have {_PANEL} observers (the least that ITU-R "
            f"BT.500 asks for) give about {each} answers each on those {bad['references'].sum()} references."
        )


def _named(categories: pd.DataFrame, verdict: str) -> str:
    rows = categories[categories["verdict"] == verdict]
    few = rows["interval_for"] != NEW_IMAGES
    return _listed([*rows.loc[~few, "group"], *(f"these {name} images" for name in rows.loc[few, "group"])])


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
