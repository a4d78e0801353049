import pytest

from noticeable.support.atomic import write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "result.tsv"
    write_atomically(path, b"old")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    (path := tmp_path / "result.tsv").mkdir()
    with pytest.raises(IsADirectoryError) as raised:
        write_atomically(path, b"new")
    assert raised.value.filename == str(path)
    assert str(raised.value).endswith(repr(str(path)))
