"""`noticeable simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, remark, show_progress
from noticeable.support.errors import InputError


def simulate(
    study: StudyArgument,
    answers: Annotated[int | None, typer.Option(help="How many answers to simulate.")] = None,
    seed: Annotated[int, typer.Option(help="One seed gives one truth and one set of answers.")] = 0,
    truth: Annotated[Path | None, typer.Option(help="A table of reference, condition and jnd.")] = None,
    careless: Annotated[float, typer.Option(help="The share of a crowd that answers at random.")] = 0.0,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the simulated answers instead.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fill a study with simulated answers, in place of any earlier simulated ones."""
    from noticeable.workflows import simulate as workflow

    if clear == (answers is not None):
        raise InputError("give either --answers N, to simulate, or --clear, to remove simulated answers.")
    if answers is None:
        workflow.clear_simulation(study)
        remark(f"{study} now holds no simulated answers.")
        return
    with show_progress() as on_progress:
        table = workflow.simulate(
            study, answers=answers, seed=seed, truth=truth, careless=careless, on_progress=on_progress
        )
    row = {"answers": answers, "references": table["reference"].nunique(), "seed": seed, "simulated": True}
    print_rows([row], as_json=as_json)
    remark(f"The study now holds these simulated answers alone. Next: noticeable report {study}")
