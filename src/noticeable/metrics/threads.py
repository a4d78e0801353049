"""Sharing a metric's work among threads."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from noticeable.imaging.image import Samples
from noticeable.imaging.samples import strips
from noticeable.support.memory import require_room

Item = TypeVar("Item")
Result = TypeVar("Result")


def new_pool(threads: int) -> ThreadPoolExecutor:
    # A thread that finds no memory as it starts can hang its caller, or end the process.
    require_room()
    return ThreadPoolExecutor(threads)


def map_threads(task: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """Each thread, the caller's included, takes items until none is left. A future for each is slow."""
    waiting = deque(enumerate(items))
    helpers = min(threads, len(waiting)) - 1
    if helpers < 1:
        return [task(item) for _, item in waiting]
    results: dict[int, Result] = {}

    def work() -> None:
        try:
            for number, item in iter(take, None):
                results[number] = task(item)
        finally:
            waiting.clear()

    def take() -> tuple[int, Item] | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    with new_pool(helpers) as pool:
        others = [pool.submit(work) for _ in range(helpers)]
        work()
    for other in others:
        other.result()
    return [results[number] for number in range(len(results))]


def map_strips(
    task: Callable[[slice], Result], samples: Samples, threads: int, pixels: int = 1 << 17
) -> list[Result]:
    """Run `task` on strips of rows. They are the same for any `threads`, and so is the rounding."""
    return map_threads(task, strips(samples, pixels), threads)
