"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the file, the cause and the fix; the command line exits 2."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Word the complaint about a name that is not one of `known`, with the likely spelling."""
    choices = list(known)
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    return f"unknown {kind} {name!r}. {hint}The choices are: {', '.join(choices)}."
