"""What `encode` aims for: a metric's score, given as it is or as a distortion in JND."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noticeable.calibration.profile import Curve, Profile, read_profile
from noticeable.corpus.guess import GUESSED_METRICS
from noticeable.corpus.smallest import Target
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError
from noticeable.workflows.score_to_jnd import computable_curve, curve_on_our_scale, viewing_for

_JND = "jnd"
_SSIMULACRA2_WINDOW = 2.0


@dataclass(frozen=True)
class Aim:
    target: Target
    viewing: Viewing
    profile: Profile | None = None
    curve: Curve | None = None
    jnd: float | None = None

    def columns(self, score: float | None) -> dict[str, Any]:
        """The target and the score, with all that they depend on."""
        metric = self.target.metric
        row: dict[str, Any] = {"metric": metric.name, "target": self.target.score, "score": score}
        if self.profile and self.curve:
            jnd = None if score is None else self.curve.jnd(score)
            row |= {"jnd": jnd and jnd.value, "jnd_low": jnd and jnd.low, "jnd_high": jnd and jnd.high}
            row["simulated"] = self.profile.simulated
        if metric.depends_on_viewing:
            row["viewing"] = str(self.viewing)
        return row

    def explanation(self) -> str | None:
        if self.profile is None or self.curve is None or self.jnd is None:
            return None
        estimate = self.curve.score(self.jnd)
        scores = self.curve.points.score
        low = f"<{min(scores):.5g}" if estimate.low is None else f"{estimate.low:.5g}"
        high = f">{max(scores):.5g}" if estimate.high is None else f"{estimate.high:.5g}"
        origin = (
            " The profile comes from simulated answers, not from people." if self.profile.simulated else ""
        )
        return (
            f"{self.jnd:g} JND on {self.curve.category or 'all categories'} is {self.curve.metric} "
            f"{self.target.score:.5g} for a typical image (90% prediction interval: {low} to {high}).{origin}"
        )


def aim_for(
    target: str | Mapping[str, float],
    *,
    profile: str | Path | None,
    category: str | None,
    metric: str | None,
    within: float | None,
    viewing: Viewing | None,
) -> Aim:
    name, value = _parsed(target)
    if name != _JND:
        if profile or category or metric:
            raise InputError("--profile, --category and --metric go with --target jnd=VALUE.")
        return Aim(_target(name, value, within), viewing or DEFAULT_VIEWING)
    if profile is None:
        raise InputError("a target in JND needs --profile FILE, which `noticeable calibrate` writes.")
    known = read_profile(profile)
    curve = curve_on_our_scale(known, metric, category) if metric else computable_curve(known, [], category)
    estimate = curve.score(value)
    if estimate.value is None:
        raise InputError(f"{known.origin}: {estimate.outside}. Choose a target in that range.")
    chosen = _target(curve.metric, estimate.value, within)
    return Aim(chosen, viewing_for(known, curve, viewing), known, curve, value)


def _parsed(target: str | Mapping[str, float]) -> tuple[str, float]:
    try:
        ((name, number),) = target.items() if isinstance(target, Mapping) else [str(target).split("=")]
        if not math.isnan(value := float(number)):
            return name.strip().lower(), value
    except (ValueError, TypeError):
        pass
    raise InputError(f"the target {target} is not one name and a number. Write ssimulacra2=85, or jnd=1.")


def _target(name: str, score: float, within: float | None) -> Target:
    metric = get_metric(name)
    metric.require_installed()
    if within is None:
        within = _SSIMULACRA2_WINDOW if name.partition("@")[0] in GUESSED_METRICS else 0
    if not 0 <= within < math.inf:
        raise InputError(f"--within is a difference of scores, 0 or more, not {within:g}.")
    target = Target(metric, score, within)
    if not metric.lowest <= score <= metric.highest or target.signed(score) == -math.inf:
        raise InputError(
            f"no file can score {score:g}: {name} runs from {metric.lowest:g} to {metric.highest:g}. "
            "Choose a target in that range."
        )
    return target
