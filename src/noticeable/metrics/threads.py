"""Sharing a metric's work among threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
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
    listed = list(items)
    if min(threads, len(listed)) <= 1:
        return [task(item) for item in listed]
    with new_pool(threads) as pool:
        return list(pool.map(task, listed))


def map_strips(
    task: Callable[[slice], Result], samples: Samples, threads: int, pixels: int = 1 << 17
) -> list[Result]:
    """Run `task` on strips of rows. They are the same for any `threads`, and so is the rounding."""
    return map_threads(task, strips(samples, pixels), threads)
