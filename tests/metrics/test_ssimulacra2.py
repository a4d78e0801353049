import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from metrics import definition

import noticeable as nt
from noticeable.imaging.image import Colour, Image, Transfer
from noticeable.metrics.buffers import BufferPool
from noticeable.support.errors import InputError

METRICS = ["ssimulacra2", "ssimulacra2-exact"]
both_metrics = pytest.mark.parametrize("metric", METRICS)


def make_pair(height, width, dtype=np.uint8, seed=0):
    """Flat blocks, where libjxl's rounding shows most, and a copy with noise in places."""
    random = np.random.default_rng(seed)
    blocks = random.uniform(0.0, 1.0, (height // 23 + 1, width // 19 + 1, 3))
    original = blocks.repeat(23, axis=0).repeat(19, axis=1)[:height, :width]
    noise = random.normal(0, 0.02, original.shape) * (random.random((height, width, 1)) < 0.2)
    white = np.iinfo(dtype).max
    return [np.rint(np.clip(x, 0, 1) * white).astype(dtype) for x in (original, original + noise)]


def test_published_scores(data):
    rows = list(csv.DictReader((data / "expected" / "pairs.csv").read_text().splitlines()))
    assert len(rows) == 32
    for row in rows:
        pair = data / "pairs" / row["reference"], data / "pairs" / row["distorted"]
        # libjxl converts PQ with its colour library, which is not matched bit for bit.
        tolerance = 0.1 if "-pq" in row["reference"] else 1e-5
        assert nt.score(*pair) == pytest.approx(float(row["ssimulacra2"]), abs=tolerance), row
        exact = nt.score(*pair, metric="ssimulacra2-exact")
        assert exact == pytest.approx(float(row["ssimulacra2_exact"]), abs=0.002), row


# Sizes around the edges of tiles, bands and the recursion's four-step blocks, with two to six scales.
SIZES = [(8, 8), (9, 15), (15, 16), (28, 17), (29, 31), (32, 33), (33, 36), (61, 39), (64, 64), (65, 103)]
SIZES += [(8, 300), (300, 9), (113, 130), (253, 257)]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("size", SIZES, ids=str)
def test_kernels_follow_the_definition(size, dtype):
    pair = make_pair(*size, dtype)
    assert nt.score(*pair) == pytest.approx(definition.as_libjxl(*pair), abs=2e-5)
    assert nt.score(*pair, metric="ssimulacra2-exact") == pytest.approx(
        definition.as_defined(*pair), abs=0.003
    )


@pytest.mark.parametrize(
    "setting", [{"NUMBA_CPU_NAME": "generic"}, {"NOTICEABLE_LANES": "16"}], ids=["no-fma", "16-lanes"]
)
def test_other_processors_give_the_same_scores(setting, tmp_path):
    pairs = [make_pair(*size) for size in [(9, 15), (61, 39), (64, 64), (131, 165)]]
    np.savez(tmp_path / "pairs.npz", *(image for pair in pairs for image in pair))
    program = (
        "import sys, numpy, noticeable as nt; images = list(numpy.load(sys.argv[1]).values());"
        f"print([nt.score(a, b, metric=m) for a, b in zip(images[::2], images[1::2]) for m in {METRICS}])"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "pairs.npz"], env=os.environ | setting
    )
    assert json.loads(output) == [nt.score(*pair, metric=metric) for pair in pairs for metric in METRICS]


@both_metrics
def test_neither_threads_nor_reuse_change_a_score(metric):
    original, encoded = make_pair(701, 903)
    expected = nt.score(original, encoded, metric=metric, threads=1)
    for threads in (1, 2, 3, 16):
        assert nt.score(original, encoded, metric=metric, threads=threads) == expected
        assert nt.Scorer(original, metric, threads)(encoded) == expected


@both_metrics
@pytest.mark.parametrize("size", [(9, 15), (61, 39), (131, 165)], ids=str)
def test_what_was_left_in_working_memory_does_not_count(metric, size, monkeypatch):
    pair = make_pair(*size)
    expected = nt.score(*pair, metric=metric)

    @contextmanager
    def borrow_spoilt(_):
        yield lambda *shape: np.full(shape, np.nan, np.float32)

    monkeypatch.setattr(BufferPool, "borrow", borrow_spoilt)
    assert nt.score(*pair, metric=metric) == expected


@both_metrics
def test_one_scorer_serves_many_threads(metric):
    original = make_pair(200, 300)[0]
    encodes = [original // step * step for step in range(2, 18)]
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(nt.Scorer(original, metric, threads=1), encodes))
    assert scores == [nt.score(original, encoded, metric=metric) for encoded in encodes]


@both_metrics
def test_only_a_perfect_copy_scores_100(metric):
    original = make_pair(130, 150)[1]
    deep = original.astype(np.uint16) * 257
    for pair in [(original, original), (original, deep), (deep, original), (deep, deep)]:
        assert nt.score(*pair, metric=metric) == 100
    assert 90 < nt.score(deep, deep ^ 1, metric=metric) < 100
    assert nt.score(original, 255 - original, metric=metric) < 0


def test_a_scorer_reads_sixteen_bits_as_each_pair_needs():
    original, encoded = make_pair(70, 90)
    deep = original.astype(np.uint16) * 257
    scorer = nt.Scorer(deep)
    assert scorer(deep ^ 3) == pytest.approx(definition.as_libjxl(deep, deep ^ 3), abs=2e-5)
    assert scorer(encoded.astype(np.uint16) * 257) == nt.score(original, encoded)


def test_alpha_is_blended_over_the_right_backgrounds():
    original, encoded = make_pair(50, 70)
    alpha = make_pair(50, 70, seed=1)[0][..., :1]

    def over(pixels, background):
        colour, opacity = (np.float32(x) * np.float32(1 / 255) for x in (pixels, alpha))
        return opacity * colour + (1 - opacity) * np.float32(background)

    dark, light = (definition.as_libjxl(over(original, b), over(encoded, b)) for b in (0.1, 0.9))
    assert abs(dark - light) > 0.1
    clear = [np.dstack([pixels, alpha]) for pixels in (original, encoded)]
    assert nt.score(*clear) == pytest.approx(min(dark, light), abs=2e-5)
    assert nt.score(original, clear[1]) == pytest.approx(
        definition.as_libjxl(original, over(encoded, 0.5)), abs=2e-5
    )


@both_metrics
def test_colour_under_full_transparency_does_not_count(metric):
    original, encoded = make_pair(40, 40)
    alpha = np.where((original == encoded).all(axis=2), 255, 0).astype(np.uint8)
    assert nt.score(np.dstack([original, alpha]), np.dstack([encoded, alpha]), metric=metric) == 100


@both_metrics
def test_light_below_zero_is_clamped_and_overflow_is_refused(metric):
    def flat(value):
        return Image(np.full((20, 20, 3), value, np.float32), Colour(transfer=Transfer.LINEAR))

    assert nt.score(flat(-1), flat(-2), metric=metric) == 100
    assert nt.score(flat(-1), flat(0.5), metric=metric) < 90
    with pytest.raises(InputError, match="overflow"):
        nt.score(Image(flat(0.5).pixels), Image(flat(1e30).pixels), metric=metric)
