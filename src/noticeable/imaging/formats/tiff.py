"""TIFF, through tifffile."""

import io
import logging
import struct
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats.orientation import ORIENTATION_TAG, upright
from noticeable.imaging.image import Image, Samples
from noticeable.imaging.limits import MOST_PIXELS, check_size
from noticeable.imaging.samples import at_depth, full_scale, stretch, to_unit
from noticeable.support.errors import InputError

_COLOUR_CHANNELS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_INK_SET_TAG, _CMYK_INKS = 332, 1
_EXPORT = "Export it as RGB with 8 or 16 bits."

# With no handler, its remarks on a damaged file would be printed ahead of our one message.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def decode(data: bytes) -> Image:
    with TiffFile(io.BytesIO(data)) as file:
        page = _only_page(file)
        check_size(page.imagewidth, page.imagelength)
        if page.tilewidth * page.tilelength > MOST_PIXELS:
            raise ValueError("its tiles are larger than any image that can be read")
        _check_complete(page, data)
        _check_supported(page)
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        stored = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        samples = upright(_samples(page, stored), page.tags.valueof(ORIENTATION_TAG, 1))
        is_cmyk = page.photometric == PHOTOMETRIC.SEPARATED
        bits = 8 if stored.dtype == np.uint8 and samples.dtype.kind == "f" else None
        return assemble(samples, page.iccprofile or None, cmyk=is_cmyk, bits=bits)


def _only_page(file: TiffFile) -> TiffPage:
    pages = [page for frame in file.pages if not (page := frame.aspage()).is_reduced]
    if not file.pages:
        raise EOFError("it has no pages")
    if len(pages) != 1 or pages[0].imagedepth > 1 or (file.imagej_metadata or {}).get("images", 1) > 1:
        held = "several pages" if pages else "only a preview, as camera raw files do"
        raise InputError(f"it holds {held}. Save the picture that you want as a file of its own.")
    return pages[0]


def _check_complete(page: TiffPage, data: bytes) -> None:
    """tifffile would skip a tag that it cannot read, the profile included, and leave a strip black."""
    (tag_count,) = struct.unpack_from(page.parent.tiff.tagnoformat, data, page.offset)
    if len(page.tags) < tag_count:
        raise ValueError("one of its tags cannot be read")
    extents = zip(page.dataoffsets, page.databytecounts, strict=True)
    if sum(start > 0 and 0 < size <= len(data) - start for start, size in extents) < np.prod(page.chunked):
        raise EOFError("part of the picture is missing")


def _check_supported(page: TiffPage) -> None:
    channels = _COLOUR_CHANNELS.get(page.photometric)
    # Only the JPEG decoder turns YCbCr into RGB, and only when the channels are interleaved.
    is_decoded_to_rgb = page.compression == COMPRESSION.JPEG and page.shaped[0] == 1
    if (
        channels is None
        or (page.photometric == PHOTOMETRIC.YCBCR and not is_decoded_to_rgb)
        or page.tags.valueof(_INK_SET_TAG, _CMYK_INKS) != _CMYK_INKS
    ):
        name = getattr(page.photometric, "name", page.photometric)
        raise InputError(f"its colour model ({name}) is not supported. {_EXPORT}")
    if page.samplesperpixel not in (channels, channels + 1):
        raise InputError(
            f"it has {page.samplesperpixel} channels, which are not a colour and alpha. {_EXPORT}"
        )
    if page.dtype is None or page.dtype.kind not in "buf" or not isinstance(page.bitspersample, int):
        raise InputError(f"its samples are signed or of an unusual type. {_EXPORT}")
    if page.dtype.kind == "f" and not page.iccprofile:
        raise InputError(
            "it has floating-point samples and no ICC profile to say whether they are linear. "
            "Embed one, or export it with 16-bit integers."
        )


def _samples(page: TiffPage, stored: NDArray[Any]) -> Samples:
    """Grey, RGB or CMYK at full scale, then straight alpha if the file has alpha."""
    channels = _COLOUR_CHANNELS[page.photometric]
    extra = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNASSALPHA
    if extra == EXTRASAMPLE.UNSPECIFIED:
        stored = stored[..., :channels]
    if page.photometric == PHOTOMETRIC.PALETTE:
        return _from_palette(page, stored)
    samples: NDArray[Any]
    if stored.dtype.kind == "f":
        samples = stored.astype(np.float32)
    else:
        samples = stretch(stored, (1 << page.bitspersample) - 1)
    if extra == EXTRASAMPLE.ASSOCALPHA:
        samples = to_unit(samples)
        colours, alpha = samples[..., :channels], samples[..., channels:]
        np.divide(colours, alpha, out=colours, where=alpha > 0)
        if stored.dtype.kind != "f":
            np.minimum(colours, 1, out=colours)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] = full_scale(samples) - samples[..., 0]
    return samples


def _from_palette(page: TiffPage, stored: NDArray[Any]) -> Samples:
    if page.colormap is None or EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        raise InputError(f"its palette is missing, or comes with premultiplied alpha. {_EXPORT}")
    palette = page.colormap.T
    # The entries have 16 bits, but writers put 8-bit values in the low byte, the high byte or both.
    high, low = palette >> 8, palette & 0xFF
    if not high.any():
        palette = low.astype(np.uint8)
    elif not low.any() or (low == high).all():
        palette = high.astype(np.uint8)
    samples: Samples = palette[stored[..., 0].astype(np.intp)]
    if stored.shape[2] > 1:
        alpha = stretch(stored[..., 1], (1 << page.bitspersample) - 1)
        bits = 8 * max(samples.itemsize, alpha.itemsize)
        samples = cast(Samples, np.dstack([at_depth(samples, bits), at_depth(alpha, bits)]))
    return samples
