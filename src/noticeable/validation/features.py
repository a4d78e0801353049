"""What the noise-free scale is regressed on. A metric enters by its ranks alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from noticeable.support.arrays import Floats, Indices, Mask

# Blocks of coefficients that share a prior scale. Each category's own block comes after these.
WIDE, CURVE, CONTEXT, LADDER = range(4)
SHARED_BLOCKS = 4

_KNOTS = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
_MOST_LABELS = 30


@dataclass(frozen=True)
class Features:
    """Padded arrays, with a row per reference and a slot per encode."""

    design: Floats
    block: Indices
    category: Indices
    present: Mask
    scored: Mask
    # The metric, centred within the reference.
    slope: Floats
    codec: Indices

    @property
    def categories(self) -> int:
        return int(self.category.max()) + 1


def padded(values: np.ndarray, present: Mask) -> np.ndarray:
    """From a row per encode to a row per reference."""
    result = np.zeros(present.shape + values.shape[1:], values.dtype)
    result[present] = values
    return result


def slots(encodes: pd.DataFrame) -> Mask:
    """Which slots hold an encode. The table's rows must be grouped by reference."""
    sizes = encodes.groupby("reference", sort=False).size().to_numpy()
    return np.asarray(np.arange(sizes.max()) < sizes[:, None])


def build_features(encodes: pd.DataFrame, scores: "pd.Series[float] | None") -> Features:
    """Without `scores`, the regression knows the ladders alone."""
    reference, present = encodes["reference"], slots(encodes)

    def centred(values: pd.Series) -> pd.Series:
        return (values - values.groupby(reference).transform("mean")).fillna(0.0)

    def ranked(values: pd.Series) -> pd.Series:
        """Spread evenly, with a mean of 0 and a standard deviation of about 1."""
        return ((values.rank() - 0.5) / max(values.count(), 1) - 0.5) * 12**0.5

    level, bitrate = ranked(encodes["level"]).fillna(0.0), ranked(encodes["bpp"])
    codecs = _indicators(encodes["codec"])
    columns = {
        WIDE: [pd.Series(1.0, encodes.index)],
        LADDER: [
            level,
            centred(bitrate),
            (bitrate - centred(bitrate)).fillna(0.0) / 2,
            *(one / 2 for one in _indicators(encodes["level"])),
            *(one / 2 for one in codecs),
            *(one * level / 4 for one in codecs),
        ],
    }
    own = [columns[WIDE][0], level, level**2 / 4, *(one / 4 for one in codecs)]
    slope = pd.Series(0.0, encodes.index)
    if scores is not None:
        even = ranked(scores)
        share = even / np.sqrt(12) + 0.5
        normal = pd.Series(ndtri(share), encodes.index)
        slope, between = centred(normal), (normal - centred(normal)).fillna(0.0)
        place = scores.groupby(reference).transform(ranked).fillna(0.0)
        bends = [np.maximum(share - knot, 0).fillna(0.0) * 2 for knot in _KNOTS]
        columns[WIDE].append(normal.fillna(0.0))
        columns[CURVE] = [even.fillna(0.0), (normal**2).fillna(0.0) / 4, *bends]
        # How a score compares within its reference may say more than the score itself.
        columns[CONTEXT] = [between, place, between * slope / 2, between * level / 2, slope * level / 4]
        own += [normal.fillna(0.0), between, place / 2, (normal**2).fillna(0.0) / 4]
    category, names = pd.factorize(encodes["category"], use_na_sentinel=False)
    for number in range(len(names)) if len(names) > 1 else ():
        columns[SHARED_BLOCKS + number] = [one * (category == number) for one in own]
    design = np.column_stack([one.to_numpy(float) for block in columns.values() for one in block])
    block = np.repeat(list(columns), [len(block) for block in columns.values()])
    used = design.any(axis=0)
    return Features(
        design=padded(design[:, used], present),
        block=block[used],
        category=padded(category, present)[:, 0],
        present=present,
        scored=present if scores is None else padded(scores.notna().to_numpy(), present),
        slope=padded(slope.to_numpy(float), present),
        codec=padded(pd.factorize(encodes["codec"].fillna(encodes["condition"]))[0], present),
    )


def _indicators(labels: pd.Series) -> list[pd.Series]:
    names = labels.dropna().unique()
    return (
        [(labels == name).astype(float) for name in sorted(names)] if 1 < len(names) <= _MOST_LABELS else []
    )
