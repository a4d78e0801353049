"""The defaults that depend on the kind of study: its protocol, its mode, and whether it is HDR."""

import shutil
from collections.abc import Mapping
from typing import Any

import numpy as np

from noticeable.imaging.codecs import CODECS, Codec
from noticeable.metrics.registry import ALL

SDR_METRICS = ["ssimulacra2", "ssimulacra2-exact"]
_BITRATES = [1.6, 1.1, 0.8, 0.55, 0.35]
# As in AIC-HDR2025, JPEG XT gets about twice the bits: it cannot reach the others' lowest rates.
_JPEG_XT_BITRATES = [3.2, 2.4, 1.6, 1.2, 0.9]
_FINE_LEVELS, _AIC3_LEVELS = 20, 5
_CROWD_QUOTA = {"staircase": 5}


def defaults_for(
    protocol: str, *, crowd: bool, hdr: bool, hdr_bits: int, plug_ins: Mapping[str, Codec]
) -> dict[str, Any]:
    questions = {"answers_per_reference": 48, "quota": 2 if protocol == "rating" else 1}
    if crowd:
        questions = {"answers_per_reference": 480, "quota": _CROWD_QUOTA.get(protocol, 24)}
    return {
        "metrics": [ALL] if hdr else SDR_METRICS,
        "levels": _levels(protocol, hdr, [*_codecs(hdr, hdr_bits), *plug_ins.values()]),
        "questions": questions,
        # Doubling an error in PQ values can multiply a highlight's light.
        "aic3": {"amplification": 1.0 if hdr else 2.0},
    }


def _codecs(hdr: bool, hdr_bits: int) -> list[Codec]:
    if not hdr:
        return [CODECS[name] for name in ("jpeg", "webp", "avif", "jxl")]
    names = ["avif", "jxl", *(["jpegxt"] if shutil.which("jpeg") else [])]
    return [CODECS[name] for name in names if hdr_bits in CODECS[name].depths]


def _levels(protocol: str, hdr: bool, codecs: list[Codec]) -> dict[str, Any]:
    ladders: dict[str, Any]
    if protocol == "staircase":
        ladders = {codec.name: _spread(codec, 0.98, 0.03, _FINE_LEVELS) for codec in codecs}
    elif hdr:
        ladders = {codec.name: _JPEG_XT_BITRATES if codec.name == "jpegxt" else _BITRATES for codec in codecs}
        return {"by": "bpp", "codecs": ladders}
    else:
        ladders = {codec.name: _usual(codec, _AIC3_LEVELS if protocol == "aic3" else 3) for codec in codecs}
    return {"by": "quality", "codecs": ladders}


def _usual(codec: Codec, count: int) -> list[int]:
    marks = codec.default_qualities or _spread(codec, 0.9, 0.2, 3)
    places = np.linspace(0, len(marks) - 1, count)
    return [*dict.fromkeys(round(quality) for quality in np.interp(places, range(len(marks)), marks))]


def _spread(codec: Codec, first: float, last: float, count: int) -> list[int]:
    """Evenly between two shares of the way from the worst setting to the best."""
    places = np.linspace(first, last, count) * (len(codec.qualities) - 1)
    return [*dict.fromkeys(codec.qualities[round(place)] for place in places)]
