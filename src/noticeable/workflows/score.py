"""Scoring encodes against their original."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.imaging.read import from_array, read_image
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.metric import Metric
from noticeable.metrics.registry import ALL, get_metric, select_metrics
from noticeable.metrics.vmaf.clips import CLIP_METRICS, is_clip, score_clip
from noticeable.support.errors import InputError
from noticeable.support.extras import VIDEO
from noticeable.support.memory import blaming_memory
from noticeable.support.parallel import available_cores

ImageLike = str | os.PathLike[str] | Image | NDArray[Any]


def score(
    original: ImageLike,
    encoded: ImageLike,
    *,
    metric: str = "ssimulacra2",
    threads: int | None = None,
    viewing: Viewing = DEFAULT_VIEWING,
    luminance_scale: float | None = None,
) -> float:
    """Score one encode against its original.

    Each is a path, an `Image`, or an sRGB uint8 or uint16 array of grey or RGB, with or without
    alpha. VMAF also takes the paths of two clips. `threads` defaults to all cores, and never changes
    the score. `luminance_scale` is the cd/m² of the value 1 in EXR and Radiance files.
    """
    chosen, names = get_metric(metric), (_name(original), _name(encoded))
    if names[0] and names[1] and is_clip(Path(names[0])):
        return score_clip(Path(names[0]), Path(names[1]), metric=metric, threads=_thread_count(threads))
    with _importing([chosen], names[0]) if any(names) else nullcontext():
        reference = _load(original, luminance_scale)
        image = _load(encoded, luminance_scale, reference)
    with _naming(*names):
        return chosen.scorer(reference, _thread_count(threads), reuse=False, viewing=viewing)(image)


class Scorer:
    """Scores many encodes of one original, whose share of the work is done once and kept in memory.

    It takes the images that `score` takes and gives the same numbers. Several threads may call it at a time.
    """

    def __init__(
        self,
        original: ImageLike,
        metric: str = "ssimulacra2",
        threads: int | None = None,
        *,
        viewing: Viewing = DEFAULT_VIEWING,
        luminance_scale: float | None = None,
    ) -> None:
        self.metric, self.viewing = get_metric(metric), viewing
        self._name, self._luminance_scale = _name(original), luminance_scale
        self._original = _load(original, luminance_scale)
        with _naming(self._name):
            self._score = self.metric.scorer(self._original, _thread_count(threads), viewing=viewing)

    def __call__(self, encoded: ImageLike) -> float:
        image = _load(encoded, self._luminance_scale, self._original)
        with _naming(self._name, _name(encoded)):
            return self._score(image)


def difference_map(
    original: ImageLike,
    encoded: ImageLike,
    *,
    threads: int | None = None,
    luminance_scale: float | None = None,
) -> NDArray[np.float32]:
    """Butteraugli's difference at each pixel, of shape (height, width). From about 1, it shows."""
    from noticeable.metrics.butteraugli import scorer

    reference = _load(original, luminance_scale)
    image = _load(encoded, luminance_scale, reference)
    with _naming(_name(original), _name(encoded)):
        return scorer.difference_map(reference, image, threads=_thread_count(threads))


def score_files(
    original: Path,
    encodes: Sequence[Path],
    metrics: Sequence[str],
    *,
    viewing: Viewing = DEFAULT_VIEWING,
    luminance_scale: float | None = None,
) -> list[dict[str, Any]]:
    """A row for each encode, with a column for each metric and for what its scores depend on."""
    rows: list[dict[str, Any]] = [{"reference": str(original), "distorted": str(path)} for path in encodes]
    threads = available_cores()
    if is_clip(original):
        spelt_out = (clip_metrics(original) if name == ALL else [name] for name in metrics or ["vmaf"])
        names = dict.fromkeys(name for some in spelt_out for name in some)
        for row, path in zip(rows, encodes, strict=True):
            row |= {name: score_clip(original, path, metric=name, threads=threads) for name in names}
        return rows
    metrics = metrics or ["ssimulacra2"]
    with _importing([get_metric(name) for name in metrics if name != ALL], str(original)):
        reference = _load(original, luminance_scale)
        image = _load(encodes[0], luminance_scale, reference)
    chosen = select_metrics(metrics, hdr=reference.colour.is_hdr, side=min(reference.width, reference.height))
    with _naming(str(original)):
        scorers = {
            metric.name: metric.scorer(reference, threads, reuse=len(encodes) > 1, viewing=viewing)
            for metric in chosen
        }
    for number, (row, path) in enumerate(zip(rows, encodes, strict=True)):
        # The first was read while the metrics loaded.
        if number > 0:
            image = _load(path, luminance_scale, reference)
        with _naming(str(original), str(path)):
            row |= {name: scorer(image) for name, scorer in scorers.items()}
        if any(metric.depends_on_viewing for metric in chosen):
            row["viewing"] = str(viewing)
        if scale := reference.luminance_scale or image.luminance_scale:
            row["luminance_scale"] = scale
    return rows


def clip_metrics(original: Path) -> list[str]:
    """Those that suit this clip, the plain VMAF first."""
    VIDEO.require(f"scoring {original}")
    from noticeable.metrics.vmaf.frames import open_clip

    with open_clip(original, 1) as clip:
        return [name for name in CLIP_METRICS if get_metric(name).suits(hdr=bool(clip.hdr))]


@contextmanager
def _importing(metrics: Sequence[Metric], original: str | None) -> Iterator[None]:
    """Import the metrics on another thread while the caller decodes, which needs no GIL."""
    with ThreadPoolExecutor(1) as pool:
        with _naming(original):
            imports = [pool.submit(metric.load) for metric in metrics]
        yield
    with _naming(original):
        for finished in imports:
            finished.result()


def _load(source: ImageLike, luminance_scale: float | None, like: Image | None = None) -> Image:
    if isinstance(source, str | os.PathLike):
        return read_image(Path(source), luminance_scale=luminance_scale, like=like)
    return source if isinstance(source, Image) else from_array(source)


def _name(source: ImageLike) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def _thread_count(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}.")
    return threads or available_cores()


@contextmanager
def _naming(*files: str | None) -> Iterator[None]:
    """Start a metric's complaint with the files that it is about."""
    try:
        try:
            with blaming_memory():
                yield
        except MemoryError as error:
            raise InputError("there is not enough memory to score it. Crop it or scale it down.") from error
    except InputError as error:
        if not any(files):
            raise
        raise InputError(f"{' and '.join(filter(None, files))}: {error}") from error
