"""JPEG AIC-3's boosting of a reference's images: a zoom into its detail, with the error amplified."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import Image as Pillow

from noticeable.corpus.crop import busiest_window, detail
from noticeable.corpus.flash import FlashCheck
from noticeable.corpus.frames import Frame, frame_of
from noticeable.imaging.image import Image
from noticeable.imaging.samples import quantise, to_unit
from noticeable.tables.names import ORIGINAL


@dataclass(frozen=True)
class Boosted:
    frames: dict[str, Frame]
    width: int
    height: int
    flashing: set[str]
    """The conditions whose flicker would exceed the flash thresholds."""


def boost_reference(plain: Mapping[str, Frame], *, zoom: int, amplification: float) -> Boosted:
    """`plain` has a frame for each condition, the original included."""
    original = plain[ORIGINAL].image()
    window = busiest_window(detail(original), original.width // zoom, original.height // zoom)
    boosted_original = boost(original, original, window, zoom, amplification)
    frames, check = {ORIGINAL: frame_of(boosted_original)}, FlashCheck(boosted_original)
    for condition in sorted(plain.keys() - {ORIGINAL}):
        image = boost(original, plain[condition].image(), window, zoom, amplification)
        frames[condition] = frame_of(image)
        check.add(condition, image)
    return Boosted(frames, boosted_original.width, boosted_original.height, check.failing())


def boost(
    original: Image, encode: Image, window: tuple[slice, slice], zoom: int, amplification: float
) -> Image:
    pristine = to_unit(original.pixels[window])
    amplified = np.clip(
        pristine + np.float32(amplification) * (to_unit(encode.pixels[window]) - pristine), 0, 1
    )
    size = (amplified.shape[1] * zoom, amplified.shape[0] * zoom)
    # A plane at a time, since Pillow holds colour in 8 bits only.
    planes = [Pillow.fromarray(amplified[..., at]).resize(size, Pillow.Resampling.LANCZOS) for at in range(3)]
    return Image(
        quantise(np.dstack([*map(np.asarray, planes)]), 8 * original.pixels.itemsize), original.colour
    )
