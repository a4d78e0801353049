import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from builders import picture
from metrics.classic_pairs import make_pairs
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import noticeable as nt
from noticeable.imaging.image import Image
from noticeable.support.errors import InputError

BEST = {"psnr-y": math.inf, "psnr-hvs": math.inf, "iw-psnr": math.inf, "ssim": 1, "ms-ssim": 1, "iw-ssim": 1}
every_metric = pytest.mark.parametrize("metric", BEST)
PAIRS = make_pairs()

# From `benchmarks/classic_agreement.py --all`: psnr-hvsm 0.3.0, and the authors' msssim.m and iwssim.m.
OUTSIDE_METRICS = {"psnr-hvs": 1e-5, "ms-ssim": 1e-6, "iw-ssim": 1e-6, "iw-psnr": 1e-3}
OUTSIDE_SCORES = {
    "quantised": (31.7373803, 0.9960031, 0.9954588, 34.1766467),
    "blurred": (23.0649735, 0.9821658, 0.9791203, 28.6816500),
    "page": (33.7835738, 0.9952105, 0.9967028, 40.2383071),
    "bright": (44.1913728, 0.9943999, 0.9916904, 51.8562090),
    "negative": (3.9136204, -0.8906300, -0.9652530, 5.6956643),
}


def noisy_pair(height, width):
    original = picture(4, width, height)
    return original, original + np.random.default_rng(0).integers(0, 12, original.shape, np.uint8)


def assert_matches_scikit_image(pair, planes):
    ssim = structural_similarity(*planes, gaussian_weights=True, use_sample_covariance=False, data_range=255)
    assert nt.score(*pair, metric="ssim") == pytest.approx(ssim, abs=5e-6)
    psnr = peak_signal_noise_ratio(*planes, data_range=255)
    assert nt.score(*pair, metric="psnr-y") == pytest.approx(psnr, abs=1e-4)


def luma(pixels):
    return pixels @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("name", PAIRS)
def test_scores_match_outside_tools(name):
    pair = PAIRS[name]
    assert_matches_scikit_image(pair, [*map(luma, pair)])
    for (metric, tolerance), expected in zip(OUTSIDE_METRICS.items(), OUTSIDE_SCORES[name], strict=True):
        assert nt.score(*pair, metric=metric) == pytest.approx(expected, abs=tolerance), metric


def test_iw_psnr_matches_its_authors_beside_flat_areas(data):
    pair = data / "pairs" / "beam.png", data / "pairs" / "beam-jpeg40.png"
    assert nt.score(*pair, metric="iw-psnr") == pytest.approx(37.474143, abs=1e-4)


@pytest.mark.parametrize("size", [(11, 11), (13, 15), (14, 17), (40, 12), (32, 32), (15, 267), (17, 531)])
def test_any_size_matches_scikit_image(size):
    pair = noisy_pair(*size)
    assert_matches_scikit_image(pair, [*map(luma, pair)])


@pytest.mark.parametrize("level", [254, 590])
def test_bright_flat_content_and_values_above_white_stay_accurate(level):
    planes = (level + np.random.default_rng(0).normal(0, 0.5, (2, 64, 80))).astype(np.float32)
    images = [Image(np.dstack([plane / 255] * 3)) for plane in planes]
    assert_matches_scikit_image(images, planes.astype(np.float64))


def test_psnr_hvs_weighs_a_uniform_error_by_its_published_factor_and_ignores_cut_blocks():
    original = picture(0, 21, 13)
    encoded = original + np.uint8(2)
    encoded[8:], encoded[:, 16:] = 0, 0
    expected = 20 * math.log10(255 / (2 * 1.608443))
    assert nt.score(original, encoded, metric="psnr-hvs") == pytest.approx(expected, abs=1e-4)


@every_metric
def test_a_copy_is_perfect_at_any_depth(metric):
    stripes = np.tile(np.arange(161, dtype=np.uint8) % 7 * 40, (161, 1))
    for pixels in (picture(0, 161, 163), np.full((161, 161), 255, np.uint8), stripes * 0, stripes):
        assert nt.score(pixels, pixels, metric=metric) == BEST[metric]
        assert nt.score(pixels, pixels * np.uint16(257), metric=metric) == BEST[metric]


@every_metric
@pytest.mark.parametrize("contrast", [0, 30])
def test_more_noise_on_a_flat_or_striped_original_scores_worse(metric, contrast):
    original = np.tile(np.arange(170, dtype=np.uint8) % 7 * contrast + 40, (165, 1))
    noise = np.random.default_rng(0).integers(0, 4, original.shape, np.uint8)
    mild, strong = (nt.score(original, original + noise * gain, metric=metric) for gain in (1, 5))
    assert 0 < strong < mild < BEST[metric]


def test_two_flat_images_differ_only_in_luminance():
    dark, light = (np.full((161, 161), level, np.uint8) for level in (100, 200))

    def luminance_term(gain):
        return 1 - (gain * 100) ** 2 / ((gain * 100) ** 2 + (gain * 200) ** 2 + 2.55**2)

    expected = {
        "ssim": luminance_term(1),
        "ms-ssim": luminance_term(1) ** 0.1333,
        "iw-ssim": luminance_term(16) ** (0.1333 / 1.0001),
    }
    assert {name: nt.score(dark, light, metric=name) for name in expected} == pytest.approx(
        expected, abs=1e-6
    )


@every_metric
def test_threads_and_reuse_never_change_a_score(metric):
    original, encoded = noisy_pair(707, 1123)
    expected = nt.score(original, encoded, metric=metric, threads=1)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(nt.Scorer(original, metric, threads=3), [encoded] * 3)) == [expected] * 3


@pytest.mark.parametrize(
    ("metric", "side"), [("ssim", 11), ("psnr-hvs", 8), ("ms-ssim", 161), ("iw-psnr", 161)]
)
def test_the_smallest_size_is_scored_and_a_smaller_one_refused(metric, side):
    assert 0 < nt.score(*noisy_pair(side, side), metric=metric) < BEST[metric]
    with pytest.raises(InputError, match=f"at least {side}×{side}"):
        nt.score(*noisy_pair(side, side - 1), metric=metric)
