"""Joining a pool's rows to their details. A row that is in any doubt is left out, with its cause."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noticeable.corpus.pool.fingerprints import EMPTY, combined, repeats
from noticeable.corpus.pool.source import Summary
from noticeable.support.arrays import Indices, Mask


class Fate(IntEnum):
    USABLE = 0
    UNMATCHED = 1
    AMBIGUOUS = 2
    INCOMPLETE = 3
    REPEATED = 4
    CONFLICTING = 5


EXPLANATIONS = {
    Fate.UNMATCHED: "no row of the details has their keys",
    Fate.AMBIGUOUS: "several different rows of the details have their keys; add a key with --on or --near",
    Fate.INCOMPLETE: "a score, a path, the reference, its origin, the category or the codec is missing",
    Fate.REPEATED: "an earlier row says the same",
    Fate.CONFLICTING: "rows disagree about one encode, or about a reference's category, origin or original",
}


@dataclass(frozen=True)
class Joined:
    # An entry for each of the pool's rows. Only those of `USABLE` rows mean anything.
    rows: Summary
    fates: NDArray[np.int8]
    # Which reference each row is of, counted from 0.
    references: Indices

    @property
    def encodes(self) -> Mask:
        usable: Mask = (self.fates == Fate.USABLE) & ~self.rows["pristine"]
        return usable

    @property
    def originals(self) -> Mask:
        usable: Mask = (self.fates == Fate.USABLE) & self.rows["pristine"]
        return usable


def join(rows: Summary, details: Summary | None, tolerance: float) -> Joined:
    """It takes the summaries over, so that no column is held twice."""
    fates = np.zeros(len(rows["row"]), np.int8)

    def leave_out(which: Mask, fate: Fate) -> None:
        fates[which & (fates == Fate.USABLE)] = fate

    if details is not None:
        matches, partners = _match(rows, details, tolerance)
        leave_out(matches == 0, Fate.UNMATCHED)
        leave_out(matches > 1, Fate.AMBIGUOUS)
        _add_details(rows, details, partners)
    pristine = rows.setdefault("pristine", np.zeros(len(fates), bool))
    located = (rows["reference"] != EMPTY) & (rows["path"] != EMPTY)
    leave_out(~np.where(pristine, located, rows.pop("complete")), Fate.INCOMPLETE)

    usable = fates == Fate.USABLE
    fates[usable] = np.where(repeats(rows.pop("content")[usable]), Fate.REPEATED, Fate.USABLE)
    usable = fates == Fate.USABLE
    # A reference has one original, and a path one encode.
    identities = np.where(pristine, ~rows["reference"], rows["path"])[usable]
    fates[usable] = np.where(repeats(identities, first_too=True), Fate.CONFLICTING, Fate.USABLE)
    del identities

    joined = Joined(rows, fates, pd.factorize(rows["reference"])[0])
    encodes, references = joined.encodes, joined.references
    owners = references[encodes]
    disputed = np.zeros(references.max() + 1, bool)
    for field in rows.keys() & {"category", "origin", "original"}:
        said = rows[field][encodes]
        any_one = np.zeros(len(disputed), said.dtype)
        any_one[owners] = said
        disputed[owners[said != any_one[owners]]] = True
    leave_out(disputed[references], Fate.CONFLICTING)
    return joined


def _match(rows: Summary, details: Summary, tolerance: float) -> tuple[Indices, Indices]:
    """For each of the pool's rows, how many different details match, and the first of them."""
    keys, theirs = rows.pop("key"), details.pop("key")
    near, their_near = rows.pop("near", None), details.pop("near", None)
    valid = (theirs != EMPTY) & ~repeats(details["content"])
    if their_near is not None:
        valid &= np.isfinite(their_near)
    order = np.flatnonzero(valid)
    if not len(order):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), np.int64)
    order = order[np.argsort(theirs[order])]
    theirs = theirs[order]
    start, stop = theirs.searchsorted(keys), theirs.searchsorted(keys, "right")
    if near is not None and their_near is not None:
        # Complex numbers sort by one part and then the other: by key, and within it by number.
        points = theirs.searchsorted(theirs) + 1j * their_near[order]
        by_number = np.argsort(points)
        points, order = points[by_number], order[by_number]
        possible = (stop > start) & np.isfinite(near)
        centres = start + 1j * np.where(possible, near, 0)
        start = points.searchsorted(centres - 1j * tolerance)
        stop = np.where(possible, points.searchsorted(centres + 1j * tolerance, "right"), start)
    return stop - start, order.take(start, mode="clip")


def _add_details(rows: Summary, details: Summary, partners: Indices) -> None:
    for name in list(details):
        cells = details.pop(name)
        cells = cells[partners] if len(cells) else np.zeros(len(partners), cells.dtype)
        if name == "content":
            rows[name] = combined(rows[name], cells)
        elif name == "complete":
            rows[name] &= cells
        else:
            rows["details_row" if name == "row" else name] = cells
