"""Columns of scores as users name them: a known metric, COLUMN:higher or COLUMN:lower."""

from collections.abc import Iterable

from noticeable.metrics.registry import is_higher_better
from noticeable.support.errors import InputError


def written_directions(texts: str | Iterable[str], option: str) -> dict[str, str]:
    """Each name's "higher" or "lower", or "" where it has none. `option` is where the user gave them."""
    ways: dict[str, str] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        name, _, way = text.rpartition(":") if ":" in text else (text, "", "")
        if way:
            # It refuses a misspelt direction.
            is_higher_better(name, way, option)
        if ways.setdefault(name, way) != way:
            raise InputError(f"{option} names {name!r} twice, with different directions. Keep one.")
    return ways
