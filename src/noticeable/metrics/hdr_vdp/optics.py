"""Light scattered in the eye, and filtering by spatial frequency.

The transforms are NumPy's, since importing SciPy's takes longer than they do. With `norm="ortho"` they
stay in float32.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.hdr_vdp.planes import gather
from noticeable.metrics.threads import map_strips

Spectrum = NDArray[np.complex64]
# Its annotations know only float64.
fft: Any = np.fft

# The weight and decay of each exponential in the eye's transfer function (Mantiuk et al. 2011).
_SCATTER = ((0.42483860, 0.028), (0.57243510, 0.37), (0.00016757624, 37.0), (0.0025587235, 360.0))
# Keeps the vanishing terms clear of subnormal numbers, which are slow.
_STEEPEST = 60
_AT_ONCE = 1 << 16
"""In samples: few enough lines that they stay in the cache."""


def transmission(frequency: Floats) -> Floats:
    """The share of contrast that reaches the retina, at frequencies in cycles per degree."""
    terms = (weight * np.exp(np.maximum(-decay * frequency, -_STEEPEST)) for weight, decay in _SCATTER)
    return np.asarray(sum(terms))


def gains_by_frequency(
    curve: Callable[[Floats], NDArray[np.floating]], shape: tuple[int, ...], per_degree: float, threads: int
) -> Floats:
    """For one quadrant of the spectrum of a plane that is padded to twice `shape`."""
    down, across = (np.linspace(0, per_degree / 2, side + 1, dtype=np.float32) for side in shape)
    gains = np.empty((down.size, across.size), np.float32)
    map_strips(
        lambda rows: np.copyto(gains[rows], curve(np.sqrt(down[rows, None] ** 2 + across**2))), gains, threads
    )
    return gains


def filter_alone(plane: Floats, gains: Floats, threads: int) -> None:
    """Filter, in place, a plane that has zeros around it."""
    height, width = plane.shape
    spectra = np.empty((height, width + 1), np.complex64)

    def transform(rows: slice) -> None:
        # NumPy would not vectorise a transform that it has to pad.
        fft.rfft(np.pad(plane[rows], ((0, 0), (0, width))), norm="ortho", out=spectra[rows])

    def filter_columns(columns: slice) -> None:
        block = np.pad(spectra[:, columns], ((0, height), (0, 0)))
        fft.fft(block, axis=0, norm="ortho", out=block)
        _weigh_waves(block, gains, columns.start)
        spectra[:, columns] = fft.ifft(block, axis=0, norm="ortho", out=block)[:height]

    def restore(rows: slice) -> None:
        plane[rows] = fft.irfft(spectra[rows], norm="ortho")[:, :width]

    map_strips(transform, plane, threads, _AT_ONCE)
    map_strips(filter_columns, spectra.real.T, threads, _AT_ONCE)
    map_strips(restore, plane, threads, _AT_ONCE)


def filter_mirrored(plane: Floats, gains: Floats, threads: int) -> None:
    """Filter, in place, a plane that is mirrored at its edges, as the cosine transform takes it to be.

    Fold a line of n samples, take its real FFT, and shift that by half a sample. Term k then holds cosine
    k in its real part, and cosine n − k in its imaginary part (Makhoul 1980).
    """
    height, width = plane.shape
    (down, down_shift), (across, across_shift) = map(_fold_and_shift, plane.shape)
    unfold, terms = across.argsort(), np.arange(width // 2 + 1)
    cosines = np.column_stack([terms, width - terms]).ravel()
    spectra = np.empty((height, cosines.size), np.float32)

    def transform(rows: slice) -> None:
        spectrum = fft.rfft(gather(plane, down[rows], across), norm="ortho")
        np.multiply(spectrum, across_shift, out=spectra[rows].view(np.complex64))

    def filter_columns(columns: slice) -> None:
        block = np.empty((down_shift.size, cosines[columns].size), np.complex64)
        fft.rfft(spectra[:, columns], axis=0, norm="ortho", out=block)
        _weigh_cosines(block, down_shift, gains, cosines[columns])
        fft.irfft(block, height, axis=0, norm="ortho", out=spectra[:, columns])

    def restore(rows: slice) -> None:
        folded = fft.irfft(spectra[rows].view(np.complex64) * across_shift.conj(), width, norm="ortho")
        plane[down[rows]] = gather(folded, np.arange(len(folded)), unfold)

    map_strips(transform, plane, threads, _AT_ONCE)
    map_strips(filter_columns, spectra.T, threads, _AT_ONCE)
    map_strips(restore, plane, threads, _AT_ONCE)


def _fold_and_shift(length: int) -> tuple[NDArray[np.intp], Spectrum]:
    """The even places and then the odd ones backwards, and the factors that shift by half a sample."""
    places = np.arange(length)
    shift = np.exp(-0.5j * np.pi / length * places[: length // 2 + 1])
    return np.concatenate([places[::2], places[1::2][::-1]]), shift.astype(np.complex64)


@kernel
def _weigh_waves(block: Spectrum, gains: Floats, left: int) -> None:
    for y in range(len(block)):
        row, weights = block[y], gains[min(y, len(block) - y), left:]
        for x in range(row.size):
            row[x] *= weights[x]


@kernel
def _weigh_cosines(block: Spectrum, shift: Spectrum, gains: Floats, columns: NDArray[np.intp]) -> None:
    for y in range(len(block)):
        row, turn, low, high = block[y], shift[y], gains[y], gains[len(gains) - 1 - y]
        back = complex(turn.real, -turn.imag)
        for x in range(row.size):
            pair, column = row[x] * turn, np.uintp(columns[x])
            row[x] = complex(pair.real * low[column], pair.imag * high[column]) * back
