"""A corpus: a row per clip, with its opinion score."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from noticeable.support.arrays import Indices
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.fetch import file_sha256
from noticeable.tables.table import Table, header_key, respell

_NUMBERS = ["mos", "width", "height", "vmaf", "predicted_vmaf", "saliency_gain"]
HEADERS = [*_NUMBERS, "src", "source", "content_class", "category", "experiment", "simulated"]
MOS_RANGE = (1.0, 5.0)
# In a map of classes, every row that no other entry names.
THE_REST = "*"

# libvmaf can be told not to clip, and then passes 100 by a little.
_HIGHEST_VMAF = 110
# Scores out of range are stray ones up to these limits. Beyond, the file has another scale.
_STRAY_SHARE, _STRAY_VALUES = 0.05, 5
# VMAF and opinion correlate at 0.7 or more. Below this over so many rows, the scale is turned.
_TURNED, _ROWS_TO_TELL = -0.5, 30
_LINES_SHOWN = 5
_HASHED_AT_ONCE = 50_000
_UNNAMED = 0

# From a table's path and the `src` and `source` of rows without VMAF, to each one's VMAF or why it has none.
Measure = Callable[[Path, pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class Input:
    name: str
    # None for a DataFrame.
    sha256: str | None
    rows: int


@dataclass(frozen=True)
class Rows:
    count: int
    first_lines: list[int]


@dataclass(frozen=True)
class Corpus:
    # The numbers with `mos` on 1 to 5, `content_class`, and `source` and `experiment` as whole numbers.
    clips: pd.DataFrame
    inputs: list[Input]
    mos_range: tuple[float, float]
    simulated: bool
    # Both by cause. A row without VMAF still counts for its opinion score.
    skipped: Mapping[str, Rows]
    without_vmaf: Mapping[str, Rows]
    notes: list[str]


@dataclass
class CorpusReader:
    """`classes` maps a data set's categories to classes. The first of the `known_classes` is the default."""

    known_classes: Sequence[str]
    classes: Mapping[str, str]
    mos_range: tuple[float, float]
    one_experiment: bool
    measure: Measure
    _skipped: dict[str, Rows] = field(default_factory=dict)
    _without_vmaf: dict[str, Rows] = field(default_factory=dict)
    _notes: list[str] = field(default_factory=list)

    def read(self, tables: Sequence[tuple[Path | None, Table]]) -> Corpus:
        inputs: list[Input] = []
        parts = []
        for number, (path, table) in enumerate(tables, start=1):
            digest = file_sha256(path) if path else None
            if digest and digest in [one.sha256 for one in inputs]:
                raise InputError(f"{path}: it is given twice, so its rows would count twice. Give it once.")
            name = table.origin if path else f"table {number}"
            parts.append(self._clips(path, table, number, name, f"{name}: " if len(tables) > 1 else ""))
            inputs.append(Input(path.name if path else name, digest, len(parts[-1])))
        clips = pd.concat(parts, ignore_index=True)
        codes, unnamed = pd.factorize(clips["source"])[0], (clips["source"] == _UNNAMED).to_numpy()
        clips["source"] = np.where(unnamed, codes.max() + np.cumsum(unnamed), codes)
        clips["experiment"] = 0 if self.one_experiment else pd.factorize(clips["experiment"])[0]
        clips["content_class"] = self._classes(clips["content_class"])
        simulated = any(table.has("simulated") and table.flags("simulated").any() for _, table in tables)
        return Corpus(
            clips, inputs, self.mos_range, simulated, self._skipped, self._without_vmaf, self._notes
        )

    def _clips(self, path: Path | None, table: Table, number: int, name: str, prefix: str) -> pd.DataFrame:
        table.require(
            "mos", hint="Recipes need `mos`, and a JND profile `jnd`. Name yours with --column mos=HEADER."
        )
        clips, kept, causes = self._numbers(table)
        if len(table.damaged) > len(kept):
            raise InputError(
                f"{table.origin}: most lines are damaged, from line {table.damaged[0]} on. Give every row "
                "the header's fields, or in JSON Lines one object a line."
            )
        self._count(self._skipped, f"{prefix}the line is damaged", table.damaged, table, "Skipped")
        for cause, lines in causes.items():
            self._count(self._skipped, prefix + cause, lines, table, "Skipped")
        if clips.empty:
            cause, lines = max(causes.items(), key=lambda entry: len(entry[1]))
            raise InputError(f"{table.origin}: no row can be used. From {table.unit} {lines[0]} on, {cause}.")
        usable = table.where(kept)
        self._add_vmaf(clips, path, usable, prefix)
        self._check_scales(clips, table.origin)
        clips["content_class"] = self._labels(usable, name)
        clips["experiment"] = _identities(usable, ["experiment"], len(clips))
        clips["experiment"] = clips["experiment"].replace(_UNNAMED, number)
        # Rows that share a name are no more independent than those that share an original.
        clips["source"] = sources = _identities(usable, ["source", "src"], len(clips))
        if (
            clips["vmaf"].notna().any()
            and not table.has("source")
            and pd.Index(sources[sources != _UNNAMED]).is_unique
        ):
            self._notes.append(
                f"{name} has no `source`, so its rows count as independent. If some share an original, the "
                "intervals are too narrow: name it with --column source=HEADER."
            )
        return clips

    def _check_scales(self, clips: pd.DataFrame, origin: str) -> None:
        for name in ("vmaf", "predicted_vmaf"):
            if clips[name].count() >= _ROWS_TO_TELL and clips[name].max() <= 1:
                raise InputError(f"{origin}: no {name} is above 1, and VMAF runs to 100. Multiply it by 100.")
        scored = clips[["vmaf", "mos"]].dropna()
        if len(scored) >= _ROWS_TO_TELL and (correlation := scored.corr().to_numpy()[0, 1]) < _TURNED:
            worst, best = self.mos_range
            raise InputError(
                f"{origin}: the opinion gets worse as vmaf rises (correlation {correlation:.2f}). "
                f"If {worst:g} is the best score, give --mos-range {best:g}:{worst:g}."
            )

    def _labels(self, table: Table, name: str) -> pd.Series | str:
        if table.has("content_class"):
            return table.text("content_class", optional=True)
        if table.has("category") and self.classes.keys() - {THE_REST}:
            return table.text("category", optional=True)
        if table.has("category") and not self.classes:
            self._notes.append(f"{name}: `category` is not used. Give --column content_class=category.")
        return ""

    def _numbers(self, table: Table) -> tuple[pd.DataFrame, "pd.Series[bool]", dict[str, pd.Index]]:
        """The usable rows' numbers, which rows those are, and the others by their first fault."""
        columns, faults = {}, {}
        for name in filter(table.has, _NUMBERS):
            columns[name], empty = table.numbers_and_gaps(name)
            faults[f"{name} is not a number"] = unreadable = ~empty & ~(columns[name].abs() < np.inf)
            swallowing = table.where(unreadable).names(name).str.contains("\n")
            if swallowing.any():
                where = f"{table.origin}, {table.unit} {swallowing.idxmax()}"
                raise InputError(f"{where}: {name} runs over several lines. Close its quotation mark.")
            if name == "mos":
                faults["mos is empty"] = empty
        clips = pd.DataFrame(columns).reindex(columns=_NUMBERS)
        (worst, best), mos = self.mos_range, clips["mos"]
        outside = (mos.abs() < np.inf) & ~mos.between(min(worst, best), max(worst, best))
        strays = mos[outside]
        if len(strays) > max(1, _STRAY_SHARE * mos.count()) or strays.nunique() > _STRAY_VALUES:
            complaint = (
                f"is outside {worst:g} to {best:g}, and the scores run from {mos.min():g} to {mos.max():g}. "
                "Give their scale with --mos-range WORST:BEST, such as 0:100, or correct those rows"
            )
            table.refuse_where(outside, "mos", complaint)
        faults[f"mos is outside {worst:g} to {best:g}"] = outside
        for name in ("vmaf", "predicted_vmaf"):
            faults[f"{name} is outside 0 to 100"] = (clips[name] < 0) | (clips[name] > _HIGHEST_VMAF)
        if self.mos_range != MOS_RANGE:
            clips["mos"] = (1 + 4 * (mos - worst) / (best - worst)).round(12)
        for side in filter(table.has, ("width", "height")):
            table.refuse_where(
                clips[side] % 1 > 0, side, "is no whole number of pixels. Use no thousands marks"
            )
        # Tools write 0 for a size that they could not find.
        clips.loc[~((clips["width"] > 0) & (clips["height"] > 0)), ["width", "height"]] = np.nan
        usable, causes = np.ones(len(clips), bool), {}
        for cause, faulty in faults.items():
            causes[cause] = clips.index[usable & faulty.to_numpy()]
            usable &= ~faulty.to_numpy()
        return clips[usable], pd.Series(usable, clips.index, dtype=bool), causes

    def _add_vmaf(self, clips: pd.DataFrame, path: Path | None, table: Table, prefix: str) -> None:
        causes = pd.Series(dtype=object)
        if table.has("src", "source"):
            named = pd.DataFrame({column: table.names(column) for column in ("src", "source")}, copy=False)
            causes = self.measure(path or Path(), named[clips["vmaf"].isna() & named.notna().all(axis=1)])
            clips["vmaf"] = clips["vmaf"].fillna(pd.to_numeric(causes, errors="coerce").astype(float))
        if len(causes) or table.has("vmaf"):
            causes = causes.reindex(clips.index[clips["vmaf"].isna()], fill_value="vmaf is empty")
            for cause in causes.unique():
                lines = causes.index[causes == cause]
                self._count(self._without_vmaf, f"{prefix}{cause}", lines, table, "No VMAF for")

    def _count(
        self, counts: dict[str, Rows], cause: str, lines: Collection[int], table: Table, lead: str
    ) -> None:
        if not len(lines):
            return
        counts[cause] = Rows(len(lines), list(map(int, islice(lines, _LINES_SHOWN))))
        plural, more = "s" * (len(lines) > 1), ", …" * (len(lines) > _LINES_SHOWN)
        where = f"{table.unit}{plural} {', '.join(map(str, counts[cause].first_lines))}{more}"
        self._notes.append(f"{lead} {len(lines):,} row{plural}: {cause} ({where}).")

    def _classes(self, labels: pd.Series) -> pd.Series:
        """Labels that differ in case or spacing are one class, which keeps its commonest spelling."""
        counts = labels.value_counts()
        present = sorted(filter(None, counts.index[counts > 0]), key=lambda label: (-counts[label], label))
        for category in self.classes:
            if _class_key(category) not in (THE_REST, *map(_class_key, present)):
                none = "no row has a category. Name their column with --column content_class=HEADER."
                hint = unknown_name("category", category, present) if present else none
                raise InputError(f"--class {category}=…: {hint}")
        mapped = {_class_key(category): name for category, name in self.classes.items()}
        spellings: dict[str, str] = {}
        for name in (*self.known_classes, *self.classes.values(), *present):
            spellings.setdefault(_class_key(name), name)

        def class_of(own: str) -> str:
            name = mapped.get(_class_key(own)) or mapped.get(THE_REST) or own or self.known_classes[0]
            return spellings[_class_key(name)]

        classes = respell(labels, class_of)
        return classes.cat.reorder_categories(sorted(classes.cat.categories))


def _class_key(label: str) -> str:
    return header_key(unicodedata.normalize("NFKC", label).rstrip("."))


def _identities(table: Table, columns: list[str], rows: int) -> Indices:
    """Each row's first name among the `columns`, hashed: a million names are too large to keep."""
    found = np.full(rows, _UNNAMED)
    for column in filter(table.has, columns):
        names = table.names(column)
        for start in range(0, rows, _HASHED_AT_ONCE):
            part, own = names.iloc[start : start + _HASHED_AT_ONCE], found[start : start + _HASHED_AT_ONCE]
            wanted = (own == _UNNAMED) & part.notna().to_numpy()
            own[wanted] = pd.util.hash_array(part[wanted].to_numpy(object), categorize=False).view(np.int64)
    return found
