"""Running the work on a study's references, so that whatever goes wrong names its reference."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from noticeable.support.cluster import BROUGHT_DOWN, TaskRunner, task_runner
from noticeable.support.crashes import ADVICE, working_on
from noticeable.support.errors import InputError
from noticeable.support.isolation import CrashError, call_isolated
from noticeable.support.parallel import Result

# The reference, any other label, and the work.
Task = tuple[str, Any, Callable[[], Result]]


def perform(task: Task[Result]) -> tuple[str, Any, Result]:
    reference, label, work = task
    try:
        with working_on(reference):
            return reference, label, work()
    except InputError as error:
        raise InputError(f"{reference}: {error}") from None


@contextmanager
def reference_runner(cluster: str | None) -> Iterator[TaskRunner]:
    """A cluster's workers use child processes. Here those would cost a second, and a decode of each frame."""
    with task_runner(cluster, on_fatal=_refuse) as run:
        yield run if cluster is None else lambda step, tasks: run(partial(_in_child, step), tasks)


def _in_child(step: Callable[[Any], Result], task: Any) -> Result:
    try:
        return call_isolated(partial(step, task))
    except CrashError as crash:
        raise InputError(f"{task[0]}: the work on it crashed ({crash}). {ADVICE}") from None


def _refuse(task: Task[object]) -> None:
    # Dask blames every task that a dying worker holds.
    raise InputError(
        f"{task[0]}: the work on it, or on an image beside it, {BROUGHT_DOWN}. Give the workers more memory "
        "or fewer threads, and run the command again. Finished work is kept."
    )
