import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from metrics.test_ssimulacra2 import make_pair

import noticeable as nt
from noticeable.imaging.image import SRGB, Colour, Image, Primaries, Transfer
from noticeable.metrics.buffers import BufferPool
from noticeable.metrics.butteraugli import tiles
from noticeable.metrics.butteraugli.scorer import difference_map
from noticeable.support.errors import InputError

METRICS = ["butteraugli", "butteraugli-3norm"]
PQ, HLG = Colour(Primaries.BT2020, Transfer.PQ), Colour(Primaries.BT2020, Transfer.HLG)


def images(height, width, dtype=np.uint8, colour=SRGB, clear=(False, False)):
    """Those that are `clear` have stripes of no, half and full opacity."""
    alpha = (np.indices((height, width))[1] // 7 % 3 * (np.iinfo(dtype).max / 2)).astype(dtype)
    pairs = zip(make_pair(height, width, dtype), clear, strict=True)
    return [Image(pixels, colour, alpha if has_alpha else None) for pixels, has_alpha in pairs]


def scores(original, encoded, **options):
    return [nt.score(original, encoded, metric=metric, **options) for metric in METRICS]


def test_published_scores(data):
    rows = list(csv.DictReader((data / "expected" / "pairs.csv").read_text().splitlines()))
    assert len(rows) == 32
    for row in rows:
        expected = [float(row["butteraugli_max"]), float(row["butteraugli_3norm"])]
        found = scores(data / "pairs" / row["reference"], data / "pairs" / row["distorted"])
        assert found == pytest.approx(expected, rel=0.001), row


# The arguments of `images`, then what libjxl 0.12's butteraugli_main gave for them as PNG files.
LIBJXL = {
    "too small to halve": ((14, 40), 1.638980, 0.987765),
    "just halved": ((15, 15), 1.446353, 1.047943),
    "wide": ((8, 531), 1.758372, 0.827502),
    "tall": ((547, 17), 1.858931, 0.912960),
    "many tiles": ((553, 521), 2.339896, 0.857197),
    "16-bit": ((61, 39, np.uint16), 1.544817, 0.810690),
    "display-p3": ((61, 39, np.uint8, Colour(Primaries.DISPLAY_P3)), 1.579715, 0.826304),
    "linear": ((61, 39, np.uint16, Colour(transfer=Transfer.LINEAR)), 1.427583, 0.677585),
    "pq": ((61, 39, np.uint16, PQ), 7.661294, 3.684987),
    "hlg": ((61, 39, np.uint16, HLG), 4.453809, 2.094876),
    "alpha": ((61, 39, np.uint8, SRGB, (True, True)), 0.626724, 0.276046),
    "alpha lost": ((61, 39, np.uint8, SRGB, (True, False)), 103.100822, 66.073484),
    "alpha gained": ((61, 39, np.uint16, SRGB, (False, True)), 115.633484, 78.954518),
    "pq with alpha": ((61, 39, np.uint16, PQ, (True, True)), 2.256864, 1.079972),
    "hlg with alpha": ((61, 39, np.uint16, HLG, (True, True)), 1.323166, 0.613004),
}


@pytest.mark.parametrize("case", LIBJXL)
def test_scores_agree_with_libjxl(case):
    arguments, *expected = LIBJXL[case]
    assert scores(*images(*arguments)) == pytest.approx(expected, rel=0.001)


def test_floats_score_as_the_integers_that_they_stand_for():
    pair = make_pair(61, 39)
    floats = [Image((pixels / 255).astype(np.float32)) for pixels in pair]
    assert scores(*floats) == pytest.approx(scores(*pair), rel=1e-4)


def test_the_map_shows_where_the_damage_is():
    original = make_pair(150, 330)[0]
    encoded = original.copy()
    encoded[40:43, 250:253] ^= 128
    differences = difference_map(Image(original), Image(encoded), threads=1)
    assert (differences.shape, differences.dtype) == ((150, 330), np.float32)
    assert np.unravel_index(differences.argmax(), differences.shape) == pytest.approx((41, 251), abs=2)
    assert differences.max() == nt.score(original, encoded, metric="butteraugli") > 1
    assert not differences[:, :170].any()


def test_tiles_leave_no_seams(monkeypatch):
    pair = images(201, 231)
    whole = difference_map(*pair, threads=1)
    monkeypatch.setattr(tiles, "_TALLEST", 20)
    monkeypatch.setattr(tiles, "_WIDEST", 32)
    assert len(tiles.cut(201, 231)) > 50
    assert np.array_equal(difference_map(*pair, threads=1), whole)


def test_neither_threads_nor_reuse_change_a_score():
    original, encoded = images(553, 521)
    expected = scores(original, encoded, threads=1)
    assert scores(original, encoded, threads=3) == expected
    for metric, score in zip(METRICS, expected, strict=True):
        with ThreadPoolExecutor(3) as pool:
            scorer = nt.Scorer(original, metric, threads=2)
            assert list(pool.map(scorer, [encoded, original, encoded])) == [score, 0, score]


@pytest.mark.parametrize("size", [(8, 8), (15, 33), (275, 259)], ids=str)
def test_what_was_left_in_working_memory_does_not_count(size, monkeypatch):
    original, encoded = images(*size)
    expected = scores(original, encoded)

    @contextmanager
    def borrow_spoilt(_):
        yield lambda *shape: np.full(shape, np.nan, np.float32)

    monkeypatch.setattr(BufferPool, "borrow", borrow_spoilt)
    assert scores(original, encoded) == expected
    assert nt.Scorer(original, METRICS[1])(encoded) == expected[1]


def test_wider_vectors_give_the_same_score(tmp_path):
    pair = make_pair(37, 293)
    np.save(tmp_path / "pair.npy", pair)
    program = (
        "import sys, numpy, noticeable as nt; a, b = numpy.load(sys.argv[1]);"
        "print([nt.score(a, b, metric='butteraugli-3norm'), nt.Scorer(a, 'butteraugli-3norm')(b)])"
    )
    command = [sys.executable, "-c", program, tmp_path / "pair.npy"]
    output = subprocess.check_output(command, env=os.environ | {"NOTICEABLE_LANES": "16"})
    assert json.loads(output) == [scores(*pair)[1]] * 2


def test_a_later_process_finds_every_kernel_compiled():
    scores(*images(20, 20))
    program = (
        "import logging, numpy, noticeable as nt; logging.basicConfig(level='INFO');"
        "black = numpy.zeros((20, 20, 3), 'uint8'); nt.score(black, black, metric='butteraugli-3norm')"
    )
    output = subprocess.check_output([sys.executable, "-c", program], stderr=subprocess.STDOUT, text=True)
    assert "Compiling" not in output


@pytest.mark.parametrize("value", [1e30, 3e38])
def test_overflow_is_refused(value):
    grey = np.full((20, 20, 3), 0.5, np.float32)
    glaring = grey.copy()
    glaring[9, 9] = value
    pair = Image(grey), Image(glaring)
    with np.errstate(all="ignore"):
        for metric in METRICS:
            with pytest.raises(InputError, match="overflow"):
                nt.score(*pair, metric=metric)
        with pytest.raises(InputError, match="overflow"):
            difference_map(*pair, threads=1)


def test_the_map_refuses_what_the_scores_refuse():
    with pytest.raises(InputError, match="sizes differ"):
        difference_map(images(20, 20)[0], images(20, 21)[1], threads=1)
    with pytest.raises(InputError, match="at least 8×8"):
        difference_map(*images(7, 20), threads=1)
    with pytest.raises(InputError, match="HDR"):
        difference_map(images(20, 20)[0], images(20, 20, colour=PQ)[1], threads=1)
