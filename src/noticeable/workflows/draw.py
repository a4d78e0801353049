"""Drawing a stratified manifest from a pool of encodes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from noticeable.corpus.pool.assemble import conditions_table, read_chosen
from noticeable.corpus.pool.choose import Choice, choose
from noticeable.corpus.pool.join import EXPLANATIONS, Fate, Joined, join
from noticeable.corpus.pool.quotas import EVERY_OTHER, PRESETS, category_key
from noticeable.corpus.pool.request import Request, Span, SpanLike, span_of
from noticeable.corpus.pool.source import Source
from noticeable.metrics.registry import METRICS
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.read import TableSource, read_batches
from noticeable.tables.write import check_table_name, write_table
from noticeable.workflows.validate import Directions, parse_directions

Keys = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Draw:
    # The manifest.
    table: pd.DataFrame
    # A row for each quota: `least`, `most`, what the pool offers, `drawn` and `shortfall`.
    categories: pd.DataFrame
    # The pool's rows that could not be used, with their causes.
    left_out: pd.DataFrame
    record: dict[str, Any]
    notes: tuple[str, ...]


def draw(
    pool: TableSource,
    details: TableSource | None = None,
    *,
    output: str | Path | None = None,
    on: Keys = (),
    near: Keys = (),
    tolerance: float = 0.001,
    patterns: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    metrics: Directions = (),
    factors: Mapping[str, float] | None = None,
    preset: str | None = None,
    quotas: Mapping[str, SpanLike] | None = None,
    categories: Mapping[str, str | Sequence[str]] | None = None,
    conditions: SpanLike = (8, 12),
    seed: int = 0,
) -> Draw:
    """Draw references by `quotas` or a `preset`, and for each, conditions that span the first metric's range.

    `pool` has a row per encode, and `details` what it lacks. `on` and `near` map the pool's headers to the
    details'. With `output`, the manifest is written there, with its record and the rows left out beside it.
    """
    metrics = metrics or _known_metric([pool, details], columns or {})
    request = Request(
        on=_keys(on),
        near=_keys(near),
        tolerance=tolerance,
        patterns=dict(patterns or {}),
        columns=dict(columns or {}),
        scores=parse_directions(metrics, "--metric") if metrics else {"bpp": True},
        factors=dict(factors or {}),
        conditions=span_of(conditions, "--conditions"),
        seed=int(seed),
    )
    if (details is None) == bool(request.on):
        raise InputError(
            "a second table and --on POOL_COLUMN=DETAILS_COLUMN go together. Give both or neither."
        )
    asked = _quotas(preset, quotas or {})
    groups = {
        name: [globs] if isinstance(globs, str) else list(globs) for name, globs in (categories or {}).items()
    }
    for name in groups:
        if EVERY_OTHER not in asked and category_key(name) not in map(category_key, asked):
            raise InputError(f"--category {name}=…: {unknown_name('quota', name, asked)}")
    files = _files(Path(output), [pool, details]) if output is not None else {}

    first = Source(pool, request, is_pool=True)
    second = None if details is None else Source(details, request, is_pool=False)
    sources = [first, second] if second else [first]
    rows = first.summarise()
    more = second.summarise(taken=first.own, only_keys=np.unique(rows["key"])) if second else None
    _check_columns(sources, request)
    joined = join(rows, more, tolerance)
    fates = {fate: int(np.count_nonzero(joined.fates == fate)) for fate in Fate}
    names = {field: found for source in sources for field, found in source.names.items()}
    choice = choose(joined, names, request, asked, groups)
    notes = _notes(joined, fates, choice, first, request.conditions)
    if request.near and not fates[Fate.USABLE]:
        notes.append("If the two numbers of --near are on different scales, give the pool's a --factor.")
    if not choice.categories:
        raise InputError("\n".join([f"{first.first.origin}: nothing could be drawn.", *notes]))

    folder = files["table"].parent if files else Path.cwd()
    chosen, left_out = read_chosen(joined, choice.rows, first, second, folder)
    chosen["category"] = chosen["reference"].map(choice.categories)
    table, ranked_by = conditions_table(chosen, joined.rows["pristine"][choice.rows], request)
    record = {
        "noticeable": version("noticeable"),
        "asked": asdict(request) | {"preset": preset, "quotas": asked, "categories": groups},
        "tables": [{"name": one.first.origin, "rows": one.length, "gave": one.own} for one in sources],
        "got": {
            "rows": {fate.name.lower(): count for fate, count in fates.items()},
            "references": len(choice.categories),
            "conditions": len(table) - len(choice.categories),
            "codecs": table["codec"].value_counts().sort_index().to_dict(),
            "levels_ranked_by": ranked_by,
            "categories": choice.quotas.to_dict("records"),
            "categories_without_quota": choice.unasked,
        },
    }
    if files:
        write_table(table, files["table"])
        write_atomically(files["record"], f"{json.dumps(record, indent=2, default=float)}\n".encode())
        if left_out.empty:
            # An earlier draw's list would pass for this one's.
            files["left_out"].unlink(missing_ok=True)
        else:
            write_table(left_out, files["left_out"])
            notes.append(f"The rows that were left out are listed in {files['left_out']}.")
    return Draw(table, choice.quotas, left_out, record, tuple(notes))


def _known_metric(tables: list[TableSource | None], columns: Mapping[str, str]) -> list[str]:
    """The first column that is named as one of our metrics. Left behind, `prepare` would compute its own."""
    firsts = [next(read_batches(table, METRICS)) for table in tables if table is not None]
    return [name for name in METRICS if name in columns or any(one.has(name) for one in firsts)][:1]


def _keys(given: Keys) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    parts = (text.partition("=") for text in ([given] if isinstance(given, str) else given))
    return {ours: theirs or ours for ours, _, theirs in parts}


def _quotas(preset: str | None, given: Mapping[str, SpanLike]) -> dict[str, Span]:
    if preset is not None and preset not in PRESETS:
        raise InputError(f"--preset: {unknown_name('preset', preset, PRESETS)}")
    own = {name: span_of(span, f"--quota {name}") for name, span in given.items()}
    quotas = [*PRESETS.get(preset or "", {}).items(), *own.items()]
    if not quotas:
        raise InputError(
            "say what to draw: --preset non-photo, --quota CATEGORY=8-10, or --quota '*=5' for all."
        )
    # The user's quota replaces the preset's, however the category is spelled.
    return dict({category_key(name): (name, span) for name, span in quotas}.values())


def _files(output: Path, inputs: list[TableSource | None]) -> dict[str, Path]:
    check_table_name(output, inputs=inputs)
    check_table_name(left_out := output.with_suffix(f".left-out{output.suffix}"), inputs=inputs)
    return {"table": output, "left_out": left_out, "record": output.with_suffix(".record.json")}


def _check_columns(sources: list[Source], request: Request) -> None:
    def require(header: str, hint: str) -> None:
        if not any(source.has(header) for source in sources):
            headers = [name for source in sources for name in source.first.headers]
            tables = " and ".join(source.first.origin for source in sources)
            raise InputError(
                f"{tables}: {unknown_name('column', header, dict.fromkeys(headers))} {hint}".strip()
            )

    for header in [*request.patterns, *request.columns.values()]:
        require(header, "")
    for field in ("reference", "path"):
        require(request.header(field), f"Say which holds it with --column {field}=HEADER.")
    if not any("condition" in source.fields for source in sources):
        require(
            request.header("original"), "Say which holds the original's path with --column original=HEADER."
        )
    for name in request.scores:
        require(request.header(name), "Name the score to span with --metric COLUMN:higher (or :lower).")


def _notes(
    joined: Joined, fates: dict[Fate, int], choice: Choice, pool: Source, conditions: Span
) -> list[str]:
    notes = [
        f"{fates[fate]:,} of {pool.length:,} rows are {fate.name.lower()} (the first is {pool.first.unit} "
        f"{joined.rows['row'][np.argmax(joined.fates == fate)]}): {why}."
        for fate, why in EXPLANATIONS.items()
        if fates[fate]
    ]
    short = choice.quotas[choice.quotas["shortfall"] > 0].to_dict("records") if fates[Fate.USABLE] else []
    for quota in short:
        offer = (
            f"Of its {quota['references']:,} references, {quota['eligible']:,} have an original and "
            f"{conditions.least} or more usable encodes, from {quota['origins']:,} origins."
        )
        notes.append(
            f"Shortfall in {quota['category']}: {quota['drawn']} of {Span(quota['least'], quota['most'])}. "
            + (offer if quota["references"] else "The pool has no usable rows of that category.")
        )
    if choice.unasked:
        fix = " Count one towards a quota with --category QUOTA=PATTERN." if short else ""
        notes.append(f"Categories without a quota: {', '.join(list(choice.unasked)[:30])}.{fix}")
    return notes
