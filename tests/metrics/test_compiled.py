import numba
from numba.core.caching import IndexDataCacheFile

from noticeable.metrics.compiled import kernel


def doubler():
    @kernel
    def double(value):
        return 2 * value

    return double


def test_processes_that_save_other_signatures_at_once_spoil_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as racing:
        # Each has read the index before the other wrote it.
        racing.setattr(IndexDataCacheFile, "_load_index", lambda _: {})
        doubler()(1), doubler()(0.25)
    later = doubler()
    assert (later(1), later(0.25)) == (2, 0.5)
    assert (later.stats.cache_hits.total(), later.stats.cache_misses.total()) == (2, 0)
