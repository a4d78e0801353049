from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from noticeable.imaging.convert import to_linear
from noticeable.imaging.image import Colour, Image, Primaries, Transfer
from noticeable.imaging.read import read_image
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import get_metric

torch = pytest.importorskip("torch", reason="needs the cvvdp extra")
pytest.importorskip("pycvvdp", reason="needs the cvvdp extra")

from cvvdp_speed import package_metric  # noqa: E402

OFFICE = Viewing(peak=600, black=0.2, white=250, ambient=300, pixels_per_degree=30)


def read_pair(data, name, encode):
    return [read_image(data / "pairs" / f"{stem}.png") for stem in (name, f"{name}-{encode}")]


def score(original, encoded, viewing):
    return get_metric("cvvdp").scorer(original, 1, viewing=viewing)(encoded)


@pytest.mark.parametrize("viewing", [Viewing(), OFFICE, Viewing(black=0.0001, white=0.5)], ids=str)
@pytest.mark.parametrize(
    ("name", "encode", "colour", "colour_space"),
    [
        ("desk-pq", "avif50", Colour(Primaries.BT2020, Transfer.PQ), "BT.2020-PQ"),
        ("night", "jpeg40", Colour(), "sRGB"),
        ("small", "jpeg40", Colour(Primaries.DISPLAY_P3), "Display P3 Apple"),
    ],
)
def test_agrees_with_the_package_on_its_own_display(data, name, encode, colour, colour_space, viewing):
    pair = [replace(image, colour=colour) for image in read_pair(data, name, encode)]
    theirs = package_metric(colour_space, viewing.peak if colour.is_hdr else viewing.white, viewing)
    assert score(*pair, viewing) == pytest.approx(theirs(*(image.pixels for image in pair)), abs=1e-4)


def test_hlg_is_shown_on_its_reference_display(data):
    hlg = Colour(Primaries.BT2020, Transfer.HLG)
    pair = [replace(image, colour=hlg) for image in read_pair(data, "desk-pq", "avif50")]
    theirs = package_metric("BT.2020-HLG", 1000)(*(image.pixels for image in pair))
    assert score(*pair, Viewing()) == pytest.approx(theirs, abs=1e-4)


def test_each_image_is_read_by_its_own_colour_description(data):
    original, encoded = read_pair(data, "small", "jpeg40")
    wide = replace(encoded, colour=Colour(Primaries.DISPLAY_P3))
    linear = Image(to_linear(wide), Colour(transfer=Transfer.LINEAR))
    assert score(original, wide, OFFICE) == pytest.approx(score(original, linear, OFFICE), abs=1e-4)
    assert abs(score(original, wide, OFFICE) - score(original, encoded, OFFICE)) > 0.005


@pytest.mark.parametrize("pixels_per_degree", [4, 52, 1000])
def test_a_black_copy_of_the_smallest_size_is_perfect_and_draws_no_warning(pixels_per_degree, caplog):
    black = Image(np.zeros((16, 16, 3), np.uint8))
    assert score(black, black, Viewing(pixels_per_degree=pixels_per_degree)) == 10
    assert not caplog.records


def test_threads_share_a_scorer_and_leave_pytorch_as_it_was(data):
    original, encoded = read_pair(data, "city", "jpeg40")
    before = torch.get_num_threads()
    scorer = get_metric("cvvdp").scorer(original, 3)
    alone = scorer(encoded)
    assert torch.get_num_threads() == before
    assert alone == score(original, encoded, Viewing())
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(scorer, [encoded] * 3)) == {alone}
