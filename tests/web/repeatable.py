"""Makes every server of a test draw the same trials on each run, in this process or another."""

import sys
from itertools import count
from random import Random
from unittest import mock

from noticeable.cli.app import main


def pin_servers(patch, name):
    """Each service gets a seed of its own, since two on one study must not draw the same ids."""
    numbers = count()
    patch("noticeable.study.service.SystemRandom", lambda: Random(f"{name} {next(numbers)}"))
    # The rate limit's minute never ends.
    patch("noticeable.web.access.monotonic", lambda: 0.0)


def command_line(number, *arguments):
    """The command, as a test's process of this number."""
    return [sys.executable, __file__, *map(str, (number, *arguments))]


if __name__ == "__main__":
    pin_servers(lambda target, new: mock.patch(target, new).start(), f"server {sys.argv.pop(1)}")
    main()
