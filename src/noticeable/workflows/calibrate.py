"""From human scores to vmaf-tune's recipes, or to a JND profile."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from threadpoolctl import threadpool_limits

from noticeable.calibration.documents import document_bytes
from noticeable.calibration.recipes import CLASSES, Recipes, make_recipes
from noticeable.report.calibration_pages import profile_page, recipes_page
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables import clips
from noticeable.tables.clips import MOS_RANGE, THE_REST, CorpusReader
from noticeable.tables.read import TableSource, TableSources, read_table
from noticeable.tables.table import Table
from noticeable.workflows.measure_vmaf import VmafMeter

if TYPE_CHECKING:
    from noticeable.calibration.fit_profile import Fitted

DEFAULT_TARGET = 93.0
JOURNAL = "measured-vmaf.jsonl"
_HEADERS = [*clips.HEADERS, "jnd"]


def calibrate(
    sources: TableSources,
    output: str | Path | None = None,
    *,
    page: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    classes: Mapping[str, str] | str | None = None,
    mos_range: tuple[float, float] | str | None = None,
    target_vmaf: float | None = None,
    one_experiment: bool = False,
    clips_folder: str | Path | None = None,
    metrics: Mapping[str, str | None] | Sequence[str] | str | None = None,
    hdr: bool | None = None,
    seed: int = 0,
    on_progress: OnProgress = ignore_progress,
) -> "Recipes | Fitted":
    """Recipes from tables with `mos`; a JND profile from a study's folder, or a table with `jnd`.

    Either result has a `table`, `notes` and the `document` that goes to `output`, with its `page` beside it.
    `classes` maps a data set's categories to classes, with "*" for the rest; a name alone is every row's.
    `mos_range` is the worst and the best score. `metrics` and `hdr` are for a profile.
    """
    given = list(sources) if isinstance(sources, list | tuple) else [sources]
    if not given or seed < 0:
        raise InputError(f"give one or more sources and a seed of 0 or more, not {len(given)} and {seed}.")
    paths = [Path(one) if isinstance(one, str | Path) else None for one in given]
    output, page = _destinations(output, page, paths)
    columns, journal = columns or {}, output and output.with_name(JOURNAL)
    is_study = any(path and path.is_dir() for path in paths)
    ours = {name: header for name, header in columns.items() if name in _HEADERS}
    tables = [] if is_study else [_read(one, ours) for one in given]
    result: Recipes | Fitted
    if is_study or all(_is_for_a_profile(table, columns, metrics) for table in tables):
        _refuse_unused("recipes", class_=classes, mos_range=mos_range, target_vmaf=target_vmaf)
        _refuse_unused("recipes", one_experiment=one_experiment or None, clips=clips_folder)
        result = _profile(given, metrics, columns, hdr, seed)
    else:
        _refuse_unused("a JND profile, from a table with `jnd`", metric=metrics or None, hdr=hdr)
        for name in columns.keys() - ours:
            raise InputError(f"--column {name}=…: {unknown_name('column', name, _HEADERS)}")
        target = DEFAULT_TARGET if target_vmaf is None else float(target_vmaf)
        if not 0 < target <= 100:
            raise InputError(f"--target-vmaf {target:g}: give a VMAF above 0 and up to 100.")
        meter = VmafMeter(Path(clips_folder) if clips_folder else None, journal, on_progress)
        reader = CorpusReader(CLASSES, _classes(classes), _mos_range(mos_range), one_experiment, meter)
        corpus = reader.read(list(zip(paths, tables, strict=True)))
        # The cells' text takes more memory than all the rest.
        tables.clear()
        # The matrices are small, and further threads would only wait on each other.
        with threadpool_limits(1):
            result = make_recipes(corpus, target=target, seed=seed)
    if output:
        write_atomically(output, document_bytes(result.document))
    if page:
        html = recipes_page(result) if isinstance(result, Recipes) else profile_page(result)
        write_atomically(page, html.encode())
    return result


def page_beside(output: Path) -> Path:
    return output.with_suffix(".html")


def _destinations(
    output: str | Path | None, page: str | Path | None, inputs: list[Path | None]
) -> tuple[Path | None, Path | None]:
    """Checked before the work, so that a bad name costs no time and overwrites no input."""
    file = Path(output) if output else None
    if file and file.suffix.lower() != ".json":
        raise InputError(f"{file}: recipes and profiles are JSON. End the name in .json.")
    html = Path(page) if page else file and page_beside(file)
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{html}: the report is a web page. End the name in .html.")
    for path in filter(None, (file, html)):
        if path.is_dir() or path.resolve() in [one.resolve() for one in inputs if one]:
            raise InputError(f"{path}: it is a folder or an input. Choose another name for the output.")
    return file, html


def _read(source: TableSource, columns: Mapping[str, str]) -> Table:
    return read_table(source, _HEADERS, columns=columns, skip_damaged=True)


def _is_for_a_profile(table: Table, columns: Mapping[str, str], metrics: object) -> bool:
    return table.has("jnd") and (not table.has("mos") or bool(metrics) or "jnd" in columns)


def _profile(
    sources: list[TableSource],
    metrics: Mapping[str, str | None] | Sequence[str] | str | None,
    columns: Mapping[str, str],
    hdr: bool | None,
    seed: int,
) -> "Fitted":
    # Verdicts need SciPy and Numba, which recipes should not wait for.
    from noticeable.workflows.calibrate_profile import profile_of_study, profile_of_table

    source, *others = sources
    if others:
        raise InputError(
            f"a JND profile comes from one study or one table, not {len(sources)} sources. "
            "Calibrate each by itself, or join the tables."
        )
    if isinstance(source, pd.DataFrame) or not Path(source).is_dir():
        return profile_of_table(source, metrics, columns, hdr=hdr, seed=seed)
    _refuse_unused("tables", column=columns or None, hdr=hdr)
    return profile_of_study(Path(source), metrics)


def _refuse_unused(purpose: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.strip('_').replace('_', '-')} is only for {purpose}. Leave it out.")


def _classes(given: Mapping[str, str] | str | None) -> dict[str, str]:
    classes = {THE_REST: given} if isinstance(given, str) else given or {}
    for category, name in classes.items():
        if not category.strip() or not name.strip():
            raise InputError(f"--class {category}={name}: give a category and a class, as in Lecture=ugc.")
    return {category.strip(): name.strip() for category, name in classes.items()}


def _mos_range(given: tuple[float, float] | str | None) -> tuple[float, float]:
    ends = re.split(r"\s*(?:[:,]|\.\.|(?<=\d)-)\s*|\s+", given.strip()) if isinstance(given, str) else given
    try:
        worst, best = map(float, MOS_RANGE if ends is None else ends)
    except (ValueError, TypeError):
        worst = best = math.nan
    if not 0 < abs(best - worst) < math.inf:
        raise InputError(f"--mos-range {given}: give the worst and the best score, such as 0:100.")
    return worst, best
