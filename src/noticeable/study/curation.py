"""The researcher's choices among the references, before anyone judges them."""

from pathlib import Path

from noticeable.corpus.folder import Source
from noticeable.study import answers, catalogue, readiness
from noticeable.study.encoding import make_missing, remove_unused_frames
from noticeable.study.folder import Study, preparing
from noticeable.study.intake import crop_source
from noticeable.study.records import ConflictError, NotFoundError
from noticeable.support.errors import InputError
from noticeable.support.fetch import file_sha256
from noticeable.support.parallel import run_tasks
from noticeable.support.progress import ignore_progress


def choose(
    study: Study, reference: str, *, accepted: bool | None = None, category: str | None = None
) -> None:
    """A rejected reference keeps its images, and is left out of the questions and the report."""
    if category is not None and not category.strip():
        raise InputError("a category needs a name.")
    with study.database.transaction():
        _begin_change(study, reference)
        study.database.rows(
            "UPDATE choices SET accepted = coalesce(?, accepted), category = coalesce(?, category) WHERE "
            "reference = ?",
            accepted,
            category and category.strip(),
            reference,
        )
        if not study.database.value("SELECT 1 FROM listed WHERE included"):
            raise ConflictError("A study needs at least one reference, and this is the last.")
        readiness.require_prepared(study)


def recrop(study: Study, reference: str, left: int, top: int) -> None:
    """Move the crop's corner, as far as the image allows, and make the reference's ladders again."""
    if min(left, top) < 0:
        raise InputError(f"a crop's corner cannot be at {left}, {top}.")
    with preparing(study.folder):
        before, frames = _original(study, reference), catalogue.stimuli(study)
        source = Source(reference, before.category, source_file(study, reference))
        original = crop_source(study, source, before.source_sha256, (left, top))
        with study.database.transaction():
            _begin_change(study, reference)
            study.database.rows(
                "UPDATE choices SET crop_left = ?, crop_top = ? WHERE reference = ?",
                original.crop_left,
                original.crop_top,
                reference,
            )
            catalogue.put_original(study, original)
            # Inside the transaction, so that an encoder's failure leaves the study as it was.
            make_missing(study, run_tasks, ignore_progress)
            readiness.require_prepared(study)
        remove_unused_frames(study, frames)


def source_file(study: Study, reference: str) -> Path:
    """The image that the reference was cut from."""
    original = _original(study, reference)
    if original.source is None:
        raise ConflictError(f"{reference} came ready-made from a manifest, and is shown whole.")
    path = study.folder.resolve() / original.source
    if not path.is_file() or file_sha256(path) != original.source_sha256:
        raise ConflictError(
            f"The source of {reference} has moved or changed. Run `noticeable prepare` again."
        )
    return path


def _original(study: Study, reference: str) -> catalogue.Original:
    if reference not in (originals := catalogue.originals(study)):
        raise NotFoundError("This study has no such reference.")
    return originals[reference]


def _begin_change(study: Study, reference: str) -> None:
    _original(study, reference)
    if answers.holds_simulated(study) is not None:
        raise ConflictError("The study has answers, so its references stay as they are.")
    study.database.rows("INSERT OR IGNORE INTO choices (reference) VALUES (?)", reference)
    # They may hold trials of this reference.
    study.database.rows("DELETE FROM batches")
