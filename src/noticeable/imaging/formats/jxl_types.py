"""The structures of libjxl's C interface."""

import ctypes
from ctypes import c_double, c_float, c_int, c_size_t, c_uint8, c_uint32

import numpy as np

from noticeable.imaging.formats.native import fields

DATA_TYPES = {np.float32: 0, np.uint8: 2, np.uint16: 3}


class BasicInfo(ctypes.Structure):
    _fields_ = (
        *fields(c_uint32, "have_container width height bits exponent_bits"),
        *fields(c_float, "intensity_target min_nits"),
        ("relative_to_max_display", c_int),
        ("linear_below", c_float),
        *fields(c_uint32, "uses_original_profile have_preview have_animation orientation"),
        *fields(c_uint32, "colour_channels extra_channels alpha_bits"),
        ("rest", c_uint8 * 256),
    )


class ColourEncoding(ctypes.Structure):
    _fields_ = (
        *fields(c_int, "space white_point"),
        ("white", c_double * 2),
        ("primaries", c_int),
        *fields(c_double * 2, "red green blue"),
        ("transfer", c_int),
        ("gamma", c_double),
        ("intent", c_int),
    )


class PixelFormat(ctypes.Structure):
    _fields_ = (*fields(c_uint32, "channels data_type endianness"), ("align", c_size_t))
