"""The C libraries inside imagecodecs, called directly.

On Python 3.11 its bindings report no colour, depth or orientation for AVIF and JPEG XL. The libraries do.
"""

import ctypes
import importlib
from collections.abc import Mapping, Sequence
from typing import Any

from noticeable.support.errors import InputError

Signature = tuple[Any, Sequence[Any]]
"""A C function's result type and argument types."""


def load_library(extension: str, signatures: Mapping[str, Signature]) -> ctypes.CDLL:
    """The functions that an extension module of imagecodecs links to."""
    try:
        # Looking a name up in a shared library also searches those that it depends on.
        library = ctypes.CDLL(importlib.import_module(f"imagecodecs.{extension}").__file__)
        for name, (result, arguments) in signatures.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (ImportError, OSError, AttributeError) as error:
        raise unusable_library() from error
    return library


def unusable_library() -> InputError:
    return InputError(
        "this build of imagecodecs gives no access to the format's colour tags. Convert the file to PNG."
    )


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    """Consecutive members of a C structure that share a type."""
    return [(name, kind) for name in names.split()]
