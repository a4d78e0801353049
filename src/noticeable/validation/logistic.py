"""The monotone curve from scores to the human scale that PLCC and RMSE are measured after."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from noticeable.support.arrays import Floats

# With fewer points, four parameters would fit noise all but perfectly.
_FEWEST_POINTS = 6
# The curve's centre and log steepness, in standard deviations of the scores.
_LOWEST, _HIGHEST = (-6.0, -3.0), (6.0, 2.5)
_STARTS = np.array([(centre, steepness) for centre in np.linspace(-3, 3, 9) for steepness in (-2, 0, 1, 2)])
_NUDGES = 1e-6 * np.eye(3, 2, k=-1)


def logistic_shape(scores: Floats, human: Floats, *, rising: bool) -> Floats:
    """The scores through the four-parameter logistic that best fits `human`, in the given direction.

    The two linear parameters change no correlation and are left out, so the result always rises with
    the score, and its correlation with `human` keeps its sign.
    """
    if len(scores) < _FEWEST_POINTS or not np.ptp(scores):
        return scores
    position = (scores - scores.mean()) / scores.std()
    target = (human - human.mean()) / human.std() * (1 if rising else -1)

    def shape(parameters: Floats) -> Floats:
        centre, log_steepness = parameters[..., :1], parameters[..., 1:]
        # Mirrored where need be, so that a far tail keeps its digits.
        side = np.where(centre > 0, 1, -1)
        curve = side * expit(side * (position - centre) * np.exp(log_steepness))
        curve -= curve.mean(axis=-1, keepdims=True)
        return np.asarray(curve / np.sqrt((curve**2).mean(axis=-1, keepdims=True)))

    def misfit(parameters: Floats) -> Floats:
        # Between standardised values, the least squared distance is the highest correlation.
        return np.asarray(shape(parameters) - target)

    def slopes(parameters: Floats) -> Floats:
        nudged = shape(parameters + _NUDGES)
        return np.asarray((nudged[1:] - nudged[0]).T / _NUDGES[1, 0])

    start = _STARTS[np.argmax(shape(_STARTS) @ target)]
    return shape(least_squares(misfit, start, slopes, bounds=(_LOWEST, _HIGHEST), ftol=1e-5).x)
