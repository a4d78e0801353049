"""Saying what a process was at work on when it died. A small second process outlives it to do so.

Unlike `isolation`, this saves nothing from the crash, and costs the work nothing.
"""

import faulthandler
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

ADVICE = "Save it anew, scale it down or leave it out, and run the command again. Finished work is kept."

_TOLD = re.compile(r"\nthread (\d+) (.*)\n")
_watchers: list[IO[bytes]] = []


@contextmanager
def reporting_crashes() -> Iterator[None]:
    """For a command that stores its work as it goes. It takes over Python's fault handler."""
    command = [sys.executable, "-I", "-S", __file__]
    # Ctrl-C is for the parent.
    with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, process_group=0) as watcher:
        assert watcher.stdin
        _watchers.append(watcher.stdin)
        faulthandler.enable(watcher.stdin)
        try:
            yield
        finally:
            faulthandler.disable()
            _watchers.remove(watcher.stdin)
            watcher.kill()


@contextmanager
def working_on(name: object) -> Iterator[None]:
    _tell(name)
    try:
        yield
    finally:
        _tell("")


def _tell(name: object) -> None:
    for pipe in _watchers:
        with suppress(OSError, ValueError):
            pipe.write(f"\nthread {threading.get_ident()} {name}\n".encode(errors="backslashreplace"))


def _last_words(heard: str) -> str:
    """From the lines of `_tell`, and what the fault handler wrote after them if it had the chance."""
    work = {int(thread): name for thread, name in _TOLD.findall(heard)}
    # The handler writes word by word, while other threads go on.
    dump = _TOLD.sub("", heard)
    fault = re.search(r"Fatal Python error: (.*)", dump)
    culprit = re.search(r"Current thread (0x\w+)", dump)
    names = [work.get(int(culprit[1], 16))] if culprit else work.values()
    if not (named := ", ".join(sorted(set(filter(None, names))))):
        return f"Error: it crashed ({fault[1]}).\n" if fault else ""
    if fault:
        return f"Error: {named}: the work on it crashed ({fault[1]}). {ADVICE}\n"
    return (
        f"Error: killed while at work on {named}. Run the command again: finished work is kept. "
        "If nobody stopped it, memory may be short.\n"
    )


if __name__ == "__main__":
    sys.stderr.write(_last_words(sys.stdin.buffer.read().decode(errors="replace")))
