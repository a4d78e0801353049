import numpy as np

from noticeable.metrics.buffers import BufferPool


def test_memory_is_reused_but_never_lent_twice_at_once():
    pool = BufferPool()
    rounds = []
    for _ in range(3):
        with pool.borrow() as allocate, pool.borrow() as allocate_other:
            rounds.append([allocate(3, 7), allocate(50), allocate_other(3, 7)])
    for first, second, other in rounds:
        assert first.shape == (3, 7)
        assert all(array.ctypes.data % 64 == 0 for array in (first, second, other))
        assert not any(np.shares_memory(*pair) for pair in [(first, second), (first, other), (second, other)])
    assert np.shares_memory(rounds[1][0], rounds[2][0])
