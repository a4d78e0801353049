"""JPEG XL, by libjxl, which also turns the image upright.

The colour of the decoded pixels need not be the colour that was encoded, so one decoder reports both.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.assemble import assemble
from noticeable.imaging.convert import HDR_UNIT_NITS
from noticeable.imaging.formats.jxl_types import DATA_TYPES, BasicInfo, ColourEncoding, PixelFormat
from noticeable.imaging.formats.native import load_library
from noticeable.imaging.gamut import GAMUTS, Gamut
from noticeable.imaging.image import Image, Primaries, Transfer
from noticeable.imaging.limits import check_size, check_still
from noticeable.imaging.samples import at_depth, to_unit
from noticeable.imaging.tags import Meaning, cicp_transfer, from_gamut, power_transfer
from noticeable.imaging.transfer import Curve
from noticeable.support.errors import InputError

_SUCCESS, _NEED_MORE_INPUT, _NEED_BUFFER = 0, 2, 5
_BASIC_INFO, _COLOUR_ENCODING, _FULL_IMAGE = 0x40, 0x100, 0x1000
_OF_ORIGINAL, _OF_PIXELS = 0, 1
_RGB, _GREY = 0, 1
_BLACK_INK_CHANNEL = 4
_DCI_TRANSFER, _GAMMA_TRANSFER = 17, 65535


@cache
def _libjxl() -> ctypes.CDLL:
    return load_library(
        "_jpegxl",
        {
            "JxlDecoderCreate": (c_void_p, [c_void_p]),
            "JxlDecoderDestroy": (None, [c_void_p]),
            "JxlDecoderSubscribeEvents": (c_int, [c_void_p, c_int]),
            "JxlDecoderSetUnpremultiplyAlpha": (c_int, [c_void_p, c_int]),
            "JxlDecoderSetInput": (c_int, [c_void_p, c_char_p, c_size_t]),
            "JxlDecoderProcessInput": (c_int, [c_void_p]),
            "JxlDecoderGetBasicInfo": (c_int, [c_void_p, c_void_p]),
            "JxlDecoderGetExtraChannelInfo": (c_int, [c_void_p, c_size_t, c_void_p]),
            "JxlDecoderGetColorAsEncodedProfile": (c_int, [c_void_p, c_int, c_void_p]),
            "JxlDecoderGetICCProfileSize": (c_int, [c_void_p, c_int, c_void_p]),
            "JxlDecoderGetColorAsICCProfile": (c_int, [c_void_p, c_int, c_void_p, c_size_t]),
            "JxlDecoderSetImageOutBuffer": (c_int, [c_void_p, c_void_p, c_void_p, c_size_t]),
        },
    )


def decode(data: bytes) -> Image:
    with _past_the_header(data) as (decoder, info):
        tag = _colour_tag(decoder, info)
        samples = _read_pixels(decoder, info, _sample_type(decoder, info))
    bits = max(info.bits, info.alpha_bits)
    if bits not in (8, 10, 12):
        return assemble(samples, tag)
    if samples.dtype == np.uint16:
        # Asked for 8 bits, libjxl dithers, in a pattern that changes with its version and moves scores.
        samples = at_depth(samples, bits)
    return assemble(samples, tag, bits=bits)


def icc_profile(data: bytes) -> bytes:
    """The file's colour as an ICC profile, which libjxl makes up if the file has none."""
    with _past_the_header(data) as (decoder, _):
        return _profile(decoder)


@contextmanager
def _past_the_header(data: bytes) -> Iterator[tuple[int, BasicInfo]]:
    library = _libjxl()
    decoder = library.JxlDecoderCreate(None)
    try:
        _check(library.JxlDecoderSubscribeEvents(decoder, _BASIC_INFO | _COLOUR_ENCODING | _FULL_IMAGE))
        _check(library.JxlDecoderSetUnpremultiplyAlpha(decoder, True))
        _check(library.JxlDecoderSetInput(decoder, data, len(data)))
        info = _read_info(decoder)
        _advance(decoder, _COLOUR_ENCODING)
        yield decoder, info
    finally:
        library.JxlDecoderDestroy(decoder)


def _check(status: int, expected: int = _SUCCESS) -> None:
    if status != expected:
        raise ValueError("it ends early" if status == _NEED_MORE_INPUT else "libjxl rejects it")


def _advance(decoder: int, event: int) -> None:
    _check(_libjxl().JxlDecoderProcessInput(decoder), event)


def _read_info(decoder: int) -> BasicInfo:
    _advance(decoder, _BASIC_INFO)
    info = BasicInfo()
    _check(_libjxl().JxlDecoderGetBasicInfo(decoder, ctypes.byref(info)))
    check_size(info.width, info.height)
    for index in range(info.extra_channels):
        # `JxlExtraChannelInfo` starts with the channel's type.
        channel = (c_uint32 * 32)()
        _check(_libjxl().JxlDecoderGetExtraChannelInfo(decoder, index, channel))
        if channel[0] == _BLACK_INK_CHANNEL:
            raise InputError("it is a CMYK JPEG XL, which is not supported. Export it as RGB, or as TIFF.")
    return info


def _encoding(decoder: int, target: int) -> ColourEncoding | None:
    """None where the colour is given by an ICC profile."""
    encoding = ColourEncoding()
    failed = _libjxl().JxlDecoderGetColorAsEncodedProfile(decoder, target, ctypes.byref(encoding))
    return None if failed else encoding


def _profile(decoder: int) -> bytes:
    size = c_size_t()
    _check(_libjxl().JxlDecoderGetICCProfileSize(decoder, _OF_PIXELS, ctypes.byref(size)))
    profile = ctypes.create_string_buffer(size.value)
    _check(_libjxl().JxlDecoderGetColorAsICCProfile(decoder, _OF_PIXELS, profile, size))
    return profile.raw


def _decodes_to_linear_srgb(decoder: int, info: BasicInfo) -> bool:
    """libjxl cannot return a lossy image to its ICC profile, and gives unclipped linear sRGB instead."""
    return not info.uses_original_profile and _encoding(decoder, _OF_ORIGINAL) is None


def _colour_tag(decoder: int, info: BasicInfo) -> Meaning | bytes:
    encoding = _encoding(decoder, _OF_PIXELS)
    if encoding is None:
        return _profile(decoder)
    if encoding.space not in (_RGB, _GREY):
        raise InputError("its colour space is neither RGB nor grey. Export it as sRGB.")
    transfer = _transfer(encoding)
    if transfer is Transfer.LINEAR and info.intensity_target > HDR_UNIT_NITS:
        raise InputError(
            f"it decodes to linear HDR with a peak of {info.intensity_target:.0f} cd/m², which is not "
            "supported. Encode it as Rec. 2100 PQ, with no ICC profile."
        )
    if transfer is Transfer.LINEAR and _decodes_to_linear_srgb(decoder, info):
        # A conversion, so that transparency blends in encoded values as it does in the source image.
        return to_unit
    if encoding.space == _GREY:
        return from_gamut(GAMUTS[Primaries.SRGB], transfer)
    corners = (encoding.red, encoding.green, encoding.blue, encoding.white)
    return from_gamut(Gamut(*((x, y) for x, y in corners)), transfer)


def _transfer(encoding: ColourEncoding) -> Transfer | Curve:
    if encoding.transfer == _GAMMA_TRANSFER:
        return power_transfer(1 / encoding.gamma)
    return power_transfer(2.6) if encoding.transfer == _DCI_TRANSFER else cicp_transfer(encoding.transfer)


def _sample_type(decoder: int, info: BasicInfo) -> type[Any]:
    if info.exponent_bits or info.bits > 16 or _decodes_to_linear_srgb(decoder, info):
        return np.float32
    return np.uint16


def _read_pixels(decoder: int, info: BasicInfo, dtype: type[Any]) -> NDArray[Any]:
    _advance(decoder, _NEED_BUFFER)
    channels = info.colour_channels + bool(info.alpha_bits)
    samples: NDArray[Any] = np.empty((info.height, info.width, channels), dtype)
    layout = ctypes.byref(PixelFormat(channels, DATA_TYPES[dtype]))
    _check(_libjxl().JxlDecoderSetImageOutBuffer(decoder, layout, samples.ctypes.data, samples.nbytes))
    _advance(decoder, _FULL_IMAGE)
    following = _libjxl().JxlDecoderProcessInput(decoder)
    check_still(2 if following == _NEED_BUFFER else 1)
    _check(following)
    return samples
