"""Bringing a study's references in line with a folder of images."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from noticeable.corpus.crop import cut_reference
from noticeable.corpus.folder import Source
from noticeable.corpus.frames import frame_of
from noticeable.study import catalogue
from noticeable.study.catalogue import Original
from noticeable.study.folder import Study
from noticeable.support.crashes import working_on
from noticeable.support.errors import InputError
from noticeable.support.fetch import file_sha256
from noticeable.support.parallel import run_tasks
from noticeable.support.progress import OnProgress


@dataclass(frozen=True)
class _Unreadable:
    cause: str


def take_in(study: Study, sources: list[Source], on_progress: OnProgress) -> list[str]:
    """Crop what is new or changed, and say what was left out. A reference with answers never changes."""
    stored = catalogue.originals(study)
    answered = catalogue.answered_references(study)

    def examine(source: Source) -> Original | _Unreadable:
        try:
            with working_on(source.path):
                return _original_of(study, source, stored.get(source.reference), source.reference in answered)
        except InputError as error:
            return _Unreadable(str(error))

    notes = []
    readable = set()
    for done, result in enumerate(run_tasks(examine, sources), start=1):
        on_progress("Cropping", done, len(sources))
        if isinstance(result, _Unreadable):
            notes.append(f"Skipped {result.cause}")
            continue
        readable.add(result.reference)
        before = stored.get(result.reference)
        same_pixels = before and replace(before, source=result.source, source_sha256=result.source_sha256)
        if result != same_pixels:
            catalogue.put_original(study, result)
        elif result != before:
            update = "UPDATE originals SET source = ?, source_sha256 = ? WHERE reference = ?"
            study.database.rows(update, result.source, result.source_sha256, result.reference)
    if not readable and not answered:
        raise InputError("\n".join(["None of the files can be used as an image.", *sorted(notes)]))
    notes += remove_missing(study, listed={source.reference for source in sources}, usable=readable)
    notes += [f"Dropped {twin}: a duplicate of {first}." for twin, first in remove_twins(study).items()]
    return sorted(notes)


def crop_source(study: Study, source: Source, digest: str, corner: tuple[int, int] | None) -> Original:
    crop = cut_reference(source.path, study.settings.images, corner)
    return Original(
        reference=source.reference,
        category=source.category,
        source=_relative_path(study, source),
        source_sha256=digest,
        recipe=study.settings.recipe(source.reference, ready_made=False),
        stimulus=study.store(frame_of(crop.image)),
        crop_left=crop.left,
        crop_top=crop.top,
        width=crop.image.width,
        height=crop.image.height,
        luminance_scale=crop.luminance_scale,
    )


def remove_damaged(study: Study) -> None:
    """A reference that has lost a frame is made again, unless people have judged that very frame."""
    used = catalogue.stimuli(study).items()
    lost = {reference: file for name, reference in used if not (file := study.stimulus_file(name)).exists()}
    for reference in sorted(lost.keys() & catalogue.answered_references(study)):
        raise InputError(
            f"{lost[reference]}: missing, and {reference} has answers. Restore it from a backup."
        )
    catalogue.remove_references(study, lost)


def remove_missing(study: Study, *, listed: Collection[str], usable: Collection[str]) -> list[str]:
    """Remove the references that are gone, unless they have answers, and say which."""
    answered = catalogue.answered_references(study)
    gone = catalogue.originals(study).keys() - usable - answered
    catalogue.remove_references(study, gone)
    return [
        *(f"Removed {name}: it is no longer among the images, and had no answers." for name in gone),
        *(
            f"Kept {name}: it is no longer among the images, but has answers."
            for name in answered - {*listed}
        ),
    ]


def _original_of(study: Study, source: Source, stored: Original | None, has_answers: bool) -> Original:
    try:
        digest = file_sha256(source.path)
    except OSError as error:
        raise InputError(f"{source.path}: cannot be read ({error.strerror}).") from None
    is_current = stored and stored.source and stored.follows(study)
    if (
        stored
        and is_current
        and (stored.source_sha256 == digest or (has_answers and _shows(study, source, stored)))
    ):
        return replace(stored, source=_relative_path(study, source), source_sha256=digest)
    if has_answers:
        raise InputError(
            f"{source.path}: it changed after it was judged, so the study keeps the earlier picture. "
            "Rename the file to add the new one."
        )
    chosen = study.database.rows(
        "SELECT crop_left, crop_top FROM choices WHERE reference = ? AND crop_left NOT NULL", source.reference
    )
    return crop_source(study, source, digest, (chosen[0][0], chosen[0][1]) if chosen else None)


def _shows(study: Study, source: Source, original: Original) -> bool:
    """A file that was only saved again, or given other metadata, still does."""
    crop = cut_reference(source.path, study.settings.images, (original.crop_left, original.crop_top))
    return frame_of(crop.image).stimulus == original.stimulus


def _relative_path(study: Study, source: Source) -> str:
    path = os.path.relpath(source.path.resolve(), study.folder.resolve())
    return os.fsencode(path).decode(errors="backslashreplace")


def remove_twins(study: Study) -> dict[str, str]:
    """A picture counted twice would pass for two independent references. Gives the one that each repeats."""
    answered, encoded = catalogue.answered_references(study), catalogue.encoded_references(study)
    originals = sorted(catalogue.originals(study).values(), key=lambda one: one.reference not in encoded)
    first_with: dict[str, str] = {}
    twins = {}
    for original in originals:
        first = first_with.setdefault(original.stimulus, original.reference)
        if first != original.reference and original.reference not in answered:
            twins[original.reference] = first
    catalogue.remove_references(study, twins)
    return twins
