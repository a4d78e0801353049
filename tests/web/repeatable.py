"""`python repeatable.py SEED ARGUMENTS...`: the command, with seeded trials and a minute that never ends."""

import sys
from random import Random

from noticeable.cli.app import main
from noticeable.study import service
from noticeable.web import access

if __name__ == "__main__":
    seed = sys.argv.pop(1)
    service.SystemRandom = lambda: Random(f"server {seed}")
    access.monotonic = lambda: 0.0
    main()
