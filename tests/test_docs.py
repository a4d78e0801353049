import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from documented_files import make_documented_files

import noticeable as nt
from noticeable.cli.app import app
from noticeable.study.settings.model import Settings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
DEFAULTS = Settings.completed({}, "")


def test_every_command_function_and_setting_is_documented():
    commands = [f"noticeable {command.callback.__name__}" for command in app.registered_commands]
    settings = [
        f"{section}.{key}"
        for section, keys in DEFAULTS.model_dump().items()
        if isinstance(keys, dict) and section != "verdict"
        for key in keys
    ]
    names = [*commands, *(f"nt.{name}" for name in nt.__all__), *settings, *DEFAULTS.verdict.model_dump()]
    assert len(names) > 25
    assert [name for name in names if name not in MANUAL] == []
    assert all(callable(getattr(nt, name)) for name in nt.__all__)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {
        path: {path.parent / link for link in re.findall(r"\]\(([-\w./]+\.md)", text)}
        for path, text in PAGES.items()
    }
    assert [link for found in links.values() for link in found if not link.exists()] == []
    assert links[ROOT / "README.md"] == PAGES.keys() - {ROOT / "README.md"}


def test_every_benchmark_that_can_be_run_is_listed():
    scripts = [
        path.name for path in ROOT.glob("benchmarks/*.py") if '"__main__"' in path.read_text(encoding="utf-8")
    ]
    assert len(scripts) > 20
    assert [name for name in scripts if name not in PAGES[ROOT / "docs/benchmarks.md"]] == []


def examples(text):
    """Each `noticeable` command as its words, and each block of Python or TOML as its language and text."""
    for language, block in re.findall(r"```(sh|python|toml)\n(.*?)```", text, re.DOTALL):
        if language != "sh":
            yield language, block
            continue
        lines = block.replace("\\\n", "").splitlines()
        yield from (
            ("sh", shlex.split(line, comments=True)[1:]) for line in lines if line.startswith("noticeable ")
        )


@pytest.fixture(scope="session")
def documented_files(tmp_path_factory, data):
    make_documented_files(folder := tmp_path_factory.mktemp("documented"), data)
    return folder


@pytest.mark.parametrize(
    "page", sorted(path for path in PAGES if any(examples(PAGES[path]))), ids=lambda path: path.stem
)
def test_the_examples_run(page, documented_files, tmp_path, monkeypatch, command, request):
    monkeypatch.chdir(shutil.copytree(documented_files, tmp_path / "work"))
    # A server starts, listens, and then returns in place of serving for ever.
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: None)
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    names = {"nt": nt, "conditions": "conditions.csv", "answers": "answers.csv"}
    for language, example in examples(PAGES[page]):
        if language == "toml":
            Settings.completed(tomllib.loads(example), page.name)
        elif language == "python":
            exec(example, names)
        else:
            words = [
                str(path)
                for word in example
                for path in (sorted(Path().glob(word)) if word[0] == "*" else [word])
            ]
            words += ["--port", "0"] * (words[0] in ("run", "serve"))
            words += ["--studies", "1"] * (words[0] == "plan")
            words += ["--cluster", request.getfixturevalue("cluster").address] if "--cluster" in words else []
            code, _, err = command(*words)
            assert code == 0, f"{example}: {err}"
