"""What a budget buys, found by running simulated studies through the real sampler and verdict."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from noticeable.sampling.sampler import Sampler
from noticeable.sampling.simulated import SimulatedObserver, truth_from_levels
from noticeable.scaling.fit import Evidence
from noticeable.scaling.intervals import Z95
from noticeable.support.arrays import Floats
from noticeable.support.progress import OnProgress
from noticeable.tables.names import KEY
from noticeable.validation.correlations import pearson
from noticeable.validation.human import human_from_answers
from noticeable.validation.table import Validator
from noticeable.validation.thresholds import Thresholds

GOOD, POOR, INVERTED = 0.85, 0.70, -0.5
_SCOPES = ("within", "pooled", "category")
_CODECS = 4
_DRAWS = 150
# Traps and repeats take this share of a solo study's answers, and teach next to nothing.
_OVERHEAD = 0.16


def plan_table(
    answers: int,
    references: int,
    conditions: int,
    categories: int,
    *,
    studies: int,
    seed: int,
    on_progress: OnProgress,
) -> pd.DataFrame:
    """A row per scope. The chances take the estimates as normal, with their intervals' spread."""
    tables = []
    for done, rng in enumerate(np.random.default_rng(seed).spawn(studies), start=1):
        tables.append(_simulated_study(_ladders(references, conditions, categories, rng), answers, rng))
        on_progress("Simulating studies", done, studies)
    found = pd.concat(tables)
    found["below"], found["above"] = (
        found["corrected"] - found["corrected_low"],
        found["corrected_high"] - found["corrected"],
    )
    found["noise"] = (found["corrected_these_high"] - found["corrected_these_low"]) / (2 * Z95)
    good = found[found["metric"] == "good"]
    inverted = found[(found["metric"] == "inverted") & (found["scope"] == "category")]
    inverted = inverted[_is_inverted(inverted["group"])]
    rows = []
    for scope in _SCOPES:
        own = good[good["scope"] == scope]
        width = own["below"] + own["above"]
        rows.append(
            {
                "scope": scope,
                "references": round(references / categories) if scope == "category" else references,
                "answers": round(answers / categories) if scope == "category" else answers,
                "width": width.mean(),
                "ceiling": own["ceiling"].mean(),
                "chance_of_telling": _chance(GOOD - POOR, own["below"], width / (2 * Z95)),
                "chance_of_catching": _chance(-INVERTED, inverted["above"], inverted["noise"])
                if scope == "category"
                else np.nan,
                "simulated": True,
            }
        )
    return pd.DataFrame(rows)


def _chance(room: float, reach: "pd.Series[float]", noise: "pd.Series[float]") -> float:
    """That an interval with this reach stays clear of a line that lies `room` from the truth."""
    return float(np.nanmean(ndtr((room - reach) / noise)))


def _is_inverted(category: pd.Series) -> "pd.Series[bool]":
    """Every third, so that one study gives several cases."""
    return category.astype(int) % 3 == 0


def _ladders(references: int, conditions: int, categories: int, rng: np.random.Generator) -> pd.DataFrame:
    codecs = min(_CODECS, max(conditions // 2, 1))
    rows = [
        (
            f"{reference:06}",
            f"c{slot % codecs}_{1 + slot // codecs}",
            str(reference % categories),
            f"c{slot % codecs}",
            1 + slot // codecs,
        )
        for reference in range(references)
        for slot in range(conditions)
    ]
    table = pd.DataFrame(rows, columns=[*KEY, "category", "codec", "level"]).assign(bpp=np.nan)
    return table.merge(truth_from_levels(table, rng))


def _simulated_study(truth: pd.DataFrame, answers: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = pd.DataFrame(
        _answers(truth, round(answers * (1 - _OVERHEAD)), rng), columns=["reference", "a", "b", "better"]
    )
    evidence = Evidence(
        rows.assign(observer="simulated", protocol="pair", weight=1.0), truth.drop(columns="jnd")
    )
    good = _metric_with(truth, GOOD, rng)
    inverted, first = good.copy(), _is_inverted(truth["category"]).to_numpy()
    inverted[first] = _metric_with(truth[first], INVERTED, rng)
    scores = truth[KEY].assign(good=good, inverted=inverted).set_index(KEY)
    validator = Validator(
        human_from_answers(evidence, None, rng), evidence, Thresholds(), draws=_DRAWS, scopes=_SCOPES
    )
    return validator.validate(scores, dict.fromkeys(scores.columns, False)).table


def _answers(
    truth: pd.DataFrame, count: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, str, str]]:
    jnd = dict(zip(zip(truth["reference"], truth["condition"], strict=True), truth["jnd"], strict=True))
    sampler, observer = Sampler(truth, "validation", int(rng.integers(2**31))), SimulatedObserver(rng)
    for _ in range(count):
        reference, a, b = question = sampler.ask()
        better = observer.better(jnd.get((reference, a), 0.0), jnd.get((reference, b), 0.0))
        sampler.tell(question, better)
        yield reference, a, b, better


def _metric_with(truth: pd.DataFrame, srocc: float, rng: np.random.Generator) -> Floats:
    """The truth, or its reverse, plus as much noise as brings its SROCC within references to `srocc`."""
    jnd = truth["jnd"].to_numpy().reshape(truth["reference"].nunique(), -1)
    # In step with each ladder's length, so that the metric is equally good on every reference.
    noise = rng.standard_normal(jnd.shape) * jnd.std(axis=1, keepdims=True)

    def excess(size: float) -> float:
        ranks = [one.argsort().argsort().astype(float) for one in (jnd, jnd + size * noise)]
        return float(pearson(ranks[0], ranks[1]).mean()) - abs(srocc)

    size = brentq(excess, 0, 50, xtol=1e-3) if excess(50) < 0 else 2.0
    return np.asarray((jnd.mean() + np.sign(srocc) * (jnd + size * noise - jnd.mean())).ravel())
