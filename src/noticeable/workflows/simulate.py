"""Filling a study with simulated answers."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd

from noticeable.sampling.simulated import SimulatedObserver, boosted, truth_from_levels
from noticeable.study import catalogue
from noticeable.study.observations import Arrival, Choice, Reply, Seating
from noticeable.study.records import Trial
from noticeable.study.service import Service
from noticeable.study.settings.model import Settings
from noticeable.support.errors import InputError
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.tables.conditions import read_truth
from noticeable.tables.read import TableSource
from noticeable.tables.write import write_table
from noticeable.workflows.serve import open_service

Truth = Mapping[tuple[str, str], float]

_LABORATORIES = 4


def simulate(
    study: str | Path,
    *,
    answers: int,
    seed: int = 0,
    truth: TableSource | None = None,
    careless: float = 0.0,
    on_progress: OnProgress = ignore_progress,
) -> pd.DataFrame:
    """Have simulated observers answer through the trial service, and return the truth that they saw.

    These answers replace earlier simulated ones, so that a study has one truth. It is written to
    `simulated-truth.tsv`. A study that holds a person's answers is refused. In a crowd, the share
    `careless` of the observers pass the qualifier and then answer at random.
    """
    if answers < 1 or seed < 0 or not 0 <= careless <= 1:
        raise InputError(
            f"answers must be 1 or more, seed 0 or more and careless 0 to 1, not {answers}, {seed} and "
            f"{careless}."
        )
    truth_rng, observer_rng = np.random.default_rng(seed).spawn(2)
    with open_service(study, rng=random.Random(seed)) as service, service.study.database.transaction():
        if careless and not service.study.settings.is_crowd:
            raise InputError(f"{study}: a solo study has one observer, whom it trusts. Leave out --careless.")
        service.discard_simulated()
        conditions = catalogue.conditions_table(service.study)
        table = truth_from_levels(conditions, truth_rng) if truth is None else read_truth(truth, conditions)
        jnd = {(reference, condition): value for reference, condition, value in table.to_numpy()}
        replies = _answer_forever(service, jnd, SimulatedObserver(observer_rng), careless)
        for done, _ in enumerate(islice(replies, answers), start=1):
            on_progress("Simulating", done, answers)
        table = table.assign(simulated=True).reset_index(drop=True)
        write_table(table, service.study.truth_file)
    return table


def clear_simulation(study: str | Path) -> None:
    """Remove a study's simulated answers, so that a person can judge it."""
    with open_service(study) as service:
        service.discard_simulated()
        service.study.truth_file.unlink(missing_ok=True)


def simulated_reply(observer: SimulatedObserver, trial: Trial, truth: Truth, settings: Settings) -> Reply:
    first = truth[trial.reference, trial.a]
    if trial.protocol == "rating":
        return Reply(rating=observer.rating(first, len(settings.rating.labels)))
    if trial.b is None:
        return Reply(rating=observer.impairment(first))
    both = (first, truth[trial.reference, trial.b])
    better = observer.better(*(map(boosted, both) if trial.protocol == "boosted" else both))
    closer: dict[str, Choice] = {"a": "left", "b": "right", "tie": "tie"}
    more_distorted: dict[str, Choice] = {"a": "right", "b": "left", "tie": "tie"}
    return Reply(choice=(closer if trial.protocol == "pair" else more_distorted)[better])


def _answer_forever(
    service: Service, truth: Truth, careful: SimulatedObserver, careless: float
) -> Iterator[None]:
    settings, guessing = service.study.settings, replace(careful, lapses=1.0)
    for number in count():
        # Spread evenly, so that any run of observers has the share.
        is_careless = int((number + 1) * careless) > int(number * careless)
        laboratory = f"simulated {number % _LABORATORIES + 1}" if settings.is_crowd else None
        session = service.start_session(
            Arrival(simulated=True, viewing=Seating(laboratory=laboratory))
        ).session
        while trials := service.upcoming(session).trials:
            observer = guessing if is_careless and trials[0].stage == "main" else careful
            service.answer(trials[0].trial, simulated_reply(observer, trials[0], truth, settings))
            yield
