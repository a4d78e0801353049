import io
import struct
import zlib

import colour
import imagecodecs
import numpy as np
import OpenEXR
import pytest
from builders import hdr_picture
from PIL import Image as Pillow

import noticeable as nt
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.image import REC2100_HLG, REC2100_PQ, Colour, Image, Primaries, Transfer
from noticeable.imaging.samples import depth_of

LIGHT = np.random.default_rng(0).uniform(0.05, 3, (12, 20, 3)).astype(np.float32)


def samples(bits, channels=3):
    codes = np.random.default_rng(bits).integers(0, 1 << bits, (24, 32, channels))
    return np.rint(codes * (65535 / ((1 << bits) - 1))).astype(np.uint16)


def nits_in_bt709(image):
    assert image.colour == REC2100_PQ
    return colour.RGB_to_RGB(colour.models.eotf_BT2100_PQ(image.pixels), "ITU-R BT.2020", "ITU-R BT.709")


def write_exr(path, channels, **header):
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, {k: v.copy() for k, v in channels.items()}).write(
        str(path)
    )
    return path


@pytest.mark.parametrize(
    "space", [REC2100_PQ, REC2100_HLG, Colour(Primaries.DISPLAY_P3, Transfer.PQ)], ids=str
)
@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("kind", ["png", "avif", "jxl"])
def test_samples_alpha_and_tags_survive_writing(tmp_path, kind, bits, space):
    stored, path = samples(bits, 4), tmp_path / f"image.{kind}"
    image = Image(stored[..., :3], space, stored[..., 3])
    if (kind, bits) == ("avif", 16):
        with pytest.raises(nt.InputError, match=r"image\.avif: AVIF holds 8, 10 or 12 bits"):
            nt.write_image(image, path)
        return
    nt.write_image(image, path)
    back = nt.read_image(path)
    assert (back.colour, depth_of(back.pixels)) == (space, bits)
    assert np.array_equal(back.samples, stored)


@pytest.mark.parametrize(("space", "code"), [(REC2100_PQ, 16), (REC2100_HLG, 18)])
def test_a_png_is_hdr_by_its_chunk_and_by_its_profile_alone(tmp_path, space, code):
    nt.write_image(Image(samples(10), space), path := tmp_path / "image.png")
    content = path.read_bytes()
    chunk = b"cICP" + bytes([9, code, 0, 1])
    whole = struct.pack(">I", 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    assert whole in content
    assert b"cicp" in Pillow.open(io.BytesIO(content)).info["icc_profile"]
    path.write_bytes(content.replace(whole, b""))
    assert nt.read_image(path).colour == space


def test_hdr_is_never_written_in_eight_bits(tmp_path):
    with pytest.raises(nt.InputError, match="10, 12, 16 bits, not 8"):
        nt.write_image(hdr_picture(0), tmp_path / "image.png", bits=8)
    for name in ("jpeg", "webp"):
        with pytest.raises(nt.InputError, match="cannot hold HDR"):
            CODECS[name].encode(hdr_picture(0), 50)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["avif", "jxl", "jpegxt"])
def test_lossy_hdr_keeps_its_tag_its_depth_and_its_light(name):
    ramp = np.linspace(0.1, 0.75, 640, dtype=np.float32)[None, :, None] * np.ones((16, 1, 3), np.float32)
    decoded = CODECS[name].decode(CODECS[name].encode(image := Image(ramp, REC2100_PQ), 99, bits=10), image)
    assert decoded.colour == REC2100_PQ
    assert np.abs(decoded.pixels / 65535 - ramp).mean() < 1 / 1023
    assert len(np.unique(decoded.pixels[8, :, 1])) > 300


def test_an_exr_takes_the_scale_given_then_its_own_then_a_fitted_one(tmp_path):
    plain, stated = (
        write_exr(tmp_path / f"{name}.exr", {"RGB": LIGHT}, **header)
        for name, header in (("plain", {}), ("stated", {"whiteLuminance": 80.0}))
    )
    bright = write_exr(tmp_path / "bright.exr", {"RGB": LIGHT * 1000})
    for path, given, scale in [(plain, 50, 50), (stated, None, 80), (stated, 7, 7), (plain, None, 203)]:
        image = nt.read_image(path, luminance_scale=given)
        assert image.luminance_scale == scale
        assert nits_in_bt709(image) == pytest.approx(LIGHT * scale, rel=5e-3)
    assert np.quantile(nits_in_bt709(nt.read_image(bright)), 0.999) == pytest.approx(1000, rel=0.1)


def test_exr_primaries_windows_grey_and_alpha(tmp_path):
    aces = colour.RGB_COLOURSPACES["ACES2065-1"]
    in_aces = colour.RGB_to_RGB(LIGHT, "ITU-R BT.709", aces, "Bradford").astype(np.float32)
    corners = tuple(map(float, [*aces.primaries.ravel(), *aces.whitepoint]))

    def read(channels, **header):
        return nt.read_image(write_exr(tmp_path / "image.exr", channels, **header), luminance_scale=1)

    assert nits_in_bt709(read({"RGB": in_aces}, chromaticities=corners)) == pytest.approx(LIGHT, abs=2e-3)
    assert nits_in_bt709(read({"Y": LIGHT[..., 0]}))[..., 2] == pytest.approx(LIGHT[..., 0], abs=2e-3)
    shown = nits_in_bt709(read({"RGB": LIGHT}, displayWindow=(np.int32([2, -1]), np.int32([21, 9]))))
    assert shown[1:, :18] == pytest.approx(LIGHT[:10, 2:], abs=2e-3)
    assert shown.shape == (11, 20, 3)
    assert shown[0].max() < 1e-6
    half = read({"RGBA": np.dstack([LIGHT / 2, np.full((12, 20), 0.5, np.float32)])})
    assert nits_in_bt709(half) == pytest.approx(LIGHT, abs=2e-3)
    assert (half.alpha == 0.5).all()
    # Some cameras' files leave the channel empty.
    assert read({"RGBA": np.dstack([LIGHT, np.zeros((12, 20), np.float32)])}).alpha is None


@pytest.mark.parametrize(
    ("axes", "turn"),
    [
        (b"-Y 12 +X 20", lambda a: a),
        (b"+Y 12 -X 20", lambda a: a[::-1, ::-1]),
        (b"+X 12 -Y 20", lambda a: a.swapaxes(0, 1)),
    ],
)
def test_radiance_orientation_and_exposure(tmp_path, axes, turn):
    pixels = bytes(imagecodecs.rgbe_encode(LIGHT, header=True)).partition(b"+X 20\n")[2]
    (path := tmp_path / "image.hdr").write_bytes(
        b"#?RGBE\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=4\n\n" + axes + b"\n" + pixels
    )
    assert nits_in_bt709(nt.read_image(path, luminance_scale=4)) == pytest.approx(turn(LIGHT), abs=0.02)


def test_bad_linear_files_are_refused_with_their_cause(tmp_path):
    whole = write_exr(tmp_path / "whole.exr", {"RGB": LIGHT})
    (tmp_path / "cut.exr").write_bytes(whole.read_bytes()[:-200])
    (tmp_path / "cut.hdr").write_bytes(bytes(imagecodecs.rgbe_encode(LIGHT, header=True))[:-200])
    write_exr(tmp_path / "nan.exr", {"RGB": LIGHT * np.float32("nan")})
    write_exr(tmp_path / "depth.exr", {"Z": LIGHT[..., 0]})
    for name, cause in [
        ("cut.exr", "truncated"),
        ("cut.hdr", "truncated"),
        ("nan.exr", "NaN"),
        ("depth.exr", "are Z"),
    ]:
        with pytest.raises(nt.InputError, match=f"{name}: .*{cause}"):
            nt.read_image(tmp_path / name)
    with pytest.raises(nt.InputError, match="above 0"):
        nt.read_image(whole, luminance_scale=0)


def test_convert_changes_the_encoding_and_never_its_input(tmp_path, command):
    nt.write_image(hdr_picture(0), source := tmp_path / "pq.png")
    assert command("convert", source, tmp_path / "hlg.avif", "--to", "hlg", "--bits", 12)[0] == 0
    assert nt.read_image(tmp_path / "hlg.avif").colour == REC2100_HLG
    assert command("convert", source, tmp_path / "sdr.png", "--to", "sdr", "--bits", 8)[0] == 0
    assert Pillow.open(tmp_path / "sdr.png").info == {"srgb": 0}
    assert "it is the input" in command("convert", source, source)[2]
    assert "must end in" in command("convert", source, tmp_path / "out.jpg")[2]
