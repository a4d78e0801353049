"""vmaf-tune's rules for opinion scores alone, and its proxies for classes without them."""

import statistics
from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.calibration.sources import Histogram, Sources, interval
from noticeable.calibration.values import (
    DECIMALS,
    KEYS,
    OFFSET,
    SALIENCY,
    SINGLE_RUNG,
    WIDTH,
    Value,
    intensity,
    label,
    neutral,
    number,
)
from noticeable.support.arrays import Floats

VMAF_PER_MOS = 20.0
# From the middle half of a normal distribution to its middle 90%, as vmaf-tune rounds it.
_WIDENING = 1.645 / 0.674
_FEWEST = {OFFSET: 4, WIDTH: 2}
_POOR_MOS = 3.0
_NO_SIZES = "no row has a width and height"


@dataclass(frozen=True)
class Proxy:
    """The fields have vmaf-tune's names, since they are written out as the `adjustment`."""

    target_vmaf_offset_abs: float
    tight_interval_width_factor: float
    saliency_benefit_fraction: float
    force_single_rung: bool


PROXIES = {
    "animation": (Proxy(2.0, 0.50, 0.45, True), KEYS),
    "screen_content": (Proxy(1.0, 0.70, 0.65, False), (OFFSET, SALIENCY)),
    "live_action_hdr": (Proxy(0.0, 0.40, 0.10, False), (OFFSET, WIDTH)),
}


def proxy_values(name: str, ugc_width: Value) -> dict[str, Value]:
    proxy, keys = PROXIES[name]
    factor, share = proxy.tight_interval_width_factor, proxy.saliency_benefit_fraction
    width, assumed = float(ugc_width.value) * factor, ("assumed",)
    anchor = f"assumed: {factor:g} times ugc's{', which is only its clamp' * ugc_width.clamped}"
    values = {
        OFFSET: Value(proxy.target_vmaf_offset_abs, "proxy", proxy.target_vmaf_offset_abs, caveats=assumed),
        WIDTH: Value(round(width, DECIMALS[WIDTH]), "proxy", width, caveats=(anchor,)),
        SALIENCY: Value(intensity(share), "proxy", share, caveats=assumed),
        SINGLE_RUNG: Value(proxy.force_single_rung, "proxy", caveats=assumed),
    }
    return {key: values[key] for key in keys}


def histogram_values(mos: Floats, sources: Sources, rng: np.random.Generator) -> dict[str, Value]:
    """The offset and the width, which the shape of the scores' histogram gives."""
    values = {key: neutral(key, "corpus", f"under {fewest} rows") for key, fewest in _FEWEST.items()}
    if len(mos) < min(_FEWEST.values()):
        return values
    scores = VMAF_PER_MOS * mos
    # vmaf-tune uses these two functions, so even a tie in rounding falls the same way.
    ordered = np.sort(scores).tolist()
    first, _, third = statistics.quantiles(ordered)
    found = _offset_and_width(*np.array([statistics.fmean(ordered), first, third]))
    draws = _offset_and_width(*_resampled_shape(scores, sources, rng))
    for key, least in ((OFFSET, -np.inf), (WIDTH, 0)):
        if len(mos) >= _FEWEST[key]:
            raw = float(found[key])
            values[key] = number(
                key, raw, interval(raw, draws[key], sources.blocks, (least, np.inf)), "corpus"
            )
    return values


def poor_landscapes(clips: pd.DataFrame, sources: Sources, rng: np.random.Generator) -> Value:
    """vmaf-tune's stand-in for the share of clips that gain from saliency."""
    width, height, mos = (clips[name].to_numpy() for name in ("width", "height", "mos"))
    if not (sized := np.isfinite(width + height)).any():
        return neutral(SALIENCY, "corpus", _NO_SIZES)
    return label(SALIENCY, (width >= height) & (mos < _POOR_MOS), sized, sources, "corpus", rng)


def one_size(clips: pd.DataFrame, sources: Sources, rng: np.random.Generator) -> Value:
    size = clips["width"].to_numpy() * 2**20 + clips["height"].to_numpy()
    if not (sized := np.isfinite(size)).any():
        return neutral(SINGLE_RUNG, "corpus", _NO_SIZES)
    sizes, counts = np.unique(size[sized], return_counts=True)
    return label(SINGLE_RUNG, size == sizes[counts.argmax()], sized, sources, "corpus", rng)


def _offset_and_width(mean: Floats, first: Floats, third: Floats) -> dict[str, Floats]:
    return {OFFSET: -0.5 * ((mean - first) - (third - mean)), WIDTH: (third - first) * _WIDENING}


def _resampled_shape(scores: Floats, sources: Sources, rng: np.random.Generator) -> tuple[Floats, ...]:
    """The mean and the two quartiles of each resample."""
    mixes = sources.resample(rng)
    rows = mixes @ sources.sums()
    rank = (rows + 1) * [0.25, 0.75]
    whole = np.floor(rank)
    around = Histogram(scores, sources).values_at(mixes, np.hstack([whole - 0.5, whole + 0.5]))
    quartiles = around[:, :2] + (rank - whole) * (around[:, 2:] - around[:, :2])
    return (mixes @ sources.sums(scores) / rows)[:, 0], *quartiles.T
