"""One task of scoring many pairs: an original and some of its encodes, on whichever machine runs it."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.metric import ImageScorer
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError
from noticeable.support.fetch import DOWNLOADS_AT_ONCE, fetch, is_address, locate, shown, version_of
from noticeable.support.isolation import CrashError, call_isolated
from noticeable.support.memory import blaming_memory
from noticeable.support.parallel import run_tasks

Value = TypeVar("Value")


@dataclass(frozen=True)
class Recipe:
    """All that a score depends on, besides the two files."""

    metrics: tuple[str, ...]
    viewing: Viewing
    luminance_scale: float | None

    def label(self, metric: str) -> str:
        viewing = repr(self.viewing) if get_metric(metric).depends_on_viewing else ""
        return f"{metric} {_release()} {self.luminance_scale} {viewing}"


@dataclass(frozen=True)
class File:
    # As the table spells it.
    path: str | None
    sha256: str | None


@dataclass(frozen=True)
class Pair:
    row: int
    encode: File
    # What an earlier run found: the two files' `versions`, and the scores by their `Recipe.label`.
    versions: str = ""
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    folder: Path
    original: File
    pairs: list[Pair]
    # Only the tasks of one run share an original that was read.
    run: str
    # For a cluster: the versions of the local files, as the machine that read the table sees them.
    expected: dict[File, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    row: int
    versions: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    error: str | None = None
    reused: bool = False


def first_readable(files: Iterable[File], folder: Path, luminance_scale: float | None) -> Image:
    def read(file: File) -> Image:
        return read_image(_find(file, folder).fetch(), luminance_scale=luminance_scale)

    for file in files:
        if isinstance(image := _attempt(read, file), Image):
            return image
    raise InputError(f"no original could be read. The last: {image}")


def local_versions(batch: Batch) -> dict[File, str]:
    files = [batch.original, *(pair.encode for pair in batch.pairs)]
    found = {file: _attempt(_find, file, batch.folder) for file in files if not is_address(file.path or "")}
    return {file: one.version for file, one in found.items() if isinstance(one, _Found)}


def score_batch(recipe: Recipe, batch: Batch) -> list[Outcome]:
    """A pair that fails or crashes has its cause in its outcome, and spoils no other."""
    _check_same_files(batch)
    original = _attempt(_find, batch.original, batch.folder)
    if isinstance(original, InputError):
        return [Outcome(pair.row, error=f"the original: {original}") for pair in batch.pairs]

    def get(pair: Pair) -> Outcome | _Job:
        try:
            found = _find(pair.encode, batch.folder)
            versions = hashlib.sha256(f"{original.version} {found.version}".encode()).hexdigest()[:32]
            scores = pair.scores if versions == pair.versions else {}
            if all(recipe.label(metric) in scores for metric in recipe.metrics):
                return Outcome(pair.row, versions, scores, reused=True)
            return _Job(Outcome(pair.row, versions, scores), found, found.fetch())
        except InputError as error:
            return Outcome(pair.row, error=str(error))

    remote = any(is_address(pair.encode.path or "") for pair in batch.pairs)
    got = list(run_tasks(get, batch.pairs, threads=DOWNLOADS_AT_ONCE) if remote else map(get, batch.pairs))
    done = [one for one in got if isinstance(one, Outcome)]
    if not (jobs := [one for one in got if isinstance(one, _Job)]):
        return done
    if isinstance(path := _attempt(original.fetch), InputError):
        return done + [replace(job.so_far, error=f"the original: {path}") for job in jobs]
    return done + _complete_isolated(_Original(recipe, original, path, batch.run), jobs)


@dataclass(frozen=True)
class _Found:
    location: str
    sha256: str | None
    version: str

    def fetch(self) -> Path:
        return fetch(self.location, sha256=self.sha256, version=self.version)


def _find(file: File, folder: Path) -> _Found:
    if not file.path:
        raise InputError("the table gives no path for it. Add one.")
    location = locate(file.path, folder)
    return _Found(location, file.sha256, version_of(location, sha256=file.sha256))


def _check_same_files(batch: Batch) -> None:
    for file, expected in batch.expected.items():
        found = _attempt(_find, file, batch.folder)
        if isinstance(found, InputError) or found.version != expected:
            raise InputError(
                f"{locate(file.path or '', batch.folder)}: a worker has no such file, or a different one. "
                "Local paths need a disk that every worker has at the same place. "
                "Otherwise give https:// or s3:// addresses."
            )


@dataclass(frozen=True)
class _Original:
    recipe: Recipe
    file: _Found
    path: Path
    run: str


@dataclass(frozen=True)
class _Job:
    so_far: Outcome
    encode: _Found
    path: Path


def _complete_isolated(original: _Original, jobs: list[_Job]) -> list[Outcome]:
    with suppress(CrashError):
        return call_isolated(partial(_complete, original, jobs))
    # One at a time, which finds the pair at fault, and gives the victim of another's memory a second try.
    outcomes = []
    for job in jobs:
        try:
            outcomes += call_isolated(partial(_complete, original, [job]))
        except CrashError as crash:
            cause = "lack of memory" if str(crash) == "SIGKILL" else "damage to it or its original"
            error = f"{shown(job.encode.location)}: scoring it crashed ({crash}), most likely from {cause}."
            outcomes.append(replace(job.so_far, error=error))
    return outcomes


def _complete(original: _Original, jobs: list[_Job]) -> list[Outcome]:
    scorers = _scorers_of(original)
    return [scorers.complete(job, more=len(jobs) > 1) for job in jobs]


class _Scorers:
    """The original is read, and its share of each metric done, when the first encode needs it."""

    def __init__(self, original: _Original) -> None:
        self._recipe, self._reuse = original.recipe, False
        self._by_metric: dict[str, ImageScorer | InputError] = {}
        self._original = original
        self._image: Image | InputError | None = None

    def complete(self, job: _Job, *, more: bool) -> Outcome:
        if more and not self._reuse:
            self._reuse, self._by_metric = True, {}
        scores, errors = dict(job.so_far.scores), []
        if self._image is None:
            self._image = _attempt(self._read, self._original.file, self._original.path, None)
        if isinstance(self._image, InputError):
            errors.append(f"the original: {self._image}")
        elif isinstance(image := _attempt(self._read, job.encode, job.path, self._image), InputError):
            errors.append(str(image))
        else:
            for metric in self._recipe.metrics:
                if (label := self._recipe.label(metric)) not in scores:
                    if isinstance(value := self._score(metric, self._image, image), InputError):
                        errors.append(str(value))
                    else:
                        scores[label] = value
        return replace(job.so_far, scores=scores, error=" ".join(dict.fromkeys(errors)) or None)

    def _score(self, name: str, original: Image, encode: Image) -> float | InputError:
        if name not in self._by_metric:
            self._by_metric[name] = _attempt(
                lambda: get_metric(name).scorer(original, 1, reuse=self._reuse, viewing=self._recipe.viewing)
            )
        scorer = self._by_metric[name]
        return scorer if isinstance(scorer, InputError) else _attempt(scorer, encode)

    def _read(self, file: _Found, path: Path, like: Image | None) -> Image:
        # A slow metric may outlast the download's stay in the cache.
        path = path if path.exists() else file.fetch()
        try:
            return read_image(path, luminance_scale=self._recipe.luminance_scale, like=like)
        except InputError as error:
            raise InputError(str(error).replace(str(path), shown(file.location))) from None


# The next task is often of the same original.
_scorers_of = lru_cache(maxsize=1)(_Scorers)


def _attempt(work: Callable[..., Value], *arguments: object) -> Value | InputError:
    try:
        with blaming_memory():
            return work(*arguments)
    except InputError as error:
        return error
    except MemoryError:
        return InputError("there is not enough memory to score it.")
    except (ArithmeticError, LookupError, RuntimeError, ValueError) as error:
        # One odd picture must not end a run of millions, each time that it is resumed.
        return InputError(f"scoring it failed ({type(error).__name__}: {error}).")


@cache
def _release() -> str:
    return version("noticeable")
