"""Two clips to pairs of frames that libvmaf can compare."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import cast

import numpy as np
from av import VideoFrame

from noticeable.imaging.gamut import apply_matrix
from noticeable.imaging.image import Image, Transfer
from noticeable.imaging.viewing import DEFAULT_VIEWING
from noticeable.metrics.buffers import Floats
from noticeable.metrics.signals import Signal, to_signal
from noticeable.metrics.vmaf.frames import Clip, Form
from noticeable.metrics.vmaf.images import as_frame, samples_of
from noticeable.support.errors import InputError

# Ladders round their sizes: 854×480 and 848×480 both stand for 16:9.
_SHAPE_TOLERANCE = 0.01

# BT.2100's narrow-range Y′CbCr at 16 bits.
_ZEROS, _SPANS = 256 * np.array([[16, 128, 128], [219, 224, 224]], np.float32)
_TO_RGB = np.array([[1, 0, 1.4746], [1, -0.164553, -0.571353], [1, 1.8814, 0]])


def paired_frames(original: Clip, encoded: Clip, threads: int) -> Iterator[tuple[VideoFrame, VideoFrame]]:
    """The frames in order, with the original's size, range and matrix, and the greater of the depths."""
    clips = original, encoded
    _check_sizes(*clips)
    if any(clip.hdr and clip.hdr.transfer is Transfer.HLG for clip in clips):
        streams = [_as_pq(clip, original, threads) for clip in clips]
    else:
        streams = [clip.converted(_common_form(*clips), threads) for clip in clips]
    for number, (first, second) in enumerate(zip_longest(*streams)):
        if first is None or second is None:
            counts = [
                number + (frame is not None) + sum(1 for _ in clip.frames)
                for frame, clip in zip((first, second), clips, strict=True)
            ]
            raise InputError(
                f"{original.path} has {counts[0]} frames and {encoded.path} has {counts[1]}. "
                "Encode every frame, without trimming or changing the frame rate."
            )
        yield first, second


def _check_sizes(original: Clip, encoded: Clip) -> None:
    across, down = encoded.width / original.width, encoded.height / original.height
    if across == down == 1:
        return
    # A side that keeps its length means a crop, unless the pixels' shape makes up for the other.
    stretches = {float(encoded.pixel_aspect / original.pixel_aspect), 1.0}
    if 1 in (across, down):
        stretches.remove(1)
    same_shape = any(abs(across * stretch / down - 1) <= _SHAPE_TOLERANCE for stretch in stretches)
    if max(across, down) > 1 or not same_shape:
        raise InputError(
            f"{original.path} is {original.width}×{original.height} and {encoded.path} is "
            f"{encoded.width}×{encoded.height}. Encode the whole picture, at its own size or a smaller one "
            "of the same shape."
        )


def _common_form(original: Clip, encoded: Clip) -> Form:
    bits = next((bits for bits in (8, 10, 12) if bits >= max(original.bits, encoded.bits)), 16)
    return Form(
        original.width,
        original.height,
        "yuv420p" if bits == 8 else f"yuv420p{bits}le",
        original.full_range and not original.is_rgb,
        original.matrix or encoded.matrix or ("bt2020" if original.hdr else None),
    )


def _as_pq(clip: Clip, original: Clip, threads: int) -> Iterator[VideoFrame]:
    """Frames by the route that HDR images take."""
    assert clip.hdr is not None
    # FFmpeg's own conversion to RGB is half a percent off, which the transfer curves would magnify.
    form = Form(original.width, original.height, "yuv444p16le", False, "bt2020")
    for frame in clip.converted(form, threads):
        codes = np.dstack([samples_of(plane) for plane in frame.planes])
        image = Image(apply_matrix(_TO_RGB, (codes - _ZEROS) / _SPANS).clip(0, 1), clip.hdr)
        yield as_frame(cast(Floats, to_signal(image, Signal.LUMA, "pq", DEFAULT_VIEWING, bounded=True)))
