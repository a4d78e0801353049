"""What every codec offers."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.samples import require_rgb8
from noticeable.support.errors import InputError

Pixels = NDArray[np.uint8]


class Codec(ABC):
    """A lossy codec for 8-bit sRGB with one dial: an integer quality, where higher is better.

    Encoding is deterministic, uses one thread and releases the GIL.
    """

    name: str
    title: str
    lowest_quality: int
    highest_quality: int
    default_qualities: tuple[int, int, int]
    """Barely visible, visible and obvious, on typical non-photographic content."""
    longest_side: int
    settings: Mapping[str, Any]
    """All that the encoder is told besides the quality. Libraries change their defaults."""

    def encode(self, pixels: Pixels, quality: int) -> bytes:
        lowest, highest = self.lowest_quality, self.highest_quality
        if not isinstance(quality, numbers.Integral) or not lowest <= quality <= highest:
            raise InputError(
                f"{self.title} has no quality {quality!r}. Use a whole number from {lowest} to {highest}."
            )
        pixels = require_rgb8(pixels)
        if max(pixels.shape) > self.longest_side:
            raise InputError(
                f"{self.title} cannot hold an image of {pixels.shape[1]}×{pixels.shape[0]}. "
                f"Crop it to {self.longest_side} pixels a side."
            )
        return bytes(self._encode(pixels, int(quality)))

    @abstractmethod
    def decode(self, data: bytes) -> Pixels:
        """The pixels of something that `encode` made. Other files go through `read_image`."""

    def describe(self) -> str:
        """The library versions and fixed settings, to record with each encode."""
        settings = ", ".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{self._library()} (imagecodecs {imagecodecs.__version__}): {settings}"

    @abstractmethod
    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray: ...

    @abstractmethod
    def _library(self) -> str: ...
