"""Running tasks on all cores. Threads suffice: the codecs and kernels release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    """The cores that this process may use, which a container or `taskset` can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_tasks(task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The tasks' results in the order of `items`."""
    results = dict(run_tasks(lambda numbered: (numbered[0], task(numbered[1])), enumerate(items)))
    return [results[number] for number in range(len(results))]


def run_tasks(task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield each task's result as it finishes. Leaving the loop cancels what has not started."""
    pool = ThreadPoolExecutor(available_cores())
    try:
        for future in as_completed([pool.submit(task, item) for item in items]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
