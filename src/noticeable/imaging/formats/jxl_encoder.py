"""Writing JPEG XL, through libjxl itself: on Python 3.11 its binding would tag HDR as linear BT.709."""

import ctypes
from ctypes import c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from functools import cache

from noticeable.imaging.formats.jxl_types import DATA_TYPES, BasicInfo, ColourEncoding, PixelFormat
from noticeable.imaging.formats.native import load_library
from noticeable.imaging.image import Image, Primaries
from noticeable.imaging.samples import at_depth
from noticeable.imaging.tags import to_cicp

LOSSLESS = 100

_SUCCESS, _NEED_MORE_OUTPUT = 0, 2
_EFFORT = 0
_D65, _RELATIVE_INTENT = 1, 1
# libjxl gives the white point apart, so its P3 has the code that H.273 keeps for cinema.
_PRIMARIES = {Primaries.SRGB: 1, Primaries.BT2020: 9, Primaries.DISPLAY_P3: 11}
_OUTPUT_STEP_BYTES = 1 << 20


@cache
def _libjxl() -> ctypes.CDLL:
    return load_library(
        "_jpegxl",
        {
            "JxlEncoderCreate": (c_void_p, [c_void_p]),
            "JxlEncoderDestroy": (None, [c_void_p]),
            "JxlEncoderInitBasicInfo": (None, [c_void_p]),
            "JxlEncoderSetBasicInfo": (c_int, [c_void_p, c_void_p]),
            "JxlEncoderSetColorEncoding": (c_int, [c_void_p, c_void_p]),
            "JxlEncoderSetICCProfile": (c_int, [c_void_p, c_char_p, c_size_t]),
            "JxlEncoderFrameSettingsCreate": (c_void_p, [c_void_p, c_void_p]),
            "JxlEncoderFrameSettingsSetOption": (c_int, [c_void_p, c_int, c_int64]),
            "JxlEncoderDistanceFromQuality": (c_float, [c_float]),
            "JxlEncoderSetFrameDistance": (c_int, [c_void_p, c_float]),
            "JxlEncoderSetExtraChannelDistance": (c_int, [c_void_p, c_size_t, c_float]),
            "JxlEncoderSetFrameLossless": (c_int, [c_void_p, c_int]),
            "JxlEncoderAddImageFrame": (c_int, [c_void_p, c_void_p, c_void_p, c_size_t]),
            "JxlEncoderCloseInput": (None, [c_void_p]),
            "JxlEncoderProcessOutput": (c_int, [c_void_p, c_void_p, c_void_p]),
        },
    )


def encode(image: Image, bits: int, *, quality: float = LOSSLESS, effort: int = 7) -> bytes:
    """Alpha is always lossless."""
    library, lossless = _libjxl(), quality == LOSSLESS
    samples = at_depth(image.samples, bits)
    encoder = library.JxlEncoderCreate(None)
    try:
        _describe(encoder, image, bits, lossless)
        frame = library.JxlEncoderFrameSettingsCreate(encoder, None)
        _check(library.JxlEncoderFrameSettingsSetOption(frame, _EFFORT, effort))
        _check(library.JxlEncoderSetFrameDistance(frame, library.JxlEncoderDistanceFromQuality(quality)))
        _check(library.JxlEncoderSetFrameLossless(frame, lossless))
        if image.alpha is not None:
            _check(library.JxlEncoderSetExtraChannelDistance(frame, 0, 0))
        layout = ctypes.byref(PixelFormat(samples.shape[2], DATA_TYPES[samples.dtype.type]))
        _check(library.JxlEncoderAddImageFrame(frame, layout, samples.ctypes.data, samples.nbytes))
        library.JxlEncoderCloseInput(encoder)
        return _output(encoder)
    finally:
        library.JxlEncoderDestroy(encoder)


def _describe(encoder: int, image: Image, bits: int, lossless: bool) -> None:
    library, info = _libjxl(), BasicInfo()
    library.JxlEncoderInitBasicInfo(ctypes.byref(info))
    info.width, info.height, info.bits, info.uses_original_profile = image.width, image.height, bits, lossless
    if image.alpha is not None:
        info.extra_channels, info.alpha_bits = 1, bits
    _check(library.JxlEncoderSetBasicInfo(encoder, ctypes.byref(info)))
    if image.profile:
        if library.JxlEncoderSetICCProfile(encoder, image.profile, len(image.profile)) != _SUCCESS:
            raise RuntimeError("libjxl does not accept the ICC profile")
        return
    colour = ColourEncoding(
        white_point=_D65,
        primaries=_PRIMARIES[image.colour.primaries],
        transfer=to_cicp(image.colour)[1],
        intent=_RELATIVE_INTENT,
    )
    _check(library.JxlEncoderSetColorEncoding(encoder, ctypes.byref(colour)))


def _output(encoder: int) -> bytes:
    parts, status = [], _NEED_MORE_OUTPUT
    buffer = ctypes.create_string_buffer(_OUTPUT_STEP_BYTES)
    while status == _NEED_MORE_OUTPUT:
        position, room = c_void_p(ctypes.addressof(buffer)), c_size_t(len(buffer))
        status = _libjxl().JxlEncoderProcessOutput(encoder, ctypes.byref(position), ctypes.byref(room))
        parts.append(ctypes.string_at(buffer, len(buffer) - room.value))
    _check(status)
    return b"".join(parts)


def _check(status: int) -> None:
    if status != _SUCCESS:
        raise RuntimeError("libjxl could not encode the image")
