"""Every format gives back the samples that were stored, at full depth and upright."""

import io
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
from imaging.image_files import as_rgb, by_pillow, by_tifffile, jxl_with, lossless_avif, noise, png_with
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image as Pillow
from PIL import ImageOps

from noticeable.imaging.image import SRGB
from noticeable.imaging.read import from_array, read_image
from noticeable.support.errors import InputError


def as_tiff(pixels, **options):
    channels = np.atleast_3d(pixels).shape[2]
    extra = {"extrasamples": ["unassalpha"], "planarconfig": "contig"} if channels in (2, 4) else {}
    return by_tifffile(pixels, photometric="rgb" if channels > 2 else "minisblack", **extra, **options)


def as_pnm(pixels, white=None):
    header = f"P{6 if pixels.ndim == 3 else 5}\n# a comment\n24 16\n{white or np.iinfo(pixels.dtype).max}\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()


def as_jxl(pixels, **options):
    return imagecodecs.jpegxl_encode(pixels, lossless=True, **options)


LOSSLESS = {
    "png": (imagecodecs.png_encode, (1, 2, 3, 4), (np.uint8, np.uint16)),
    "tiff": (as_tiff, (1, 2, 3, 4), (np.uint8, np.uint16)),
    "big-endian-lzw-tiff": (lambda p: as_tiff(p, byteorder=">", compression="lzw"), (3,), (np.uint16,)),
    "tiled-bigtiff": (lambda p: as_tiff(p, bigtiff=True, tile=(16, 16)), (4,), (np.uint8,)),
    "jxl": (as_jxl, (1, 2, 3, 4), (np.uint8,)),
    "jxl-container": (lambda p: as_jxl(p, usecontainer=True), (3,), (np.uint8,)),
    "deep-jxl": (jxl_with, (3,), (np.uint16,)),
    "avif": (lossless_avif, (1, 2, 3, 4), (np.uint8,)),
    "webp": (lambda p: by_pillow(p, "WEBP", lossless=True, exact=True), (3, 4), (np.uint8,)),
    "pnm": (as_pnm, (1, 3), (np.uint8, np.uint16)),
}
LOSSLESS_CASES = [
    pytest.param(write, noise(channels, dtype), id=f"{name}-{channels}-{dtype.__name__}")
    for name, (write, channel_counts, dtypes) in LOSSLESS.items()
    for channels in channel_counts
    for dtype in dtypes
]


def assert_holds(image, stored):
    stored = np.atleast_3d(stored)
    channels = stored.shape[2]
    assert image.colour == SRGB
    assert image.pixels.flags.c_contiguous
    assert_array_equal(image.pixels, stored[..., :3] if channels > 2 else as_rgb(stored[..., 0]), strict=True)
    if channels in (2, 4):
        assert_array_equal(image.alpha, stored[..., -1], strict=True)
    else:
        assert image.alpha is None


@pytest.mark.parametrize(("write", "stored"), LOSSLESS_CASES)
def test_a_lossless_file_reads_back_exactly(read, write, stored):
    assert_holds(read(write(stored)), stored)


@pytest.mark.parametrize(
    ("write", "white"),
    [
        (lambda p: lossless_avif(p, 10), 1023),
        (lambda p: lossless_avif(p, 12), 4095),
        (lambda p: as_jxl(p, bitspersample=10), 1023),
        (lambda p: as_pnm(p, 1023), 1023),
        (lambda p: as_pnm(p, 1000), 1000),
        (lambda p: as_tiff(p, bitspersample=12), 4095),
        (lambda p: imagecodecs.jpeg8_encode(p, lossless=True, bitspersample=12), 4095),
    ],
    ids=["avif-10", "avif-12", "jxl-10", "ppm-1023", "ppm-1000", "tiff-12", "jpeg-12"],
)
def test_other_depths_span_the_whole_range(read, write, white):
    stored = noise(3, np.uint16, white)
    assert_allclose(read(write(stored)).pixels, stored * (65535 / white), atol=0.51, rtol=0)


def test_the_depth_is_the_headers_even_in_a_dark_picture(read):
    assert read(lossless_avif(np.full((8, 8, 3), 15, np.uint16), 12)).pixels.max() == 240


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_one_bit(read, kind):
    bits = noise(1)[:, :21] > 127
    assert_holds(read(by_pillow(bits, kind)), bits * np.uint8(255))


def test_tiff_where_zero_is_white(read):
    assert_holds(read(by_tifffile(noise(1), photometric="miniswhite")), 255 - noise(1))


@pytest.mark.parametrize(("kind", "bits"), [("PNG", 1), ("PNG", 2), ("PNG", 4), ("PNG", 8), ("TIFF", 8)])
def test_palette(read, kind, bits):
    picture = Pillow.fromarray(noise()).quantize(1 << bits)
    assert_holds(read(by_pillow(picture, kind, bits=bits)), np.asarray(picture.convert("RGB")))


@pytest.mark.parametrize(
    ("picture", "transparency"),
    [
        (Pillow.fromarray(noise()).quantize(16), bytes([0, 128, 200])),
        (Pillow.fromarray(noise(1)), int(noise(1)[0, 0])),
        (Pillow.fromarray(noise()), tuple(noise()[0, 0].tolist())),
    ],
    ids=["palette", "grey", "rgb"],
)
def test_png_transparency_chunk(read, picture, transparency):
    content = by_pillow(picture, "PNG", transparency=transparency)
    assert_holds(read(content), np.asarray(Pillow.open(io.BytesIO(content)).convert("RGBA")))


def test_alpha_that_hides_nothing_is_dropped(read):
    assert_holds(
        read(imagecodecs.png_encode(np.dstack([noise(), np.full((16, 24), 255, np.uint8)]))), noise()
    )


def test_premultiplied_alpha_is_made_straight(read):
    stored = np.tile(np.array([[[100, 50, 0, 200], [0, 0, 0, 0]]], np.uint8), (8, 4, 1))
    image = read(by_tifffile(stored, photometric="rgb", extrasamples=["assocalpha"]))
    assert_allclose(image.pixels[0, :2], [[0.5, 0.25, 0], [0, 0, 0]], atol=1e-6)
    assert_allclose(image.alpha[0, :2], [200 / 255, 0])


def test_premultiplied_avif_is_made_straight(read):
    stored = np.full((16, 16, 4), (200, 100, 40, 128), np.uint8)
    image = read(by_pillow(stored, "AVIF", quality=100, alpha_premultiplied=True))
    assert_allclose(image.pixels, stored[..., :3], atol=3)


def test_an_unspecified_tiff_channel_is_not_alpha(read):
    assert_holds(
        read(by_tifffile(noise(4), photometric="rgb", extrasamples=["unspecified"])), noise(4)[..., :3]
    )


def test_planar_tiff(read):
    assert_holds(
        read(by_tifffile(np.moveaxis(noise(), 2, 0), photometric="rgb", planarconfig="separate")), noise()
    )


def test_plain_pnm(read):
    stored = noise(top=15)
    assert_holds(read(b"P3 24 16 15\n" + " ".join(map(str, stored.ravel())).encode()), stored * 17)


@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"subsampling": 0}, {"keep_rgb": True}, {"restart_marker_blocks": 1}],
)
def test_jpeg_matches_pillow(read, options):
    content = by_pillow(noise(), "JPEG", **options)
    assert_holds(
        read(content + b"\xff\xd8 a preview or a video may follow"),
        np.asarray(Pillow.open(io.BytesIO(content))),
    )


def exif(orientation):
    fields = Pillow.Exif()
    fields[0x0112] = orientation
    return fields


def turned(pixels, orientation):
    picture = Pillow.fromarray(pixels)
    picture.getexif()[0x0112] = orientation
    return np.asarray(ImageOps.exif_transpose(picture))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "AVIF", "TIFF"])
def test_orientation_is_applied_once(read, kind, orientation):
    stored = read(by_pillow(noise(), kind)).pixels
    assert_holds(read(by_pillow(noise(), kind, exif=exif(orientation))), turned(stored, orientation))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jxl_orientation(read, orientation):
    assert_holds(read(jxl_with(noise(), orientation=orientation)), turned(noise(), orientation))


def test_jxl_with_the_orientation_in_exif_as_well(read):
    jpeg = by_pillow(noise(), "JPEG", exif=exif(6), quality=100, subsampling=0)
    assert_allclose(read(imagecodecs.jpegxl_encode_jpeg(jpeg)).pixels, read(jpeg).pixels, atol=4)


def test_alpha_turns_with_the_picture(read):
    assert_holds(read(by_pillow(noise(4), "PNG", exif=exif(6))), turned(noise(4), 6))


@pytest.mark.parametrize("fields", [b"not EXIF", b"MM\0*", exif(0).tobytes()[6:]])
def test_meaningless_exif_is_ignored(read, fields):
    assert_holds(read(png_with(noise(), eXIf=fields)), noise())


def test_avif_is_cropped_to_its_clean_aperture(read):
    content = by_pillow(noise(), "AVIF", exif=exif(3), icc_profile=bytes(28))
    # The 40-byte profile box becomes a crop of 12×8, two pixels right of the centre, and is marked essential.
    start = content.index(b"colrprof")
    cropped = bytearray(
        content[:start] + b"clap" + struct.pack(">8i", 12, 1, 8, 1, 2, 1, 0, 1) + content[start + 36 :]
    )
    properties = content.index(b"ipma") + 15
    listed = sorted(cropped[properties : properties + content[properties - 1]], key=lambda index: index & 127)
    profile_index = next(index for index in listed if index == 4)
    others = [index for index in listed[:-1] if index != profile_index]
    cropped[properties : properties + len(listed)] = [*others, 128 | profile_index, listed[-1]]
    whole = imagecodecs.avif_decode(content)
    assert_array_equal(read(cropped).pixels, whole[4:12, 8:20][::-1, ::-1])


def test_reading_from_many_threads(tmp_path):
    cases = [case.values for case in LOSSLESS_CASES]
    for index, (write, stored) in enumerate(cases):
        (tmp_path / str(index)).write_bytes(write(stored))
    with ThreadPoolExecutor(8) as pool:
        images = pool.map(read_image, [tmp_path / str(index) for index in range(len(cases))] * 4)
    for image, (_, stored) in zip(images, cases * 4, strict=True):
        assert_holds(image, stored)


def test_a_png_loads_no_other_formats_library(tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(noise()))
    script = "import sys, noticeable.imaging.read as r; r.read_image('a.png'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not {"PIL", "tifffile", "imagecodecs._avif", "imagecodecs._cms"} & set(loaded)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_arrays(channels, dtype):
    assert_holds(from_array(noise(channels, dtype)), noise(channels, dtype))


def test_an_rgb_array_is_not_copied():
    array = noise()
    assert np.shares_memory(from_array(array).pixels, array)


def test_strided_and_big_endian_arrays():
    stored = noise(3, np.uint16)
    assert_holds(from_array(stored.astype(">u2")[::-1, :, ::-1]), stored[::-1, :, ::-1])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (noise() / 255, "not float64"),
        (noise().astype(np.int16), "not int16"),
        (noise().astype(np.uint32), "not uint32"),
        (noise().transpose(2, 0, 1), "channels last"),
        (noise()[None], "shape"),
        (noise()[:0], "shape"),
        ([[0, 1]], "not list"),
    ],
)
def test_other_arrays_are_refused(array, cause):
    with pytest.raises(InputError, match=cause):
        from_array(array)
