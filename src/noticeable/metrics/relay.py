"""Threads for work that runs down an image in bands, each stage carrying state to the next band."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError

from noticeable.support.parallel import new_pool

Turn = Callable[..., None]
"""`turn(stage, band, function, *arguments)` calls the function once every earlier band has passed `stage`."""


def run_bands(work: Callable[[range, Turn], None], bands: int, threads: int) -> None:
    """Deal the bands out to `threads` calls of `work`, which takes each of its bands through every stage.

    A stage sees the bands in order whatever the number of threads, so the result cannot depend on it.
    """
    if threads == 1:
        work(range(bands), lambda _stage, _band, function, *arguments: function(*arguments))
        return
    relay = _Relay()

    def run_share(first: int) -> None:
        try:
            work(range(first, bands, threads), relay.turn)
        except CancelledError:
            pass  # The thread that failed reports why.
        except BaseException:
            relay.abandon()
            raise

    with new_pool(threads - 1) as pool:
        try:
            others = [pool.submit(run_share, first) for first in range(1, threads)]
            run_share(0)
        except BaseException:
            relay.abandon()
            raise
    for other in others:
        other.result()


class _Relay:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._next_band: defaultdict[Hashable, int] = defaultdict(int)
        self._abandoned = False

    def turn(self, stage: Hashable, band: int, function: Callable[..., None], *arguments: object) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._abandoned or self._next_band[stage] == band)
            if self._abandoned:
                raise CancelledError
        function(*arguments)
        with self._changed:
            self._next_band[stage] += 1
            self._changed.notify_all()

    def abandon(self) -> None:
        with self._changed:
            self._abandoned = True
            self._changed.notify_all()
