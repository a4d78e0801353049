"""How many raw answers a metric predicts, beside a baseline that knows only level and bitrate."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from noticeable.scaling.likelihoods import PROBIT_PER_JND
from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.tables.names import KEY
from noticeable.validation.correlations import FEWEST_TO_GENERALISE
from noticeable.validation.human import Human

# Strict, since a level-only metric has a chance in every row of the table.
_STANDARD_ERRORS = 3.0
_DRAWS = 100
_DIRECTIONS = np.linspace(0, 2 * np.pi, 48, endpoint=False)


class Choices:
    """The decided pairs of two encodes. A finished scale has no answers, so its own order stands in."""

    def __init__(self, human: Human, answers: pd.DataFrame | None, scores: Floats) -> None:
        encodes = human.encodes
        self._from_answers = answers is not None
        rows = _implied(human) if answers is None else _answered(encodes, answers)
        self._better: Indices = rows["better"].to_numpy()
        self._worse: Indices = rows["worse"].to_numpy()
        self._weight, self._as_before = (rows[name].to_numpy(float) for name in ("weight", "as_before"))
        self._owner = pd.factorize(encodes["reference"])[0][self._better]
        codec = pd.factorize(encodes["codec"])[0]
        self._across = codec[self._better] != codec[self._worse]
        facts = np.column_stack([encodes["level"].to_numpy(float), np.log(encodes["bpp"].to_numpy(float))])
        if np.isnan(facts).all():
            # Without levels, the metric's own order within each codec's ladder stands in for them.
            ladder = [encodes["reference"], encodes["codec"]]
            facts[:, 0] = pd.Series(scores).groupby(ladder).rank(method="dense").to_numpy(float)
        self._baseline = self._best_rule(facts)
        gap = scores[self._worse] - scores[self._better]
        self._scored, self._hits = np.isfinite(gap), _hits(gap)

    def agreement(self, members: Mask, *, across_only: bool) -> dict[str, float]:
        among, hits = self._among(members), self._hits
        across = among & self._across
        among = across if across_only else among
        return {
            "answers": round(self._weight[among].sum()) if self._from_answers else 0,
            "agreement": self._share(hits, among),
            "baseline": self._share(self._baseline, among),
            "cross_codec_agreement": self._share(hits, across),
            "cross_codec_baseline": self._share(self._baseline, across),
            "repeat_agreement": self._share(self._as_before, among & np.isfinite(self._as_before)),
        }

    def lead(self, members: Mask, draws: Floats) -> float:
        """The metric's lead over the baseline on cross-codec pairs, over the lead that chance could give.

        Above 1, it beats the baseline; NaN means that there is none, or no such pair. The lead must show in
        the raw answers, hold across references, and hold in `draws` of the noise-free scale, which is a far
        sharper test than counting a category's few hundred answers.
        """
        among, hits = self._among(members), self._hits
        leads = np.where(among & self._across, self._weight * (hits - self._baseline), 0.0)
        if not (among & self._across).any() or np.isnan(leads).any():
            return np.nan
        if leads.sum() <= 0:
            return 0.0
        differ = np.flatnonzero(leads)
        some = draws[:: max(len(draws) // _DRAWS, 1)]
        gaps = some[:, self._worse[differ]] - some[:, self._better[differ]]
        expected = leads[differ] * (
            2 * ndtr(PROBIT_PER_JND * gaps) - 1 if self._from_answers else np.sign(gaps)
        )
        totals = expected.sum(axis=1)
        margin = _STANDARD_ERRORS * totals.std()
        by_reference = np.bincount(self._owner[differ], expected.mean(axis=0), self._owner.max() + 1)
        by_reference = by_reference[np.unique(self._owner[among])]
        if len(by_reference) >= FEWEST_TO_GENERALISE:
            margin = max(margin, by_reference.std(ddof=1) * np.sqrt(len(by_reference)))
        return float(totals.mean() / max(margin, 1e-9))

    def _among(self, members: Mask) -> Mask:
        return np.asarray(members[self._better] & members[self._worse] & self._scored)

    def _share(self, hits: Floats, among: Mask) -> float:
        return float(np.average(hits[among], weights=self._weight[among])) if among.any() else np.nan

    def _best_rule(self, facts: Floats) -> Floats:
        """The hits of the mix of level and log bitrate that predicts the most cross-codec answers."""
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
    # How many of an observer's other answers to the same question went the same way.
    question = [rows[name] for name in ("observer", "protocol", "pair", "low")]
    # Whole weights count answers. Others, such as a grade's, say how far to trust a single one.
    times = rows["weight"] if (rows["weight"] % 1 == 0).all() else pd.Series(1.0, rows.index)
    alike, asked = (times.groupby(keys).transform("sum") for keys in ([*question, rows["better"]], question))
    return rows.assign(as_before=((alike - 1) / (asked - 1)).where(asked > 1))


def _implied(human: Human) -> pd.DataFrame:
    rows = pd.DataFrame(
        {"reference": human.encodes["reference"], "value": human.measured.values}
    ).reset_index()
    pairs = rows.merge(rows, on="reference").query("value_x < value_y")
    return pd.DataFrame(
        {"better": pairs["index_x"], "worse": pairs["index_y"], "weight": 1.0, "as_before": np.nan}
    )
