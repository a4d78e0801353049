import re
from pathlib import Path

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
        path: {path.parent / link for link in re.findall(r"\]\(([\w./]+\.md)", text)}
        for path, text in PAGES.items()
    }
    assert [link for found in links.values() for link in found if not link.exists()] == []
    assert links[ROOT / "README.md"] == PAGES.keys() - {ROOT / "README.md"}
