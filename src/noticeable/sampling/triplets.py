"""The fixed design of JPEG AIC-3: which pairs are asked, and in which batch."""

import math
import random
from itertools import combinations, product, zip_longest

import numpy as np
import pandas as pd

from noticeable.sampling.question import Question
from noticeable.tables.names import ORIGINAL


def triplet_batches(
    encodes: pd.DataFrame, *, most_per_batch: int, cross_codec_share: float, rng: random.Random
) -> list[list[Question]]:
    """Every pair within a ladder, the original included, and some across ladders, each with its mirror image.

    The pairs are dealt like cards, so that all batches have the same mix of references and difficulty.
    """
    pairs = []
    for reference, rows in encodes.sort_values("level", kind="stable").groupby("reference"):
        ladders = [ladder for _, ladder in rows.groupby("codec")]
        within = [
            (harsher - milder, Question(str(reference), first, second))
            for ladder in ladders
            for (milder, first), (harsher, second) in combinations(
                enumerate([ORIGINAL, *ladder["condition"]]), 2
            )
        ]
        wanted = round(len(within) * cross_codec_share / (1 - cross_codec_share))
        across = [(0, Question(str(reference), *pair)) for pair in _across(ladders, rng)[:wanted]]
        pairs += [(gap, str(reference), rng.random(), question) for gap, question in (*within, *across)]
    deck = [question for *_, question in sorted(pairs)]
    count = math.ceil(len(deck) / (most_per_batch // 2))
    return [
        [side for one in deck[first::count] for side in (one, Question(one.reference, one.b, one.a))]
        for first in range(count)
    ]


def _across(ladders: list[pd.DataFrame], rng: random.Random) -> list[tuple[str, str]]:
    """The most alike first, taking turns among the pairs of codecs."""
    by_codecs = [_alike_first(one, other) for one, other in combinations(ladders, 2)]
    rng.shuffle(by_codecs)
    return [pair for turn in zip_longest(*by_codecs) for pair in turn if pair is not None]


def _alike_first(one: pd.DataFrame, other: pd.DataFrame) -> list[tuple[str, str]]:
    by_bitrate = one["bpp"].notna().all() and other["bpp"].notna().all()
    first, second = (
        np.log(ladder["bpp"].to_numpy(float)) if by_bitrate else np.linspace(0, 1, len(ladder))
        for ladder in (one, other)
    )
    pairs = list(product(one["condition"], other["condition"]))
    return [
        pairs[index] for index in np.argsort(np.abs(np.subtract.outer(first, second)).ravel(), kind="stable")
    ]
