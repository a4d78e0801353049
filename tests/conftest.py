import os
import shutil
from pathlib import Path

import pytest
from builders import picture, save_picture

import noticeable as nt
from noticeable.cli.app import main


@pytest.fixture(scope="session")
def data():
    """The folder of public images, answers and expected results."""
    if "NOTICEABLE_DATA" not in os.environ:
        pytest.skip("NOTICEABLE_DATA is not set")
    folder = Path(os.environ["NOTICEABLE_DATA"]).resolve()
    assert folder.is_dir(), f"NOTICEABLE_DATA names no folder: {folder}"
    return folder


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    """Two categories of two small pictures."""
    folder = tmp_path_factory.mktemp("images")
    for seed, name in enumerate(["shapes/one.png", "shapes/two.png", "texture/one.png", "texture/two.png"]):
        save_picture(folder / name, picture(seed))
    return folder


@pytest.fixture(scope="session")
def _prepared(images, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    nt.prepare(images, folder)
    return folder


@pytest.fixture
def study(_prepared, tmp_path):
    """A prepared study of `images` without answers. It is a copy, so every test shows that studies move."""
    return Path(shutil.copytree(_prepared, tmp_path / "study"))


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line in this process, and gives its exit code, output and error output."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["noticeable", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
