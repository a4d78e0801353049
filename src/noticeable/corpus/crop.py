"""Cutting an image down to the detailed part that a study shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noticeable.imaging.convert import flatten, to_srgb8
from noticeable.imaging.read import read_image
from noticeable.support.errors import InputError
from noticeable.support.strict import StrictModel

SMALLEST_SIDE = 8
Side = Annotated[int, Field(ge=SMALLEST_SIDE, le=8192)]

# Window positions are tried on a grid of about this many steps per crop side.
_STEPS_PER_SIDE = 32


class ImageSettings(StrictModel):
    crop: tuple[Side, Side] = Field(
        default=(640, 512), description="Width and height in pixels. Two crops stand side by side, unscaled."
    )
    background: float = Field(
        default=1.0, ge=0, le=1, description="The grey behind transparent parts: 0 is black, 1 is white."
    )


@dataclass(frozen=True)
class Crop:
    pixels: NDArray[np.uint8]
    left: int
    top: int


def cut_reference(path: Path, settings: ImageSettings) -> Crop:
    """The opaque 8-bit sRGB crop that is encoded, scored and shown as the original."""
    image = read_image(path)
    if image.colour.is_hdr:
        raise InputError(f"{path}: an HDR image, and studies show SDR only. Supply an SDR rendition.")
    pixels = to_srgb8(flatten(image, settings.background))
    rows, columns = busiest_window(_detail(pixels), *settings.crop)
    return Crop(np.ascontiguousarray(pixels[rows, columns]), columns.start, rows.start)


def busiest_window(activity: NDArray[np.uint8], width: int, height: int) -> tuple[slice, slice]:
    """The rows and columns of the window with the most activity; among equals, the most central."""
    tops, lefts = _starts(activity.shape[0], height), _starts(activity.shape[1], width)
    totals = np.zeros((len(tops), len(lefts)), dtype=np.int64)
    running = np.zeros(activity.shape[1] + 1, dtype=np.int64)
    for row, top in enumerate(tops):
        np.cumsum(activity[top : top + height].sum(axis=0, dtype=np.uint32), out=running[1:])
        totals[row] = running[np.minimum(lefts + width, activity.shape[1])] - running[lefts]
    best_row, best_column = np.unravel_index(totals.argmax(), totals.shape)
    top, left = int(tops[best_row]), int(lefts[best_column])
    return slice(top, top + height), slice(left, left + width)


def _starts(length: int, window: int) -> NDArray[np.intp]:
    last = max(length - window, 0)
    starts = np.append(np.arange(0, last, max(window // _STEPS_PER_SIDE, 1)), last)
    return starts[np.argsort(np.abs(2 * starts - last), kind="stable")]


def _detail(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel's step from its neighbours, capped so that wide texture beats a few hard edges."""
    detail = np.zeros(pixels.shape[:2], dtype=np.uint8)
    for channel in range(3):
        plane = np.ascontiguousarray(pixels[..., channel])
        here = plane[1:, 1:]
        for neighbour in (plane[:-1, 1:], plane[1:, :-1]):
            detail[1:, 1:] += np.minimum(np.maximum(here, neighbour) - np.minimum(here, neighbour), 32)
    return detail
