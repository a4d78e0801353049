"""Drawing references by category, never two of one origin."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

import pandas as pd

from noticeable.corpus.pool.request import Span
from noticeable.support.errors import InputError
from noticeable.tables.table import header_key

PRESETS = {
    "non-photo": {
        "screenshots": Span(8, 10),
        "text": Span(6, 8),
        "line art": Span(8, 10),
        "charts": Span(5, 7),
        "AI-generated": Span(5, 7),
        "game renders": Span(4, 6),
        "pixel art": Span(3, 5),
    }
}
EVERY_OTHER = "*"

_SHORT_NAMES = {"ai": "aigenerated", "game": "gamerender", "render": "gamerender"}
# The size, as in o_1011.png.scale108x192 or chart-640x480.png, and the file types.
_NOT_OF_THE_ORIGIN = r"[._@-]?scale\d+x\d+|[._@-]\d+x\d+|\.(?:png|jpe?g|webp|avif|jxl|tiff?|ppm|exr)\b"


def origins_of(references: "pd.Series[str]") -> "pd.Series[str]":
    return references.str.replace(f"(?i){_NOT_OF_THE_ORIGIN}", "", regex=True)


def category_key(name: str) -> str:
    """`Line-Art` is `line art`, and `chart` is `charts`."""
    singular = header_key(name).removesuffix("s")
    return _SHORT_NAMES.get(singular, singular)


def assign_quotas(
    categories: Collection[str], quotas: Mapping[str, Span], groups: Mapping[str, Sequence[str]]
) -> tuple[dict[str, str], dict[str, Span]]:
    """The quota that each of the pool's categories counts towards, and the quotas with `*` spelled out."""
    named = {name: span for name, span in quotas.items() if name != EVERY_OTHER}
    by_key = {category_key(name): name for name in named}
    counted_in = {}
    for category in sorted(categories):
        claims = [
            name
            for name, globs in groups.items()
            if any(fnmatchcase(category.casefold(), glob.casefold()) for glob in globs)
        ]
        if len(claims) > 1:
            raise InputError(f"--category: {category!r} fits both {claims[0]} and {claims[1]}. Narrow one.")
        name = claims[0] if claims else category
        if category_key(name) not in by_key and EVERY_OTHER in quotas:
            by_key[category_key(name)], named[name] = name, quotas[EVERY_OTHER]
        if category_key(name) in by_key:
            counted_in[category] = by_key[category_key(name)]
    return counted_in, named


def fill_quotas(candidates: pd.DataFrame, quotas: Mapping[str, Span]) -> list[int]:
    """The index of the drawn `candidates`, which have a `quota` and an `origin`, and come in a random order.

    Every quota gets its least before any gets more. Where categories share origins, one gives way to another
    if it has a substitute (Kuhn's augmenting paths), so that a shortfall is always real.
    """
    firsts = candidates.drop_duplicates(["quota", "origin"])
    # No quota can be pushed further down its list than all of them together have places.
    firsts = firsts.groupby("quota").head(sum(span.most for span in quotas.values()))
    offers: dict[str, dict[int, int]] = {name: {} for name in quotas}
    for index, quota, origin in zip(firsts.index, firsts["quota"], firsts["origin"], strict=True):
        offers[quota][origin] = index
    holder: dict[int, str] = {}

    def add_one(quota: str, asked: set[str]) -> bool:
        asked.add(quota)
        origin = next((one for one in offers[quota] if one not in holder), None)
        if origin is None:
            yielded = (
                one for one in offers[quota] if holder[one] not in asked and add_one(holder[one], asked)
            )
            origin = next(yielded, None)
        if origin is not None:
            holder[origin] = quota
        return origin is not None

    counts: Counter[str] = Counter()
    for goal in (
        {name: span.least for name, span in quotas.items()},
        {name: span.most for name, span in quotas.items()},
    ):
        # In turns, so that a shortage is shared.
        while open_quotas := [name for name in goal if counts[name] < goal[name]]:
            for name in open_quotas:
                if add_one(name, set()):
                    counts[name] += 1
                else:
                    goal[name] = 0
    return [offers[quota][origin] for origin, quota in holder.items()]
