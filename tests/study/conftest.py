from itertools import count
from random import Random

import pytest


@pytest.fixture(autouse=True)
def _seeded_services(monkeypatch):
    """Each has a seed of its own, since two services on one study must not draw the same ids."""
    numbers = count()
    monkeypatch.setattr("noticeable.study.service.SystemRandom", lambda: Random(f"service {next(numbers)}"))
