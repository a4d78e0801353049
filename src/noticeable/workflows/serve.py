"""Opening a study for its observer."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noticeable.study import catalogue, readiness
from noticeable.study.folder import Study
from noticeable.study.service import Service
from noticeable.support.errors import InputError


@contextmanager
def open_service(study: str | Path, *, rng: random.Random | None = None) -> Iterator[Service]:
    """The trial service of a study that is whole, so that nobody meets a missing image midway."""
    with Study.open(study) as opened:
        readiness.require_prepared(opened)
        for stimulus in catalogue.stimuli(opened):
            if not (file := opened.stimulus_file(stimulus)).exists():
                raise InputError(f"{file}: missing. Restore the study's whole folder, `stimuli` included.")
        yield Service(opened, rng=rng)
