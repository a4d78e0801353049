"""Scores that come with a manifest, and the check that they belong to its images."""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from noticeable.corpus.review import GUIDE
from noticeable.metrics.registry import METRICS, get_metric
from noticeable.support.errors import InputError
from noticeable.support.strict import StrictModel
from noticeable.tables.table import header_key

_OTHER_NAMES = {
    "ssim2": "ssimulacra2",
    "ssimu2": "ssimulacra2",
    "butterauglimax": "butteraugli",
    "butterauglipnorm": "butteraugli-3norm",
    "butteraugli3": "butteraugli-3norm",
    "psnr": "psnr-y",
}
# Ports of one metric differ by a few points, so only pairs this far apart on the guide are compared.
_CLEAR_GAP = 5.0
_FEWEST_PAIRS, _FEWEST_PAIRS_IN_ONE = 6, 10
_MOST_REVERSED, _MOST_REVERSED_IN_ONE = 0.1, 0.3
_MOST_COMPARED = 3000


class Supplied(StrictModel):
    better: Literal["higher", "lower"] = Field(description="Which way the column is better.")
    factor: float = Field(default=1.0, gt=0, description="Each score is multiplied by this.")
    check_against: str = Field(default="", description='Our metric that it is a port of; "" for none.')

    @field_validator("check_against")
    @classmethod
    def _check_metric(cls, name: str) -> str:
        return name and get_metric(name).name

    @property
    def check(self) -> str:
        """All that the check by rank depends on."""
        return f"{self.better} {self.check_against}"


def our_equivalent(column: str, *, hdr: bool) -> str:
    """The installed metric that a header such as `score_ssim2` seems to name, or ""."""
    key = re.sub("^scores?|scores?$", "", header_key(column))
    name = {**{header_key(name): name for name in METRICS}, **_OTHER_NAMES}.get(key)
    return name if name and METRICS[name].suits(hdr=hdr) and METRICS[name].installed else ""


def check_ranks(table: pd.DataFrame, column: str, declared: Supplied) -> str:
    """Stop where `theirs` orders clearly different encodes otherwise than `ours`; else say what was seen.

    `table` also has `reference` and the guide's score.
    """
    metric = get_metric(declared.check_against)
    rows = table.dropna(subset=["theirs", "ours"]).reset_index(drop=True)
    rows["theirs"] *= 1 if declared.better == "higher" else -1
    rows["ours"] *= 1 if metric.higher_is_better else -1
    sample = rows.sample(min(len(rows), _MOST_COMPARED), random_state=0)
    pooled = _reversals(sample)
    each = {str(name): _reversals(group) for name, group in rows.groupby("reference")}
    if found := next(_mismatches(pooled, each), None):
        raise InputError(
            f"the manifest's `{column}` does not follow {metric.title} on its own images: {found}. "
            "Check the join that put scores beside paths, and which way is better. If it is another metric, "
            f'set check_against = "" under [supplied."{column}"] in study.toml.'
        )
    if pooled[1] < _FEWEST_PAIRS:
        return f"`{column}` could not be checked against {metric.title}: too few encodes differ clearly."
    return f"`{column}` follows {metric.title} in {1 - pooled[0] / pooled[1]:.1%} of clearly different pairs."


def _mismatches(pooled: tuple[int, int], each: dict[str, tuple[int, int]]) -> Iterator[str]:
    within = (sum(wrong for wrong, _ in each.values()), sum(pairs for _, pairs in each.values()))
    for (wrong, pairs), where in ((pooled, "overall"), (within, "within references")):
        if pairs >= _FEWEST_PAIRS and wrong > max(_MOST_REVERSED * pairs, 1):
            yield f"it reverses {wrong} of {pairs} clearly different pairs {where}"
    for reference, (wrong, pairs) in each.items():
        if pairs >= _FEWEST_PAIRS_IN_ONE and wrong > _MOST_REVERSED_IN_ONE * pairs:
            yield f"it reverses {wrong} of {pairs} clearly different pairs of {reference}"


def _reversals(rows: pd.DataFrame) -> tuple[int, int]:
    """How many pairs are reversed, of those on which our metric and the guide clearly agree."""
    guide, ours, theirs = (rows[name].to_numpy(float) for name in (GUIDE, "ours", "theirs"))
    clear = (np.subtract.outer(guide, guide) > _CLEAR_GAP) & np.greater.outer(ours, ours)
    # Scores may come rounded, so a tie is half a reversal.
    reversed_pairs = np.count_nonzero(clear & np.less.outer(theirs, theirs))
    ties = np.count_nonzero(clear & np.equal.outer(theirs, theirs))
    return int(reversed_pairs + ties // 2), int(np.count_nonzero(clear))
