import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public images, answers and expected results."""
    if "NOTICEABLE_DATA" not in os.environ:
        pytest.skip("NOTICEABLE_DATA is not set")
    folder = Path(os.environ["NOTICEABLE_DATA"]).resolve()
    assert folder.is_dir(), f"NOTICEABLE_DATA names no folder: {folder}"
    return folder
