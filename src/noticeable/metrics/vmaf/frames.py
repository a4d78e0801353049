"""A clip's frames, and their conversion to the form in which two clips are compared."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av import VideoFrame
from av.filter import Graph
from av.video.reformatter import ColorRange

from noticeable.imaging.image import Colour, Primaries, Transfer
from noticeable.metrics.vmaf.libvmaf import release_filters
from noticeable.support.errors import InputError

# Code points of ITU-T H.273. The matrices have the names that FFmpeg's scaler gives them.
_HDR_TRANSFERS = {16: Transfer.PQ, 18: Transfer.HLG}
_PRIMARIES = {1: Primaries.SRGB, 12: Primaries.DISPLAY_P3}
_MATRICES = {1: "bt709", 4: "fcc", 5: "bt601", 6: "bt601", 7: "smpte240m", 9: "bt2020"}


@dataclass(frozen=True)
class Form:
    """How frames hold a picture. `matrix` is None for RGB, and where a file does not say."""

    width: int
    height: int
    format: str
    full_range: bool
    matrix: str | None


class Clip:
    """A video stream, described by its first frame as a player shows it."""

    def __init__(self, path: Path, frames: Iterator[VideoFrame], pixel_aspect: Fraction) -> None:
        first = next(frames, None)
        if first is None:
            raise InputError(f"{path}: the clip has no frames. Encode or copy it again.")
        self.path, self._first, self.frames = path, first, chain([first], frames)
        self._turns = _upright_filters(first)
        sideways = "transpose" in self._turns
        self.width, self.height = (first.height, first.width) if sideways else (first.width, first.height)
        self.pixel_aspect = 1 / pixel_aspect if sideways else pixel_aspect
        self.bits = max(component.bits for component in first.format.components)
        self.is_rgb = first.format.is_rgb or first.format.has_palette
        self.full_range = first.color_range == ColorRange.JPEG
        self.matrix = None if self.is_rgb else _MATRICES.get(first.colorspace)
        transfer = _HDR_TRANSFERS.get(first.color_trc)
        primaries = _PRIMARIES.get(first.color_primaries, Primaries.BT2020)
        self.hdr = None if transfer is None else Colour(primaries, transfer)

    def converted(self, form: Form, threads: int) -> Iterator[VideoFrame]:
        """The frames, upright and in `form`. What is in that form already passes untouched."""
        graph, matrix = Graph(), form.matrix or "bt601"
        graph.threads = threads
        graph.link_nodes(
            graph.add_buffer(self._first),  # type: ignore[arg-type]
            *map(graph.add, self._turns),
            graph.add(
                "scale",
                width=str(form.width),
                height=str(form.height),
                flags="bicubic",
                in_range="full" if self.full_range or self.is_rgb else "limited",
                out_range="full" if form.full_range else "limited",
                in_color_matrix=self.matrix or matrix,
                out_color_matrix=matrix,
            ),
            graph.add("format", form.format),
            graph.add("buffersink"),
        ).configure()
        try:
            for frame in self.frames:
                graph.vpush(frame)
                yield graph.vpull()
        finally:
            release_filters(graph)


@contextmanager
def open_clip(path: Path, threads: int) -> Iterator[Clip]:
    with _explaining(path):
        # As a file object, or FFmpeg would take a name with a colon for an address.
        file = path.open("rb")
    with file:
        with _explaining(path):
            container = av.open(file, "r", metadata_errors="replace")
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise InputError(f"{path}: the file holds no video. Give a clip.")
            if stream.codec_context is None:
                raise InputError(f"{path}: PyAV has no decoder for this clip. Decode it to Y4M first.")
            stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", threads
            with closing(_intact(path, container.decode(stream))) as frames:
                yield Clip(path, frames, Fraction(stream.sample_aspect_ratio or 1))


def _intact(path: Path, frames: Iterator[VideoFrame]) -> Generator[VideoFrame, None, None]:
    with _explaining(path):
        for number, frame in enumerate(frames, 1):
            if frame.is_corrupt:
                raise InputError(f"{path}: frame {number} is damaged. Encode or copy the clip again.")
            yield frame


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{path}: cannot read the clip ({error.strerror}). Check the path, and that the file is whole."
        ) from error


def _upright_filters(frame: VideoFrame) -> list[str]:
    """Phones store a clip as it was shot, with a matrix that turns it. Encoders often apply the matrix."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return []
    (a, b), (c, d) = np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2]
    needed = {"transpose": abs(b) > abs(a), "hflip": a + c < 0, "vflip": b + d < 0}
    return [name for name, is_needed in needed.items() if is_needed]
