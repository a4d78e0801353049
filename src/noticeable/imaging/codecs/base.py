"""What every codec offers."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Sequence

from noticeable.imaging.image import Image
from noticeable.imaging.read import decode_image
from noticeable.imaging.write import checked_depth
from noticeable.support.errors import InputError


class Codec(ABC):
    """A codec with one dial, a whole number. Encoding uses one thread and releases the GIL."""

    name: str
    title: str
    extension: str
    qualities: range
    """The dial's settings, from the worst to the best. All are lossy."""
    lossless_efforts: tuple[int, ...] = ()
    """How hard its lossless mode can try: the usual effort, then any that is much slower."""
    default_qualities: tuple[int, ...] = ()
    """Barely visible, visible and obvious, on typical non-photographic content."""
    longest_side: int = 1 << 30
    depths: tuple[int, ...] = (8,)
    keeps_hdr: bool = False
    keeps_alpha: bool = False

    def encode(self, image: Image, quality: int, *, bits: int | None = None) -> bytes:
        """`bits` is the depth to encode at: by default, the image's own."""
        if not isinstance(quality, numbers.Integral) or quality not in self.qualities:
            raise InputError(f"{self.title} has no quality {quality!r}. Use {self.quality_range}.")
        return self._encode(image, self._depth(image, bits), int(quality))

    def encode_lossless(self, image: Image, effort: int, *, bits: int | None = None) -> bytes:
        if effort not in self.lossless_efforts:
            raise InputError(f"{self.title} has no lossless mode of effort {effort!r}.")
        return self._encode_lossless(image, self._depth(image, bits), effort)

    def obstacle(self, image: Image, bits: int) -> str | None:
        """What would be lost or refused, if anything."""
        if image.colour.is_hdr and not self.keeps_hdr:
            return "HDR"
        if bits not in self.depths:
            return f"{bits} bits"
        if image.alpha is not None and not self.keeps_alpha:
            return "transparency"
        if max(image.width, image.height) > self.longest_side:
            return f"an image of {image.width}×{image.height}. Crop it to {self.longest_side} pixels a side"
        return None

    def decode(self, data: bytes, original: Image) -> Image:
        """The picture in what `encode` made of `original`."""
        return decode_image(data)

    @property
    def distinct_qualities(self) -> Sequence[int]:
        """Those worth a search's while: none gives the same file as the one before."""
        return self.qualities

    @property
    def quality_range(self) -> str:
        return f"a whole number from {min(self.qualities)} to {max(self.qualities)}"

    @abstractmethod
    def describe(self) -> str:
        """The library versions and fixed settings, to record with each encode."""

    @abstractmethod
    def _encode(self, image: Image, bits: int, quality: int) -> bytes: ...

    def _encode_lossless(self, image: Image, bits: int, effort: int) -> bytes:
        """For codecs with `lossless_efforts`."""
        raise NotImplementedError

    def _depth(self, image: Image, bits: int | None) -> int:
        bits = checked_depth(image, bits)
        if obstacle := self.obstacle(image, bits):
            raise InputError(f"{self.title} cannot hold {obstacle}.")
        return bits
