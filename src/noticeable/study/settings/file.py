"""Reading and writing `study.toml`."""

import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel
from tomlkit.exceptions import TOMLKitError

from noticeable.study.settings.model import FORMAT, Settings
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError


def read_values(path: Path) -> dict[str, Any]:
    """Only what the file says, unchecked."""
    values = _read_document(path).unwrap()
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise InputError(f"{path}: format {version} is newer than this version reads. Upgrade Noticeable.")
    return values


def read_settings(path: Path) -> Settings:
    return Settings.completed(read_values(path), str(path))


def write_settings(path: Path, settings: Settings) -> None:
    """Spell out every value in use, so that a later default changes no study. The user's comments stay."""
    document = _read_document(path) if path.exists() else tomlkit.document()
    unused = {"aic3", "rating", "staircase"} - {settings.protocol} | (
        set() if settings.is_crowd else {"crowd"}
    )
    leave_out = unused - document.keys()
    _fill(document, settings, leave_out)
    if not _reads_as(tomlkit.dumps(document), settings):
        # TOML Kit can garble dotted keys that it adds a table to. So start afresh, below the user's text.
        document = tomlkit.document()
        for line in ["As it was first written:", *path.read_text(encoding="utf-8-sig").splitlines()]:
            document.add(tomlkit.comment(line))
        _fill(document.add(tomlkit.nl()), settings, leave_out)
    write_atomically(path, tomlkit.dumps(document).encode())


def _read_document(path: Path) -> tomlkit.TOMLDocument:
    try:
        # Without a last line end, what is added could run on from the last value.
        return tomlkit.parse(path.read_text(encoding="utf-8-sig").rstrip() + "\n")
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not valid UTF-8 TOML ({error}). Correct it and try again.") from None


def _reads_as(text: str, settings: Settings) -> bool:
    try:
        return Settings.completed(tomllib.loads(text), "") == settings
    except (tomllib.TOMLDecodeError, InputError):
        return False


def _fill(table: MutableMapping[str, Any], model: BaseModel, leave_out: set[str] | None = None) -> None:
    for key, value in model.model_dump(mode="json", exclude=leave_out).items():
        if isinstance(section := getattr(model, key), BaseModel):
            if key not in table:
                table[key] = tomlkit.table()
            _fill(table[key], section)
        elif key not in table and value in ({}, []):
            # Written out empty, it would clash with the table that the researcher adds later.
            continue
        elif key not in table and not isinstance(table, tomlkit.items.InlineTable):
            table[key] = tomlkit.item(value).comment(type(model).model_fields[key].description or "")
        else:
            _update(table, key, value)


def _update(table: MutableMapping[str, Any], key: str, value: object) -> None:
    """Key by key, which keeps a table's comments and its layout."""
    if isinstance(value, dict) and isinstance(inner := table.get(key), dict):
        for gone in inner.keys() - value.keys():
            del inner[gone]
        for name, cell in value.items():
            _update(inner, name, cell)
    elif table.get(key) != value:
        table[key] = value
