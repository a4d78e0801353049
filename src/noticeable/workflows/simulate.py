"""Filling a study with simulated answers."""

import random
from pathlib import Path

import numpy as np
import pandas as pd

from noticeable.sampling.simulated import SimulatedObserver, truth_from_levels
from noticeable.study import catalogue
from noticeable.study.observations import Choice, Telemetry, Viewing
from noticeable.support.errors import InputError
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables.conditions import read_truth
from noticeable.tables.read import TableSource
from noticeable.tables.write import write_table
from noticeable.workflows.serve import open_service

_SIDES: dict[str, Choice] = {"a": "left", "b": "right", "tie": "tie"}


def simulate(
    study: str | Path,
    *,
    answers: int,
    seed: int = 0,
    truth: TableSource | None = None,
    on_progress: OnProgress = ignore_progress,
) -> pd.DataFrame:
    """Have a simulated observer answer through the trial service, and return the truth it saw.

    These answers replace earlier simulated ones, so that a study has one truth. It is written to
    `simulated-truth.tsv`. A study that holds a person's answers is refused.
    """
    if answers < 1 or seed < 0:
        raise InputError(f"answers must be 1 or more and seed 0 or more, not {answers} and {seed}.")
    truth_rng, observer_rng = np.random.default_rng(seed).spawn(2)
    observer = SimulatedObserver(observer_rng)
    with open_service(study, rng=random.Random(seed)) as service, service.study.database.transaction():
        service.discard_simulated()
        session = service.start_session(Viewing(), simulated=True)
        conditions = catalogue.conditions_table(service.study)
        table = truth_from_levels(conditions, truth_rng) if truth is None else read_truth(truth, conditions)
        jnd = {(reference, condition): value for reference, condition, value in table.to_numpy()}
        for done in range(1, answers + 1):
            trial = service.upcoming(session)[0]
            better = observer.better(jnd[trial.reference, trial.a], jnd[trial.reference, trial.b])
            service.answer(trial.trial, _SIDES[better], Telemetry())
            on_progress("Simulating", done, answers)
        table = table.assign(simulated=True).reset_index(drop=True)
        write_table(table, service.study.truth_file)
    return table


def clear_simulation(study: str | Path) -> None:
    """Remove a study's simulated answers, so that a person can judge it."""
    with open_service(study) as service:
        service.discard_simulated()
        service.study.truth_file.unlink(missing_ok=True)
