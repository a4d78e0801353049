"""The pixels that a study shows and scores, and their lossless files."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from noticeable.imaging import transfer
from noticeable.imaging.convert import flatten, to_colour, to_srgb8
from noticeable.imaging.image import REC2100_PQ, Image
from noticeable.imaging.limits import SHORTEST_SIDE
from noticeable.imaging.read import decode_image
from noticeable.imaging.samples import at_depth
from noticeable.imaging.write import encode_png
from noticeable.support.errors import InputError
from noticeable.support.strict import StrictModel

Side = Annotated[int, Field(ge=SHORTEST_SIDE, le=8192)]


class ImageSettings(StrictModel):
    crop: tuple[Side, Side] = Field(
        default=(640, 512), description="Width and height in pixels. Two crops stand side by side, unscaled."
    )
    background: float = Field(
        default=1.0, ge=0, le=1, description="The grey behind transparent parts: 0 is black, 1 is white."
    )
    range: Literal["sdr", "hdr"] = Field(default="sdr", description="sdr (8-bit sRGB) or hdr (Rec. 2100 PQ).")
    hdr_bits: Literal[10, 12] = Field(default=10, description="The depth at which HDR is encoded.")
    luminance_scale: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        default="auto", description='The cd/m² of the value 1 in EXR and Radiance files; "auto" fits each.'
    )

    @property
    def is_hdr(self) -> bool:
        return self.range == "hdr"

    @property
    def bits(self) -> int:
        return self.hdr_bits if self.is_hdr else 8

    @property
    def given_scale(self) -> float | None:
        return None if self.luminance_scale == "auto" else self.luminance_scale


@dataclass(frozen=True)
class Frame:
    """A PNG, named by its content, so that equal pixels get equal names."""

    stimulus: str
    png: bytes
    held: Image | None = field(default=None, compare=False, repr=False)
    """The PNG's pixels, where they were at hand and will be wanted again."""

    def image(self) -> Image:
        return self.held or decode_image(self.png)

    def holding(self, image: Image) -> Self:
        return replace(self, held=image)

    def __reduce__(self) -> tuple[type[Self], tuple[str, bytes]]:
        """Only the PNG goes to another machine."""
        return type(self), (self.stimulus, self.png)


def frame_of(shown: Image) -> Frame:
    digest = hashlib.sha256(f"{'pq16' if shown.colour.is_hdr else 'srgb8'} {shown.pixels.shape}".encode())
    digest.update(np.ascontiguousarray(shown.pixels, shown.pixels.dtype.newbyteorder("<")).data)
    return Frame(digest.hexdigest(), encode_png(shown))


def as_shown(image: Image, settings: ImageSettings, *, hdr_bits: int = 16) -> Image:
    """Opaque, and 8-bit sRGB or Rec. 2100 PQ as the study is. One never becomes the other."""
    if image.colour.is_hdr and not settings.is_hdr:
        raise InputError("an HDR image, and this study is SDR. Give HDR images a study of their own.")
    if settings.is_hdr and not image.colour.is_hdr:
        raise InputError(
            "an SDR or untagged image, and this study is HDR. Check that it kept its colour tags."
        )
    if not settings.is_hdr:
        return Image(to_srgb8(flatten(image, settings.background)))
    grey = transfer.srgb_to_linear(np.array(settings.background)) * transfer.HDR_WHITE_NITS
    opaque = flatten(to_colour(image, REC2100_PQ), float(transfer.nits_to_pq(grey)))
    return Image(at_depth(opaque.pixels, hdr_bits), REC2100_PQ)
