"""The colour maths against colour-science and published values."""

import colour
import numpy as np
import pytest
from colour.models import eotf_BT2100_HLG, eotf_BT2100_PQ, eotf_inverse_BT2100_HLG, eotf_inverse_BT2100_PQ

from noticeable.imaging import transfer
from noticeable.imaging.convert import to_colour
from noticeable.imaging.image import REC2100_HLG, REC2100_PQ, Colour, Image, Primaries, Transfer
from noticeable.imaging.light import emitted_light
from noticeable.imaging.tone_map import bt2390, tone_map
from noticeable.imaging.viewing import Viewing
from noticeable.support.errors import InputError

SIGNAL = np.random.default_rng(0).random((16, 16, 3)).astype(np.float32)
IDEAL = Viewing(black=1e-9)
SPACES = {Primaries.SRGB: "sRGB", Primaries.DISPLAY_P3: "Display P3", Primaries.BT2020: "ITU-R BT.2020"}


def converted(light, source, target):
    spaces = (colour.RGB_COLOURSPACES[SPACES[name]].copy() for name in (source, target))
    source, target = spaces
    source.use_derived_transformation_matrices()
    target.use_derived_transformation_matrices()
    return colour.RGB_to_RGB(light, source, target)


def pq_image(nits):
    return Image(eotf_inverse_BT2100_PQ(nits).astype(np.float32), REC2100_PQ)


def test_pq_both_ways():
    signal = np.linspace(0, 1, 4096)
    assert transfer.pq_to_nits(signal) == pytest.approx(eotf_BT2100_PQ(signal), rel=1e-9)
    nits = np.geomspace(1e-4, 1e4, 999)
    assert transfer.nits_to_pq(nits) == pytest.approx(eotf_inverse_BT2100_PQ(nits), abs=1e-12)


def test_hlg_both_ways():
    nits = eotf_BT2100_HLG(SIGNAL.astype(float))
    shown = emitted_light(Image(SIGNAL, REC2100_HLG), IDEAL, Primaries.BT2020)
    assert shown == pytest.approx(nits, rel=1e-4, abs=1e-4)
    assert to_colour(pq_image(nits), REC2100_HLG).pixels == pytest.approx(
        eotf_inverse_BT2100_HLG(nits), abs=1e-4
    )


@pytest.mark.parametrize("primaries", Primaries)
def test_any_hdr_becomes_rec2100_with_the_same_light(primaries):
    expected = converted(eotf_BT2100_PQ(SIGNAL.astype(float)), primaries, Primaries.BT2020)
    found = to_colour(Image(SIGNAL, Colour(primaries, Transfer.PQ)), REC2100_PQ)
    assert found.pixels == pytest.approx(eotf_inverse_BT2100_PQ(np.maximum(expected, 0)), abs=2e-4)


def test_the_display_clips_floors_and_reflects():
    viewing = Viewing(peak=1000, black=0.05, white=200, ambient=250)
    greys = pq_image(np.array([0, 30, 4000.0]).repeat(3).reshape(1, 3, 3))
    glare = 250 * 0.005 / np.pi
    assert emitted_light(greys, viewing)[0, :, 1] == pytest.approx(
        np.array([0.05, 30, 1000]) + glare, rel=1e-4
    )
    expected = 200 * colour.models.eotf_sRGB(SIGNAL)
    assert emitted_light(Image(SIGNAL), viewing) == pytest.approx(
        np.maximum(expected, 0.05) + glare, rel=1e-4
    )


def test_pu21_has_its_authors_landmarks():
    """Mantiuk and Azimi put 0.005 cd/m² at 0 and 100 cd/m² at 256, and the scale ends near 595."""
    assert transfer.nits_to_pu21(np.array([0, 0.005, 100, 1e4, 1e6])) == pytest.approx(
        [0, 0, 256, 595, 595], abs=0.5
    )


@pytest.mark.parametrize("peak", [400, 1000, 10000])
def test_the_tone_curve_is_bt2390s(peak):
    nits = np.geomspace(0.01, peak, 500)
    top = eotf_inverse_BT2100_PQ(peak)
    e1, most = eotf_inverse_BT2100_PQ(nits) / top, eotf_inverse_BT2100_PQ(100) / top
    knee = 1.5 * most - 0.5
    t = (e1 - knee) / (1 - knee)
    spline = (
        (2 * t**3 - 3 * t**2 + 1) * knee + (t**3 - 2 * t**2 + t) * (1 - knee) + (-2 * t**3 + 3 * t**2) * most
    )
    mapped = bt2390(nits, peak, 100)
    assert mapped == pytest.approx(eotf_BT2100_PQ(np.where(e1 < knee, e1, spline) * top), rel=1e-6)
    assert (np.diff(mapped) > 0).all()
    assert (mapped[0], mapped[-1]) == pytest.approx((0.01, 100))


def test_the_tone_map_keeps_luminance_and_hue_and_fits_srgb():
    nits = eotf_BT2100_PQ(SIGNAL.astype(float) * 0.7)
    shown = tone_map(pq_image(nits), Viewing(peak=1000))
    assert 0 <= shown.pixels.min() <= shown.pixels.max() <= 1
    before, after = converted(nits, Primaries.BT2020, Primaries.SRGB), colour.models.eotf_sRGB(shown.pixels)
    weights = np.array([0.212639, 0.715169, 0.072192])
    assert 100 * after @ weights == pytest.approx(bt2390(before @ weights, 1000, 100), rel=2e-3, abs=1e-3)
    chroma = [(rgb - (rgb @ weights)[..., None]).reshape(-1, 3) for rgb in (before, after)]
    cosine = (chroma[0] * chroma[1]).sum(1) / np.prod([np.linalg.norm(one, axis=1) for one in chroma], axis=0)
    assert cosine.min() > 0.999


def test_a_viewing_reads_back_and_nonsense_is_refused():
    viewing = Viewing.parse("peak=1000, ambient=5")
    assert Viewing.parse(str(viewing)) == viewing == Viewing(peak=1000, ambient=5)
    for text, complaint in [("peek=1", "mean 'peak'"), ("peak=50", "white ≤ peak"), ("ambient=nan", "lux")]:
        with pytest.raises(InputError, match=complaint):
            Viewing.parse(text)
