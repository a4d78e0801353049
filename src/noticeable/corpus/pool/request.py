"""What a draw is asked for."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from noticeable.support.errors import InputError, unknown_name

TEXT_FIELDS = (
    *("reference", "origin", "category", "condition", "codec", "setting"),
    *("path", "sha256", "original", "original_sha256"),
)
NUMBER_FIELDS = ("level", "bpp", "bytes", "width", "height")


class Span(NamedTuple):
    least: int
    most: int

    def __str__(self) -> str:
        return f"{self.least}-{self.most}" if self.least < self.most else str(self.most)


SpanLike = int | str | tuple[int, int]


def span_of(given: SpanLike, option: str) -> Span:
    written = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if found := re.fullmatch(r"\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?", written):
        span = Span(int(found[1]), int(found[2] or found[1]))
        if span.least <= span.most:
            return span
    raise InputError(f"{option}: {written!r} is not a count or a range. Write it like 10 or 8-12.")


@dataclass(frozen=True)
class Request:
    # The pool's header for each of the details': text that must be equal, and at most one number.
    on: Mapping[str, str]
    near: Mapping[str, str]
    tolerance: float
    # By header, a regular expression whose named groups become columns.
    patterns: Mapping[str, str]
    columns: Mapping[str, str]
    # Whether higher is better. The conditions span the first.
    scores: Mapping[str, bool]
    factors: Mapping[str, float]
    conditions: Span
    seed: int

    def __post_init__(self) -> None:
        for ours in self.columns:
            if ours not in self.fields:
                raise InputError(f"--column {ours}=…: {unknown_name('column', ours, self.fields)}")
        for name, factor in self.factors.items():
            if name not in (scaled := [*self.scores, *self.near]):
                raise InputError(f"--factor {name}=…: {unknown_name('metric', name, scaled)}")
            if not 0 < factor < math.inf:
                raise InputError(f"--factor {name}={factor:g}: give a number above 0.")
        for name in self.scores:
            if name in TEXT_FIELDS:
                raise InputError(f"--metric {name}: that column is text. Name a column of scores.")
        if len(self.near) > 1 or (self.near and not self.on):
            raise InputError(
                "--near adds one number to the keys that --on gives. Give --on, and --near once."
            )
        if not 0 <= self.tolerance < math.inf or self.seed < 0 or self.conditions.least < 1:
            raise InputError("--tolerance and --seed must be 0 or more, and --conditions 1 or more.")
        for header in self.patterns:
            self.groups(header)

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([*TEXT_FIELDS, *NUMBER_FIELDS, *self.scores]))

    def header(self, field: str) -> str:
        return self.columns.get(field, field)

    def groups(self, header: str) -> list[str]:
        try:
            groups = pc.extract_regex(pa.array([""]), self.patterns[header]).type
        except pa.ArrowInvalid as error:
            cause = str(error)
        else:
            if names := [group.name for group in groups]:
                return names
            cause = "It has no named group"
        raise InputError(
            f"--pattern {header}={self.patterns[header]}: {cause}. Name each group after the column that it "
            r"makes, as in (?P<origin>o_\d+), and write other brackets as (?:...)."
        )
