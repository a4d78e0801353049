"""AVIF. libavif reports the header, from the boxes or else the AV1 stream; imagecodecs codes the pixels."""

import ctypes
import re
import struct
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint8, c_uint16, c_uint32, c_void_p
from functools import cache
from typing import Any

import imagecodecs
import numpy as np

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats import embed
from noticeable.imaging.formats.native import fields, load_library, unusable_library
from noticeable.imaging.image import Image, Primaries, Samples
from noticeable.imaging.limits import SHORTEST_SIDE, check_size, check_still
from noticeable.imaging.samples import quantise, stretch
from noticeable.imaging.tags import CICP_UNSPECIFIED, HDR_CICP_TRANSFERS, Meaning, from_cicp, to_cicp
from noticeable.support.errors import InputError

LOSSLESS = 100
DEPTHS = (8, 10, 12)

_NO_MATRIX, _BT601_MATRIX, _BT2020_MATRIX = 0, 6, 9
_LONGEST_SIDE = 32_768
_CROP, _ROTATE, _MIRROR = 2, 4, 8


class _Header(ctypes.Structure):
    """The start of `avifImage`, which is fixed throughout libavif 1."""

    _fields_ = (
        *fields(c_uint32, "width height depth yuv_format yuv_range chroma_position"),
        ("planes", c_void_p * 3),
        ("row_bytes", c_uint32 * 3),
        ("owns_planes", c_int),
        ("alpha_plane", c_void_p),
        *fields(c_uint32, "alpha_row_bytes owns_alpha alpha_premultiplied"),
        ("icc", c_void_p),
        ("icc_size", c_size_t),
        *fields(c_uint16, "primaries transfer matrix max_cll max_pall"),
        ("transforms", c_uint32),
        ("pixel_aspect", c_uint32 * 2),
        ("clean_aperture", c_uint32 * 8),
        *fields(c_uint8, "quarter_turns mirror_axis"),
    )


class _Decoder(ctypes.Structure):
    """The start of `avifDecoder`."""

    _fields_ = (
        *fields(c_int, "codec threads source progressive incremental ignore_exif ignore_xmp"),
        *fields(c_uint32, "size_limit dimension_limit count_limit strict_flags"),
        ("image", POINTER(_Header)),
        *fields(c_int, "image_index image_count"),
    )


@cache
def _libavif() -> ctypes.CDLL:
    library = load_library(
        "_avif",
        {
            "avifVersion": (c_char_p, []),
            "avifCodecVersions": (None, [c_char_p]),
            "avifResultToString": (c_char_p, [c_int]),
            "avifDecoderCreate": (POINTER(_Decoder), []),
            "avifDecoderDestroy": (None, [c_void_p]),
            "avifDecoderSetIOMemory": (c_int, [c_void_p, c_char_p, c_size_t]),
            "avifDecoderParse": (c_int, [c_void_p]),
            "avifCropRectFromCleanApertureBox": (c_int, [c_void_p, c_void_p, c_uint32, c_uint32, c_void_p]),
        },
    )
    if not library.avifVersion().startswith(b"1."):
        raise unusable_library()
    return library


def decode(data: bytes) -> Image:
    header, profile = _parse(data)
    samples = stretch(imagecodecs.avif_decode(data, numthreads=1), (1 << header.depth) - 1)
    return assemble(_transform(samples, header), _colour_tag(header, profile))


def encode(image: Image, bits: int, *, quality: int = LOSSLESS, speed: int = 6) -> bytes:
    """4:4:4 at full range. Alpha is always lossless."""
    if bits not in DEPTHS:
        raise InputError(f"AVIF holds 8, 10 or 12 bits, not {bits}. Use fewer, or PNG or JPEG XL.")
    primaries, transfer = (CICP_UNSPECIFIED, CICP_UNSPECIFIED) if image.profile else to_cicp(image.colour)
    usual_matrix = _BT2020_MATRIX if image.colour.primaries is Primaries.BT2020 else _BT601_MATRIX
    encoded = _encode_samples(
        quantise(image.samples, bits),
        level=quality,
        codec="aom",
        speed=speed,
        bitspersample=bits,
        pixelformat="yuv444",
        primaries=primaries,
        transfer=transfer,
        matrix=_NO_MATRIX if quality == LOSSLESS else usual_matrix,
        numthreads=1,
    )
    return embed.in_avif(encoded, image.profile)


def _encode_samples(samples: Samples, **options: Any) -> bytes:
    try:
        return bytes(imagecodecs.avif_encode(samples, **options))
    except imagecodecs.AvifError as error:
        if "memory" in str(error).lower():
            raise MemoryError from error
        raise


def av1_versions() -> str:
    """The AV1 libraries inside libavif, whose versions shape an encode more than its own does."""
    versions = ctypes.create_string_buffer(256)
    try:
        _libavif().avifCodecVersions(versions)
    except InputError:
        return "an unknown aom"
    return versions.value.decode()


def _parse(data: bytes) -> tuple[_Header, bytes]:
    library = _libavif()
    decoder = library.avifDecoderCreate()
    try:
        # Common writers break the strict rules harmlessly.
        decoder.contents.strict_flags = 0
        failure = library.avifDecoderSetIOMemory(decoder, data, len(data)) or library.avifDecoderParse(
            decoder
        )
        if failure:
            # libavif has limits of its own, past which it says only that parsing failed.
            for extent in re.findall(rb"ispe\0{4}(.{8})", data, re.DOTALL):
                sides = (max(side, SHORTEST_SIDE) for side in struct.unpack(">II", extent))
                check_size(*sides, longest_side=_LONGEST_SIDE)
            raise ValueError(library.avifResultToString(failure).decode())
        header = _Header.from_buffer_copy(decoder.contents.image.contents)
        check_size(header.width, header.height)
        check_still(decoder.contents.image_count)
        return header, ctypes.string_at(header.icc, header.icc_size) if header.icc_size else b""
    finally:
        library.avifDecoderDestroy(decoder)


def _colour_tag(header: _Header, profile: bytes) -> Meaning | bytes:
    """A profile comes first, unless it is the SDR stand-in for a complete HDR tag."""
    is_hdr = header.transfer in HDR_CICP_TRANSFERS and header.primaries != CICP_UNSPECIFIED
    return profile if profile and not is_hdr else from_cicp(header.primaries, header.transfer)


def _transform(samples: Samples, header: _Header) -> Samples:
    """Crop, rotate, then mirror. The standard has these boxes overrule any EXIF orientation."""
    if header.transforms & _CROP:
        rectangle, diagnostics = (c_uint32 * 4)(), ctypes.create_string_buffer(256)
        if not _libavif().avifCropRectFromCleanApertureBox(
            rectangle, header.clean_aperture, header.width, header.height, diagnostics
        ):
            raise ValueError(diagnostics.value.decode())
        left, top, width, height = rectangle
        check_size(width, height)
        samples = samples[top : top + height, left : left + width]
    if header.transforms & _ROTATE:
        samples = np.rot90(samples, header.quarter_turns)
    if header.transforms & _MIRROR:
        samples = samples[:, ::-1] if header.mirror_axis else samples[::-1]
    return samples
