"""Bringing a study's references in line with a folder of images."""

from collections.abc import Iterator
from dataclasses import dataclass

from noticeable.corpus.crop import cut_reference
from noticeable.corpus.folder import Source
from noticeable.study import catalogue
from noticeable.study.catalogue import Original
from noticeable.study.folder import Study
from noticeable.support.errors import InputError
from noticeable.support.parallel import run_tasks
from noticeable.support.progress import OnProgress


@dataclass(frozen=True)
class _Unreadable:
    reference: str
    cause: str


def take_in(study: Study, sources: list[Source], on_progress: OnProgress) -> list[str]:
    """Crop what is new or changed, and say what was left out. A reference with answers never changes."""
    stored = catalogue.originals(study)
    answered = catalogue.answered_references(study)

    def examine(source: Source) -> Original | _Unreadable:
        try:
            return _original_of(study, source, stored.get(source.reference), source.reference in answered)
        except InputError as error:
            return _Unreadable(source.reference, str(error))

    notes = []
    readable = set()
    for done, result in enumerate(run_tasks(examine, sources), start=1):
        on_progress("Cropping", done, len(sources))
        if isinstance(result, _Unreadable):
            notes.append(f"Skipped {result.cause}")
            continue
        readable.add(result.reference)
        if result != stored.get(result.reference):
            catalogue.put_original(study, result)
    if not readable and not answered:
        raise InputError("\n".join(["None of the files can be used as an image.", *sorted(notes)]))
    gone = stored.keys() - readable - answered
    notes += [f"Removed {name}: it is no longer among the images, and had no answers." for name in gone]
    missing = answered - {source.reference for source in sources}
    notes += [f"Kept {name}: it is no longer among the images, but has answers." for name in missing]
    catalogue.remove_references(study, gone)
    return sorted([*notes, *_drop_twins(study, answered)])


def _original_of(study: Study, source: Source, stored: Original | None, has_answers: bool) -> Original:
    digest, recipe = source.digest(), study.settings.recipe
    if stored and (stored.source_sha256, stored.recipe) == (digest, recipe):
        return stored
    if has_answers:
        raise InputError(
            f"{source.path}: it changed after it was judged, so the study keeps the earlier picture. "
            "Rename the file to add the new one."
        )
    crop = cut_reference(source.path, study.settings.images)
    height, width, _ = crop.pixels.shape
    stimulus = study.store_stimulus(crop.pixels)
    return Original(
        source.reference, source.category, digest, recipe, stimulus, crop.left, crop.top, width, height
    )


def _drop_twins(study: Study, answered: set[str]) -> Iterator[str]:
    """A picture counted twice would pass for two independent references."""
    encoded = catalogue.encoded_references(study)
    originals = sorted(catalogue.originals(study).values(), key=lambda one: one.reference not in encoded)
    first_with: dict[str, str] = {}
    twins = {}
    for original in originals:
        first = first_with.setdefault(original.stimulus, original.reference)
        if first != original.reference and original.reference not in answered:
            twins[original.reference] = first
    catalogue.remove_references(study, twins)
    return (f"Dropped {twin}: a duplicate of {first}." for twin, first in twins.items())
