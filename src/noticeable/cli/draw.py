"""`noticeable draw`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from noticeable.cli.options import ColumnOption, parse_columns
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of
from noticeable.support.errors import InputError

Repeated = list[str] | None


def _option(form: str, text: str) -> Any:
    return typer.Option(metavar=form, help=text)


def draw(
    pool: Annotated[Path, typer.Argument(help="A table with a row per encode.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The manifest. Its record goes beside it.")],
    details: Annotated[Path | None, typer.Argument(help="A second table, with what the pool lacks.")] = None,
    on: Annotated[Repeated, _option("POOL[=DETAILS]", "A key to join on. Repeat it for several.")] = None,
    near: Annotated[
        Repeated, _option("POOL[=DETAILS]", "A number to join on as well, such as a score.")
    ] = None,
    tolerance: Annotated[float, typer.Option(help="How far apart --near may be, after its factor.")] = 0.001,
    pattern: Annotated[
        Repeated, _option("COLUMN=REGEX", "Make a column of each (?P<name>...) group.")
    ] = None,
    column: ColumnOption = None,
    metric: Annotated[
        Repeated, _option("COLUMN:higher|lower", "A score to keep. The first is spanned.")
    ] = None,
    factor: Annotated[Repeated, _option("METRIC=NUMBER", "Multiply a score, such as by 100.")] = None,
    preset: Annotated[str | None, typer.Option(help="Ready-made quotas: non-photo.")] = None,
    quota: Annotated[
        Repeated, _option("CATEGORY=8-10", "References to draw; * is every other category.")
    ] = None,
    category: Annotated[
        Repeated, _option("QUOTA=PATTERN", "Count categories such as *-plots in a quota.")
    ] = None,
    conditions: Annotated[str, typer.Option(help="The least and most encodes of a reference.")] = "8-12",
    seed: Annotated[int, typer.Option(help="One seed gives one draw.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Draw a stratified manifest from a pool of encodes."""
    from noticeable.workflows import draw as workflow

    groups: dict[str, list[str]] = {}
    for name, glob in _pairs(category, "--category", "charts='*-plots'"):
        groups.setdefault(name, []).append(glob)
    patterns = _pairs(pattern, "--pattern", r"name='(?P<origin>o_\d+)'")
    if len(dict(patterns)) < len(patterns):
        raise InputError("--pattern: give one pattern for a column. It may have several groups.")
    result = workflow.draw(
        pool,
        details,
        output=output,
        on=on or (),
        near=near or (),
        tolerance=tolerance,
        patterns=dict(patterns),
        columns=parse_columns(column),
        metrics=metric or (),
        factors={name: _number(name, by) for name, by in _pairs(factor, "--factor", "score=100")},
        preset=preset,
        quotas=dict(_pairs(quota, "--quota", "charts=5-7")),
        categories=groups,
        conditions=conditions,
        seed=seed,
    )
    print_rows(rows_of(result.categories), as_json=as_json)
    for note in result.notes:
        remark(note)
    got = result.record["got"]
    remark(f"Drew {got['references']:,} references with {got['conditions']:,} conditions: {output}")


def _pairs(options: Repeated, name: str, example: str) -> list[tuple[str, str]]:
    pairs = []
    for option in options or ():
        left, _, right = option.partition("=")
        if not left or not right:
            raise InputError(f"{name} {option}: write it like {name} {example}.")
        pairs.append((left, right))
    return pairs


def _number(name: str, written: str) -> float:
    try:
        return float(written)
    except ValueError:
        raise InputError(f"--factor {name}={written}: give a number, such as 100.") from None
