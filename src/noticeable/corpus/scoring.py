"""Scoring one reference's frames."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby

from noticeable.corpus.frames import Frame
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import get_metric
from noticeable.metrics.signals import to_signal
from noticeable.tables.names import ORIGINAL


def score_frames(
    frames: Mapping[str, Frame], *, metrics: Sequence[str], viewing: Viewing
) -> dict[tuple[str, str], float]:
    """The scores by condition and metric. `frames` has one for each condition, the original included."""
    images = {condition: frame.image() for condition, frame in frames.items()}
    scores: dict[tuple[str, str], float] = {}
    # One metric at a time, since each keeps its own share of the original.
    for route, group in groupby(map(get_metric, metrics), key=lambda metric: metric.route):
        alike = list(group)
        # A tone map takes longer than most of the metrics that follow it.
        convert = cache(to_signal) if route and len(alike) > 1 else to_signal
        for metric in alike:
            scorer = metric.scorer(images[ORIGINAL], threads=1, viewing=viewing, convert=convert)
            scores |= {(condition, metric.name): scorer(image) for condition, image in images.items()}
    return scores
