"""The JSON files that hold recipes and profiles."""

import json
from pathlib import Path
from typing import Any

from noticeable.support.errors import InputError

Document = dict[str, Any]
RECIPES_FORMAT = 1


def document_bytes(document: Document) -> bytes:
    return (json.dumps(document, indent=2, sort_keys=True, allow_nan=False) + "\n").encode()


def read_document(path: Path) -> Document:
    advice = "Give a file that `noticeable calibrate` wrote."
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). {advice}") from None
    if not isinstance(document, dict) or not document.keys() & {"recipes", "metrics"}:
        raise InputError(f"{path}: it holds neither recipes nor a JND profile. {advice}")
    return document


def require_readable(version: object, newest: int, origin: object) -> None:
    if not isinstance(version, int):
        raise InputError(f"{origin}: its format, {version!r}, is no whole number. Calibrate it again.")
    if version > newest:
        raise InputError(f"{origin}: format {version} is newer than this version reads. Upgrade Noticeable.")
