"""How well the answers hang together, judged without any metric."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.scaling.comparisons import fitted_rows, numbered
from noticeable.support.arrays import Floats, Indices
from noticeable.tables.names import ORIGINAL


@dataclass(frozen=True)
class Share:
    hits: float
    out_of: int

    @property
    def share(self) -> float:
        return self.hits / self.out_of if self.out_of else np.nan


def traps_passed(answers: pd.DataFrame) -> Share:
    traps = answers[_first_trap_answers(answers)]
    return Share(int((_winner(traps) == ORIGINAL).sum()), len(traps))


def repeats_agreed(answers: pd.DataFrame) -> Share:
    """How often a repeat got the same answer as that pair's previous showing."""
    rows = fitted_rows(answers)
    winner = _winner(rows)
    _, (a, b) = numbered(rows["a"], rows["b"])
    pair = [rows["observer"], rows["reference"], rows["protocol"], np.minimum(a, b), np.maximum(a, b)]
    earlier = winner.groupby(pair).shift()
    repeats = (rows["kind"] == "repeat") & earlier.notna()
    return Share(int((winner == earlier)[repeats].sum()), int(repeats.sum()))


def _winner(answers: pd.DataFrame) -> "pd.Series[str]":
    """The chosen condition, or empty text for a tie."""
    return answers["a"].where(answers["better"] == "a", answers["b"]).where(answers["better"] != "tie", "")


def answer_checks(answers: pd.DataFrame) -> dict[str, Share]:
    better = fitted_rows(answers)["better"]
    return {
        "Traps passed": traps_passed(answers),
        "Repeats answered alike": repeats_agreed(answers),
        "Left side chosen": Share(int((better == "a").sum()), int((better != "tie").sum())),
        "Ties": Share(int((better == "tie").sum()), len(better)),
    }


def observer_diagnostics(answers: pd.DataFrame) -> pd.DataFrame:
    """A row per observer: side bias, and agreement with the others, with themselves and on traps.

    Agreement is the share of matching choices, ties left out, so a guesser has 0.5. Against the others,
    it is with their majority on the same question; with themselves, between showings of one question.
    """
    names, (observer,) = numbered(answers["observer"])
    _, (a, b, original) = numbered(answers["a"], answers["b"], pd.Series([ORIGINAL]))
    live = ((answers["kind"] != "training") & ~answers["superseded"]).to_numpy()
    left, right = (live & (answers["better"] == side).to_numpy() for side in "ab")

    def total(values: np.ndarray, owner: Indices = observer) -> Floats:
        return np.bincount(owner, values, len(names)).astype(float)

    def share(hits: Floats, out_of: Floats) -> Floats:
        return np.asarray(np.divide(hits, out_of, out=np.full(len(names), np.nan), where=out_of > 0))

    lefts, decided = total(left), total(left | right)
    table = {
        "observer": names,
        "answers": total(live).astype(int),
        "ties": share(total(live) - decided, total(live)),
        "left": share(lefts, decided),
        "side_bias_p": np.minimum(2 * stats.binom.cdf(np.minimum(lefts, decided - lefts), decided, 0.5), 1),
    }
    trap = _first_trap_answers(answers).to_numpy()
    passed = np.where(a == original, answers["better"] == "a", answers["better"] == "b")
    table["traps_passed"] = share(total(trap & passed), total(trap))

    # One entry per observer and question, with their net votes for its first condition.
    vote = (left.astype(np.int8) - right) * np.sign(b - a).astype(np.int8)
    question = answers.groupby(["reference", "protocol"], sort=False).ngroup().to_numpy()
    for side in (np.minimum, np.maximum):
        question = pd.factorize(question * (max(a.max(), b.max()) + 1) + side(a, b))[0]
    del a, b
    entry, keys = pd.factorize(question * len(names) + observer)
    net, votes = np.bincount(entry, vote), np.bincount(entry, vote != 0)
    owner, majority = keys % len(names), np.sign(np.bincount(question, vote)[keys // len(names)] - net)
    table["agreement_with_others"] = share(
        total((votes * majority**2 + net * majority) / 2, owner), total(votes * majority**2, owner)
    )
    pairs = votes * (votes - 1) / 2
    table["agreement_with_self"] = share(total(pairs - (votes**2 - net**2) / 4, owner), total(pairs, owner))
    return pd.DataFrame(table)


def without_faults(answers: pd.DataFrame) -> pd.DataFrame:
    """A study's answers, less those that were skipped or badly shown. Asking those again was no undo."""
    faulty = answers["fault"].notna()
    rows = answers[~faulty]
    return rows.assign(redo_of=rows["redo_of"].mask(rows["redo_of"].isin(answers.loc[faulty, "trial"])))


def _first_trap_answers(answers: pd.DataFrame) -> "pd.Series[bool]":
    """A trap scores its first answer, whatever an undo made of it."""
    traps = answers["kind"] == "trap"
    return traps & (answers["redo_of"].isna() | (answers["redo_of"] == "")) if "redo_of" in answers else traps
