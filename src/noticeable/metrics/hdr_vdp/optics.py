"""Light scattered in the eye, and filtering by spatial frequency."""

import numpy as np
from scipy import fft

from noticeable.metrics.buffers import Floats

# The weight and decay of each exponential in the eye's transfer function (Mantiuk et al. 2011).
_SCATTER = ((0.42483860, 0.028), (0.57243510, 0.37), (0.00016757624, 37.0), (0.0025587235, 360.0))
_COLUMNS_AT_ONCE = 64


def transmission(frequency: Floats) -> Floats:
    """The share of contrast that reaches the retina, at frequencies in cycles per degree."""
    return np.asarray(sum(weight * np.exp(-decay * frequency) for weight, decay in _SCATTER))


def frequencies(shape: tuple[int, ...], pixels_per_degree: float) -> Floats:
    """In cycles per degree, for one quadrant of the spectrum of a plane that is padded to twice `shape`."""
    down, across = (np.linspace(0, pixels_per_degree / 2, side + 1, dtype=np.float32) for side in shape)
    return np.asarray(np.sqrt(down[:, None] ** 2 + across**2))


def filter_mirrored(plane: Floats, gains: Floats, threads: int) -> Floats:
    """Apply gains at `frequencies` to a plane that is mirrored at its edges, as the DCT takes it to be."""
    spectrum = fft.dctn(plane, workers=threads)
    spectrum *= gains[:-1, :-1]
    return fft.idctn(spectrum, overwrite_x=True, workers=threads)


def filter_alone(plane: Floats, gains: Floats, threads: int) -> Floats:
    """Apply gains at `frequencies` to a plane that has zeros around it."""
    height, width = plane.shape
    spectrum = fft.rfft(plane, 2 * width, workers=threads)
    # A few columns at a time, so that the padded spectrum is never held whole.
    for left in range(0, width + 1, _COLUMNS_AT_ONCE):
        columns = np.s_[:, left : left + _COLUMNS_AT_ONCE]
        block = fft.fft(spectrum[columns], 2 * height, axis=0, workers=threads)
        block[: height + 1] *= gains[columns]
        block[height + 1 :] *= gains[columns][-2:0:-1]
        spectrum[columns] = fft.ifft(block, axis=0, overwrite_x=True, workers=threads)[:height]
    return fft.irfft(spectrum, 2 * width, overwrite_x=True, workers=threads)[:, :width]
