"""How the metrics' kernels are compiled: without the GIL or fast-math, and cached on disk."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime.nrt import rtsys

from noticeable.metrics.vector import LANES
from noticeable.support.compiling import announce_compiling
from noticeable.support.memory import require_room

Function = TypeVar("Function", bound=Callable[..., Any])

_jit: Any = numba.njit
_COMPILER_MEGABYTES = 320


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL.

    Loading it imports Numba's version of each NumPy function that it calls: `max` alone takes 0.2 s.
    """
    # Numba names the cache file after the function, and would miss a change to a callee in another file.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent)}"
    compiled = _jit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        compiled._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    except RuntimeError:
        _explain_no_cache()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a part of a kernel. Only compiled code of the same package may call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, _jit(error_model="numpy", **options)(function))


@cache
def _explain_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "No folder can hold compiled code, so each run compiles again. Set NUMBA_CACHE_DIR to keep it."
    )


@cache
def _fingerprint(package: Path) -> str:
    """Of all that a kernel may call: its own package, and the vector operations."""
    digest = hashlib.sha256(bytes([LANES]))
    for path in [*sorted(package.glob("*.py")), Path(__file__), Path(__file__).with_name("vector.py")]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _QuickCache(caching.FunctionCache):
    """Numba's cache, less its loading of the whole compiler (and SciPy), which cached code does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # LLVM aborts when it finds no memory.
        require_room()
        rtsys.initialize(target_context)
        self._use_own_files(sig, target_context.codegen())
        loaded = None
        with self._guard_against_spurious_io_errors():
            loaded = self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if loaded is None:
            require_room(_COMPILER_MEGABYTES)
        return loaded

    def _use_own_files(self: Any, sig: Any, codegen: Any) -> None:
        """For this signature and processor, which Numba saves there after a load that finds nothing.

        With one index for all, two processes that save at once could file one's code under the other's key.
        """
        key = hashlib.sha256(repr(self._index_key(sig, codegen)).encode()).hexdigest()[:12]
        name, stamp = f"{self._impl.filename_base}.{key}", self._impl.locator.get_source_stamp()
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, stamp)  # type: ignore[no-untyped-call]


announce_compiling()
