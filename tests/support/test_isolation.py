import logging
import os
import signal
from functools import partial

import pytest

from noticeable import InputError
from noticeable.support.fetch import fetch
from noticeable.support.isolation import CrashError, call_isolated


def test_results_errors_and_remarks_come_back_whatever_the_child_prints(caplog):
    assert call_isolated(partial(os.write, 1, b"noise")) == 5
    with pytest.raises(InputError, match="no such file"):
        call_isolated(partial(fetch, "absent.png"))
    for _ in range(2):
        call_isolated(partial(logging.getLogger("noticeable.test").warning, "%d cores", 2))
    assert caplog.messages.count("2 cores") == 1


def test_a_child_is_used_again_until_it_crashes():
    child = call_isolated(os.getpid)
    assert call_isolated(os.getpid) == child != os.getpid()
    with pytest.raises(CrashError, match="SIGKILL"):
        call_isolated(partial(signal.raise_signal, signal.SIGKILL))
    assert call_isolated(os.getpid) != child


def test_a_child_follows_the_callers_folder_and_environment(tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    monkeypatch.setenv("AWS_PROFILE", "old")
    child = call_isolated(os.getpid)
    monkeypatch.chdir(tmp_path)
    gone.rmdir()
    monkeypatch.delenv("AWS_PROFILE")
    assert call_isolated(os.getcwd) == str(tmp_path)
    assert call_isolated(partial(os.getenv, "AWS_PROFILE")) is None
    assert call_isolated(os.getpid) == child


def test_a_child_that_ends_as_it_is_taken_is_no_crash():
    child = call_isolated(os.getpid)
    leave_if_old = f"__import__('os').getpid() != {child} or __import__('os')._exit(0)"
    assert call_isolated(partial(eval, leave_if_old)) is True
    with pytest.raises(CrashError, match="status 0"):
        call_isolated(partial(os._exit, 0))
