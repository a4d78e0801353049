"""The filters of the steerable pyramid, with one orientation and with four.

They are Eero Simoncelli's designs sp0 and sp3 (Karasaridis and Simoncelli 1996). Each is given in
millionths, for the part that its symmetry leaves free.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Taps = NDArray[np.float64]


class Filters(NamedTuple):
    finest: Taps
    """The high-pass filter that splits off the first band."""
    rest: Taps
    """The low-pass filter that keeps the remainder."""
    bands: tuple[Taps, ...]
    halving: Taps


def _triangle(rows: Sequence[Sequence[float]]) -> Taps:
    square = np.zeros((len(rows), len(rows)))
    square[np.tril_indices(len(rows))] = np.concatenate(rows)
    return square / 1e6


def _round(*octant: Sequence[float]) -> Taps:
    """A filter with all the symmetries of a square, from its centre outwards."""
    lower = _triangle(octant)
    return np.pad(lower + np.tril(lower, -1).T, (len(octant) - 1, 0), "reflect")


def _upright(*columns: Sequence[float]) -> Taps:
    """A filter that is odd from left to right and even from top to bottom, from its centre outwards."""
    right = np.pad(np.transpose(columns) / 1e6, ((len(columns), 0), (0, 0)), "reflect")
    return np.hstack([-right[:, ::-1], np.zeros((len(right), 1)), right])


def _slanted(*rows: Sequence[float]) -> Taps:
    """A filter that is odd about one diagonal and even about the other, from the triangle above both."""
    top = np.zeros((2 * len(rows) + 1,) * 2)
    for y, row in enumerate(rows):
        top[y, y + 1 : -y or None] = row
    upper = top + top[::-1, ::-1].T - np.fliplr(np.diag(np.fliplr(top).diagonal()))
    return np.asarray((upper - upper.T) / 1e6)


ONE_ORIENTATION = Filters(
    finest=_round(
        [855489.3],
        [-96235.94, -63009.23],
        [-24201.38, -14373.58, -1616.65],
        [-373.21, 145.97, 492.71, 126.31],
        [-240.66, -332.56, -332.49, -60.68, 599.72],
    ),
    rest=_round(
        [315301.7],
        [152493.5, 64414.88],
        [-7563.2, -13441.6, -6119.52],
        [-3743.86, -372.58, -113.71, -451.4],
    ),
    bands=(
        _round(
            [946419.5],
            [-31586.05, -17304.66],
            [-34870.08, -24356.62, -21295.4],
            [-9091.95, -7623.41, -7272.54, -4625.15],
            [-10094.73, -7889.39, -4942.5, -1738.64, -90.66],
        ),
    ),
    halving=_round(
        [157650.8],
        [134899.9, 111638.8],
        [76246.74, 63062.62, 32207.44],
        [24496, 17220.78, 3938.62, -5260.02],
        [-3781.6, -5236.18, -6720.8, -6401, -3059.76],
        [-6948.9, -7006.74, -4596.42, -2449.06, -190.38, 1417.62],
        [-1871.92, -1031.64, -186.28, 874.14, -56.86, -806.44, -225.7],
    ),
)

_UPRIGHT = _upright(
    [176841.93, 110569.07, 22522.68, 365.22, -747.01],
    [-53605.64, -39442.28, -8258.16, 3774.07, -1346.27],
    [-8526.76, 2876.08, 5872.43, -4456.54, -3910.35],
    [-14179.45, -13955.88, -12316.98, -4445.16, 811.25],
)
_SLANTED = _slanted(
    [828.47, 57.11, -40.11, -4667.09, -8087.19, -14807.61, -8620.44, 3122.15],
    [974.8, 6971.9, 2086.56, -2329.88, 4481.49, -14917.5],
    [12145.54, 24427.29, -50797.06, -32785.87],
    [151055.56, 82495.5],
)
FOUR_ORIENTATIONS = Filters(
    finest=_round(
        [730386.61],
        [-155414.16, -79501.64],
        [-9381.22, 7804.63, 13962.36],
        [7303.26, 5363.22, -2755.6, -6322.27],
        [-5101.45, -4575.18, -3129.53, -492.74, 1296.1],
        [-833.69, 335.78, 2114.53, 2225.34, 1405.1, 1179.32],
        [1975.51, 2289.22, 2562.65, 2175.07, 1587.44, 774.35, -327.35],
        [2089.87, 2068.75, 1923.6, 1545.08, 883.87, -37.83, -625.96, -404.84],
    ),
    rest=_round(
        [437624.99],
        [181160.3, 43813.2],
        [-32971.37, -37694.87, -7061.29],
        [1107.62, 8224.42, 7522.72, 2921.58],
        [2524.01, -503.37, -1601.26, -1354.28, -87.01],
    ),
    bands=(_UPRIGHT, _SLANTED, np.rot90(_UPRIGHT), np.rot90(_SLANTED)),
    halving=_round(
        [212037.44],
        [177365.12, 144549.98],
        [90580.14, 68065.84, 21906.6],
        [14385.12, 3955.66, -11091.7, -20229.38],
        [-16485.68, -17508.18, -18847.44, -12604.2, -3530.64],
        [-9637.22, -9056.92, -7431.7, -1777.48, 3184.68, 3175.78],
        [553.82, 2221.22, 4112.2, 3080.98, 3761.36, 2160.54, 1460.78],
        [5589.4, 4287.28, 2889.86, 2325.54, -136.88, 562.16, -581.46, 446.06],
        [1262, -420.2, -251.68, -1597.04, -800.64, -124.34, -677.14, 120.78, -43.5],
    ),
)
