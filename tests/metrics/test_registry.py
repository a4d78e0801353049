import subprocess
import sys

import numpy as np
import pytest

from noticeable.imaging.image import Colour, Image, Primaries, Transfer
from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError

GREY = np.full((16, 20, 3), 0.5, np.float32)


def test_the_registry_does_not_import_numba():
    program = "import sys, noticeable.metrics.registry; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_misspelt_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'ssimulacra2'"):
        get_metric("ssimulcra2")


@pytest.mark.parametrize("name", ["ssimulacra2", "ssimulacra2-exact"])
@pytest.mark.parametrize(
    ("original", "encoded", "cause"),
    [
        (Image(GREY), Image(GREY[:, :19]), "original is 20×16 and the encode is 19×16"),
        (Image(GREY[:7]), Image(GREY[:7]), "at least 8×8"),
        (Image(GREY * np.nan), Image(GREY), "original has NaN"),
        (Image(GREY), Image(GREY * np.inf), "encode has NaN or infinite"),
        (Image(GREY), Image(GREY, alpha=GREY[..., 0] * np.nan), "encode has NaN"),
        (Image(GREY), Image(GREY, Colour(Primaries.BT2020, Transfer.PQ)), "SDR and the encode is HDR"),
        (Image(GREY), Image(GREY[..., :2]), "shape"),
        (Image(GREY), Image(GREY.astype(np.int32)), "int32"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(name, original, encoded, cause):
    with pytest.raises(InputError, match=cause):
        get_metric(name).scorer(original, 1)(encoded)
