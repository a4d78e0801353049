"""Scoring encodes against their original."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.imaging.read import from_array, read_image
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError
from noticeable.support.parallel import available_cores

ImageLike = str | os.PathLike[str] | Image | NDArray[Any]


def score(
    original: ImageLike, encoded: ImageLike, *, metric: str = "ssimulacra2", threads: int | None = None
) -> float:
    """Score one encode against its original.

    Each is a path, an `Image`, or an sRGB uint8 or uint16 array of grey or RGB, with or without
    alpha. `threads` defaults to all cores, and never changes the score.
    """
    chosen = get_metric(metric)
    reference, image = _load(original), _load(encoded)
    with _naming(_name(original), _name(encoded)):
        return chosen.scorer(reference, _thread_count(threads), reuse=False)(image)


class Scorer:
    """Scores many encodes of one original, whose share of the work is done once and kept in memory.

    It takes what `score` takes and gives the same numbers. Several threads may call it at a time.
    """

    def __init__(self, original: ImageLike, metric: str = "ssimulacra2", threads: int | None = None) -> None:
        self.metric = get_metric(metric)
        self._name = _name(original)
        image = _load(original)
        with _naming(self._name):
            self._score = self.metric.scorer(image, _thread_count(threads))

    def __call__(self, encoded: ImageLike) -> float:
        image = _load(encoded)
        with _naming(self._name, _name(encoded)):
            return self._score(image)


def score_files(original: Path, encodes: Sequence[Path], metrics: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each encode, with a column for each metric. Every file is read once."""
    chosen = [get_metric(name) for name in dict.fromkeys(metrics)]
    reference, threads = read_image(original), available_cores()
    with _naming(str(original)):
        scorers = {
            metric.name: metric.scorer(reference, threads, reuse=len(encodes) > 1) for metric in chosen
        }
    rows = []
    for path in encodes:
        image = read_image(path)
        with _naming(str(original), str(path)):
            scores = {name: scorer(image) for name, scorer in scorers.items()}
        rows.append({"reference": str(original), "distorted": str(path), **scores})
    return rows


def _load(source: ImageLike) -> Image:
    if isinstance(source, str | os.PathLike):
        return read_image(Path(source))
    return source if isinstance(source, Image) else from_array(source)


def _name(source: ImageLike) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def _thread_count(threads: int | None) -> int:
    return available_cores() if threads is None else threads


@contextmanager
def _naming(*files: str | None) -> Iterator[None]:
    """Start a metric's complaint with the files that it is about."""
    try:
        yield
    except InputError as error:
        if not any(files):
            raise
        raise InputError(f"{' and '.join(filter(None, files))}: {error}") from error
