"""The draw itself: references by quota, and then the conditions of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.corpus.folder import UNCATEGORISED
from noticeable.corpus.pool.fingerprints import Names, combined, fingerprints
from noticeable.corpus.pool.join import Joined
from noticeable.corpus.pool.quotas import assign_quotas, fill_quotas, origins_of
from noticeable.corpus.pool.request import Request, Span
from noticeable.corpus.pool.spread import spread
from noticeable.support.arrays import Indices


@dataclass(frozen=True)
class Choice:
    # Positions among the pool's rows, with the originals' own where they have any.
    rows: Indices
    # The manifest's category for each drawn reference.
    categories: dict[str, str]
    # A row for each quota: what was asked for, what the pool offers, and what was got.
    quotas: pd.DataFrame
    # How many references each category without a quota has.
    unasked: dict[str, int]


def choose(
    joined: Joined,
    names: Mapping[str, Names],
    request: Request,
    quotas: Mapping[str, Span],
    groups: Mapping[str, Sequence[str]],
) -> Choice:
    references = _references(joined, names, request)
    counted_in, quotas = assign_quotas(set(references["category"]), quotas, groups)
    references["quota"] = references["category"].map(counted_in.get)
    eligible = references[references["quota"].notna() & references["eligible"]]
    drawn = references.loc[fill_quotas(eligible, quotas)]

    theirs = np.isin(joined.references, drawn.index)
    encodes = np.flatnonzero(theirs & joined.encodes)
    # Ties are broken by the seed, and never by the order of the table.
    encodes = encodes[np.argsort(combined(joined.rows["path"][encodes], request.seed))]
    chosen = [np.flatnonzero(theirs & joined.originals)]
    for own in pd.Series(encodes).groupby(joined.references[encodes]).indices.values():
        rows = encodes[own]
        codecs = joined.rows["codec"][rows] if "codec" in joined.rows else np.zeros(len(rows))
        chosen.append(
            rows[spread(joined.rows["score"][rows], pd.factorize(codecs)[0], request.conditions.most)]
        )

    # A category keeps the pool's spelling, unless its quota gathers several or the user renamed it.
    spellings = references.groupby("quota")["category"].nunique()
    renamed = (drawn["quota"].map(spellings) > 1) | drawn["quota"].isin(groups)
    categories = drawn["category"].mask(renamed, drawn["quota"])
    unasked = references.loc[references["quota"].isna(), "category"].value_counts().sort_index()
    return Choice(
        np.concatenate(chosen),
        dict(zip(drawn["reference"], categories, strict=True)),
        _tally(references, drawn, quotas),
        {str(name): int(count) for name, count in unasked.items()},
    )


def _references(joined: Joined, names: Mapping[str, Names], request: Request) -> pd.DataFrame:
    """Each reference that has a usable encode, in the seed's order."""
    rows, encodes = joined.rows, np.flatnonzero(joined.encodes)
    owners = joined.references[encodes]
    counts = np.bincount(owners)
    numbers = np.flatnonzero(counts)
    any_row = np.zeros(len(counts), np.int64)
    any_row[owners] = encodes
    any_row = any_row[numbers]
    reference = names["reference"].of(rows["reference"][any_row])
    origin = rows["origin"][any_row] if "origin" in rows else fingerprints(origins_of(reference))
    has_original = "original" in rows or np.isin(numbers, joined.references[joined.originals])
    table = pd.DataFrame(
        {
            "reference": reference,
            "category": names["category"].of(rows["category"][any_row])
            if "category" in rows
            else UNCATEGORISED,
            "origin": origin,
            "eligible": (counts[numbers] >= request.conditions.least) & has_original,
        }
    )
    # By origin first, so that one with many scales is no likelier than one with few.
    order = np.lexsort([combined(prints, request.seed) for prints in (rows["reference"][any_row], origin)])
    return table.set_axis(numbers).iloc[order]


def _tally(references: pd.DataFrame, drawn: pd.DataFrame, quotas: Mapping[str, Span]) -> pd.DataFrame:
    eligible = references[references["eligible"]]
    counts = {
        "references": references["quota"].value_counts(),
        "eligible": eligible["quota"].value_counts(),
        "origins": eligible.groupby("quota")["origin"].nunique(),
        "drawn": drawn["quota"].value_counts(),
    }
    table = pd.DataFrame(list(quotas.values()), pd.Index(list(quotas), name="category"), list(Span._fields))
    table = table.assign(**{name: found.reindex(table.index, fill_value=0) for name, found in counts.items()})
    return table.assign(shortfall=(table["least"] - table["drawn"]).clip(lower=0)).reset_index()
