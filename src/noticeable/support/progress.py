"""How long tasks tell their caller how far they are."""

from collections.abc import Callable

# Called with the stage's name, the steps done and the steps in all.
OnProgress = Callable[[str, int, int], None]


def ignore_progress(stage: str, done: int, total: int) -> None:
    """The default of library calls, which print nothing."""
