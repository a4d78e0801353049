"""Reading, writing and converting single images."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging import write
from noticeable.imaging.convert import to_colour
from noticeable.imaging.image import REC2100_HLG, REC2100_PQ, Image
from noticeable.imaging.read import from_array, read_image
from noticeable.imaging.tone_map import tone_map
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.imaging.writable import Writable, writable
from noticeable.support.errors import InputError, unknown_name
from noticeable.workflows.score import difference_map

__all__ = ["Viewing", "convert", "read_image", "write_difference_maps", "write_image"]

_HDR = {"pq": REC2100_PQ, "hlg": REC2100_HLG}
# A difference of 1, where Butteraugli says that it starts to show, is a quarter of the way up the colours.
_LARGEST_DIFFERENCE_SHOWN = 4.0


def convert(
    source: str | Path,
    target: str | Path,
    *,
    to: str | None = None,
    bits: int | None = None,
    viewing: Viewing = DEFAULT_VIEWING,
    luminance_scale: float | None = None,
) -> dict[str, Any]:
    """Write `source` as a lossless PNG, AVIF or JPEG XL, and describe what was written.

    `to` is "pq" or "hlg" for Rec. 2100, or "sdr" for the tone map. Without it, the colour stays.
    """
    if to not in (None, "sdr", *_HDR):
        raise InputError(unknown_name("colour", str(to), [*_HDR, "sdr"]))
    if Path(target).exists() and Path(source).exists() and Path(target).samefile(source):
        raise InputError(f"{target}: it is the input. Give the result another name.")
    image = read_image(source, luminance_scale=luminance_scale)
    if to is not None:
        changed = tone_map(image, viewing) if to == "sdr" else to_colour(image, _HDR[to], white=viewing.white)
        image = replace(changed, luminance_scale=image.luminance_scale)
    written = _write(image, target, bits)
    colour, has_profile = written.image.colour, written.image.profile is not None
    return {
        "path": str(target),
        "primaries": "icc" if has_profile else str(colour.primaries),
        "transfer": "icc" if has_profile else str(colour.transfer),
        "bits": written.bits,
        "luminance_scale": image.luminance_scale,
    }


def write_image(image: Image | NDArray[Any], path: str | Path, *, bits: int | None = None) -> None:
    """Write a lossless PNG, AVIF or JPEG XL, by the extension. `bits` defaults to what the image needs."""
    _write(image if isinstance(image, Image) else from_array(image), path, bits)


def _write(image: Image, path: str | Path, bits: int | None) -> Writable:
    """Colour that was converted on reading is written as its file had it, since sRGB would clip it."""
    if image.stored and not image.colour.is_hdr:
        source = writable(image)
        image, bits = source.image, bits or source.bits
        if source.note:
            logging.getLogger(__name__).warning("%s: %s.", path, source.note)
    write.write_image(image, path, bits=bits)
    return Writable(image, write.checked_depth(image, bits))


def write_difference_maps(
    original: Path, encodes: Sequence[Path], folder: Path, luminance_scale: float | None
) -> list[Path]:
    """A picture of Butteraugli's differences for each encode, all on one colour scale."""
    from matplotlib import colormaps

    paths = [folder / f"{path.name}.butteraugli.png" for path in encodes]
    if len(set(paths)) < len(set(encodes)):
        raise InputError("--maps names each map after its encode, and two share a name. Score those apart.")
    for encode, path in zip(encodes, paths, strict=True):
        differences = difference_map(original, encode, luminance_scale=luminance_scale)
        colours = colormaps["inferno"](differences / _LARGEST_DIFFERENCE_SHOWN, bytes=True)
        write_image(Image(np.asarray(colours[..., :3], np.uint8)), path)
    return paths
