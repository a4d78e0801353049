"""Scoring every pair of a table, on this machine or on a cluster."""

import secrets
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from noticeable.corpus.journal import Journal, open_journal
from noticeable.corpus.pair_scores import (
    Batch,
    File,
    Outcome,
    Recipe,
    first_readable,
    local_versions,
    score_batch,
)
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.registry import ALL, get_metric, select_metrics
from noticeable.support.cluster import BROUGHT_DOWN, task_runner
from noticeable.support.errors import InputError
from noticeable.support.fetch import relocate, shown
from noticeable.support.parallel import available_cores
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables.pairs import FILES, read_pairs
from noticeable.tables.read import TableSource, folder_of
from noticeable.tables.write import check_table_name, write_batches

# The encodes in one task share the original's work, and an interruption loses that task.
_PAIRS_A_TASK = 24
_PAIRS_A_SLOW_TASK = 6
_CLUSTER_THREADS = 16
_ROWS_AT_ONCE = 20_000


@dataclass
class Scored:
    output: Path
    pairs: int = 0
    failed: int = 0
    # The pairs whose scores an earlier run had found.
    resumed: int = 0
    first_error: str | None = None


def score_manifest(
    manifest: TableSource,
    output: str | Path,
    *,
    metrics: str | Sequence[str] = "ssimulacra2",
    viewing: Viewing = DEFAULT_VIEWING,
    luminance_scale: float | None = None,
    columns: Mapping[str, str] | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = ignore_progress,
    on_rows: Callable[[pd.DataFrame], None] = lambda rows: None,
) -> Scored:
    """Write a row for each pair to `output`, with its scores or its `error`, and say how many there were.

    Called again after an interruption or failures, it scores only what is missing or has changed.
    The metric "all" stands for those that suit the first original.
    `on_rows` is shown each part of the table as it is written.
    """
    output = Path(output)
    check_table_name(output, inputs=[manifest])
    names = tuple(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics))
    if not names:
        raise InputError("name at least one metric.")
    for metric in (get_metric(name) for name in names if name != ALL):
        if cluster is None:
            metric.require_installed()
    scored = Scored(output)
    with open_journal(output.with_name(f"{output.name}.progress")) as journal:
        facts = _load(journal, manifest, columns or {})
        if ALL in names:
            originals = (original for original, _ in journal.by_original())
            image = first_readable(originals, folder_of(manifest), luminance_scale)
            chosen = select_metrics(names, hdr=image.colour.is_hdr, side=min(image.width, image.height))
            names = tuple(metric.name for metric in chosen)
        recipe = Recipe(names, viewing, luminance_scale)
        batches = _batches(journal, recipe, folder_of(manifest), elsewhere=cluster is not None)
        # While one task waits for its downloads, another has the core.
        threads = available_cores() * (1 + journal.remote)
        with closing(_outcomes(recipe, batches, cluster, threads)) as finished:
            for outcomes in finished:
                journal.record(outcomes)
                for outcome in outcomes:
                    scored.pairs += 1
                    scored.failed += outcome.error is not None
                    scored.resumed += outcome.reused
                    scored.first_error = scored.first_error or outcome.error
                    on_progress("Scoring", scored.pairs, journal.pairs)
        if scored.failed == scored.pairs and output.exists():
            raise InputError(
                f"every pair failed, so {output} is left as it was. The first: {scored.first_error}"
            )

        def parts() -> Iterator[pd.DataFrame]:
            for part in _results(journal, recipe, facts, folder_of(manifest), output.parent):
                on_rows(part)
                yield part

        write_batches(parts(), output)
        journal.finished = not scored.failed
    return scored


def _load(journal: Journal, manifest: TableSource, columns: Mapping[str, str]) -> dict[str, Any]:
    """Read the whole table first, so that a fault in it costs no scoring. Gives the facts' types."""
    facts: dict[str, Any] = {}
    for part in read_pairs(manifest, columns):
        journal.add(part)
        facts |= {str(name): kind for name, kind in part.facts.dtypes.items()}
    if not journal.pairs:
        name = "the table" if isinstance(manifest, pd.DataFrame) else manifest
        raise InputError(f"{name}: it lists no encodes. Add a row for each.")
    return facts


def _batches(journal: Journal, recipe: Recipe, folder: Path, *, elsewhere: bool) -> Iterator[Batch]:
    slow = any(get_metric(name).models_viewing for name in recipe.metrics)
    most = _PAIRS_A_SLOW_TASK if slow else _PAIRS_A_TASK
    threads, left = _CLUSTER_THREADS if elsewhere else available_cores(), journal.pairs
    run = secrets.token_hex(8)
    for original, pairs in journal.by_original():
        # Tasks shrink towards the end, so that the threads finish together.
        while some := list(islice(pairs, max(1, min(most, left // threads)))):
            left -= len(some)
            batch = Batch(folder, original, some, run)
            yield replace(batch, expected=local_versions(batch)) if elsewhere else batch


def _outcomes(
    recipe: Recipe, batches: Iterable[Batch], cluster: str | None, threads: int
) -> Generator[list[Outcome]]:
    task = partial(score_batch, recipe)
    # Where lack of memory ends a whole container, a pair can bring down a cluster's workers after all.
    fatal: list[Batch] = []
    with task_runner(cluster, threads=threads, on_fatal=fatal.append) as run:
        yield from run(task, batches)
        singles = [replace(batch, pairs=[pair]) for batch in fatal for pair in batch.pairs]
        fatal.clear()
        for single in singles:
            # In turn, since Dask blames every task that a dying worker holds.
            yield from run(task, [single])
    yield [Outcome(single.pairs[0].row, error=f"it {BROUGHT_DOWN}.") for single in fatal]


def _results(
    journal: Journal, recipe: Recipe, facts: dict[str, Any], base: Path, folder: Path
) -> Iterator[pd.DataFrame]:
    labels = {name: recipe.label(name) for name in recipe.metrics}
    settings: dict[str, Any] = {}
    if any(get_metric(name).depends_on_viewing for name in recipe.metrics):
        settings["viewing"] = str(recipe.viewing)
    if recipe.luminance_scale is not None:
        settings["luminance_scale"] = recipe.luminance_scale
    files = [] if "distorted" in facts else FILES
    types = facts | dict.fromkeys(labels, float) | dict.fromkeys([*files, "error"], "str")

    def named(file: File) -> tuple[str | None, str | None]:
        return file.path and shown(relocate(file.path, base, folder)), file.sha256

    def rows() -> Iterator[dict[str, Any]]:
        for row, encode, original, scores, error in journal.results():
            if files:
                row |= zip(files, (*named(encode), *named(original)), strict=True)
            else:
                row |= {name: row[name] and shown(row[name]) for name in ("reference", "distorted")}
            yield row | {name: scores.get(label) for name, label in labels.items()} | {"error": error}

    waiting = rows()
    while part := list(islice(waiting, _ROWS_AT_ONCE)):
        yield pd.DataFrame(part, columns=list(types), dtype=object).astype(types).assign(**settings)
