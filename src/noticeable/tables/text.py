"""Text in pieces of bounded size, so that a file of another kind cannot fill the memory."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import IO, Any, AnyStr

from noticeable.support.errors import InputError

LONGEST_TEXT = 200_000_000
"""The characters of one line, or of a JSON list, which is parsed in one piece."""


def bounded_lines(text: IO[str], origin: str) -> Iterator[str]:
    return (_checked(line, origin, "a line") for line in iter(partial(text.readline, LONGEST_TEXT + 1), ""))


def line_blocks(file: IO[bytes], size: int, origin: str) -> Iterator[bytes]:
    """Whole lines, about `size` bytes of them at a time, each of which ends in a line feed alone."""
    while block := file.read(size):
        block = (block + _checked(file.readline(LONGEST_TEXT + 1), origin, "a line")).removeprefix(BOM_UTF8)
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block if block.endswith(b"\n") else block + b"\n"


def json_list(start: str, rest: IO[str], origin: str) -> list[Any]:
    rows: list[Any] = json.loads(_checked(start + rest.read(LONGEST_TEXT), origin, "its list"))
    return rows


def line_counts(file: IO[bytes]) -> Iterator[int]:
    """How many lines have ended, after each megabyte."""
    return accumulate(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def _checked(text: AnyStr, origin: str, what: str) -> AnyStr:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"{origin}: {what} has more than {LONGEST_TEXT:,} characters. "
            "Save the table as CSV, JSON Lines or Parquet, with one row to a line."
        )
    return text
