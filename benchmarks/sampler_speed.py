"""How long `ask` and `tell` take while a simulated observer answers, and how long a restart takes."""

import time

import numpy as np
import pandas as pd
from sampler_truths import KEY, made_ladders

import noticeable as nt
from noticeable.sampling.simulated import SimulatedObserver

# References, codecs, levels, answers, and questions that are out at once.
SIZES = [(60, 4, 3, 2880, 1), (60, 4, 3, 2880, 20), (1000, 4, 3, 20000, 1), (1, 9, 11, 3000, 1)]


def measure(references, codecs, levels, answers, observers):
    rng = np.random.default_rng(0)
    truth = made_ladders(rng, references, codecs, levels)
    jnd, observer = truth.set_index(KEY)["jnd"].to_dict(), SimulatedObserver(rng)
    sampler, out, told, asks, tells = nt.Sampler(truth, goal="validation"), [], [], [], []
    while len(told) < answers:
        started = time.perf_counter()
        out.append(sampler.ask())
        asks.append(time.perf_counter() - started)
        if len(out) == observers:
            reference, a, b = question = out.pop(rng.integers(observers))
            told.append((question, observer.better(jnd.get((reference, a), 0), jnd.get((reference, b), 0))))
            started = time.perf_counter()
            sampler.tell(*told[-1])
            tells.append(time.perf_counter() - started)
    started = time.perf_counter()
    restarted = nt.Sampler(truth, goal="validation")
    for answer in told:
        restarted.tell(*answer)
    restarted.catch_up()
    return {
        "references": references,
        "conditions": codecs * levels + 1,
        "answers": answers,
        "observers": observers,
        "ask_median_ms": 1000 * np.median(asks),
        "ask_p99_ms": 1000 * np.quantile(asks, 0.99),
        "tell_p99_ms": 1000 * np.quantile(tells, 0.99),
        "restart_s": time.perf_counter() - started,
    }


if __name__ == "__main__":
    print(pd.DataFrame([measure(*size) for size in SIZES]).round(2).to_string(index=False))
