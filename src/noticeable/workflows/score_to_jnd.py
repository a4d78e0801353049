"""Scores with their meaning in JND, by a profile."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from noticeable.calibration.profile import Curve, Profile, read_profile
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.registry import METRICS
from noticeable.support.errors import InputError
from noticeable.workflows.score import score_files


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
    if not usable:
        raise InputError(
            f"{profile.origin}: it maps {', '.join(profile.metrics)}, none of which Noticeable computes. "
            "Calibrate on a metric that `noticeable metrics` lists."
        )
    return profile.curve(usable[0], category)


def require_same_range(profile: Profile, image: Image, path: Path) -> None:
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
