"""Running another program: without a shell, and for a limited time."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from noticeable.support.errors import InputError

_QUOTED_BYTES = 400


def run_program(command: Sequence[str], *, seconds: float, folder: Path | None = None) -> str:
    """Give the end of what it printed, as a sentence for an error message."""
    name = f"`{command[0]}`"
    # A file, since a pipe would stay open for as long as any child of the program lives.
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f"{name} cannot be run ({error.strerror}). Install it, or give its path."
            ) from None
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"{name} was stopped after {seconds:g} s. Raise its `seconds`.") from None
        finally:
            _stop(process)
        log.seek(max(log.seek(0, os.SEEK_END) - _QUOTED_BYTES, 0))
        printed = " ".join(log.read().decode(errors="replace").split())
    said = f"It said: {printed}" if printed else "It printed nothing."
    if status < 0:
        raise InputError(f"{name} crashed ({signal.strsignal(-status)}). {said}")
    if status:
        raise InputError(f"{name} failed with status {status}. {said}")
    return said


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        # With its children, as it may be a script around the real encoder.
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()
