"""JPEG AIC-3's screening of batches, by accuracy and consistency on questions within one ladder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from noticeable.scaling.comparisons import numbered
from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.names import KEY, ORIGINAL

RULES = ("auto", "aic3", "otsu")

_THRESHOLD = 0.7
_HALF_UNSURE = 0.375
_BETTER_THAN_CHANCE = float(ndtri(0.95))
_FEWEST_TO_COMPARE, _ALIKE_LEVEL = 10, 0.005
_LEFT_BETTER = {"a": 1.0, "tie": 0.5, "b": 0.0}
_BATCH = ["protocol", "observer", "batch"]


def screening_rule(screen: str | bool) -> str | None:
    """The rule that an option names, or None for no screening."""
    if isinstance(screen, bool) or screen == "none":
        return "auto" if screen is True else None
    if screen not in RULES:
        raise InputError(unknown_name("screening rule", str(screen), [*RULES, "none"]))
    return screen


def screen_batches(answers: pd.DataFrame, conditions: pd.DataFrame, rule: str) -> tuple[pd.DataFrame, Mask]:
    """Each batch's scores, and which answers stay. A batch with nothing to score it on stays."""
    if "batch" not in answers or conditions["level"].isna().all():
        if rule != "auto":
            raise InputError(
                f"--screen {rule} needs each answer's batch, and each condition's codec and level."
            )
        return pd.DataFrame(), np.ones(len(answers), bool)
    groups = answers.groupby(_BATCH, sort=False)
    batch = np.asarray(groups.ngroup(), np.int64)
    table = groups.size().rename("answers").reset_index().astype(dict.fromkeys(_BATCH, "str"))
    table = table.join(_score_table(answers, batch, conditions))
    screened = (table["batch"] != "") & (table["protocol"] != "pair" if rule == "auto" else True)
    if not screened.any():
        return pd.DataFrame(), np.ones(len(answers), bool)

    table["threshold"] = table.groupby("protocol")["score"].transform(_otsu) if rule == "otsu" else _THRESHOLD
    table["reason"] = _reasons(
        table["score"], table.pop("z"), table["threshold"], against_chance=rule == "auto"
    )
    observers = set(table["observer"])
    solo = len(observers) == 1 and observers != {""}
    # Where the batches differ by chance alone, dropping the unlucky would only stretch the scale.
    alike = table.pop("surprise").groupby(table["protocol"]).transform(_differ_by_chance).astype(bool)
    spared = alike & (rule == "auto") & (table.pop("decided") > 0)
    table["reason"] = table["reason"].where(screened & ~spared & (not solo), "")
    table.insert(len(table.columns) - 1, "kept", table["reason"] == "")
    return table[screened].sort_values(_BATCH, ignore_index=True), table["kept"].to_numpy()[batch]


class BatchScreen:
    """Judges a batch alone, so that the result stands when more come in. A server waits for it: no pandas."""

    def __init__(self, conditions: pd.DataFrame, threshold: float) -> None:
        self._ladders, self._threshold = _ladders(conditions), threshold
        self._rows = {key: row for row, key in enumerate(map(tuple, conditions[KEY].to_numpy()))}

    def reason_to_drop(self, answers: Sequence[tuple[str, str, str, str, str]]) -> str:
        """Each answer is its kind, reference, a, b and better. "" if the batch stays."""
        if not answers:
            return ""
        kind, reference, a, b, better = zip(*answers, strict=True)
        left, right = (
            np.array([self._rows[key] for key in zip(reference, side, strict=True)]) for side in (a, b)
        )
        together = np.zeros(len(answers), np.int64)
        left_better = np.array([_LEFT_BETTER[one] for one in better])
        asked = _Asked(together, together, left, right, left_better, np.array(kind) == "trap")
        scores = _score(asked, self._ladders)
        return str(_reasons(scores["score"], scores["z"], self._threshold, against_chance=True)[0])


class _Ladders(NamedTuple):
    """By condition."""

    original: Mask
    level: Floats
    codec: Indices


class _Asked(NamedTuple):
    """By answer."""

    batch: Indices
    protocol: Indices
    left: Indices
    right: Indices
    left_better: Floats
    trap: Mask


def _ladders(conditions: pd.DataFrame) -> _Ladders:
    original = (conditions["condition"] == ORIGINAL).to_numpy()
    level = np.where(original, 0.0, conditions["level"].to_numpy(float, na_value=np.nan))
    return _Ladders(original, level, pd.factorize(conditions["codec"])[0])


def _reasons(score: Any, z: Any, threshold: Any, *, against_chance: bool) -> np.ndarray:
    return np.select(
        [score < threshold - 1e-12, (z < _BETTER_THAN_CHANCE) & against_chance],
        ["low score", "accuracy no better than chance"],
        "",
    )


def _score_table(answers: pd.DataFrame, batch: Indices, conditions: pd.DataFrame) -> pd.DataFrame:
    references, (reference,) = numbered(answers["reference"])
    names, (a, b) = numbered(answers["a"], answers["b"])
    known = conditions[conditions["reference"].isin(references) & conditions["condition"].isin(names)]
    listed = pd.Index(
        pd.Index(references).get_indexer(pd.Index(known["reference"])) * len(names)
        + pd.Index(names).get_indexer(pd.Index(known["condition"]))
    )
    left, right = (listed.get_indexer(pd.Index(reference * len(names) + side)) for side in (a, b))
    protocol, trap = pd.factorize(answers["protocol"])[0], (answers["kind"] == "trap").to_numpy()
    left_better = np.asarray(answers["better"].map(_LEFT_BETTER), np.float64)
    return pd.DataFrame(_score(_Asked(batch, protocol, left, right, left_better, trap), _ladders(known)))


def _score(answers: _Asked, ladders: _Ladders) -> dict[str, Floats]:
    batch, protocol, left, right, left_better, trap = answers
    original, level, codec = ladders
    gap = level[right] - level[left]
    one_ladder = (codec[left] == codec[right]) | original[left] | original[right]
    counted = one_ladder & (np.abs(gap) > 0) & ~trap
    weight, correct = np.abs(gap)[counted], np.where(gap > 0, left_better, 1 - left_better)[counted]
    question = (np.minimum(left, right) * len(level) + np.maximum(left, right))[counted]
    batches, batch = batch.max(initial=-1) + 1, batch[counted]

    def total(values: Floats, rows: Indices | slice = slice(None)) -> Floats:
        return np.bincount(batch[rows], values, batches).astype(float)

    one, other = _mirrored(batch * len(level) ** 2 + question, gap[counted] < 0)
    apart = np.abs(correct[one] - correct[other])
    alike = np.select([apart == 0, apart == 0.5], [1.0, _HALF_UNSURE], 0.0)
    # Against an observer who tosses a coin for each answer other than "not sure".
    lean = weight * (correct - 0.5)
    # Against what all batches made of the same questions.
    asked = pd.factorize(protocol[counted] * len(level) ** 2 + question)[0]
    usual, squares = ((np.bincount(asked, correct**power) / np.bincount(asked))[asked] for power in (1, 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        accuracy = total(weight * correct) / total(weight)
        consistency = total(weight[one] * alike, one) / total(weight[one], one)
        return {
            "accuracy": accuracy,
            "consistency": consistency,
            "score": np.where(np.isnan(consistency), accuracy, (accuracy + consistency) / 2),
            "z": np.where(np.isnan(accuracy), np.nan, np.nan_to_num(total(lean) / total(lean**2) ** 0.5)),
            "decided": total(np.abs(lean)),
            "surprise": total(weight * (correct - usual)) / total(weight**2 * (squares - usual**2)) ** 0.5,
        }


def _mirrored(question: Indices, flipped: Mask) -> tuple[Indices, Indices]:
    """The rows that are each other's mirror image. A question asked several times is paired in that order."""
    sides = []
    question = pd.factorize(question)[0]
    for rows in (np.flatnonzero(flipped), np.flatnonzero(~flipped)):
        rows = rows[np.argsort(question[rows], kind="stable")]
        showing = np.arange(len(rows)) - np.searchsorted(question[rows], question[rows])
        sides.append((rows, question[rows] * len(question) + showing))
    _, one, other = np.intersect1d(sides[0][1], sides[1][1], assume_unique=True, return_indices=True)
    return sides[0][0][one], sides[1][0][other]


def _differ_by_chance(surprise: "pd.Series[float]") -> bool:
    """Whether the batches' accuracies scatter no more than equally careful observers' would."""
    surprise = surprise.dropna()
    if len(surprise) < _FEWEST_TO_COMPARE:
        return False
    overall = chdtrc(len(surprise) - 1, (surprise**2).sum())
    return bool(min(overall, len(surprise) * ndtr(surprise.min())) > _ALIKE_LEVEL)


def _otsu(scores: "pd.Series[float]") -> float:
    """The cut that leaves the least variance within the two groups (Otsu 1979)."""
    ordered: Floats = np.sort(scores.dropna().to_numpy())
    if len(ordered) < 2:
        return 0.0
    below = np.arange(1, len(ordered))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(ordered) - below))
    cut = int(between.argmax())
    return float(ordered[cut : cut + 2].mean())
