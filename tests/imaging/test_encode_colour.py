"""What `encode` writes has its input's colour, depth and alpha, for our reader and for Pillow."""

import struct

import numpy as np
import pytest
from builders import hdr_picture, picture
from imaging.image_files import (
    ADOBE_PRIMARIES,
    P3_PRIMARIES,
    by_pillow,
    by_tifffile,
    chrm,
    grey_profile,
    iccp,
    jxl_with,
    lut_profile,
    png_with,
    rgb_profile,
    with_tags,
)
from PIL import Image as Pillow

import noticeable as nt
from noticeable.imaging.codecs import FILE_CODECS
from noticeable.imaging.convert import to_linear
from noticeable.imaging.image import REC2100_HLG, REC2100_PQ, Image
from noticeable.imaging.read import decode_image
from noticeable.imaging.samples import depth_of, round_to_uint8
from noticeable.imaging.writable import own_depth, writable
from noticeable.workflows.encode import encode

RGB = picture(0, 40, 24)
RGB[:12, :12] = (0, 255, 0)
RGBA = np.dstack([RGB, picture(1, 40, 24)[..., 0]])
ADOBE = rgb_profile(ADOBE_PRIMARIES, 563 / 256)
TURNED = Pillow.Exif()
TURNED[0x0112] = 6

EIGHT_BIT_FILES = {
    "adobe": png_with(RGB, iCCP=iccp(ADOBE)),
    "adobe-alpha": png_with(RGBA, iCCP=iccp(ADOBE)),
    "adobe-turned": by_pillow(RGB, "JPEG", icc_profile=ADOBE, exif=TURNED),
    "adobe-lossy-jxl": jxl_with(RGB, profile=ADOBE, lossless=False),
    "long-profile": png_with(RGB, iCCP=iccp(with_tags(ADOBE, note=np.random.default_rng(0).bytes(70_000)))),
    "table-profile": png_with(RGB, iCCP=iccp(lut_profile(b"RGB "))),
    "display-p3": png_with(RGB, iCCP=iccp(rgb_profile(P3_PRIMARIES))),
    "bt2020": png_with(RGB, cICP=bytes([9, 13, 0, 1])),
    "bt709-curve": png_with(RGB, cICP=bytes([1, 1, 0, 1])),
    "narrow-range": png_with(RGB, cICP=bytes([1, 13, 0, 0])),
    "gamma": png_with(RGB, gAMA=struct.pack(">I", 55556), cHRM=chrm(ADOBE_PRIMARIES, (0.3457, 0.3585))),
    "grey-profile": png_with(RGB[..., 0].copy(), iCCP=iccp(grey_profile(lambda x: (x + x**3) / 2))),
    "cmyk": by_pillow(Pillow.fromarray(RGB).convert("CMYK"), "TIFF", icc_profile=lut_profile(b"CMYK")),
    "premultiplied": by_tifffile(
        RGBA // np.uint8([8, 8, 8, 1]), photometric="rgb", extrasamples=["assocalpha"]
    ),
}


def files_of(image, codec):
    """At its best quality, and without loss."""
    source = writable(image)
    if codec.obstacle(source.image, source.bits):
        return []
    lossy = [codec.encode(source.image, quality, bits=source.bits) for quality in codec.qualities[-1:]]
    return lossy + [
        codec.encode_lossless(source.image, e, bits=source.bits) for e in codec.lossless_efforts[:1]
    ]


@pytest.mark.parametrize("name", EIGHT_BIT_FILES)
def test_every_codec_keeps_the_light_depth_and_alpha(name):
    original = decode_image(EIGHT_BIT_FILES[name])
    for codec in FILE_CODECS.values():
        if (name, codec.name) == ("table-profile", "jxl"):
            # Some builds of libjxl refuse a profile that has only a table. `encode` then says so.
            continue
        files = files_of(original, codec)
        assert files or (codec.name == "jpeg" and original.alpha is not None)
        for place, file in enumerate(files):
            image = decode_image(file)
            error = np.abs(to_linear(image) - to_linear(original))
            # Lossy WebP halves the chroma.
            assert np.median(error) < (0.02 if (codec.name, place) == ("webp", 0) else 0.004), codec.name
            assert error[2:8, 2:8].mean() < 0.03
            assert own_depth(image) == 8
            if original.alpha is not None:
                assert np.array_equal(round_to_uint8(image.alpha), RGBA[..., 3])


@pytest.mark.parametrize("codec", ["jpeg", "webp", "avif", "png"])
@pytest.mark.parametrize("name", ["adobe", "adobe-alpha"])
def test_pillow_finds_the_same_profile_and_samples(tmp_path, codec, name):
    for file in files_of(decode_image(EIGHT_BIT_FILES[name]), FILE_CODECS[codec]):
        (tmp_path / "file").write_bytes(file)
        with Pillow.open(tmp_path / "file") as opened:
            assert opened.info["icc_profile"] == ADOBE
            assert np.median(np.abs(np.asarray(opened)[..., :3] - RGB.astype(int))) <= 4


@pytest.mark.parametrize("colour", [REC2100_PQ, REC2100_HLG], ids=["pq", "hlg"])
@pytest.mark.parametrize("codec", ["avif", "jxl", "png"])
def test_hdr_stays_hdr_in_ten_bits(tmp_path, monkeypatch, colour, codec):
    monkeypatch.setenv("NOTICEABLE_CACHE", str(tmp_path))
    nt.write_image(Image(hdr_picture(0, 40, 24).pixels, colour), source := tmp_path / "hdr.png")
    (path,) = encode(source, tmp_path / "out", target="ssimulacra2=70", codecs=codec).path
    assert (nt.read_image(path).colour, depth_of(nt.read_image(path).pixels)) == (colour, 10)
    assert nt.score(source, path) >= 70


def test_sixteen_bits_are_cut_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTICEABLE_CACHE", str(tmp_path))
    (source := tmp_path / "deep.png").write_bytes(png_with(RGB.astype(np.uint16) * 251))
    with pytest.raises(nt.InputError, match=r"AVIF cannot hold 16 bits \(--bits 12"):
        encode(source, tmp_path / "out", target="ssimulacra2=70", codecs="avif")
    (path,) = encode(source, tmp_path / "out", target="ssimulacra2=70", codecs="avif", bits=12).path
    assert depth_of(nt.read_image(path).pixels) == 12


@pytest.mark.parametrize(
    ("samples", "depth_and_type"),
    [
        (RGB[:, :37] // 128 * np.uint8([200, 0, 0]), (1, 3)),
        (RGBA[:, :37] // 128 * np.uint8([200, 0, 0, 90]), (2, 3)),
        (RGB[:, :37] // 128 * np.uint8(200), (4, 3)),
        (RGBA // 64 * np.uint8(60), (8, 3)),
        (RGB[..., [0, 0, 0]], (8, 0)),
        (RGBA[..., [0, 0, 0, 3]], (8, 4)),
        (RGB[..., [0, 0, 0]].astype(np.uint16) * 251, (16, 0)),
        (RGBA, (8, 6)),
    ],
)
def test_a_png_takes_the_narrowest_exact_form(samples, depth_and_type):
    image = decode_image(png_with(np.ascontiguousarray(samples)))
    file = FILE_CODECS["png"].encode_lossless(image, 12)
    assert tuple(file[24:26]) == depth_and_type
    assert np.array_equal(decode_image(file).samples, samples)
