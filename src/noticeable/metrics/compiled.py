"""How the metrics' kernels are compiled: without the GIL or fast-math, and cached on disk."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

from noticeable.metrics.vector import LANES
from noticeable.support.compiling import Function, compiled

_jit: Any = numba.njit


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL.

    Loading it imports Numba's version of each NumPy function that it calls: `max` alone takes 0.2 s.
    """
    # Numba names the cache file after the function, and would miss a change to a callee in another file.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent)}"
    return compiled(function)


def inlined(function: Function) -> Function:
    """Compile a part of a kernel. Only compiled code of the same package may call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, _jit(error_model="numpy", **options)(function))


@cache
def _fingerprint(package: Path) -> str:
    """Of all that a kernel may call: its own package, and the vector operations."""
    digest = hashlib.sha256(bytes([LANES]))
    for path in [*sorted(package.glob("*.py")), Path(__file__), Path(__file__).with_name("vector.py")]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
