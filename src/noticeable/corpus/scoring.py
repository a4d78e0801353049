"""Scoring one reference's frames."""

from collections.abc import Mapping, Sequence

from noticeable.imaging.read import decode_image
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import get_metric
from noticeable.tables.names import ORIGINAL


def score_frames(
    pngs: Mapping[str, bytes], *, metrics: Sequence[str], viewing: Viewing
) -> dict[tuple[str, str], float]:
    """The scores by condition and metric. `pngs` has a frame for each condition, the original included."""
    images = {condition: decode_image(png) for condition, png in pngs.items()}
    scores: dict[tuple[str, str], float] = {}
    # One metric at a time, since each keeps its own share of the original.
    for name in metrics:
        scorer = get_metric(name).scorer(images[ORIGINAL], threads=1, viewing=viewing)
        scores |= {(condition, name): scorer(image) for condition, image in images.items()}
    return scores
