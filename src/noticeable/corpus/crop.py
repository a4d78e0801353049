"""Cutting an image down to the detailed part that a study shows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from noticeable.corpus.frames import ImageSettings, as_shown
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.samples import round_to_uint8, strips
from noticeable.support.errors import InputError

# Window positions are tried on a grid of about this many steps per crop side.
_STEPS_PER_SIDE = 32


@dataclass(frozen=True)
class Crop:
    image: Image
    left: int
    top: int
    luminance_scale: float | None


def cut_reference(path: Path, settings: ImageSettings, corner: tuple[int, int] | None = None) -> Crop:
    """The crop that is encoded, scored and shown as the original: the most detailed, or that at `corner`."""
    source = read_image(path, luminance_scale=settings.given_scale)
    try:
        return _cut(source, settings, corner)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise InputError(f"{path}: there is not enough memory to crop it. Scale it down.") from None


def _cut(source: Image, settings: ImageSettings, corner: tuple[int, int] | None) -> Crop:
    whole, (width, height) = as_shown(source, settings, hdr_bits=settings.hdr_bits), settings.crop
    spare_width, spare_height = max(whole.width - width, 0), max(whole.height - height, 0)
    if corner is None and (spare_width or spare_height):
        rows, columns = busiest_window(detail(whole), width, height)
    else:
        left, top = map(min, corner or (0, 0), (spare_width, spare_height))
        rows, columns = slice(top, top + height), slice(left, left + width)
    image = Image(whole.pixels[rows, columns].copy(), whole.colour)
    return Crop(image, columns.start, rows.start, source.luminance_scale)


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


def detail(image: Image) -> NDArray[np.uint8]:
    """Each pixel's step from its neighbours, capped so that wide texture beats a few hard edges."""
    steps = np.zeros((image.height, image.width), dtype=np.uint8)
    for rows in strips(image.pixels):
        # With the row below, whose steps these are.
        pixels = round_to_uint8(image.pixels[rows.start : rows.stop + 1])
        here = pixels[1:, 1:]
        each = np.zeros_like(here)
        for neighbour in (pixels[:-1, 1:], pixels[1:, :-1]):
            each += (np.maximum(here, neighbour) - np.minimum(here, neighbour)).clip(0, 32)
        steps[rows.start + 1 : rows.stop + 1, 1:] = each[..., 0] + each[..., 1] + each[..., 2]
    return steps
