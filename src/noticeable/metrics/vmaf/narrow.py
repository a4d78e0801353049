"""Steers libvmaf round a fault in its x86 vector code that moves narrow pictures' scores by up to 35 points.

At some widths that code spoils the last column of a wavelet band (Netflix/vmaf#1564, in version 3.2).
Its plain code is right, but the filter has no option for it, so the library's own switch is called.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from av.filter import graph

from noticeable.support.errors import InputError

SWITCH = threading.Lock()
"""The switch serves the whole process, and making a filter resets it. Hold this to do either."""

# From here on the spoilt column, and all that it reaches, lies in the border that VMAF leaves out.
_SAFE_WIDTH = 576
# How many columns of each scale's band the vector code takes at a time, at the least.
_STRIDES = (16, 4, 4, 4)


def needs_plain_code(width: int) -> bool:
    lone_column = (-(-width >> scale) % stride == 1 for scale, stride in enumerate(_STRIDES, 1))
    return width < _SAFE_WIDTH and any(lone_column)


@contextmanager
def plain_code() -> Iterator[None]:
    """For a filter that has been made, but has seen no frame."""
    try:
        # Looking a name up in a shared library also searches those that it depends on.
        allow_instructions = ctypes.CDLL(graph.__file__).vmaf_set_cpu_flags_mask
    except AttributeError as error:
        raise InputError(
            "this build of PyAV cannot give a reliable VMAF at this width. Crop it to a multiple of 32."
        ) from error
    with SWITCH:
        allow_instructions(0)
        try:
            yield
        finally:
            allow_instructions(-1)
