"""Explains the pause when compiled code is not in the cache yet."""

import logging
from functools import cache
from typing import Any

from numba.core import event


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


@cache
def announce_compiling() -> None:
    event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
