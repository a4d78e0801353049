"""Colour tags are applied, and HDR is never taken for SDR."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
from imaging.image_files import (
    ADOBE_PRIMARIES,
    BT2020_PRIMARIES,
    P3_PRIMARIES,
    SRGB_PROFILE,
    as_rgb,
    by_pillow,
    by_tifffile,
    chrm,
    description_tag,
    grey_profile,
    iccp,
    jxl_with,
    lossless_avif,
    lut_profile,
    noise,
    png_with,
    rgb_profile,
    srgb_curve,
    with_tags,
)
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image as Pillow
from PIL import ImageCms

from noticeable.imaging.convert import to_linear, to_srgb8
from noticeable.imaging.image import SRGB, Colour, Primaries, Transfer
from noticeable.imaging.read import read_image
from noticeable.imaging.transfer import pq_to_nits

SRGB_PRIMARIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
DISPLAY_P3 = Colour(Primaries.DISPLAY_P3)
PQ, HLG = Colour(Primaries.BT2020, Transfer.PQ), Colour(Primaries.BT2020, Transfer.HLG)
ADOBE_GAMMA = 563 / 256
ADOBE_PROFILE = rgb_profile(ADOBE_PRIMARIES, ADOBE_GAMMA)
# The two share red, blue and white, so only green mixes into the others.
ADOBE_TO_SRGB = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])

WITH_PROFILE = {
    "png": lambda pixels, profile: png_with(pixels, iCCP=iccp(profile)),
    "jpeg": lambda pixels, profile: by_pillow(pixels, "JPEG", icc_profile=profile),
    "webp": lambda pixels, profile: by_pillow(pixels, "WEBP", icc_profile=profile),
    "avif": lambda pixels, profile: by_pillow(pixels, "AVIF", icc_profile=profile),
    "tiff": lambda pixels, profile: by_pillow(pixels, "TIFF", icc_profile=profile),
    "jxl": lambda pixels, profile: jxl_with(pixels, profile=profile),
}
WITH_CICP = {
    "png": lambda primaries, transfer: png_with(noise(), cICP=bytes([primaries, transfer, 0, 1])),
    "avif": lambda primaries, transfer: lossless_avif(noise(), primaries=primaries, transfer=transfer),
    # JPEG XL has one code for P3, and gives the white point apart.
    "jxl": lambda primaries, transfer: jxl_with(noise(), primaries=min(primaries, 11), transfer=transfer),
}


def gama(gamma):
    return struct.pack(">I", round(1e5 / gamma))


def by_little_cms(picture, profile):
    target = ImageCms.createProfile("sRGB")
    flags = ImageCms.Flags.NOOPTIMIZE | ImageCms.Flags.BLACKPOINTCOMPENSATION
    return np.asarray(
        ImageCms.profileToProfile(picture, io.BytesIO(profile), target, outputMode="RGB", flags=flags)
    )


@pytest.mark.parametrize("kind", WITH_PROFILE)
def test_a_profile_is_applied_in_every_format_without_clipping(read, kind):
    write = WITH_PROFILE[kind]
    untouched = read(write(noise(), SRGB_PROFILE))
    assert (untouched.colour, untouched.pixels.dtype) == (SRGB, np.uint8)

    named = read(write(noise(), rgb_profile(P3_PRIMARIES)))
    assert named.colour == DISPLAY_P3
    assert_array_equal(named.pixels, untouched.pixels)

    expected = (untouched.pixels / 255) ** ADOBE_GAMMA @ ADOBE_TO_SRGB.T
    assert expected.min() < -0.01
    assert_allclose(to_linear(read(write(noise(), ADOBE_PROFILE))), expected, atol=3e-4)


@pytest.mark.parametrize(
    ("profile", "is_srgb"),
    [
        (rgb_profile(SRGB_PRIMARIES), True),
        (rgb_profile((0.6401, 0.3299, 0.3001, 0.6, 0.15, 0.0601)), True),
        (grey_profile(srgb_curve), True),
        (rgb_profile(SRGB_PRIMARIES, 2.2), False),
        (rgb_profile((0.64, 0.33, 0.29, 0.60, 0.15, 0.06)), False),
    ],
    ids=["tabulated", "rounded", "grey", "gamma-2.2", "pal"],
)
def test_only_rounding_is_forgiven_in_an_srgb_profile(read, profile, is_srgb):
    image = read(png_with(noise(1), iCCP=iccp(profile)))
    assert np.array_equal(image.pixels, as_rgb(noise(1))) == is_srgb


@pytest.mark.parametrize(
    "stored", [noise(1), noise(1, np.uint16), as_rgb(noise(1))], ids=["8", "16", "as-rgb"]
)
def test_grey_profile(read, stored):
    grey = np.atleast_3d(stored)[..., 0] / np.iinfo(stored.dtype).max
    assert_allclose(
        to_linear(read(png_with(stored, iCCP=iccp(grey_profile(1.8))))), as_rgb(grey**1.8), atol=1e-4
    )


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "PNG"), ("CMYK", "TIFF"), ("CMYK", "JPEG")])
def test_table_profiles_match_little_cms(read, mode, kind):
    profile = lut_profile(mode.ljust(4).encode())
    content = by_pillow(Pillow.frombytes(mode, (24, 16), noise(len(mode))), kind, icc_profile=profile)
    assert_allclose(to_srgb8(read(content)), by_little_cms(Pillow.open(io.BytesIO(content)), profile), atol=1)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_without_a_profile_matches_pillow(read, kind):
    content = by_pillow(Pillow.frombytes("CMYK", (24, 16), noise(4)), kind)
    assert_allclose(
        to_srgb8(read(content)), np.asarray(Pillow.open(io.BytesIO(content)).convert("RGB")), atol=1
    )


def test_a_profile_split_over_jpeg_segments(read):
    profile = with_tags(rgb_profile(P3_PRIMARIES), note=bytes(150_000))
    assert read(by_pillow(noise(), "JPEG", icc_profile=profile)).colour == DISPLAY_P3


def test_lossy_jxl_with_a_profile_keeps_its_colour(read):
    green = np.full((16, 16, 3), (30, 200, 60), np.uint8)
    image = read(jxl_with(green, profile=ADOBE_PROFILE, lossless=False))
    assert_allclose(to_linear(image), (green / 255) ** ADOBE_GAMMA @ ADOBE_TO_SRGB.T, atol=0.01)


def test_a_profile_gives_the_same_light_for_every_sample_type(read):
    # The curve starts above zero, which black point compensation undoes.
    profile = rgb_profile(ADOBE_PRIMARIES, lambda encoded: 0.02 + 0.98 * encoded**2)
    for stored in (noise(), noise() * np.uint16(257), noise() / np.float32(255)):
        image = read(by_tifffile(stored, photometric="rgb", iccprofile=profile))
        assert_allclose(to_linear(image), (noise() / 255) ** 2 @ ADOBE_TO_SRGB.T, atol=3e-4)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_primaries_beyond_the_range_of_cielab_are_not_clipped(read, dtype):
    prophoto = (0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
    corners = np.tile(np.eye(3, dtype=np.uint8), (8, 3, 1))
    by_matrix = read(png_with(corners * 255, gAMA=gama(2), cHRM=chrm(prophoto)))
    stored = corners * dtype(255 if dtype is np.uint8 else 1)
    by_profile = read(by_tifffile(stored, photometric="rgb", iccprofile=rgb_profile(prophoto, 2.0)))
    assert_allclose(to_linear(by_profile), to_linear(by_matrix), atol=3e-4)


def test_alpha_survives_a_conversion(read):
    image = read(png_with(noise(4), iCCP=iccp(ADOBE_PROFILE)))
    assert image.alpha.dtype == image.pixels.dtype == np.float32
    assert_allclose(image.alpha, noise(4)[..., 3] / 255, atol=1e-6)


@pytest.mark.parametrize("kind", WITH_CICP)
@pytest.mark.parametrize(
    ("codes", "colour"),
    [
        ((1, 13), SRGB),
        ((12, 13), DISPLAY_P3),
        ((1, 8), Colour(transfer=Transfer.LINEAR)),
        ((9, 16), PQ),
        ((9, 18), HLG),
    ],
)
def test_cicp_codes_name_the_colour(read, kind, codes, colour):
    image = read(WITH_CICP[kind](*codes))
    assert image.colour == colour
    assert_array_equal(image.pixels, noise())


@pytest.mark.parametrize("kind", WITH_CICP)
def test_the_bt709_curve(read, kind):
    light = to_linear(read(WITH_CICP[kind](1, 1))).clip(0)
    assert_allclose(
        np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099), noise() / 255, atol=1e-5
    )


def test_an_avif_tagged_only_in_its_av1_stream(read):
    content = WITH_CICP["avif"](9, 16)
    assert content.count(b"colrnclx") == 1
    assert read(content.replace(b"colrnclx", b"freenclx")).colour == PQ


def test_narrow_range_png(read):
    stored = np.tile(np.array([16, 89, 235], np.uint16) * 256, (8, 8, 1))
    assert_allclose(read(png_with(stored, cICP=bytes([9, 16, 0, 0]))).pixels[0, 0], [0, 1 / 3, 1], atol=1e-6)


@pytest.mark.parametrize("gamma", [1.0, 1.8, 2.0, 2.4])
def test_gama_is_a_power_curve(read, gamma):
    assert_allclose(to_linear(read(png_with(noise(), gAMA=gama(gamma)))), (noise() / 255) ** gamma, atol=1e-5)


GREYS = np.tile(np.uint8([4, 10, 20, 40, 64, 128, 200, 250]), (8, 1))


# Screenshots of Chromium 156, with --force-color-profile=srgb.
@pytest.mark.parametrize(
    ("gamma", "with_chrm", "shown"),
    [
        (45455, False, [4, 10, 20, 40, 64, 128, 200, 250]),
        (44000, False, [4, 10, 20, 40, 64, 128, 200, 250]),
        (47000, False, [4, 10, 20, 40, 64, 128, 200, 250]),
        (45455, True, [0, 3, 12, 35, 62, 129, 201, 250]),
        (50000, False, [1, 5, 18, 43, 71, 137, 206, 251]),
        (100000, True, [34, 56, 79, 110, 137, 188, 229, 253]),
    ],
)
def test_gama_gives_what_chromium_shows(read, gamma, with_chrm, shown):
    chunks = {"gAMA": gamma.to_bytes(4)} | ({"cHRM": chrm(SRGB_PRIMARIES)} if with_chrm else {})
    assert_allclose(to_srgb8(read(png_with(as_rgb(GREYS), **chunks)))[0, :, 0], shown, atol=1)


def test_chrm_with_gama(read):
    image = read(png_with(noise(), gAMA=gama(2), cHRM=chrm(ADOBE_PRIMARIES)))
    assert_allclose(to_linear(image), (noise() / 255) ** 2 @ ADOBE_TO_SRGB.T, atol=1e-4)


def test_another_white_point_is_adapted_as_little_cms_does(read):
    white = (0.3457, 0.3585)
    corners = (0.64, 0.33, 1, 0.30, 0.60, 1, 0.15, 0.06, 1)
    profile = imagecodecs.cms_profile("rgb", whitepoint=(*white, 1), primaries=corners, gamma=2.0)
    image = read(png_with(noise(), gAMA=gama(2), cHRM=chrm(SRGB_PRIMARIES, white)))
    assert_allclose(to_srgb8(image), by_little_cms(Pillow.fromarray(noise()), profile), atol=1)


def test_precedence_of_png_chunks(read):
    chunks = {"gAMA": gama(1), "cHRM": chrm(BT2020_PRIMARIES)}
    assert read(png_with(noise(), **chunks)).colour == Colour(Primaries.BT2020, Transfer.LINEAR)
    for name, body, colour in [
        ("sRGB", b"\0", SRGB),
        ("iCCP", iccp(rgb_profile(P3_PRIMARIES)), DISPLAY_P3),
        ("cICP", bytes([9, 16, 0, 1]), PQ),
    ]:
        chunks[name] = body
        assert read(png_with(noise(), **chunks)).colour == colour


@pytest.mark.parametrize("kind", WITH_PROFILE)
@pytest.mark.parametrize(
    ("tags", "colour"),
    [
        ({"cicp": b"cicp\0\0\0\0" + bytes([9, 16, 0, 1])}, PQ),
        ({"cicp": b"cicp\0\0\0\0" + bytes([9, 18, 0, 1])}, HLG),
        ({"desc": description_tag("Rec2100PQ")}, PQ),
        ({"desc": description_tag("Wide display, SMPTE ST 2084")}, PQ),
        ({"desc": description_tag("RGB_D65_202_Rel_HLG")}, HLG),
    ],
)
def test_hdr_by_profile(read, kind, tags, colour):
    assert (
        read(WITH_PROFILE[kind](noise(), with_tags(rgb_profile(BT2020_PRIMARIES), **tags))).colour == colour
    )


def test_pq_by_the_name_of_the_png_profile(read):
    assert read(png_with(noise(), iCCP=iccp(SRGB_PROFILE, b"ITUR_2100_PQ_FULL"))).colour == PQ


def test_an_unlabelled_pq_profile_is_refused(refusal):
    profile = rgb_profile(BT2020_PRIMARIES, lambda encoded: pq_to_nits(encoded) / 10_000)
    assert "HDR" in refusal(png_with(noise(), iCCP=iccp(profile)))


def test_hdr_that_cannot_be_named_is_refused(refusal):
    assert "names no primaries" in refusal(WITH_CICP["avif"](2, 16))
    assert "HDR with primaries other" in refusal(WITH_CICP["png"](5, 16))
    assert "linear HDR" in refusal(jxl_with(noise(), transfer=8, peak_nits=4000))
    assert "no luminance scale" in refusal(
        imagecodecs.jpegxl_encode(noise().astype(np.float32), lossless=True)
    )


def test_float_tiff_needs_a_profile(read, refusal):
    light = (noise() / 255).astype(np.float32)
    assert "no ICC profile" in refusal(by_tifffile(light, photometric="rgb"))
    linear = rgb_profile(SRGB_PRIMARIES, 1.0)
    assert_array_equal(to_linear(read(by_tifffile(light, photometric="rgb", iccprofile=linear))), light)
    assert "NaN" in refusal(by_tifffile(light * np.nan, photometric="rgb", iccprofile=linear))


@pytest.mark.parametrize(
    ("chunks", "cause"),
    [
        ({"cICP": bytes([1, 9, 0, 1])}, "transfer function (CICP code 9)"),
        ({"cICP": bytes([10, 13, 0, 1])}, "primaries (CICP code 10)"),
        ({"iCCP": iccp(b"nonsense")}, "profile is damaged"),
        ({"iCCP": iccp(SRGB_PROFILE[:300])}, "profile is damaged"),
        ({"iCCP": iccp(lut_profile(b"CMYK"))}, "RGB but its ICC profile is for CMYK"),
        ({"iCCP": iccp(grey_profile(2.2))}, "RGB but its ICC profile is for GRAY"),
    ],
)
def test_colour_that_cannot_be_applied_is_refused(refusal, chunks, cause):
    assert cause in refusal(png_with(noise(), **chunks))


def test_real_hdr_files(data):
    assert read_image(data / "pairs" / "desk-pq.png").colour == PQ
    assert read_image(data / "hdr" / "hdr_room.png").colour == HLG
