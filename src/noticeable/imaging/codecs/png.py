"""The smallest PNG that holds an image exactly: libpng filters the rows, and libdeflate packs them."""

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import png
from noticeable.imaging.image import Image, Samples
from noticeable.imaging.samples import at_depth, contiguous
from noticeable.imaging.write import DEPTHS, profile_to_embed

_PALETTE = 3
_FILTERS = (imagecodecs.PNG.FILTER.NONE, imagecodecs.PNG.FILTER.ALL)
_USUAL_LEVEL, _BEST_LEVEL = 6, 12

# The chunks that come before the pixels, and rows for libpng to filter.
_Layout = tuple[dict[bytes, bytes], Samples]


class Png(Codec):
    name = extension = "png"
    title = "PNG"
    qualities = range(0)
    lossless_efforts = (_USUAL_LEVEL, _BEST_LEVEL)
    depths = DEPTHS
    keeps_hdr = keeps_alpha = True

    def describe(self) -> str:
        return f"{imagecodecs.png_version()} with {imagecodecs.deflate_version()}"

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        raise ValueError("PNG has no lossy mode")

    def _encode_lossless(self, image: Image, bits: int, effort: int) -> bytes:
        samples, tags = at_depth(image.samples, bits), png.colour_chunks(image, profile_to_embed(image))
        # Colour tags describe RGB, so a tagged image stays that.
        is_grey = not tags and bool((samples[..., 1:3] == samples[..., :1]).all())
        layouts = [_indexed(image, samples, tags)] if bits == 8 else []
        if is_grey:
            samples = contiguous(samples[..., 2:])
        if is_grey or not any(layouts):
            layouts.append((png.direct_chunks(samples, bits) | tags, samples))
        files = (
            png.whole_file(chunks, _packed(rows, row_filter, effort))
            for chunks, rows in filter(None, layouts)
            for row_filter in _FILTERS
        )
        return min(files, key=len)


def _indexed(image: Image, samples: Samples, tags: dict[bytes, bytes]) -> _Layout | None:
    """None for more than 256 colours."""
    picture = Pillow.fromarray(samples)
    if picture.getcolors(256) is None:
        return None
    # Alpha is the highest byte, so see-through colours come first, and `tRNS` can stop after them.
    codes = np.asarray(picture.convert("RGBA")).view("<u4")[..., 0]
    palette = np.unique(codes)
    colours = palette.view(np.uint8).reshape(-1, 4)
    depth = next(depth for depth in (1, 2, 4, 8) if len(palette) <= 1 << depth)
    chunks = (
        png.header_chunk(image.width, image.height, depth, _PALETTE)
        | tags
        | {b"PLTE": colours[:, :3].tobytes()}
    )
    if opacities := colours[colours[:, 3] < 255, 3].tobytes():
        chunks[b"tRNS"] = opacities
    return chunks, _in_bytes(np.searchsorted(palette, codes).astype(np.uint8), depth)


def _in_bytes(indices: NDArray[np.uint8], depth: int) -> NDArray[np.uint8]:
    each = 8 // depth
    padded = np.pad(indices, ((0, 0), (0, -indices.shape[1] % each)))
    rows = padded[:, ::each]
    for place in range(1, each):
        rows = (rows << np.uint8(depth)) | padded[:, place::each]
    return np.ascontiguousarray(rows)


def _packed(rows: Samples, row_filter: int, level: int) -> bytes:
    filtered = png.pixel_stream(bytes(imagecodecs.png_encode(rows, level=0, filter=row_filter)))
    return bytes(imagecodecs.deflate_encode(filtered, level=level, raw=False))
