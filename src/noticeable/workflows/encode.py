"""Writing the smallest file that meets a target."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noticeable.corpus.guess import Guesser
from noticeable.corpus.smallest import Candidate, Contest
from noticeable.imaging.codecs import CODECS, FILE_CODECS, Codec
from noticeable.imaging.image import Image
from noticeable.imaging.read import decode_image, format_name, load_contents
from noticeable.imaging.viewing import Viewing
from noticeable.imaging.writable import Writable, own_depth, writable
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.parallel import available_cores, run_tasks
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.workflows.encode_folder import OutputFolder
from noticeable.workflows.encode_target import Aim, aim_for
from noticeable.workflows.score_to_jnd import require_same_range

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

_COPY = "copy"
_log = logging.getLogger(__name__)


def encode(
    images: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    target: str | Mapping[str, float],
    codecs: str | Sequence[str] = (),
    profile: str | Path | None = None,
    category: str | None = None,
    metric: str | None = None,
    bits: int | None = None,
    within: float | None = None,
    exhaustive: bool = False,
    viewing: Viewing | None = None,
    luminance_scale: float | None = None,
) -> "pd.DataFrame":
    """Write the smallest file that meets `target` for each image, into the folder `output`.

    `target` is "ssimulacra2=85" or {"ssimulacra2": 85}, in any metric, or "jnd=1" with a `profile`.
    The table has a row for each image. Where nothing meets the target, `met` is false and no file is
    written. An image that cannot be used raises `InputError`, once the others are done.
    """
    import pandas as pd

    aim = aim_for(target, profile=profile, category=category, metric=metric, within=within, viewing=viewing)
    request = Request(aim, allowed_codecs(codecs), bits, exhaustive, luminance_scale)
    paths = [images] if isinstance(images, str | os.PathLike) else images
    results = encode_files([Path(path) for path in paths], Path(output), request)
    if errors := [result.error for result in results if result.error]:
        raise InputError("\n".join(errors))
    return pd.DataFrame([result.row() for result in results])


@dataclass(frozen=True)
class Request:
    aim: Aim
    codecs: list[Codec]
    bits: int | None = None
    exhaustive: bool = False
    luminance_scale: float | None = None


@dataclass
class Result:
    source: Path
    aim: Aim
    input_bytes: int | None = None
    path: Path | None = None
    codec: str | None = None
    setting: int | str | None = None
    size: int | None = None
    score: float | None = None
    luminance_scale: float | None = None
    encodes: dict[str, int] = field(default_factory=dict)
    """The lossy encodes that each codec's search used."""
    lossless_bytes: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def row(self) -> dict[str, Any]:
        return {
            "image": str(self.source),
            "path": self.path and str(self.path),
            "met": self.path is not None,
            "codec": self.codec,
            "setting": self.setting,
            "bytes": self.size,
            "input_bytes": self.input_bytes,
            **self.aim.columns(self.score),
            "encodes": self.encodes,
            "lossless_bytes": self.lossless_bytes,
            "luminance_scale": self.luminance_scale,
            "note": self.error or "; ".join(self.notes) or None,
        }


def allowed_codecs(names: str | Sequence[str]) -> list[Codec]:
    wanted = [names] if isinstance(names, str) else names
    for name in wanted:
        if name in CODECS and name not in FILE_CODECS:
            raise InputError(
                f"{name} is for studies: its files cannot be read back. Use {', '.join(FILE_CODECS)}."
            )
        if name not in FILE_CODECS:
            raise InputError(unknown_name("codec", name, FILE_CODECS))
    return [codec for name, codec in FILE_CODECS.items() if name in wanted or not wanted]


def encode_files(
    images: Sequence[Path], output: Path, request: Request, on_progress: OnProgress = ignore_progress
) -> list[Result]:
    """One image's failure is in its result, and does not stop the others. Remarks go to the log."""
    sources = list({path.absolute(): path for path in images}.values())
    if not sources:
        raise InputError("there are no images to encode. Name one or more files.")
    folder = OutputFolder(output, sources)
    if explanation := request.aim.explanation():
        _log.warning(explanation)
    cores = available_cores()
    # With few images, one image's codecs share the cores that would be idle.
    threads = 1 if len(sources) >= 4 * cores else cores

    def work(source: Path) -> Result:
        result = Result(source, request.aim)
        try:
            _encode_file(result, folder, request, threads)
        except InputError as error:
            result.error = f"{source}: {error}"
        except MemoryError:
            result.error = f"{source}: there is not enough memory to encode it. Crop it or scale it down."
        return result

    results: dict[Path, Result] = {}
    for result in run_tasks(work, sources):
        results[result.source] = result
        for note in () if result.error else result.notes:
            _log.warning("%s: %s.", result.source, note)
        on_progress("Encoding", len(results), len(sources))
    return [results[source] for source in sources]


def _encode_file(result: Result, folder: OutputFolder, request: Request, threads: int) -> None:
    contents = load_contents(result.source)
    original = decode_image(contents, luminance_scale=request.luminance_scale)
    result.input_bytes, result.luminance_scale = len(contents), original.luminance_scale
    if request.aim.profile:
        require_same_range(request.aim.profile, original, result.source)
    if original.scale_is_fitted:
        result.notes.append(
            f"its value 1 was taken as {original.luminance_scale:g} cd/m² (--luminance-scale)"
        )
    # From here on the scale is settled: the files written hold absolute light.
    contest = _run_contest(replace(original, scale_is_fitted=False), contents, request, threads, result.notes)
    entrants = contest.entrants.items()
    result.encodes = {name: len(one.sizes) for name, one in entrants if one.codec.qualities}
    result.lossless_bytes = {name: one.lossless_size for name, one in entrants if one.lossless_size}
    if best := contest.best:
        result.path = folder.write(result.source, best.codec.extension, best.data)
        result.codec, result.setting, result.size = best.codec.name, best.setting, len(best.data)
        result.score = best.score
        result.notes += _remarks_on(best, result, request)
    else:
        target = request.aim.target
        if not (scores := [score for _, one in entrants for score in one.scores]):
            raise InputError(f"{'; '.join(result.notes)}. Allow another codec.")
        closest = max(scores, key=target.signed)
        result.notes.append(
            f"nothing meets {target.metric.name}={target.score:g}, so no file was written. The closest score "
            f"was {closest:.5g}. Ease the target, or allow other codecs or more bits"
        )
    beaten = [one.codec.extension for _, one in entrants if best]
    result.notes += folder.clear_earlier(result.source, result.path, beaten)


def _run_contest(
    original: Image, contents: bytes, request: Request, threads: int, notes: list[str]
) -> Contest:
    aim, source = request.aim, writable(original, request.bits)
    score = aim.target.metric.scorer(original, threads, viewing=aim.viewing)
    codecs = _able_codecs(request.codecs, source, notes)
    contest = Contest(source, codecs, aim.target, lambda data: score(decode_image(data)), threads)
    if (entrant := contest.entrants.get(format_name(contents))) and source.bits == own_depth(original):
        entrant.offer(_COPY, contents)
    if request.exhaustive:
        contest.exhaust()
    else:
        contest.search(Guesser.of(source.image))
    notes += [f"{one.codec.title} failed ({one.failure})" for one in contest.entrants.values() if one.failure]
    if source.note and contest.best and contest.best.setting != _COPY:
        notes.append(source.note)
    return contest


def _able_codecs(codecs: list[Codec], source: Writable, notes: list[str]) -> list[Codec]:
    obstacles = {codec: codec.obstacle(source.image, source.bits) for codec in codecs}
    reasons = ", ".join(f"{codec.title} cannot hold {what}" for codec, what in obstacles.items() if what)
    shallower = [
        max(one.depths)
        for one in codecs
        if obstacles[one] and not one.obstacle(source.image, max(one.depths))
    ]
    hint = f" (--bits {max(shallower)} allows fewer bits)" if shallower else ""
    if not (able := [codec for codec in codecs if not obstacles[codec]]):
        raise InputError(f"{reasons}{hint}. Allow another codec, such as jxl or png.")
    if reasons:
        notes.append(f"left out: {reasons}{hint}")
    return able


def _remarks_on(best: Candidate, result: Result, request: Request) -> list[str]:
    notes = []
    if best.setting == _COPY:
        notes.append("no encode that meets the target is smaller, so it was copied, with its metadata")
    if result.input_bytes and len(best.data) > result.input_bytes:
        notes.append(
            f"the result is larger than the input: {len(best.data):,} bytes for {result.input_bytes:,}"
        )
    if result.path and result.path.stem != result.source.stem:
        notes.append(f"written as {result.path.name}, to spare a file that has its usual name")
    if request.aim.curve and (outside := request.aim.curve.jnd(best.score).outside):
        notes.append(f"its JND is only bounded, as {outside}")
    return notes
