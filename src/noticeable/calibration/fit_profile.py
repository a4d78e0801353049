"""From judged encodes and their verdicts to the curves of a JND profile."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import pandas as pd

from noticeable.calibration.bands import fit_points
from noticeable.calibration.curves import Sample
from noticeable.calibration.documents import Document
from noticeable.calibration.judged import Judged
from noticeable.calibration.profile import (
    LANDMARKS,
    Contents,
    Estimate,
    Mapped,
    MetricProfile,
    Points,
    Profile,
    shown_category,
)
from noticeable.calibration.sources import Sources
from noticeable.validation.verdict import GUESSING

# What stands for the category of references that have none.
_NO_CATEGORY = ""
# Successive draws are alike, so the bands take only every fifth.
_THINNING = 5
_NOT_JUDGED = "no encode has both a score and a JND"
_SIMULATED = "This profile comes from simulated answers, and says nothing about human eyes."


@dataclass(frozen=True)
class Fitted:
    """A profile, with the encodes that it was fitted to."""

    profile: Profile
    encodes: pd.DataFrame

    @property
    def document(self) -> Document:
        return self.profile.contents.model_dump(mode="json")

    @property
    def simulated(self) -> bool:
        return self.profile.simulated

    @property
    def notes(self) -> list[str]:
        return self.profile.contents.notes

    @property
    def table(self) -> pd.DataFrame:
        """The score at a few distortions, for each metric and category. All categories together is `all`."""
        rows = []
        for metric, category, mapped in self.profile.entries():
            for jnd in LANDMARKS:
                found = Estimate(None, None, None, f"no mapping: {mapped.withheld}")
                if mapped.points:
                    found = self.profile.curve(metric, category).score(jnd)
                names = {"metric": metric, "category": shown_category(category), "jnd": jnd}
                numbers = {"score": found.value, "low": found.low, "high": found.high}
                support = {"verdict": mapped.verdict, "references": mapped.references}
                rows.append({**names, **numbers, **support, "caveat": found.outside or ""})
        table = pd.DataFrame(rows).astype(dict.fromkeys(["score", "low", "high"], float))
        return table.assign(simulated=True) if self.simulated else table


def fit_profile(
    encodes: pd.DataFrame,
    higher_is_better: Mapping[str, bool],
    verdicts: pd.DataFrame,
    *,
    judged: Judged | None = None,
    source: str,
    simulated: bool,
    hdr: bool | None,
    viewing: str | None,
    notes: list[str],
) -> Fitted:
    """`encodes` has `reference`, `category`, `jnd` and a column per metric; `verdicts` is their validation.

    With `judged`, whose encodes are those that have a `jnd`, the curves are fitted to its answers.
    The metrics keep their order, but one that has no mapping at all is never the preferred one.
    """
    facts = encodes[["reference", "category", "jnd"]]
    metrics = [
        _fit_metric(name, up, facts.assign(score=encodes[name]), verdicts[verdicts["metric"] == name], judged)
        for name, up in higher_is_better.items()
    ]
    metrics.sort(key=lambda one: not any(part.points for part in (one.overall, *one.categories.values())))
    contents = Contents(
        noticeable_version=version("noticeable"),
        source=source,
        simulated=simulated,
        hdr=hdr,
        viewing=viewing,
        notes=[*[_SIMULATED] * simulated, *notes],
        metrics=metrics,
    )
    return Fitted(Profile(contents), encodes)


def samples_of(encodes: pd.DataFrame, sign: int, judged: Judged | None = None) -> dict[str, Sample]:
    """By category, from `score` times `sign`, which is larger for worse."""
    badness = sign * encodes["score"]
    draws = judged.plausible_jnd(badness) if judged else None
    jnd = encodes["jnd"].to_numpy(float) if draws is None else draws.mean(axis=0)
    usable = encodes.reset_index(drop=True)[np.isfinite(badness.to_numpy(float) + jnd)]
    return {
        str(category): Sample(
            sign * own["score"].to_numpy(float),
            jnd[own.index],
            Sources(pd.factorize(own["reference"])[0], jnd[own.index]),
            None if draws is None else draws[::_THINNING, own.index],
        )
        for category, own in usable.fillna({"category": _NO_CATEGORY}).groupby("category")
    }


def _fit_metric(
    name: str, higher_is_better: bool, encodes: pd.DataFrame, verdicts: pd.DataFrame, judged: Judged | None
) -> MetricProfile:
    categories = sorted(encodes["category"].dropna().unique())
    sign = -1 if higher_is_better else 1
    rows = encodes[np.isfinite(encodes["score"] + encodes["jnd"])]
    overall = verdicts[verdicts["scope"].isin(["within", "pooled"])].sort_values("scope", ascending=False)
    verdicts_of: dict[str | None, pd.DataFrame] = {
        one: verdicts[(verdicts["scope"] == "category") & (verdicts["group"] == one)] for one in categories
    }
    verdicts_of[None] = overall
    withheld = {one: objection for one, own in verdicts_of.items() if (objection := _objection(own))}
    if failing := [one for one in categories if one in withheld]:
        withheld[None] = f"that would pool over {', '.join(failing)}, where it has none"
    samples = samples_of(encodes[encodes["jnd"].notna()], sign, judged) if len(rows) else {}
    points = fit_points({one: own for one, own in samples.items() if one not in withheld}, sign)

    def mapped(category: str | None) -> Mapped:
        own = rows if category is None else rows[rows["category"] == category]
        found = withheld.get(category) or points.get(category, _NOT_JUDGED)
        return Mapped(
            verdict=next(iter(verdicts_of[category]["verdict"]), "undecided"),
            references=own["reference"].nunique(),
            conditions=len(own),
            points=found if isinstance(found, Points) else None,
            withheld=found if isinstance(found, str) else None,
        )

    by_category = {one: mapped(one) for one in categories}
    return MetricProfile(
        name=name, higher_is_better=higher_is_better, overall=mapped(None), categories=by_category
    )


def _objection(verdicts: pd.DataFrame) -> str | None:
    for row in verdicts.to_dict("records"):
        if row["verdict"] in ("inverted", "collapsed"):
            return f"its verdict is {row['verdict']}, as {row['reason']}"
        if row["reason"] == GUESSING:
            return GUESSING
        if row["corrected"] <= 0:
            return f"it may be inverted, as its corrected SROCC is {row['corrected']:.2f}"
    return None
