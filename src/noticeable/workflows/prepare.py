"""From a folder of images to a study that is ready to be judged."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from noticeable.corpus.folder import Source, find_sources
from noticeable.corpus.review import review_ladders
from noticeable.study import catalogue
from noticeable.study.encoding import encode_missing, score_missing
from noticeable.study.folder import SETTINGS_FILE, Study, is_study
from noticeable.study.intake import take_in
from noticeable.study.settings import Settings, read_settings, write_settings
from noticeable.support.errors import InputError
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables.names import ORIGINAL


@dataclass(frozen=True)
class Prepared:
    """`table` has a row per reference; `notes` name the files that were left out, and why."""

    table: pd.DataFrame
    notes: list[str]


def prepare(
    source: str | Path,
    study: str | Path,
    *,
    protocol: str | None = None,
    mode: str | None = None,
    metrics: Sequence[str] = (),
    crop: tuple[int, int] | None = None,
    levels: tuple[str, Sequence[float]] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Prepared:
    """Crop, encode and score the images under `source`, doing only what `study` still lacks.

    Options override `study.toml` and are written to it. `metrics` are added to the study's, and
    `levels`, such as `("bpp", [2, 1, 0.5])`, applies to every codec.
    """
    source, folder = Path(source), Path(study)
    sources, notes = _find_images(source)
    values = _current_settings(folder, title=source.resolve().name).model_dump()
    values |= {key: value for key, value in (("protocol", protocol), ("mode", mode)) if value}
    values["metrics"] += metrics
    if crop:
        values["images"]["crop"] = crop
    if levels:
        values["levels"] = _same_for_every_codec(values["levels"], *levels)
    settings = Settings.checked(values, "the options")

    if not is_study(folder):
        write_settings(folder / SETTINGS_FILE, settings)
    with Study(folder, settings) as opened:
        _refuse_relabelling(opened)
        write_settings(folder / SETTINGS_FILE, settings)
        frames_before = catalogue.stimuli(opened)
        notes += take_in(opened, sources, on_progress)
        encode_missing(opened, on_progress)
        score_missing(opened, on_progress)
        for unused in frames_before - catalogue.stimuli(opened):
            opened.stimulus_file(unused).unlink(missing_ok=True)
        catalogue.require_prepared(opened)
        conditions = catalogue.conditions_table(opened, duplicates=True)
    encodes = conditions[conditions["condition"] != ORIGINAL]
    return Prepared(review_ladders(encodes, levels_by=settings.levels.by), notes)


def prepare_samples(study: str | Path, *, on_progress: OnProgress = ignore_progress) -> Prepared:
    """Prepare a study on the built-in samples."""
    from noticeable.corpus.samples import draw_samples

    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "Built-in samples")
        draw_samples(samples)
        return prepare(samples, study, on_progress=on_progress)


def _find_images(source: Path) -> tuple[list[Source], list[str]]:
    if not source.is_dir():
        cause = "not a folder" if source.exists() else "no such folder"
        raise InputError(f"{source}: {cause}. Give a folder of images, with a sub-folder per category.")
    if is_study(source):
        raise InputError(
            f"{source}: a study, not a folder of images. Open it with `noticeable serve {source}`."
        )
    notes: list[str] = []
    sources = find_sources(
        source,
        leave_out=is_study,
        on_error=lambda error: notes.append(f"Skipped {error.filename}: {error.strerror}."),
    )
    if not sources:
        raise InputError(f"{source}: holds no images. Put some in it, with a sub-folder per category.")
    return sources, notes


def _current_settings(folder: Path, *, title: str) -> Settings:
    if is_study(folder):
        return read_settings(folder / SETTINGS_FILE)
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise InputError(
            f"{folder}: exists and has no {SETTINGS_FILE}. Give a new or empty folder for the study."
        )
    return Settings(title=title)


def _same_for_every_codec(current: dict[str, Any], by: str, targets: Sequence[float]) -> dict[str, Any]:
    return {"by": by, "codecs": {codec: list(targets) for codec in current["codecs"]}}


def _refuse_relabelling(study: Study) -> None:
    originals = catalogue.originals(study)
    if any(originals[name].recipe != study.settings.recipe for name in catalogue.answered_references(study)):
        raise InputError(
            f"{study.folder}: its answers are about images made with another crop or other levels. "
            "Keep [images] and [levels] as they were, or prepare a new study folder."
        )
