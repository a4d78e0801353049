"""How many raw answers a metric predicts, beside a baseline that knows only level and bitrate."""

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.validation.correlations import FEWEST_TO_GENERALISE
from noticeable.validation.human import KEY, Human

# A few references cannot reach a stricter level than this, however clear the lead.
_REFERENCES_LEVEL = 0.05
_DIRECTIONS = np.linspace(0, 2 * np.pi, 48, endpoint=False)


class Choices:
    """The decided pairs of two encodes. A finished scale has no answers, so its own order stands in."""

    def __init__(self, human: Human, answers: pd.DataFrame | None) -> None:
        encodes = human.encodes
        self._from_answers = answers is not None
        rows = _implied(human) if answers is None else _answered(encodes, answers)
        self._better: Indices = rows["better"].to_numpy()
        self._worse: Indices = rows["worse"].to_numpy()
        self._weight, self._as_before = (rows[name].to_numpy(float) for name in ("weight", "as_before"))
        self._owner = pd.factorize(encodes["reference"])[0][self._better]
        codec = pd.factorize(encodes["codec"])[0]
        self._across = codec[self._better] != codec[self._worse]
        self._baseline = self._best_rule(encodes)

    def agreement(self, scores: Floats, members: Mask, *, across_only: bool) -> dict[str, float]:
        among, hits = self._among(scores, members)
        across = among & self._across
        among = across if across_only else among
        return {
            "answers": int(among.sum()) if self._from_answers else 0,
            "agreement": self._share(hits, among),
            "baseline": self._share(self._baseline, among),
            "cross_codec_agreement": self._share(hits, across),
            "cross_codec_baseline": self._share(self._baseline, across),
            "repeat_agreement": self._share(self._as_before, among & np.isfinite(self._as_before)),
        }

    def lead(self, scores: Floats, members: Mask, level: float) -> float:
        """The metric's lead over the baseline on cross-codec pairs, over the lead that chance gives with
        probability `level`. Above 1, it beats the baseline. NaN without such pairs, or without a baseline.
        """
        among, hits = self._among(scores, members)
        across = among & self._across
        leads = (self._weight * (hits - self._baseline))[across]
        if not len(leads) or np.isnan(leads).any():
            return np.nan
        # A finished scale's pairs have no noise of their own; references differ in either case.
        margin = float(stats.norm.isf(level) * np.linalg.norm(leads)) * self._from_answers
        by_reference = pd.Series(leads).groupby(self._owner[across]).sum().to_numpy()
        if len(by_reference) >= FEWEST_TO_GENERALISE:
            critical = stats.t.isf(max(level, _REFERENCES_LEVEL), len(by_reference) - 1)
            margin = max(margin, float(critical * by_reference.std(ddof=1) * np.sqrt(len(by_reference))))
        return float(leads.sum()) / max(margin, 1e-9)

    def _among(self, scores: Floats, members: Mask) -> tuple[Mask, Floats]:
        gap = scores[self._worse] - scores[self._better]
        return members[self._better] & members[self._worse] & np.isfinite(gap), _hits(gap)

    def _share(self, hits: Floats, among: Mask) -> float:
        return float(np.average(hits[among], weights=self._weight[among])) if among.any() else np.nan

    def _best_rule(self, encodes: pd.DataFrame) -> Floats:
        """The hits of the mix of level and log bitrate that predicts the most cross-codec answers."""
        facts = np.column_stack([encodes["level"].to_numpy(float), np.log(encodes["bpp"].to_numpy(float))])
        gaps = np.nan_to_num(facts[self._worse] - facts[self._better])
        if np.isnan(facts).all() or not len(gaps):
            return np.full(len(gaps), np.nan)
        gaps /= np.maximum(np.abs(gaps).mean(axis=0), 1e-9)
        scored = self._across if self._across.any() else np.ones(len(gaps), bool)
        rules = np.round([np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)], 12).T
        return _hits(gaps @ rules[np.argmax([self._share(_hits(gaps @ rule), scored) for rule in rules])])


def _hits(gap: Floats) -> Floats:
    """An even prediction earns a half."""
    return np.asarray((np.sign(gap) + 1) / 2)


def _answered(encodes: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    index = pd.MultiIndex.from_frame(encodes[KEY])
    a, b = (
        index.get_indexer(pd.MultiIndex.from_frame(answers[["reference", side]].astype("str")))
        for side in "ab"
    )
    better, worse = np.where(answers["better"] == "a", [a, b], [b, a])
    rows = answers[["observer", "protocol", "weight"]].assign(
        better=better, worse=worse, pair=a + b, low=np.minimum(a, b)
    )
    rows = rows[(a >= 0) & (b >= 0) & (answers["better"] != "tie").to_numpy()]
    earlier = rows.groupby(["observer", "protocol", "pair", "low"])["better"].shift()
    return rows.assign(as_before=(earlier == rows["better"]).astype(float).where(earlier.notna()))


def _implied(human: Human) -> pd.DataFrame:
    rows = pd.DataFrame(
        {"reference": human.encodes["reference"], "value": human.measured.values}
    ).reset_index()
    pairs = rows.merge(rows, on="reference").query("value_x < value_y")
    return pd.DataFrame(
        {"better": pairs["index_x"], "worse": pairs["index_y"], "weight": 1.0, "as_before": np.nan}
    )
