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
    assert caplog.messages == ["2 cores"]


def test_a_child_is_used_again_until_it_crashes():
    child = call_isolated(os.getpid)
    assert call_isolated(os.getpid) == child != os.getpid()
    with pytest.raises(CrashError, match="SIGKILL"):
        call_isolated(partial(signal.raise_signal, signal.SIGKILL))
    assert call_isolated(os.getpid) != child
