"""From a correlation and its interval to a verdict."""

from noticeable.validation.correlations import FEWEST_CONDITIONS, Correlations

GUESSING = "the answers cannot yet be told from guessing"
_GUESSING_LEVEL = 0.05


def judge(correlations: Correlations | None, guessing_p: float) -> tuple[str, str]:
    """The verdict and its reason.

    Noise pulls a correlation towards 0 and never through it, so a negative one convicts the metric,
    while a low positive one may be the answers' fault alone.
    """
    if correlations is None:
        return "undecided", f"needs {FEWEST_CONDITIONS} judged conditions that differ in score and in JND"
    if guessing_p > _GUESSING_LEVEL:
        return "undecided", GUESSING
    low, high = correlations.srocc.interval
    scope = "" if correlations.srocc.generalises else " (these images only)"
    if high < 0:
        return "inverted", f"it prefers the images that the observer found worse{scope}"
    if low > 0:
        return "undecided", f"it leans the right way; noise hides how closely{scope}"
    return "undecided", f"the interval includes 0{scope}"
