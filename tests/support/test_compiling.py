import numba
from numba.core.caching import CacheImpl, IndexDataCacheFile

from noticeable.support.compiling import compiled


def doubler():
    @compiled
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


def test_code_is_compiled_where_no_folder_can_hold_it(monkeypatch, caplog):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert doubler()(21) == 42
    assert "Set NUMBA_CACHE_DIR" in caplog.text
