"""What cannot be read correctly is refused, with the file's name and the cause."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from imaging.image_files import SRGB_PROFILE, by_pillow, by_tifffile, noise, png_with
from PIL import Image as Pillow

from noticeable.imaging.read import read_image
from noticeable.support.errors import InputError

KINDS = ("PNG", "JPEG", "WEBP", "AVIF", "JXL", "TIFF", "PPM")


def write(pixels, kind):
    return imagecodecs.jpegxl_encode(pixels) if kind == "JXL" else by_pillow(pixels, kind)


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_cut_short_anywhere(refusal, kind):
    content = write(noise(), kind)
    for length in (*range(16, len(content), 7), len(content) - 1):
        assert "truncated or damaged" in refusal(content[:length]), length


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_cut_short_and_closed_again(refusal, progressive):
    content = by_pillow(noise(), "JPEG", progressive=progressive, quality=95)
    assert "part of the picture is missing" in refusal(content[:-40] + content[-2:])


def test_a_jpeg_with_a_hole_in_it(refusal):
    content = by_pillow(np.tile(noise(), (4, 4, 1)), "JPEG")
    assert "part of the picture is missing" in refusal(content[:1000] + content[2500:])


def test_a_tiff_cut_short_inside_its_profile(refusal):
    content = by_pillow(noise(), "TIFF", compression="tiff_lzw", icc_profile=SRGB_PROFILE)
    assert content.endswith(SRGB_PROFILE)
    assert "tags cannot be read" in refusal(content[:-100])


def test_one_wrong_byte_in_a_png(refusal):
    content = png_with(noise(), cICP=bytes([9, 16, 0, 1]))
    for position in (content.index(b"cICP") + 5, len(content) // 2):
        damaged = bytearray(content)
        damaged[position] ^= 1
        assert "checksum" in refusal(damaged)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF"])
def test_an_animation(refusal, kind):
    content = by_pillow(noise(), kind, save_all=True, append_images=[Pillow.fromarray(255 - noise())])
    assert "animation" in refusal(content)


def test_other_files_of_several_pictures(refusal):
    frames = np.stack([noise(), 255 - noise()])
    assert "animation" in refusal(imagecodecs.jpegxl_encode(frames))
    assert "animation" in refusal(2 * by_pillow(noise(), "PPM"))
    assert "several pages" in refusal(by_tifffile(frames, photometric="rgb"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_smallest_size(read, refusal, kind):
    assert read(write(noise()[:8, :8], kind)).pixels.shape == (8, 8, 3)
    assert "24×7 pixels, too small" in refusal(write(noise()[:7], kind))


def test_a_header_that_claims_billions_of_pixels(refusal):
    header = b"IHDR" + struct.pack(">II5B", 60_000, 60_000, 8, 2, 0, 0, 0)
    png = write(noise(), "PNG")
    jpeg = write(noise(), "JPEG").replace(
        struct.pack(">BHH", 8, 16, 24), struct.pack(">BHH", 8, 60_000, 60_000)
    )
    tiff = write(noise(), "TIFF")
    for tag, size in ((256, 24), (257, 16)):
        tiff = tiff.replace(struct.pack("<HHII", tag, 4, 1, size), struct.pack("<HHII", tag, 4, 1, 60_000))
    for content in (
        png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:],
        jpeg,
        tiff,
        b"P6 60000 60000 255\n",
    ):
        assert "60000×60000 pixels, over the limit" in refusal(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (
            b"\0\0\0\1Bud1 a folder's settings",
            "not a PNG, JPEG, WebP, AVIF, JPEG XL, TIFF, OpenEXR, Radiance or PPM image",
        ),
        (by_pillow(noise(), "GIF"), "not a PNG"),
        (b"P5 8 8 100\n" + bytes([101] * 64), "exceeds the maximum"),
        (b"P5\r\n8 8\r\n255\r\n" + bytes(64), "longer than its header says"),
        (by_tifffile(noise(), photometric="cielab"), "colour model (CIELAB)"),
        (by_tifffile(noise(), photometric="ycbcr"), "colour model (YCBCR)"),
        (by_tifffile(noise(1).astype(np.int16)), "signed"),
        (by_tifffile(noise(), photometric="minisblack", planarconfig="contig"), "3 channels"),
        (by_tifffile(noise(), photometric="rgb", subfiletype=1), "only a preview"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsupported_content(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"absent\.png: there is no such file"):
        read_image(tmp_path / "absent.png")
    with pytest.raises(InputError, match="it is a folder"):
        read_image(str(tmp_path))
