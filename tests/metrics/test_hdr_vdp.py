import csv
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hdr_vdp import cases, ours

import noticeable as nt
from noticeable.imaging.image import Image
from noticeable.imaging.samples import strips
from noticeable.imaging.viewing import Viewing
from noticeable.metrics import threads
from noticeable.metrics.hdr_vdp.powers import power
from noticeable.metrics.registry import get_metric

NAMES = ("hdr-vdp-2", "hdr-vdp-3", "hdr-vdp-3-detect")
# Far tighter than the promised 0.2 and 0.02, which a wrong edge or constant could pass.
TOLERANCES = (0.01, 0.0005, 0.0005)
# HDR-VDP 2.2.1 and 3.0.7 under Octave 7.3 with image 2.14, from `benchmarks/hdr_vdp.py agreement`.
OCTAVE = {
    "odd size": (47.20705, 8.48824, 9.90972),
    "4 per degree": (98.23906, 6.28283, 9.32734),
    "20 per degree": (68.00311, 7.95261, 9.72894),
    "120 per degree": (35.09628, 9.15755, 9.99029),
    "1000 per degree": (77.97324, 9.98162, 9.99865),
    "lit room": (48.48648, 8.77850, 9.93989),
    "SDR photo": (70.43438, 9.98242, 9.99996),
    "SDR text": (66.33669, 9.99741, 9.99998),
    "dark": (85.11493, 9.83722, 9.99935),
    "37×21": (72.02201, 8.55238, 9.98932),
    "16×16": (91.38134, 5.79178, 9.75148),
    "one speck": (93.86731, 10.00000, 10.00000),
    "16-bit ripple": (99.99866, 10.00000, 10.00000),
    "brighter": (73.15224, 9.97068, 9.99977),
    "black encode": (4.50198, -4.39545, 3.90901),
    "stars": (36.77878, 6.80666, 9.40751),
}

# pytest would pass on the warnings of earlier tests' garbage, whenever that is collected.
pytestmark = pytest.mark.filterwarnings("error", "ignore::pytest.PytestWarning")


@pytest.fixture(scope="module")
def pairs(data):
    return cases(data)


@pytest.mark.parametrize(
    ("name", "column", "tolerance"),
    [("hdr-vdp-2", "hdr_vdp_2_q", 0.01), ("hdr-vdp-3", "hdr_vdp_3_jod", 0.0005)],
)
def test_files_get_the_expected_scores(data, name, column, tolerance):
    rows = list(csv.DictReader((data / "expected" / "hdr-vdp.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        score = nt.score(data / "pairs" / row["reference"], data / "pairs" / row["distorted"], metric=name)
        assert score == pytest.approx(float(row[column]), abs=tolerance)


@pytest.mark.parametrize("case", OCTAVE)
def test_agrees_with_the_authors_code(pairs, case):
    for name, theirs, tolerance in zip(NAMES, OCTAVE[case], TOLERANCES, strict=True):
        assert ours(name, *pairs[case]) == pytest.approx(theirs, abs=tolerance), name


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_gets_the_best_declared_score(pairs, name):
    metric = get_metric(name)
    best = metric.highest if metric.higher_is_better else metric.lowest
    for image in (pairs["odd size"][0], Image(np.zeros((16, 40, 3), np.uint8))):
        assert ours(name, image, image, Viewing()) == best


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("pixels_per_degree", [4, 1000])
def test_the_harshest_pairs_score_without_overflow(name, pixels_per_degree, pairs):
    stars = pairs["stars"][0]
    squares = np.indices(stars.pixels.shape)[:2].sum(axis=0) // 9 % 2 * 65535
    original, encoded = (Image(one.astype(np.uint16), stars.colour) for one in (squares, 65535 - squares))
    viewing = Viewing(black=1e-9, pixels_per_degree=pixels_per_degree)
    for other in (encoded, stars):
        assert -np.inf < ours(name, original, other, viewing) < get_metric(name).highest


def test_power_is_precise_from_zero_to_overflow():
    values = np.geomspace(1e-9, 1e9, 1001, dtype=np.float32)
    assert power(values, 3.5) == pytest.approx(values.astype(float) ** 3.5, rel=1e-5, abs=0)
    assert power(np.float32([0, 1e-30, 1, 1e30]), 3.5).tolist() == [0, 0, 1, np.inf]


@pytest.mark.parametrize("name", NAMES)
def test_strips_threads_and_reuse_never_change_a_score(pairs, name, monkeypatch):
    original, encodes = pairs["odd size"][0], [pairs[case][1] for case in ("odd size", "brighter")]
    whole = [ours(name, original, encoded, Viewing()) for encoded in encodes]
    monkeypatch.setattr(threads, "strips", lambda samples, _: strips(samples, 3000))
    alone = [ours(name, original, encoded, Viewing()) for encoded in encodes]
    assert alone == pytest.approx(whole, abs=1e-4)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(get_metric(name).scorer(original, 3), encodes * 2)) == alone * 2
