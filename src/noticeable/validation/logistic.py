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


def logistic_shape(scores: Floats, human: Floats, *, rising: bool) -> Floats:
    """The scores through the four-parameter logistic that best fits `human`, in the given direction.

    The two linear parameters change no correlation and are left out, so the result always rises with
    the score, and its correlation with `human` keeps its sign.
    """
    if len(scores) < _FEWEST_POINTS:
        return scores
    position = (scores - scores.mean()) / scores.std()
    target = (human - human.mean()) / human.std() * (1 if rising else -1)

    def shape(parameters: Floats) -> Floats:
        centre, log_steepness = parameters
        argument = (position - centre) * np.exp(log_steepness)
        # Mirrored where need be, so that a far tail keeps its digits.
        curve = expit(argument) if centre > 0 else -expit(-argument)
        return np.asarray((curve - curve.mean()) / curve.std())

    def misfit(parameters: Floats) -> Floats:
        # Between standardised values, the least squared distance is the highest correlation.
        return np.asarray(shape(parameters) - target)

    start = _STARTS[np.argmax([shape(parameters) @ target for parameters in _STARTS])]
    best = least_squares(misfit, start, bounds=(_LOWEST, _HIGHEST))
    return shape(best.x)
