"""The two things that a study is prepared from: a folder of images, and a manifest of encodes."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from noticeable.corpus.folder import find_sources
from noticeable.corpus.ready_made import fetch_row
from noticeable.imaging.formats import SIGNATURE_BYTES, format_of
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.metrics.registry import METRICS
from noticeable.study.folder import Study, is_study
from noticeable.study.intake import take_in
from noticeable.study.manifest_intake import take_in_manifest, take_in_scores
from noticeable.support.cluster import TaskRunner
from noticeable.support.crashes import working_on
from noticeable.support.errors import InputError
from noticeable.support.fetch import shown
from noticeable.support.progress import OnProgress
from noticeable.tables.names import ORIGINAL

_SAMPLED_FOR_RANGE = 5


class Corpus(Protocol):
    title: str
    count: int
    """Of its originals."""
    score_columns: Sequence[str] | None
    """None where the encodes are not ready-made."""

    def original(self, number: int) -> Image: ...

    def take_in(self, study: Study, on_progress: OnProgress) -> list[str]:
        """Bring the study's references in line with it, and say what was left out."""

    def take_in_scores(self, study: Study, run: TaskRunner, on_progress: OnProgress) -> list[str]:
        """Once the study has its own scores to check them against."""


class ImageFolder:
    score_columns: Sequence[str] | None = None

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(
                f"{path}: no such folder or file. Give a folder of images, with a sub-folder per category, "
                "or a manifest."
            )
        if is_study(path):
            raise InputError(
                f"{path}: a study, not a folder of images. Open it with `noticeable serve {path}`."
            )
        self._unreadable: list[OSError] = []
        self._sources = find_sources(path, leave_out=is_study, on_error=self._unreadable.append)
        if not self._sources:
            raise InputError(f"{path}: holds no images. Put some in it, with a sub-folder per category.")
        self.title, self.count = path.resolve().name, len(self._sources)

    def original(self, number: int) -> Image:
        with working_on(path := self._sources[number].path):
            return read_image(path)

    def take_in(self, study: Study, on_progress: OnProgress) -> list[str]:
        skipped = [f"Skipped {error.filename}: {error.strerror}." for error in self._unreadable]
        return skipped + take_in(study, self._sources, on_progress)

    def take_in_scores(self, study: Study, run: TaskRunner, on_progress: OnProgress) -> list[str]:
        return []


class Manifest:
    def __init__(
        self, path: Path, *, supplied: Collection[str], named: Mapping[str, str], columns: Mapping[str, str]
    ) -> None:
        """It must have the columns that the study has as `supplied`, and those `named` with a direction."""
        from noticeable.tables.manifest import read_manifest

        with path.open("rb") as file:
            if format_of(file.read(SIGNATURE_BYTES)):
                raise InputError(f"{path}: a single image. Give a folder of images, or a manifest.")
        declared = [*supplied, *(name for name, way in named.items() if way)]
        maybe = [name for name in (*named, *METRICS) if name not in declared]
        self._rows, self._scores = read_manifest(path, required=declared, optional=maybe, columns=columns)
        self._originals = self._rows.loc[self._rows["condition"] == ORIGINAL, ["path", "sha256"]].to_numpy()
        self.title, self.count = path.stem, len(self._originals)
        self.score_columns: Sequence[str] | None = [*self._scores.columns]

    def original(self, number: int) -> Image:
        path, sha256 = self._originals[number]
        with working_on(shown(path)):
            return read_image(fetch_row(path, sha256))

    def take_in(self, study: Study, on_progress: OnProgress) -> list[str]:
        return take_in_manifest(study, self._rows, on_progress)

    def take_in_scores(self, study: Study, run: TaskRunner, on_progress: OnProgress) -> list[str]:
        return take_in_scores(study, self._rows, self._scores, run, on_progress)


def prevailing_range(corpus: Corpus) -> str:
    """That of most of a few originals, spread over all. Files that cannot be read have no say."""
    step = max(corpus.count // _SAMPLED_FOR_RANGE, 1)
    found: list[bool] = []
    for number in sorted(range(corpus.count), key=lambda number: number % step):
        with suppress(InputError):
            found.append(corpus.original(number).colour.is_hdr)
        if max(found.count(True), found.count(False)) > _SAMPLED_FOR_RANGE // 2:
            break
    return "hdr" if found.count(True) > found.count(False) else "sdr"
