"""Eight bytes in place of a name or an address, so that ten million rows fit in memory.

Two of ten million names share a fingerprint about once in 400,000 tables.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noticeable.metrics.compiled import kernel
from noticeable.support.arrays import Indices, Mask
from noticeable.tables.table import text_bytes

Prints = NDArray[np.uint64]
EMPTY = 0


def fingerprints(cells: pd.Series) -> Prints:
    """`EMPTY` for a missing cell. The same text gives the same number on every run."""
    if pd.api.types.is_numeric_dtype(cells):
        prints = pd.util.hash_array(cells.to_numpy(float, na_value=np.nan))
    else:
        prints = _hash_text(*text_bytes(cells))
    return np.where(cells.isna(), np.uint64(EMPTY), prints)


def combined(first: Prints, second: Prints | int) -> Prints:
    return pd.util.hash_array(pd.util.hash_array(first) + np.asarray(second, np.uint64))


def among(prints: Prints, ordered: Prints) -> Mask:
    if not len(ordered):
        return np.zeros(len(prints), bool)
    found: Mask = ordered.take(ordered.searchsorted(prints), mode="clip") == prints
    return found


def repeats(prints: Prints, *, first_too: bool = False) -> Mask:
    """pandas' `duplicated`, without its table of every value."""
    ordered = np.sort(prints)
    found = among(prints, np.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
    if not first_too:
        found[found] = pd.Series(prints[found]).duplicated()
    return found


class Names:
    """The text behind the fingerprints of a column."""

    def __init__(self) -> None:
        self._seen: Prints = np.empty(0, np.uint64)
        self._parts: list[pd.Series] = []

    def add(self, prints: Prints, cells: pd.Series) -> None:
        # In order, the look-up stays in the processor's cache.
        if self._parts and among(np.sort(prints), self._seen).all():
            return
        unseen = np.flatnonzero(~among(prints, self._seen))
        new, first = np.unique(prints[unseen], return_index=True)
        self._seen = np.insert(self._seen, self._seen.searchsorted(new), new)
        self._parts.append(cells.iloc[unseen[first]].set_axis(new))

    def of(self, prints: Prints) -> pd.Series:
        names: pd.Series = pd.concat(self._parts).reindex(prints).reset_index(drop=True)
        return names


@kernel
def _hash_text(ends: Indices, data: NDArray[np.uint8]) -> Prints:
    """Eight bytes at a time through SplitMix64's finaliser (Steele, Lea and Flood 2014)."""
    prints = np.empty(len(ends) - 1, np.uint64)
    for row in range(len(prints)):
        text = data[ends[row] : ends[row + 1]]
        state = np.uint64(len(text) + 1) * np.uint64(0x9E3779B97F4A7C15)
        for start in range(0, len(text), 8):
            if len(text) - start >= 8:
                # A fixed count and unsigned places let this compile to one load.
                for place in range(8):
                    state ^= np.uint64(text[np.uint64(start + place)]) << np.uint64(8 * place)
            else:
                for place in range(len(text) - start):
                    state ^= np.uint64(text[start + place]) << np.uint64(8 * place)
            state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            state ^= state >> np.uint64(31)
        prints[row] = state
    return prints
