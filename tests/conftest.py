import logging
import os
import shutil
from functools import cache
from itertools import count
from pathlib import Path

import hypothesis
import pytest
from builders import hdr_picture, picture, save_picture
from hypothesis.internal.conjecture import providers
from web.repeatable import pin_servers

import noticeable as nt
from noticeable.cli.app import main
from noticeable.validation.table import Validation, Validator

pytest_plugins = ["servers"]

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")
# Even so, it would draw on the constants of whichever modules the earlier tests have imported.
providers._get_local_constants = providers.Constants


@pytest.fixture(scope="session")
def data():
    """The folder of public images, answers and expected results."""
    if "NOTICEABLE_DATA" not in os.environ:
        pytest.skip("NOTICEABLE_DATA is not set")
    folder = Path(os.environ["NOTICEABLE_DATA"]).resolve()
    assert folder.is_dir(), f"NOTICEABLE_DATA names no folder: {folder}"
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    """So that no run sees what an earlier one left."""
    os.environ["NOTICEABLE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    """Two categories of two small pictures."""
    folder = tmp_path_factory.mktemp("images")
    for seed, name in enumerate(["shapes/one.png", "shapes/two.png", "texture/one.png", "texture/two.png"]):
        save_picture(folder / name, picture(seed))
    return folder


@pytest.fixture(scope="session")
def hdr_images(tmp_path_factory):
    """Two small Rec. 2100 PQ pictures."""
    folder = tmp_path_factory.mktemp("hdr-images")
    for seed, name in enumerate(["one.png", "two.png"]):
        nt.write_image(hdr_picture(seed), folder / name)
    return folder


@pytest.fixture(scope="session")
def _prepare_once(tmp_path_factory):
    @cache
    def prepare(source, settings):
        folder = tmp_path_factory.mktemp("prepared")
        (folder / "study.toml").write_text(settings, encoding="utf-8")
        nt.prepare(source, folder)
        return folder

    return prepare


@pytest.fixture
def study_with(images, hdr_images, _prepare_once, tmp_path):
    """Gives a prepared study with these settings. It is a copy, so every test shows that studies move."""
    numbers = count()

    def copy(settings="", *, hdr=False):
        settings = f'metrics = ["ssimulacra2"]\n{settings}' if hdr else settings
        prepared = _prepare_once(hdr_images if hdr else images, settings)
        return Path(shutil.copytree(prepared, tmp_path / f"study{next(numbers) or ''}"))

    return copy


@pytest.fixture
def study(study_with):
    """A solo study of pairs from `images`, without answers."""
    return study_with()


@pytest.fixture
def without_verdicts(monkeypatch):
    """Reports skip their slowest part, for the tests that read only their other tables."""
    monkeypatch.setattr(Validator, "validate", lambda _, scores, better: Validation.of_nothing(better))


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line in this process, and gives its exit code, output and error output."""

    def run(*arguments):
        monkeypatch.setattr(logging.getLogger("noticeable"), "handlers", [])
        monkeypatch.setattr("sys.argv", ["noticeable", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def _repeatable_servers(monkeypatch):
    pin_servers(monkeypatch.setattr, "service")
