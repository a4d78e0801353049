"""How often a crowd's rating and staircase batches keep some weight, by the kind of simulated observer."""

import argparse
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import noticeable as nt
from noticeable.corpus.samples import draw_samples
from noticeable.sampling.simulated import SimulatedObserver, truth_from_levels
from noticeable.study import catalogue
from noticeable.study.grading import graded_batches
from noticeable.study.observations import Arrival, Reply
from noticeable.workflows.serve import open_service
from noticeable.workflows.simulate import simulated_reply

SETTINGS = """protocol = "{protocol}"
mode = "crowd"
metrics = ["ssimulacra2"]
[images]
crop = [96, 96]
[levels.codecs]
jpeg = {levels}
webp = {levels}
[questions]
batch = {batch}
[crowd]
qualifier_trials = 0
batches_per_observer = 1
"""
STUDIES = {
    "14 ratings": ("rating", [90, 50, 10], 14),
    "about 25 ratings": ("rating", [90, 50, 10], 28),
    "staircases on 6 levels": ("staircase", [95, 80, 60, 40, 20, 5], 120),
    "staircases on 19 levels": ("staircase", list(range(95, 0, -5)), 120),
}


@dataclass(frozen=True)
class Honest:
    """Sees `gain` times the true JND, plus `shift`, plus `noise` on top of a simulated observer's own."""

    gain: float = 1
    shift: float = 0
    noise: float = 0
    lapses: float = 0.02

    def __call__(self, rng, truth, settings):
        def reply(trial):
            key = trial.reference, trial.a
            seen = {key: rng.normal(self.gain * truth[key] + self.shift, self.noise)}
            return simulated_reply(SimulatedObserver(rng, self.lapses), trial, seen, settings)

        return reply


@dataclass(frozen=True)
class Guessing:
    """Presses each button with a chance of its own. The less `evenness`, the stronger the favourites."""

    evenness: float

    def __call__(self, rng, truth, settings):
        buttons = len(settings.rating.labels if settings.protocol == "rating" else settings.staircase.labels)
        chances = rng.dirichlet([self.evenness] * buttons)
        return lambda trial: Reply(rating=1 + int(rng.choice(buttons, p=chances)))


KINDS = {
    "careful": Honest(),
    "strict": Honest(gain=1.5, shift=0.5),
    "lenient": Honest(gain=0.6, shift=-0.1),
    "noisy": Honest(noise=0.6, lapses=0.05),
    "guessing": Guessing(evenness=1e6),
    "guessing, with favourites": Guessing(evenness=2),
}


def kept_shares(study, observers, seed):
    """Of that many observers of each kind, each with one batch and a truth of their own."""
    rng, kinds = np.random.default_rng(seed), []
    with open_service(study, rng=random.Random(seed)) as service, service.study.database.transaction():
        conditions = catalogue.conditions_table(service.study)
        for _ in range(observers):
            truth = truth_from_levels(conditions, rng).set_index(["reference", "condition"])["jnd"].to_dict()
            for kind, make in KINDS.items():
                reply = make(rng, truth, service.study.settings)
                session = service.start_session(Arrival(simulated=True)).session
                while trials := service.upcoming(session).trials:
                    service.answer(trials[0].trial, reply(trials[0]))
                kinds.append(kind)
        return (graded_batches(service.study, conditions)["weight"] > 0).groupby(kinds, sort=False).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observers", type=int, default=150, help="Of each kind, in each study.")
    parser.add_argument("--seed", type=int, default=1)
    options, shares = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        draw_samples(images := Path(folder, "images"))
        for name, (protocol, levels, batch) in STUDIES.items():
            (study := Path(folder, name)).mkdir()
            (study / "study.toml").write_text(SETTINGS.format(protocol=protocol, levels=levels, batch=batch))
            nt.prepare(images, study)
            shares[name] = kept_shares(study, options.observers, options.seed)
    print(pd.DataFrame(shares).to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
