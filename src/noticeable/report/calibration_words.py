"""Recipes and profiles as rows of text, for the terminal and the page alike."""

import math

from noticeable.calibration.profile import COVERAGE, Curve, Profile, shown_category
from noticeable.calibration.recipes import Recipes
from noticeable.calibration.values import DECIMALS, OFFSET, WIDTH, Value

BAND = f"{COVERAGE:.0%} of images"


def value_words(key: str, value: Value) -> dict[str, str]:
    """For a label, the number before clamping is the share of rows that it was read from."""
    sign = "+" if key == OFFSET else ""
    form = f"{sign}z.2f" if key in (OFFSET, WIDTH) else ".1%"
    shown = f"{value.value:{sign}.{DECIMALS[key]}f}" if key in DECIMALS else str(value.value).lower()
    return {
        "value": shown.replace("+0.0", "0.0"),
        "evidence": value.evidence,
        "unclamped": "" if value.unclamped is None else format(value.unclamped, form),
        "95% interval": " to ".join(format(end, form) for end in value.interval or ()),
        "caveat": "; ".join(value.caveats),
    }


def recipe_rows(recipes: Recipes) -> list[dict[str, object]]:
    return [
        {"class": name, "rows": recipe.rows, "key": key, **value_words(key, value)}
        for name, recipe in recipes.recipes.items()
        for key, value in recipe.values.items()
    ]


def score_words(curve: Curve, jnd: float) -> tuple[str, str]:
    """The score at `jnd` and its interval. What lies beyond the measured scores is given as a bound."""
    points, found = curve.points, curve.score(jnd)
    least, most = sorted([points.score[0], points.score[-1]])
    # Three digits of the range, be it 0.99 to 1 or 30 to 90.
    form = f"z.{max(0, 2 - math.floor(math.log10(most - least)))}f"
    below, above = f"<{least:{form}}", f">{most:{form}}"
    if found.value is None:
        return above if (jnd < points.jnd[0]) == curve.higher_is_better else below, "not measured"
    low = below if found.low is None else format(found.low, form)
    high = above if found.high is None else format(found.high, form)
    return format(found.value, form), f"{low} to {high}"


def profile_rows(profile: Profile) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for metric, category, mapped in profile.entries():
        cells = dict.fromkeys(["score at 1 JND", BAND, "at 0.5", "at 2", "at 3"], "")
        if mapped.points:
            curve = profile.curve(metric, category)
            others = (score_words(curve, jnd)[0] for jnd in (0.5, 2, 3))
            cells = dict(zip(cells, (*score_words(curve, 1), *others), strict=True))
        caveat = [f"no mapping: {mapped.withheld}"] * (not mapped.points) + ["simulated"] * profile.simulated
        support = {"references": mapped.references, "verdict": mapped.verdict, "caveat": "; ".join(caveat)}
        rows.append({"metric": metric, "category": shown_category(category), **cells, **support})
    return rows
