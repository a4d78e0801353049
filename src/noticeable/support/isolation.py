"""Calls in child processes, where a crash costs one call and no GIL is shared.

The standard library's pools do not serve: Dask's workers may not start one, they run a user's script again
on import, and one crash fails every call in the pool.
"""

import atexit
import gc
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib import import_module
from logging.handlers import QueueHandler
from pathlib import Path
from typing import Any

from noticeable.support.memory import keep_freed_memory
from noticeable.support.parallel import Result, available_cores

IDLE_SECONDS = 30
"""A child waits this long for another call, and then gives its memory back."""

_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

# By the parent's process id, since a fork must not talk to them too.
_idle: dict[int, list["_Child"]] = defaultdict(list)


class CrashError(Exception):
    """Its text is the signal's name, or the exit status."""


def call_isolated(call: Callable[[], Result]) -> Result:
    """One call runs on each core at most, in the caller's present folder and environment."""
    placed = partial(_call_in, Path.cwd(), os.environ | _SETTINGS, call)
    with _turns(available_cores()):
        answer: Result | Exception = _ask(placed)
    if isinstance(answer, Exception):
        raise answer
    return answer


def start_early(*modules: str) -> None:
    """Have a child import these, while this process does its own imports."""
    if not (idle := _idle[os.getpid()]):
        idle.append(_Child(*modules))


@atexit.register
def stop_idle() -> None:
    for child in _idle.pop(os.getpid(), []):
        child.stop()


@cache
def _turns(cores: int) -> threading.Semaphore:
    return threading.Semaphore(cores)


def _call_in(folder: Path, environment: dict[str, str], call: Callable[[], Result]) -> Result:
    # A user may be started in a folder that they may not enter.
    with suppress(PermissionError):
        os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    return call()


def _ask(call: Callable[[], Any]) -> Any:
    while True:
        child = (waiting := _take()) or _Child()
        try:
            answer = child.ask(call)
        except BaseException as error:
            child.stop()
            # Its wait ran out just as it was taken.
            if waiting and isinstance(error, CrashError) and child.returncode == 0:
                continue
            raise
        _idle[os.getpid()].append(child)
        return answer


def _take() -> "_Child | None":
    with suppress(IndexError):
        while (child := _idle[os.getpid()].pop()).poll() is not None:
            child.stop()
        return child
    return None


class _Child(subprocess.Popen[bytes]):
    def __init__(self, *modules: str) -> None:
        super().__init__(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Ctrl-C is for the parent.
            process_group=0,
        )

    def ask(self, call: Callable[[], Any]) -> Any:
        assert self.stdin
        assert self.stdout
        try:
            # Twice, so that the child's listening thread imports nothing.
            pickle.dump(pickle.dumps(call), self.stdin)
            self.stdin.flush()
            while isinstance(answer := pickle.load(self.stdout), logging.LogRecord):
                _log_once(answer.name, answer.levelno, answer.getMessage())
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self.wait()
            names = {-known: known.name for known in signal.Signals}
            raise CrashError(names.get(status, f"status {status}")) from None
        return answer

    def stop(self) -> None:
        with suppress(OSError), self:
            self.kill()


@lru_cache
def _log_once(name: str, level: int, message: str) -> None:
    """Every child has the same to say."""
    logging.getLogger(name).log(level, message)


def _serve(modules: list[str]) -> None:
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    asked, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a decoder prints must not pass for an answer.
    os.dup2(2, 1)

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(asked))
        finally:
            # The parent is gone.
            os._exit(0)

    def send(answer: object) -> None:
        answers.write(pickle.dumps(answer))
        answers.flush()

    class Relay(QueueHandler):
        def enqueue(self, record: logging.LogRecord) -> None:
            send(record)

    threading.Thread(target=listen, daemon=True).start()
    log = logging.getLogger("noticeable")
    log.addHandler(Relay(queue.SimpleQueue()))
    log.setLevel(logging.INFO)
    # Imports leave no garbage, and looking for it takes a tenth of their time.
    gc.disable()
    for module in modules:
        # The call that needs it will report the failure.
        with suppress(Exception):
            import_module(module)
    keep_freed_memory()
    gc.freeze()
    gc.enable()
    with suppress(queue.Empty, BrokenPipeError):
        while True:
            call = calls.get(timeout=IDLE_SECONDS)
            try:
                send(pickle.loads(call)())
            except Exception as error:  # noqa: BLE001
                send(error)
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1:])
