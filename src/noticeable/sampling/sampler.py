"""Asking, telling and estimating, by name."""

import threading
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from noticeable.sampling.goals import get_goal
from noticeable.sampling.ledger import Ledger, Pair
from noticeable.sampling.question import Question
from noticeable.sampling.registry import get_strategy
from noticeable.scaling.comparisons import gather
from noticeable.scaling.conditions import fill_from_names
from noticeable.scaling.fit import NOT_CONNECTED, OK, Options
from noticeable.scaling.free import free_scale
from noticeable.scaling.ladder import fit_scales
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.names import KEY, ORIGINAL

_A_WON = {"a": 1.0, "b": 0.0, "tie": 0.5}


class Sampler:
    """Chooses the pairs to ask about. Of `conditions` it keeps names, codecs and levels: never a metric.

    Any number of questions may be out at once, from any thread, and be told in any order or never.
    """

    def __init__(
        self, conditions: pd.DataFrame, goal: str = "scale", seed: int = 0, *, strategy: str = "ladder"
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}.")
        self._ledger = Ledger(_with_originals(conditions))
        self._numbers = {
            reference: (number, {name: index for index, name in enumerate(record.names)})
            for number, (reference, record) in enumerate(
                zip(self._ledger.references, self._ledger.records, strict=True)
            )
        }
        self._rng = np.random.default_rng(seed)
        # One thread for these small matrices: it is quicker, and the questions then depend on no setting.
        self._one_thread = partial(ThreadpoolController().select(user_api="blas").limit, limits=1)
        with self._one_thread():
            self._strategy = get_strategy(strategy)(self._ledger, get_goal(goal), self._rng)
        self._told: Counter[tuple[Pair, float]] = Counter()
        self._lock = threading.Lock()

    def ask(self) -> Question:
        """The next question, with its sides in random order."""
        with self._lock, self._one_thread():
            if not self._ledger.available().any():
                raise InputError("every pair has been excluded, so there is nothing left to ask.")
            pair = self._strategy.choose()
            self._ledger.issue(pair)
            names = self._ledger.records[pair.reference].names
            a, b = pair[1:] if self._rng.random() < 0.5 else pair[:0:-1]
        return Question(self._ledger.references[pair.reference], names[a], names[b])

    def tell(self, question: tuple[str, str, str], better: str) -> None:
        """Record that "a" or "b" looked better, or a "tie". The question need not have come from `ask`."""
        answer = self._answer(question, better)
        with self._lock:
            self._told[answer] += 1
            self._ledger.count(*answer, 1)

    def retract(self, question: tuple[str, str, str], better: str) -> None:
        """Take back an answer that was told."""
        answer = self._answer(question, better)
        with self._lock:
            if not self._told[answer]:
                raise InputError(
                    f"{better!r} was never told for {tuple(question)}, so it cannot be retracted."
                )
            self._told[answer] -= 1
            self._ledger.count(*answer, -1)

    def exclude(self, question: tuple[str, str, str]) -> None:
        """Never ask about this pair from now on. Its answers still count."""
        pair = self._pair(question)
        with self._lock:
            self._ledger.exclude(pair)

    def catch_up(self) -> None:
        """Refit now, after telling many answers at once. Otherwise the coming questions share that work."""
        with self._lock, self._one_thread():
            self._strategy.catch_up()

    def estimate(self) -> pd.DataFrame:
        """The `ladder` scale of the answers so far, with 95% intervals. It changes no later question."""
        conditions = self._ledger.conditions
        with self._lock:
            told = sorted((+self._told).items())
        zero = np.where(conditions["condition"] == ORIGINAL, 0.0, np.nan)
        table = conditions.assign(
            jnd=zero, low=zero, high=zero, status=np.where(zero == 0, OK, NOT_CONNECTED)
        )
        if told:
            answers = gather(self._answers_table(told), with_original=self._numbers)
            scales = [free_scale(one, {}, prior=True) for one in answers]
            with self._one_thread():
                fitted = fit_scales(scales, conditions, Options()).table
            table.update(conditions[KEY].merge(fitted, how="left", on=KEY))
        described = [name for name in ("codec", "level") if table[name].notna().any()]
        return table[[*KEY, "jnd", "low", "high", *described, "status"]]

    def _answers_table(self, told: list[tuple[tuple[Pair, float], int]]) -> pd.DataFrame:
        better, rows = {won: name for name, won in _A_WON.items()}, []
        for ((reference, a, b), won), times in told:
            names = self._ledger.records[reference].names
            rows.append((self._ledger.references[reference], names[a], names[b], better[won], times))
        table = pd.DataFrame(rows, columns=["reference", "a", "b", "better", "weight"])
        return table.assign(observer="", protocol="pair")

    def _answer(self, question: tuple[str, str, str], better: str) -> tuple[Pair, float]:
        """The pair with its lower number first, and how much of a win that one had."""
        if better not in _A_WON:
            raise InputError(f"better must be 'a', 'b' or 'tie', not {better!r}.")
        reference, a, b = self._pair(question)
        return (
            (Pair(reference, a, b), _A_WON[better]) if a < b else (Pair(reference, b, a), 1 - _A_WON[better])
        )

    def _pair(self, question: tuple[str, str, str]) -> Pair:
        reference, a, b = map(str, question)
        if reference not in self._numbers:
            raise InputError(f"the sampler's conditions have no reference {reference!r}.")
        number, conditions = self._numbers[reference]
        for name in (a, b):
            if name not in conditions:
                raise InputError(f"{reference}: {unknown_name('condition', name, conditions)}")
        if a == b:
            raise InputError(f"{a} of {reference} is compared with itself, which says nothing of the scale.")
        return Pair(number, conditions[a], conditions[b])


def _with_originals(conditions: pd.DataFrame) -> pd.DataFrame:
    """Names, codecs and levels, sorted so that the rows' order changes nothing, each original first."""
    table = conditions.reindex(columns=[*KEY, "codec", "level"]).astype(dict.fromkeys(KEY, "str"))
    encodes = table[table["condition"] != ORIGINAL]
    if encodes.empty:
        raise InputError("the conditions table lists nothing but originals, so there is nothing to compare.")
    originals = encodes[["reference"]].drop_duplicates().assign(condition=ORIGINAL)
    table = pd.concat([originals, encodes.sort_values("condition")]).sort_values("reference", kind="stable")
    return fill_from_names(table.reset_index(drop=True))
