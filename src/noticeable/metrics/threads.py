"""Sharing a metric's work among threads."""

from collections.abc import Callable

from noticeable.imaging.image import Samples
from noticeable.imaging.samples import strips
from noticeable.support.parallel import Result, map_tasks


def map_strips(
    task: Callable[[slice], Result], samples: Samples, threads: int, pixels: int = 1 << 17
) -> list[Result]:
    """Run `task` on strips of rows. They are the same for any `threads`, and so is the rounding."""
    return map_tasks(task, strips(samples, pixels), threads)
