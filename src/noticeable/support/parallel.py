"""Running tasks on all cores. Threads suffice: the codecs and kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import TypeVar

from noticeable.support.memory import require_room

Item = TypeVar("Item")
Result = TypeVar("Result")

_RECOUNT_SECONDS = 2


def available_cores() -> int:
    """The cores that this process may use, which a container or `taskset` can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def new_pool(threads: int) -> ThreadPoolExecutor:
    # A thread that finds no memory as it starts can hang its caller, or end the process.
    require_room()
    return ThreadPoolExecutor(threads)


def map_tasks(
    task: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> list[Result]:
    """The tasks' results in the order of `items`. `threads` defaults to one for each core.

    Each thread, the caller's included, takes items until none is left, since a future for each is slow.
    """
    waiting = deque(enumerate(items))
    helpers = min(threads or available_cores(), len(waiting)) - 1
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


def run_tasks(
    task: Callable[[Item], Result], items: Iterable[Item], *, threads: int | None = None
) -> Iterator[Result]:
    """Yield each task's result as it finishes. Leaving the loop cancels what has not started.

    `threads` defaults to one for each core.
    """
    count = threads or available_cores()
    with ThreadPoolExecutor(count) as pool, closing(stream_tasks(pool, task, items, lambda: count)) as done:
        yield from (future.result() for _, future in done)


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Make each item on another thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming: Future[list[Item]] = pool.submit(list, islice(items, 1))
        while arrived := coming.result():
            coming = pool.submit(list, islice(items, 1))
            yield from arrived


def stream_tasks(
    executor: Executor, task: Callable[[Item], Result], items: Iterable[Item], threads: Callable[[], int]
) -> Generator[tuple[Item, Future[Result]]]:
    """Yield each item with its finished task. Closing it cancels what has not started.

    It takes only enough `items` to keep the threads busy, so that memory stays flat.
    `threads` is asked again and again, since a cluster grows and shrinks.
    """
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    try:
        while True:
            room = max(0, 3 * threads() - len(running))
            running.update((executor.submit(task, item), item) for item in islice(waiting, room))
            if not running:
                return
            finished = wait(running, _RECOUNT_SECONDS, FIRST_COMPLETED).done
            # A failure comes last, so that the work which finished beside it is not lost.
            for future in sorted(finished, key=lambda one: one.cancelled() or one.exception() is not None):
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()
