"""The same tasks on this machine's threads, or on the workers of a Dask cluster."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib import metadata
from typing import Any, Protocol

from noticeable.support.errors import InputError
from noticeable.support.extras import CLUSTER
from noticeable.support.parallel import Item, Result, run_tasks, stream_tasks

CONNECT_SECONDS = 10.0
FIRST_WORKER_SECONDS = 30.0
# Long enough for a cloud to replace machines that it took back.
NEXT_WORKER_SECONDS = 600.0
BROUGHT_DOWN = "brought down every worker that tried it, most likely for lack of memory"

OnFatal = Callable[[Any], None] | None

_log = logging.getLogger(__name__)


class TaskRunner(Protocol):
    def __call__(self, task: Callable[[Item], Result], items: Iterable[Item], /) -> Iterator[Result]:
        """Yield each task's result as it finishes."""


@contextmanager
def task_runner(
    cluster: str | None, *, threads: int | None = None, on_fatal: OnFatal = None
) -> Iterator[TaskRunner]:
    """Run on `threads` of this process, or with the address of a Dask scheduler, on its workers.

    There, tasks, items and results are pickled, and the task of a worker that is lost runs again.
    An item that keeps killing workers is handed to `on_fatal`, or else ends the run.
    """
    if cluster is None:
        yield partial(run_tasks, threads=threads)
        return
    CLUSTER.require("--cluster")
    with _connect(cluster) as client:
        yield _Cluster(client, cluster, on_fatal).run


def _connect(address: str) -> Any:
    import distributed

    # In two steps, since a client that fails to start must still be closed, or it hangs Python's exit.
    client: Any = object.__new__(distributed.Client)
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        client.close()
        raise InputError(
            f"--cluster {address}: no Dask scheduler answers there ({error}). "
            "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
        ) from None
    return client


class _Executor(Executor):
    """Dask's own fails a task whose worker is lost just after it has handed over the result."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, task: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        remote = self._client.submit(task, *arguments, pure=False, **options)

        async def result() -> Any:
            return await self._client.gather(remote, asynchronous=True)

        return asyncio.run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)


class _Cluster:
    def __init__(self, client: Any, address: str, on_fatal: OnFatal) -> None:
        self._client, self._on_fatal = client, on_fatal
        self._name = f"--cluster {address}"
        self._threads = self._wait_for_threads(FIRST_WORKER_SECONDS)
        self._counted = time.monotonic()
        # A function of the standard library, which also answers where Noticeable is missing.
        ask = partial(metadata.version, "noticeable")
        try:
            # The scheduler unpickles the tasks too.
            client.run_on_scheduler(ask)
        except ImportError:
            raise InputError(_other_version("the scheduler", None, _version())) from None
        for worker, found in client.run(ask, on_error="return").items():
            if found != _version() and not isinstance(found, OSError):
                version = found if isinstance(found, str) else None
                raise InputError(_other_version(f"the worker {worker}", version, _version()))

    def run(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        executor = _Executor(self._client)
        checked = partial(_on_worker, _version(), task)
        try:
            with closing(stream_tasks(executor, checked, items, self._recount)) as finished:
                for item, future in finished:
                    if self._on_fatal and isinstance(future.exception(), KilledWorker):
                        self._on_fatal(item)
                    else:
                        yield future.result()
        except Exception as error:
            # A client that is closing fails in many ways.
            if isinstance(error, CancelledError | CommClosedError) or self._client.status != "running":
                raise self._lost() from None
            raise

    def _lost(self) -> InputError:
        return InputError(f"{self._name}: the scheduler was lost. Start it, and run the command again.")

    def _recount(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() - self._counted > 1:
            self._threads = self._wait_for_threads(NEXT_WORKER_SECONDS)
            self._counted = time.monotonic()
        return self._threads

    def _wait_for_threads(self, seconds: float) -> int:
        deadline = time.monotonic() + seconds
        if not (threads := self._count_threads()):
            _log.info("Waiting for a worker to join the cluster")
        while not threads:
            if time.monotonic() > deadline:
                raise InputError(
                    f"{self._name}: the scheduler has had no workers for {seconds:g} s. "
                    "Start some with `dask worker ADDRESS`, and run the command again."
                )
            time.sleep(0.2)
            threads = self._count_threads()
        return threads

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            return sum(self._client.nthreads().values())
        except OSError:
            raise self._lost() from None


def _on_worker(version: str, task: Callable[[Item], Result], item: Item) -> Result:
    # A worker may have joined since the first check.
    if _version() != version:
        raise InputError(_other_version("a worker", _version(), version))
    return task(item)


@cache
def _version() -> str:
    return metadata.version("noticeable")


def _other_version(machine: str, found: str | None, wanted: str) -> str:
    has = f"Noticeable {found}" if found else "no Noticeable"
    return f"--cluster: {machine} has {has}. Install {wanted} there, so that all machines agree."
