"""VMAF of a still image: a clip of one frame, without motion."""

from functools import partial

import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from numpy.typing import NDArray

from noticeable.imaging.samples import strips
from noticeable.metrics.buffers import Floats
from noticeable.metrics.vmaf.libvmaf import MODELS, mean_score

# Limited range at 10 bits.
_BLACK, _NEUTRAL, _WHITE, _TOP = 64, 512, 940, 1023


class Vmaf:
    """libvmaf keeps nothing of one call for the next, so only the original's frame is reused."""

    def __init__(self, original: Floats, *, threads: int, reuse: bool, model: str) -> None:
        self._original, self._threads, self._model = as_frame(original), threads, model

    def __call__(self, encoded: Floats) -> float:
        return mean_score([(self._original, as_frame(encoded))], self._model, self._threads)


vmaf = partial(Vmaf, model=MODELS["vmaf"])
vmaf_neg = partial(Vmaf, model=MODELS["vmaf-neg"])


def as_frame(luma: Floats) -> VideoFrame:
    """A plane with white at 255 as limited-range video. The models do not look at chroma."""
    frame = VideoFrame(luma.shape[1], luma.shape[0], "yuv420p10le")
    codes, *chroma = map(samples_of, frame.planes)
    for plane in chroma:
        plane.fill(_NEUTRAL)
    for rows in strips(luma):
        scaled = luma[rows] * np.float32((_WHITE - _BLACK) / 255)
        scaled += np.float32(_BLACK + 0.5)
        codes[rows] = scaled.clip(0, _TOP, out=scaled)
    return frame


def samples_of(plane: VideoPlane) -> NDArray[np.uint16]:
    """A view of a plane that has more than eight bits."""
    return np.frombuffer(memoryview(plane), "<u2").reshape(plane.height, -1)[:, : plane.width]
