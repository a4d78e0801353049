import threading

import pytest

from noticeable.support.parallel import map_tasks


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_results_keep_the_order_of_the_items(threads):
    assert map_tasks(str, range(500), threads) == [str(number) for number in range(500)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_a_failure_on_any_thread_reaches_the_caller(in_caller):
    caller, both_busy = threading.current_thread(), threading.Barrier(2)

    def task(_):
        both_busy.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        map_tasks(task, range(2), 2)
