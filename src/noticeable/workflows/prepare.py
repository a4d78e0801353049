"""From a folder of images, or a manifest of encodes, to a study that is ready to be judged."""

import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from noticeable.corpus.review import review_ladders
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import METRICS, select_metrics
from noticeable.study import catalogue, readiness
from noticeable.study.designs import lay_designs
from noticeable.study.encoding import make_missing, remove_unused_frames
from noticeable.study.folder import SETTINGS_FILE, Study, is_study, preparing
from noticeable.study.intake import remove_damaged
from noticeable.study.protocols.staircase import FEWEST_LEVELS, ladders_of
from noticeable.study.settings.file import write_settings
from noticeable.study.tasks import reference_runner
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables.names import ORIGINAL
from noticeable.workflows.directions import written_directions
from noticeable.workflows.prepare_settings import Options, settings_for, stored_values
from noticeable.workflows.prepare_sources import Corpus, ImageFolder, Manifest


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
    viewing: Viewing | None = None,
    luminance_scale: float | None = None,
    factors: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Prepared:
    """Crop, encode and score the images under `source`, or take in the encodes that a manifest lists.

    It does only what `study` still lacks. Options override `study.toml` and are written to it. `metrics`
    are added to the study's, a manifest's as "COLUMN:higher" or "COLUMN:lower", and `factors` multiply
    those. `levels`, such as `("bpp", [2, 1, 0.5])`, applies to every codec.
    """
    source, folder = Path(source), Path(study)
    named, stored = written_directions(metrics, "--metric"), stored_values(folder)
    corpus: Corpus = (
        Manifest(source, supplied=stored.get("supplied", ()), named=named, columns=columns or {})
        if source.is_file()
        else ImageFolder(source)
    )
    options = Options(protocol, mode, named, factors or {}, crop, levels, viewing, luminance_scale)
    settings = settings_for(folder, stored, options, corpus)

    with reference_runner(cluster) as run, preparing(folder):
        # The settings are written once the images agree with them, so that a refused option does not stick.
        if not is_study(folder):
            (folder / SETTINGS_FILE).touch()
        with Study(folder, settings) as opened:
            _refuse_relabelling(opened)
            frames_before = catalogue.stimuli(opened)
            remove_damaged(opened)
            notes = corpus.take_in(opened, on_progress)
            notes += _fit_settings_to_images(opened)
            make_missing(opened, run, on_progress)
            notes += corpus.take_in_scores(opened, run, on_progress)
            remove_unused_frames(opened, frames_before)
            readiness.require_prepared(opened)
            lay_designs(opened)
            conditions = catalogue.conditions_table(opened, duplicates=True)
            chose_codecs = "levels" not in stored and isinstance(corpus, ImageFolder)
            notes += _remarks(opened, conditions, chose_codecs=chose_codecs)
    return Prepared(review_ladders(conditions, levels_by=settings.levels.by), notes)


def prepare_samples(study: str | Path, *, on_progress: OnProgress = ignore_progress) -> Prepared:
    """Prepare a study on the built-in samples."""
    from noticeable.corpus.samples import draw_samples

    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "Built-in samples")
        draw_samples(samples)
        return prepare(samples, study, on_progress=on_progress)


def _refuse_relabelling(study: Study) -> None:
    readiness.require_same_meaning(study)
    originals = catalogue.originals(study)
    if not all(originals[name].follows(study) for name in catalogue.answered_references(study)):
        raise InputError(
            f"{study.folder}: its answers are about images made with another crop or other levels. "
            "Keep [images], [levels] and [encoders] as they were, or prepare a new study folder."
        )


def _fit_settings_to_images(study: Study) -> list[str]:
    """Write them with "all" spelt out, and refuse what cannot work before any encoder runs."""
    settings, originals, file = study.settings, catalogue.originals(study), study.folder / SETTINGS_FILE
    for name in settings.levels.references.keys() - originals.keys():
        raise InputError(f"{file}: levels.references: {unknown_name('reference', name, originals)}")
    smallest = min(originals.values(), key=lambda one: min(one.width, one.height))
    side = min(smallest.width, smallest.height)
    size = f"{smallest.reference} is {smallest.width}×{smallest.height}"
    ours = [name for name in settings.metrics if name not in settings.supplied]
    select = partial(select_metrics, ours, hdr=settings.images.is_hdr)
    chosen = select(side=side)
    for metric in chosen:
        if metric.smallest_side > side:
            raise InputError(
                f"{size}, and {metric.name} needs {metric.smallest_side} pixels a side. Use larger images, "
                f"or leave it out of --metric and of `metrics` in {file}."
            )
    named = [name for name in settings.metrics if name in METRICS or name in settings.supplied]
    study.settings = settings.model_copy(
        update={"metrics": [*dict.fromkeys([*named, *(one.name for one in chosen)])]}
    )
    write_settings(file, study.settings)
    left_out = [metric.name for metric in select(side=sys.maxsize) if metric not in chosen]
    return [f"{size}, too small for {', '.join(left_out)}, which are left out."] if left_out else []


def _remarks(study: Study, conditions: pd.DataFrame, *, chose_codecs: bool) -> Iterator[str]:
    settings = study.settings
    if chose_codecs and settings.images.bits == 10 and "jpegxt" not in settings.levels.codecs:
        yield "JPEG XT is left out: its program, `jpeg` (Debian's libjpeg-tools), is not installed."
    for name in settings.encoders.keys() - settings.levels.codecs.keys():
        yield f"The encoder {name} is not used. Give it levels under [levels.codecs]."
    if settings.protocol == "staircase":
        encodes = conditions[conditions["same_as"].isna() & (conditions["condition"] != ORIGINAL)]
        for ladder in (one for one in ladders_of(encodes) if len(one) < FEWEST_LEVELS):
            yield (
                "Too few different levels for a staircase: "
                f"{' of '.join(ladder.iloc[0][['codec', 'reference']])}."
            )
    if "luminance_scale" in conditions and settings.images.luminance_scale == "auto":
        scales = conditions.groupby("reference")["luminance_scale"].first().dropna()
        listed = ", ".join(f"{reference} {scale:g}" for reference, scale in scales.items())
        yield f"The cd/m² of the value 1, unless --luminance-scale sets it: {listed}."
    if "boosted" in settings.trial_protocols:
        outcome = "never flickered" if settings.aic3.flash_check else "FLICKERED ALL THE SAME"
        for reference, rows in conditions[conditions["flashes"].fillna(False)].groupby("reference"):
            yield f"Over the flash thresholds, and {outcome}: {', '.join(rows['condition'])} of {reference}."
