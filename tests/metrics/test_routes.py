"""The ways from HDR to an SDR metric, and what every metric refuses."""

import json
import sys

import numpy as np
import OpenEXR
import pytest
from builders import hdr_picture, picture
from skimage.metrics import peak_signal_noise_ratio

import noticeable as nt
from noticeable.imaging.convert import to_colour
from noticeable.imaging.image import REC2100_HLG, REC2100_PQ, Image
from noticeable.imaging.tone_map import tone_map
from noticeable.imaging.transfer import nits_to_pu21
from noticeable.metrics.registry import METRICS
from noticeable.metrics.signals import ROUTES

ORIGINAL = hdr_picture(0)
ENCODE = Image(ORIGINAL.pixels // 1024 * 1024, REC2100_PQ)
BT2020, BT709 = np.array([0.2627, 0.6780, 0.0593]), np.array([0.2126, 0.7152, 0.0722])
PLANES = {
    "pq": lambda image: image.pixels / 257 @ BT2020,
    "tm": lambda image: 255 * tone_map(image).pixels @ BT709,
}


@pytest.mark.parametrize("route", PLANES)
def test_each_route_hands_over_its_plane(route):
    expected = peak_signal_noise_ratio(PLANES[route](ORIGINAL), PLANES[route](ENCODE), data_range=255)
    assert nt.score(ORIGINAL, ENCODE, metric=f"psnr-y@{route}") == pytest.approx(expected, abs=0.005)


def test_pu21_agrees_with_its_authors_code():
    """`pu21_encoder` and `pu21_metric` of gfxdisp/pu21, under Octave 7.3."""
    theirs = [0, 0.37223, 5.71707, 36.54391, 123.64748, 256.38390, 420.09692, 595.39392, 595.39392]
    assert nits_to_pu21(np.logspace(-3, 5, 9)) == pytest.approx(theirs, abs=1e-5)
    assert nt.score(ORIGINAL, ENCODE, metric="psnr-y@pu21") == pytest.approx(33.545351, abs=1e-4)


@pytest.mark.parametrize("route", ROUTES)
def test_a_large_image_is_converted_as_its_parts_are_on_any_threads(route):
    small = [Image(image.pixels, REC2100_HLG) for image in (ORIGINAL, ENCODE)]
    large = [
        Image(np.tile(image.pixels, (1 + 300_000 // image.pixels[..., 0].size, 1, 1)), image.colour)
        for image in small
    ]
    name = f"psnr-y@{route}"
    alone, shared = (nt.score(*large, metric=name, threads=threads) for threads in (1, 3))
    assert alone == shared == pytest.approx(nt.score(*small, metric=name), abs=1e-4)


def test_black_against_white_lies_within_psnrs_range():
    black, white = (np.full((64, 64, 3), level, np.uint8) for level in (0, 255))
    assert nt.score(black, white, metric="psnr-y") == METRICS["psnr-y"].lowest == 0
    score = nt.score(Image(black, REC2100_PQ), Image(white, REC2100_PQ), metric="psnr-y@pu21")
    assert METRICS["psnr-y@pu21"].lowest < score == pytest.approx(20 * np.log10(256 / 595.39392), abs=1e-4)


def test_a_colour_metric_takes_pq_values_for_srgb():
    assert nt.score(ORIGINAL, ENCODE, metric="ssimulacra2@pq") == nt.score(ORIGINAL.pixels, ENCODE.pixels)


@pytest.mark.parametrize("route", ROUTES)
def test_hlg_and_pq_of_one_picture_are_the_same_to_a_metric(route):
    hlg = Image(ORIGINAL.pixels, REC2100_HLG)
    assert nt.score(to_colour(hlg, REC2100_PQ), hlg, metric=f"psnr-y@{route}") > 80


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.installed])
def test_every_metric_ranks_damage_within_its_range_and_refuses_the_rest(name):
    metric = METRICS[name]
    hdr = metric.suits(hdr=True)
    original = hdr_picture(1, 168, 168) if hdr else Image(picture(1, 168, 168).astype(np.uint16) * 257)
    mild, harsh = (
        Image(original.pixels // step * step + step // 2, original.colour) for step in (1024, 8192)
    )
    scorer = nt.Scorer(original, name, threads=1)
    scores = [scorer(mild), scorer(harsh)]
    assert sorted(scores, reverse=metric.higher_is_better) == scores
    assert metric.lowest <= min(scores) < max(scores) <= metric.highest
    other_range = Image(original.pixels) if hdr else Image(original.pixels, REC2100_PQ)
    nan = Image(np.full((168, 168, 3), np.nan, np.float32), original.colour)
    for wrong, cause in [
        (other_range, "SDR"),
        (nan, "NaN"),
        (Image(mild.pixels[1:], mild.colour), "sizes differ"),
    ]:
        with pytest.raises(nt.InputError, match=cause):
            scorer(wrong)


def test_a_change_in_transparency_alone_is_seen():
    opaque = np.dstack([np.full((32, 32, 3), 128, np.uint8), np.full((32, 32), 255, np.uint8)])
    holed = opaque.copy()
    holed[8:24, 8:24, 3] = 0
    assert nt.score(opaque, holed, metric="psnr-y") < 20


@pytest.mark.parametrize(
    ("pair", "name", "complaint"),
    [
        ((ORIGINAL, ENCODE), "ssim", "Choose one of ssim@pq, ssim@tm, ssim@pu21"),
        ((picture(0), picture(1)), "ssim@pq", "the images are SDR"),
        ((ORIGINAL, ENCODE), "hdr-vdp-2@pq", "takes no @pq"),
        ((ORIGINAL, ENCODE), "ssim@pu", "Did you mean 'pu21'"),
    ],
)
def test_a_route_is_never_guessed(pair, name, complaint):
    with pytest.raises(nt.InputError, match=complaint):
        nt.score(*pair, metric=name)


def test_a_missing_extra_gives_its_install_command(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(nt.InputError, match=r"`video` extra\. Install it with: .* -m pip install 'av>=\d+'$"):
        nt.score(picture(0), picture(1), metric="vmaf")
    listed = {row["name"]: row for row in json.loads(command("metrics", "--json")[1])}
    assert not listed["vmaf@tm"]["installed"]
    assert "pip install" in listed["vmaf"]["install"]
    assert (listed["butteraugli"]["better"], listed["ssim@pu21"]["images"]) == ("lower", "HDR")


def test_results_record_the_viewing_and_infinity_stays_a_number(tmp_path, command):
    paths = tmp_path / "original.png", tmp_path / "encode.png"
    for image, path in zip((ORIGINAL, ENCODE), paths, strict=True):
        nt.write_image(image, path)
    options = ["--metric", "psnr-y@tm", "--viewing", "peak=1000", "--json", "--maps", tmp_path]
    same, other = json.loads(command("score", paths[0], *paths, *options)[1], parse_constant=pytest.fail)
    assert same["psnr-y@tm"] == np.inf
    assert other["viewing"].startswith("peak=1000,black=")
    assert other["psnr-y@tm"] == nt.score(*paths, metric="psnr-y@tm", viewing=nt.Viewing(peak=1000))
    assert other["psnr-y@tm"] != nt.score(*paths, metric="psnr-y@tm")
    assert nt.read_image(same["map"]).pixels.mean() < 3 < nt.read_image(other["map"]).pixels.mean()


def test_two_exrs_share_one_scale_and_an_exr_against_pq_needs_it_said(tmp_path):
    light = np.random.default_rng(0).uniform(10, 900, (32, 32, 3)).astype(np.float32)
    for name, gain in (("original", 1), ("darker", 0.5)):
        OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": light * gain}).write(
            str(tmp_path / f"{name}.exr")
        )
    assert nt.score(tmp_path / "original.exr", tmp_path / "darker.exr") < 60
    nt.convert(tmp_path / "original.exr", tmp_path / "pq.png", luminance_scale=1)
    with pytest.raises(nt.InputError, match="--luminance-scale"):
        nt.score(tmp_path / "original.exr", tmp_path / "pq.png")
    assert nt.score(tmp_path / "original.exr", tmp_path / "pq.png", luminance_scale=1) > 98
