"""Scores with their meaning in JND, by a profile."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from noticeable.calibration.profile import Curve, Profile, read_profile
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.registry import METRICS, get_metric
from noticeable.metrics.vmaf.clips import is_clip
from noticeable.support.errors import InputError
from noticeable.workflows.score import score_files

# Ports of a metric may pass its best score by a little.
_OVERSHOOT = 1.1
_log = logging.getLogger(__name__)


def score_with_jnd(
    original: Path,
    encodes: Sequence[Path],
    metrics: Sequence[str],
    *,
    profile: Path,
    category: str | None,
    viewing: Viewing | None,
    luminance_scale: float | None,
) -> list[dict[str, Any]]:
    """The rows of `score_files`, with `jnd` and its interval. Beyond what was measured, a `note` instead."""
    if is_clip(original):
        raise InputError(f"{original}: it is a clip, and a profile is for still images. Leave out --profile.")
    known = read_profile(profile)
    curve = computable_curve(known, metrics, category)
    require_same_range(known, read_image(original, luminance_scale=luminance_scale), original)
    viewing = viewing_for(known, curve, viewing)
    names = [*metrics, curve.metric]
    rows = score_files(original, encodes, names, viewing=viewing, luminance_scale=luminance_scale)
    for row in rows:
        jnd = curve.jnd(row[curve.metric])
        row |= {"jnd": jnd.value, "jnd_low": jnd.low, "jnd_high": jnd.high, "jnd_from": curve.metric}
        row |= {"simulated": known.simulated, "note": jnd.outside}
    return rows


def computable_curve(profile: Profile, wanted: Sequence[str], category: str | None) -> Curve:
    """That of the first wanted metric which the profile knows, or else of the first that we can compute."""
    usable = [name for name in (*wanted, *profile.metrics) if name in profile.metrics and name in METRICS]
    return curve_on_our_scale(profile, (usable or profile.metrics)[0], category)


def curve_on_our_scale(profile: Profile, name: str, category: str | None) -> Curve:
    """A supplied column may have the name of our metric, and yet be turned, or divided by 100."""
    if name in profile.metrics and name not in METRICS:
        raise InputError(
            f"{profile.origin}: its {name} is a supplied column, which Noticeable cannot compute. Calibrate "
            "a study without --metric, which adds curves for our ssimulacra2. For a table, if the column "
            f"holds a metric that `noticeable metrics` lists, say which, as in --column ssimulacra2={name}."
        )
    curve, metric = profile.curve(name, category), get_metric(name)
    least, most = min(curve.points.score), max(curve.points.score)
    divided = metric.higher_is_better and metric.highest >= 100 and least >= -1 and most <= 1
    if divided or most > _OVERSHOOT * metric.highest or curve.higher_is_better != metric.higher_is_better:
        raise InputError(
            f"{profile.origin}: its {name} runs from {curve.points.score[0]:.5g} at best to "
            f"{curve.points.score[-1]:.5g} at worst, which is not the scale of the {metric.title} that "
            "Noticeable computes. Convert those scores, as by a factor of 100, and calibrate again."
        )
    return curve


def require_same_range(profile: Profile, image: Image, path: Path) -> None:
    if profile.hdr is None and image.colour.is_hdr:
        _log.warning(
            "%s is HDR, and %s does not say that its images were. Calibrate it with --hdr or --sdr.",
            path,
            profile.origin,
        )
    if profile.hdr not in (None, image.colour.is_hdr):
        measured, given = ("HDR", "SDR") if profile.hdr else ("SDR", "HDR")
        raise InputError(
            f"{profile.origin} was measured on {measured} images, and {path} is {given}. "
            f"Use a profile from an {given} study."
        )


def viewing_for(profile: Profile, curve: Curve, given: Viewing | None) -> Viewing:
    """A curve holds only for scores made under the viewing that it was measured with."""
    if profile.viewing is None or not METRICS[curve.metric].depends_on_viewing:
        return given or DEFAULT_VIEWING
    measured = Viewing.parse(profile.viewing)
    if given not in (None, measured):
        raise InputError(f"{profile.origin}: it holds for the viewing {measured}. Leave out --viewing.")
    return measured
