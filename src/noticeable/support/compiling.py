"""Compiling with Numba: the cache on disk, and a word on the pause while it is empty."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime.nrt import rtsys

from noticeable.support.memory import require_room

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILER_MEGABYTES = 320


def compiled(function: Function, **options: Any) -> Function:
    """It releases the GIL, divides by 0 as NumPy does, and is cached wherever a folder allows."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(**options)(function)
    try:
        dispatcher._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    except RuntimeError:
        _explain_no_cache()
    return cast(Function, dispatcher)


@cache
def _explain_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "No folder can hold compiled code, so each run compiles again. Set NUMBA_CACHE_DIR to keep it."
    )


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


class _Announcer(event.Listener):
    def __init__(self) -> None:
        self._announced: set[str] = set()

    def on_start(self, event: Any) -> None:
        top, _, rest = event.data["dispatcher"].py_func.__module__.partition(".")
        package = rest.partition(".")[0]
        if top == "noticeable" and package not in self._announced:
            self._announced.add(package)
            logging.getLogger(__name__).warning(
                "Compiling the %s code for this processor (first use only)", package
            )

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
