import sqlite3

import pytest

import noticeable as nt
from noticeable.study.settings.file import read_settings, write_settings
from noticeable.study.settings.model import Settings


def test_writing_spells_out_the_defaults_and_keeps_comments(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(
        "\ufeff# Ours\r\nimages = {crop = [32, 48]}\r\n[questions]\r\ntraining = 2 # short\r\n".encode()
    )
    settings = read_settings(path)
    write_settings(path, settings)
    text = path.read_text(encoding="utf-8")
    assert all(part in text for part in ("# Ours", "# short", "synthetic_votes = 200", "jpeg = ["))
    assert read_settings(path) == settings != Settings.completed({}, "")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[questions]\nanswers_per_refrence = 3", "Did you mean 'answers_per_reference'"),
        ("[levels.codecs]\njpg = [50]", "Did you mean 'jpeg'"),
        ('[levels]\nby = "bpp"', "need their targets"),
        ("[questions]\ntraining = -1", r"questions\.training: .* not -1"),
        ("title = ", "not valid UTF-8 TOML"),
        ("format = 2\nfuture = true", "format 2 is newer"),
    ],
)
def test_mistakes_are_named(tmp_path, text, complaint):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(nt.InputError, match=rf"study\.toml: .*{complaint}"):
        read_settings(tmp_path / "study.toml")


def test_a_newer_or_damaged_database_is_refused(study):
    connection = sqlite3.connect(study / "study.db")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(nt.InputError, match="format 99 is newer"):
        nt.write_report(study)
    (study / "study.db").write_text("not a database at all")
    with pytest.raises(nt.InputError, match=r"study\.db: file is not a database"):
        nt.write_report(study)
