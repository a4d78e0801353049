"""Primaries, white points, and the matrices between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Primaries

Matrix = NDArray[np.float64]
Chromaticity = tuple[float, float]

D65 = (0.3127, 0.3290)
# The white of the ICC connection space, as XYZ.
ICC_WHITE = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


class Gamut(NamedTuple):
    red: Chromaticity
    green: Chromaticity
    blue: Chromaticity
    white: Chromaticity = D65

    def to_xyz(self) -> Matrix:
        """From linear RGB to XYZ, with white at Y = 1."""
        columns = np.array([[x, y, 1 - x - y] for x, y in (self.red, self.green, self.blue)]).T
        return np.asarray(columns * np.linalg.solve(columns, _xyz(self.white)))

    def to_icc_xyz(self) -> Matrix:
        """The same, adapted by Bradford's method to the white that ICC profiles share."""
        gains = (_BRADFORD @ ICC_WHITE) / (_BRADFORD @ _xyz(self.white))
        return np.asarray(np.linalg.solve(_BRADFORD, gains[:, None] * _BRADFORD) @ self.to_xyz())


GAMUTS = {
    Primaries.SRGB: Gamut((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    Primaries.DISPLAY_P3: Gamut((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
    Primaries.BT2020: Gamut((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
}


def name_primaries(to_icc_xyz: Matrix) -> Primaries | None:
    """The named primaries, if any, that differ from these by no more than a file's rounding."""
    matches = (
        name for name, gamut in GAMUTS.items() if np.abs(gamut.to_icc_xyz() - to_icc_xyz).max() < 0.001
    )
    return next(matches, None)


def to_srgb_matrix(to_icc_xyz: Matrix) -> Matrix:
    """From a linear RGB to linear sRGB, white to white."""
    return np.asarray(np.linalg.solve(GAMUTS[Primaries.SRGB].to_icc_xyz(), to_icc_xyz), dtype=np.float64)


def between(source: Primaries, target: Primaries) -> Matrix:
    """From one linear RGB to another."""
    return np.asarray(np.linalg.solve(GAMUTS[target].to_xyz(), GAMUTS[source].to_xyz()), dtype=np.float64)


def apply_matrix(matrix: NDArray[np.floating], colours: NDArray[np.floating]) -> NDArray[np.float32]:
    # Not `@`: BLAS would start threads, and its rounding varies with the processor.
    weights = matrix.astype(np.float32)
    red, green, blue = (np.ascontiguousarray(colours[..., i], np.float32) for i in range(3))
    return np.stack([r * red + g * green + b * blue for r, g, b in weights], axis=-1)


def _xyz(white: Chromaticity) -> Matrix:
    x, y = white
    return np.array([x / y, 1.0, (1 - x - y) / y])
