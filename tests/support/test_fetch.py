import hashlib
import os
import time
import unicodedata
from pathlib import Path

import pytest
from servers import point_s3_at

from noticeable import InputError
from noticeable.support import cache, extras, remote
from noticeable.support.fetch import fetch, locate
from noticeable.support.parallel import run_tasks

CONTENT = bytes(range(256)) * 400
SUM = hashlib.sha256(CONTENT).hexdigest()


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_paths_are_relative_to_the_table_and_addresses_stay(tmp_path):
    assert locate("a/b.png", tmp_path) == str(tmp_path / "a/b.png")
    assert locate("/pool/b.png", tmp_path) == "/pool/b.png"
    assert locate("S3://pool/B.png", tmp_path) == "s3://pool/B.png"
    (tmp_path / unicodedata.normalize("NFD", "café.png")).touch()
    assert Path(locate("café.png", tmp_path)).exists()


@pytest.mark.parametrize("scheme", ["http", "ftp", "file", "simplecache::https", "zip::s3"])
def test_other_protocols_are_refused(https, scheme):
    with pytest.raises(InputError, match="local path, or an https:// or s3://"):
        fetch(https.put("a", CONTENT).replace("https", scheme))
    assert not https.downloads


def test_a_local_file_is_used_in_place_and_verified(tmp_path):
    (path := tmp_path / "a.png").write_bytes(CONTENT)
    assert fetch(str(path), sha256=SUM.upper()) == path
    with pytest.raises(InputError, match=f"a.png: its sha256 checksum is {SUM}"):
        fetch(str(path), sha256="0" * 64)
    with pytest.raises(InputError, match="not 64 hexadecimal digits"):
        fetch(str(path), sha256="../a")
    with pytest.raises(InputError, match="no such file"):
        fetch(str(tmp_path / "b.png"))


@pytest.mark.parametrize("faults", [["drop"], [503, "drop", 429], ["garble"]])
def test_a_passing_fault_is_retried_and_the_file_is_then_cached(https, tmp_path, faults):
    address, https.faults["a"] = https.put("a", CONTENT), list(faults)
    assert fetch(address, sha256=SUM).read_bytes() == fetch(address, sha256=SUM).read_bytes() == CONTENT
    assert https.downloads["a"] == len(faults) + 1
    assert len(cached(tmp_path)) == 1


@pytest.mark.parametrize(
    ("fault", "tries", "complaint"),
    [
        ("drop", 4, "tried 4 times"),
        (500, 4, "status 500"),
        (403, 1, "denied"),
        (404, 1, "no such file"),
        ("garble", 2, "checksum is"),
    ],
)
def test_a_lasting_fault_leaves_no_file_and_shows_no_secret(https, tmp_path, fault, tries, complaint):
    address, https.faults["a"] = https.put("a", CONTENT), [fault] * 9
    with pytest.raises(InputError, match=f"^{address}: .*{complaint}") as refused:
        fetch(address.replace("//", "//me:secret@") + "?Signature=secret", sha256=SUM)
    assert "secret" not in str(refused.value)
    assert (https.downloads["a"], cached(tmp_path)) == (tries, [])


def test_a_silent_server_is_given_up_on_and_tried_again(https, monkeypatch):
    monkeypatch.setattr(remote, "SILENCE_SECONDS", 0.05)
    address, https.faults["a"] = https.put("a", CONTENT), ["stall"] * 9
    with pytest.raises(InputError, match=r"TimeoutError.*tried 4 times"):
        fetch(address, sha256=SUM)


def test_a_signed_address_is_sent_as_it_is_spelled(https):
    fetch(https.put("é [1].png", CONTENT) + "?Credential=a%2Fb%3D&x=*", sha256=SUM)
    assert https.requested == ["/%C3%A9%20[1].png?Credential=a%2Fb%3D&x=*"]


def test_an_unknown_certificate_is_refused(https, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(InputError, match="certificate is not trusted"):
        fetch(https.put("a", CONTENT))


@pytest.mark.parametrize("etags", [True, False])
def test_without_a_checksum_a_changed_file_is_never_taken_from_the_cache(https, etags):
    https.etags, https.faults["a"] = etags, ["drop"]
    address = https.put("a", b"old!")
    assert fetch(address).read_bytes() == fetch(address).read_bytes() == b"old!"
    assert (https.downloads["a"] == 2) == etags
    assert fetch(https.put("a", b"new!")).read_bytes() == b"new!"


def test_many_threads_may_fetch_one_file_and_a_damaged_copy_is_replaced(https, tmp_path):
    address = https.put("a", CONTENT)
    read = run_tasks(lambda _: fetch(address, sha256=SUM).read_bytes(), range(16), threads=8)
    assert list(read) == [CONTENT] * 16
    (copy,) = cached(tmp_path)
    copy.write_bytes(b"damaged")
    assert fetch(address, sha256=SUM).read_bytes() == CONTENT


def test_a_full_cache_forgets_the_longest_unused_but_nothing_in_use(https, monkeypatch):
    monkeypatch.setenv("NOTICEABLE_CACHE_GB", str(256 * 250 / 1e9))
    shelf = cache.cache_path(SUM).parent
    shelf.mkdir()
    for name, hours in {"in use": 0, "recent": 1, "left.partial": 0.5, "old": 2}.items():
        (shelf / name).write_bytes(bytes(1 if "." in name else 100))
        os.utime(shelf / name, (time.time() - 3600 * hours,) * 2)
    fetch(https.put("a", CONTENT), sha256=SUM)
    assert {path.name for path in shelf.iterdir()} == {"in use", "recent", SUM}


def test_s3_is_verified_and_never_stale(s3):
    address = s3.put("encodes/a b#1.avif", CONTENT)
    assert fetch(address, sha256=SUM).read_bytes() == CONTENT
    assert fetch(address) == fetch(address)
    assert fetch(s3.put("encodes/a b#1.avif", CONTENT[::-1])).read_bytes() == CONTENT[::-1]
    with pytest.raises(InputError, match="checksum is"):
        fetch(address, sha256="0" * 64)
    for missing in ["s3://pool/b.avif", "s3://pool/encodes", "s3://no-bucket/a.avif"]:
        with pytest.raises(InputError, match="no such file"):
            fetch(missing)


def test_s3_survives_a_dropped_connection_and_does_not_insist_when_denied(https, monkeypatch):
    # moto cannot drop a connection, and to S3's client a bucket is a folder on a web server.
    point_s3_at(monkeypatch, https.address)
    monkeypatch.setenv("AWS_CA_BUNDLE", str(https.certificate))
    https.put("pool/a", CONTENT)
    https.faults.update({"pool/a": ["drop", 503], "pool/b": [403] * 9})
    assert fetch("s3://pool/a").read_bytes() == CONTENT
    with pytest.raises(InputError, match="denied"):
        fetch("s3://pool/b", sha256="0" * 64)
    assert https.downloads == {"pool/a": 3, "pool/b": 1}


def test_s3_names_what_it_lacks(https, monkeypatch):
    point_s3_at(monkeypatch, https.address)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(InputError, match="no AWS credentials"):
        fetch("s3://pool/a")
    remote.filesystem.cache_clear()
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"pip install .*s3fs"):
        fetch("s3://pool/a")
