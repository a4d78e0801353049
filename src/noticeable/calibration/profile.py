"""A JND profile: what a metric's score means to people, by category. Reading one needs no pandas or SciPy."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from noticeable.calibration.documents import Document, read_document, require_readable
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.strict import StrictModel

FORMAT = 1
COVERAGE = 0.9
ALL = "all"
# The distortions at which tables give a profile's scores.
LANDMARKS = (0.5, 1.0, 2.0, 3.0)


@dataclass(frozen=True)
class Estimate:
    """A value with its 90% prediction interval for a new image.

    Nothing is extrapolated. Beyond what was measured the `value` is None, and `outside` says why.
    An end of the interval that lies beyond it is None too.
    """

    value: float | None
    low: float | None
    high: float | None
    outside: str | None = None


class Points(StrictModel):
    """A curve and its band, joined by straight lines, from the best score measured to the worst."""

    score: list[float] = Field(min_length=2)
    jnd: list[float]
    low: list[float]
    high: list[float]

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        scores = [score * math.copysign(1, self.score[-1] - self.score[0]) for score in self.score]
        for values in (scores, self.jnd, self.low, self.high):
            if len(values) != len(scores) or any(after < before for before, after in pairwise(values)):
                raise ValueError("the points are out of order or incomplete. Calibrate it again.")
        return self


class Mapped(StrictModel):
    """What is known of one metric on one kind of content: its `points`, or why they are `withheld`."""

    verdict: str
    references: int
    conditions: int
    points: Points | None = None
    withheld: str | None = None


class MetricProfile(StrictModel):
    name: str
    higher_is_better: bool
    overall: Mapped
    categories: dict[str, Mapped]


class Contents(StrictModel):
    """The file."""

    format: int = FORMAT
    noticeable_version: str
    source: str
    simulated: bool
    hdr: bool | None
    viewing: str | None
    coverage: float = COVERAGE
    notes: list[str]
    metrics: list[MetricProfile] = Field(min_length=1)


@dataclass(frozen=True)
class Curve:
    metric: str
    # None for all categories together.
    category: str | None
    higher_is_better: bool
    verdict: str
    points: Points

    def jnd(self, score: float) -> Estimate:
        """How far from its original an image with this score looks."""
        points, sign = self.points, -1 if self.higher_is_better else 1
        badness = [sign * one for one in points.score]
        value, low, high = (
            _read_off(badness, band, sign * _known(score)) for band in (points.jnd, points.low, points.high)
        )
        if value is not None:
            return Estimate(value, low, high)
        outside = f"{score:g} is outside the scores measured {self._scope}"
        # The curve is monotone, so its nearer end still bounds the answer on one side.
        if sign * score < badness[0]:
            return Estimate(None, 0.0, points.high[0], outside)
        return Estimate(None, points.low[-1], None, outside)

    def score(self, jnd: float) -> Estimate:
        """The score at which a typical image is `jnd` from its original, and where 9 in 10 images are."""
        points = self.points
        value = _read_off(points.jnd, points.score, _known(jnd))
        if value is None:
            return Estimate(None, None, None, f"{jnd:g} JND is outside what was measured {self._scope}")
        best = _read_off(points.high, points.score, jnd)
        worst = _read_off(points.low, points.score, jnd, last=True)
        return Estimate(value, worst, best) if self.higher_is_better else Estimate(value, best, worst)

    @property
    def _scope(self) -> str:
        points = self.points
        return (
            f"on {self.category or 'all categories'}: {self.metric} {points.score[0]:.5g} to "
            f"{points.score[-1]:.5g}, or {points.jnd[0]:.2f} to {points.jnd[-1]:.2f} JND"
        )


class Profile:
    def __init__(self, contents: Contents, origin: str = "the profile") -> None:
        self.contents = contents
        self.origin = origin
        self._by_metric = {metric.name: metric for metric in contents.metrics}
        # The preferred one comes first.
        self.metrics = list(self._by_metric)
        self.categories = list(contents.metrics[0].categories)
        self.simulated = contents.simulated
        # None where the source did not say.
        self.hdr = contents.hdr
        self.viewing = contents.viewing

    def curve(self, metric: str | None = None, category: str | None = None) -> Curve:
        """By default, that of the preferred metric on all categories together."""
        if metric is not None and metric not in self._by_metric:
            raise InputError(f"{self.origin}: {unknown_name('metric', metric, self.metrics)}")
        chosen = self._by_metric[metric or self.metrics[0]]
        if category is not None and not chosen.categories:
            raise InputError(f"{self.origin}: it has no categories, so none is {category!r}. Name none.")
        if category is not None and category not in chosen.categories:
            raise InputError(f"{self.origin}: {unknown_name('category', category, chosen.categories)}")
        mapped = chosen.overall if category is None else chosen.categories[category]
        if mapped.points is None:
            raise InputError(
                f"{self.origin}: {chosen.name} has no mapping to JND on {category or 'all categories'}: "
                f"{mapped.withheld}.{self._alternatives(chosen, category)}"
            )
        return Curve(chosen.name, category, chosen.higher_is_better, mapped.verdict, mapped.points)

    def entries(self) -> Iterator[tuple[str, str | None, Mapped]]:
        """Each metric on each category, then on all of them together."""
        for metric in self.contents.metrics:
            yield from ((metric.name, *entry) for entry in metric.categories.items())
            yield metric.name, None, metric.overall

    def _alternatives(self, chosen: MetricProfile, category: str | None) -> str:
        if category is None:
            kind, names = "category", [name for name, one in chosen.categories.items() if one.points]
        else:
            same = {one.name: one.categories.get(category) for one in self.contents.metrics}
            kind, names = "metric", [name for name, one in same.items() if one and one.points]
        return f" Name a {kind} that has one: {', '.join(names)}." if names else ""


def shown_category(category: str | None) -> str:
    """For tables, where a category that is itself called `all` must differ from all together."""
    return "category all" if category == ALL else category or ALL


def read_profile(path: str | Path) -> Profile:
    return profile_of(read_document(Path(path)), str(path))


def profile_of(document: Document, origin: str) -> Profile:
    if "recipes" in document:
        raise InputError(
            f"{origin}: it holds vmaf-tune's recipes, and no JND profile. Calibrate a study, or a table "
            "with `jnd`."
        )
    require_readable(document.get("format"), FORMAT, origin)
    return Profile(Contents.checked(document, origin), origin)


def _known(number: float) -> float:
    if math.isnan(number):
        raise InputError("a profile converts numbers, and this is NaN.")
    return number


def _read_off(
    rising: Sequence[float], values: Sequence[float], at: float, last: bool = False
) -> float | None:
    """`values` at the first place, or the `last`, where `rising` equals `at`. None if it never does."""
    if not rising[0] <= at <= rising[-1]:
        return None
    after = bisect_left(rising, at)
    if rising[after] == at:
        return values[bisect_right(rising, at) - 1 if last else after]
    share = (at - rising[after - 1]) / (rising[after] - rising[after - 1])
    return values[after - 1] + share * (values[after] - values[after - 1])
