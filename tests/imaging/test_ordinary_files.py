"""Files as people bring them, through the functions and commands that people use."""

import json
from math import inf

import imagecodecs
import numpy as np
import pytest
from builders import picture
from imaging.image_files import (
    ADOBE_PRIMARIES,
    P3_PRIMARIES,
    by_pillow,
    chrm,
    jxl_with,
    png_with,
    rgb_profile,
)
from PIL import Image as Pillow
from PIL import ImageOps

import noticeable as nt
from noticeable.imaging import read as reader

# libvmaf gives a still image 97.43 against itself.
BEST = {"ssimulacra2": 100, "butteraugli": 0, "psnr-y": inf, "ssim": 1, "hdr-vdp-3": 10}
BEST["vmaf"] = pytest.approx(97.43, abs=0.02)

RGB = picture(0, 64, 48)
GREY, DEEP = RGB[..., 1].copy(), RGB * np.uint16(256)
ALPHA = np.tile(np.clip(np.arange(64) * 8 - 128, 0, 255).astype(np.uint8), (48, 1))
RGBA = np.dstack([RGB, ALPHA])
SRGB_PRIMARIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
GAMMA = (45455).to_bytes(4)
AS_IMAGEMAGICK_6 = png_with(RGB, gAMA=GAMMA, cHRM=chrm(SRGB_PRIMARIES))


def png(pixels, **options):
    return by_pillow(pixels, "PNG", **options)


def with_its_rgba(picture):
    return png(picture), png(picture.convert("RGBA"))


def turned_jpeg_and_upright_png(tmp_path):
    (tmp_path / "turned.jpg").write_bytes(by_pillow(np.rot90(RGB), "JPEG", exif=exif_turned()))
    with Pillow.open(tmp_path / "turned.jpg") as turned:
        return (tmp_path / "turned.jpg").read_bytes(), png(np.asarray(ImageOps.exif_transpose(turned)))


def exif_turned():
    exif = Pillow.Exif()
    exif[0x0112] = 6
    return exif


def palette_tiff_and_png():
    """With an alpha channel beside the indices, as ImageMagick writes a transparent palette."""
    colours = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
    indexed = Pillow.merge("PA", [Pillow.fromarray(GREY).convert("P"), Pillow.fromarray(ALPHA)])
    indexed.putpalette(colours.tobytes())
    return by_pillow(indexed, "TIFF"), png(np.dstack([colours[GREY], ALPHA]))


ALIKE = {
    "grey": with_its_rgba(Pillow.fromarray(GREY)),
    "grey with alpha": with_its_rgba(Pillow.fromarray(np.dstack([GREY, ALPHA]))),
    "transparent palette": with_its_rgba(Pillow.fromarray(RGBA).quantize(32)),
    "palette with alpha": palette_tiff_and_png(),
    "one bit": with_its_rgba(Pillow.fromarray(GREY > 128)),
    "sixteen bits": (png(GREY * np.uint16(257)), png(GREY)),
    "under transparency": (png(RGBA), png(np.where(ALPHA[..., None], RGBA, np.uint8([9, 200, 90, 0])))),
    "cmyk": (by_pillow(Pillow.fromarray(RGB).convert("CMYK"), "TIFF"), png(RGB)),
    "lossless webp": (png(RGBA), by_pillow(RGBA, "WEBP", lossless=True)),
    "lossless jxl": (imagecodecs.png_encode(DEEP), jxl_with(DEEP)),
    "gAMA dropped": (png_with(RGB, gAMA=GAMMA), png(RGB)),
    "gAMA copied": (png_with(RGB, gAMA=GAMMA), png_with(RGB, cICP=bytes([1, 4, 0, 1]))),
    "gAMA as a profile": (AS_IMAGEMAGICK_6, png(RGB, icc_profile=rgb_profile(SRGB_PRIMARIES, 2.2))),
}
UNLIKE = {
    "low byte": (imagecodecs.png_encode(DEEP), imagecodecs.png_encode(DEEP + picture(1, 64, 48))),
    "display p3": (png(RGB, icc_profile=rgb_profile(P3_PRIMARIES)), png(RGB)),
    "linear gAMA": (png_with(RGB, gAMA=(100_000).to_bytes(4)), png(RGB)),
    "lost alpha": (png(RGBA), png(RGB)),
}


@pytest.fixture
def scores(tmp_path, command):
    """Each kind of metric's score for two files, whose names are no guide to their formats."""

    def score(original, encoded):
        paths = tmp_path / "café au lait.JPG", tmp_path / "café au lait.png"
        for path, content in zip(paths, (original, encoded), strict=True):
            path.write_bytes(content)
        code, printed, _ = command("score", *paths, "--json", *(f"--metric={name}" for name in BEST))
        assert code == 0
        (row,) = json.loads(printed)
        assert nt.score(*paths) == row["ssimulacra2"]
        return {name: row[name] for name in BEST}

    return score


@pytest.mark.parametrize("name", ALIKE)
def test_two_files_of_one_picture_get_the_best_scores(scores, name):
    assert scores(*ALIKE[name]) == BEST


def test_a_turned_jpeg_is_its_upright_png(scores, tmp_path):
    assert scores(*turned_jpeg_and_upright_png(tmp_path)) == BEST


@pytest.mark.parametrize("name", UNLIKE)
def test_every_metric_sees_a_difference(scores, name):
    found = scores(*UNLIKE[name])
    # VMAF takes ten bits, and counts a rise in contrast as a gain.
    assert [metric for metric in BEST if found[metric] == BEST[metric] and metric != "vmaf"] == []


def test_a_negative_is_not_clamped(scores):
    found = scores(png(RGB), png(255 - RGB))
    assert found["ssimulacra2"] < -100
    assert found["ssim"] < -0.5


def test_a_dropped_gamma_that_a_browser_shows_is_scored_and_explained(scores, caplog):
    reader._explain_gamma_22.cache_clear()
    assert scores(AS_IMAGEMAGICK_6, png(RGB))["ssimulacra2"] < 95
    assert caplog.text.count("mogrify -strip") == 1


@pytest.mark.parametrize("kind", ["png", "avif", "jxl"])
@pytest.mark.parametrize(
    "content",
    [AS_IMAGEMAGICK_6, png(RGBA, icc_profile=rgb_profile(ADOBE_PRIMARIES, 563 / 256))],
    ids=["gamma", "adobe"],
)
def test_converting_loses_nothing(tmp_path, scores, content, kind):
    (source := tmp_path / "source").write_bytes(content)
    assert nt.convert(source, target := tmp_path / f"target.{kind}")["bits"] == 8
    assert scores(content, target.read_bytes()) == BEST
