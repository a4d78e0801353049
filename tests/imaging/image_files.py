"""Test pictures, and files of them that no single library writes."""

import ctypes
import io
import struct
import zlib
from ctypes import byref, c_size_t, c_void_p

import imagecodecs
import numpy as np
import tifffile
from imagecodecs import _jpegxl
from PIL import Image as Pillow
from PIL import ImageCms

SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
D65 = (0.3127, 0.3290)
P3_PRIMARIES = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
BT2020_PRIMARIES = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046)
ADOBE_PRIMARIES = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)


def noise(channels=3, dtype=np.uint8, top=None):
    """16 rows of 24 random pixels, so that no flip or turn goes unseen."""
    shape = (16, 24, channels) if channels > 1 else (16, 24)
    return np.random.default_rng(channels).integers(
        0, top or np.iinfo(dtype).max, shape, dtype, endpoint=True
    )


def as_rgb(grey):
    return np.dstack([grey] * 3)


def by_pillow(picture, kind, **options):
    file = io.BytesIO()
    (Pillow.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(file, kind, **options)
    return file.getvalue()


def by_tifffile(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def png_with(pixels, **chunks):
    """A PNG with these chunks after its header."""
    data = imagecodecs.png_encode(pixels)
    return data[:33] + png_chunks(**chunks) + data[33:]


def png_chunks(**chunks):
    added = b""
    for name, body in chunks.items():
        named = name.encode() + body
        added += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    return added


def iccp(profile, name=b"profile"):
    return name + b"\0\0" + zlib.compress(profile)


def chrm(primaries, white=D65):
    return struct.pack(">8I", *(round(value * 1e5) for value in (*white, *primaries)))


def srgb_curve(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def rgb_profile(primaries, curve=srgb_curve):
    """A matrix profile by Little CMS. `curve` is a gamma, or a function to tabulate."""
    corners = [value for x, y in np.reshape(primaries, (3, 2)) for value in (x, y, 1.0)]
    profile = imagecodecs.cms_profile("rgb", whitepoint=(*D65, 1.0), primaries=corners, gamma=1.0)
    return with_tags(profile, **dict.fromkeys(("rTRC", "gTRC", "bTRC"), curve_tag(curve)))


def grey_profile(curve):
    return with_tags(SRGB_PROFILE[:16] + b"GRAY" + SRGB_PROFILE[20:], kTRC=curve_tag(curve))


def curve_tag(curve):
    if callable(curve):
        table = np.rint(curve(np.linspace(0, 1, 1024)) * 65535).astype(">u2")
        return b"curv" + struct.pack(">II", 0, len(table)) + table.tobytes()
    return b"para" + struct.pack(">IHHi", 0, 0, 0, round(curve * 65536))


def description_tag(words):
    text = words.encode("utf-16-be")
    return b"mluc" + struct.pack(">III4sII", 0, 1, 12, b"enUS", len(text), 28) + text


def lut_profile(space):
    """A version 2 profile with only a table to CIELAB, in which black is 0.8% grey and channels interact."""
    channels = 4 if space == b"CMYK" else 3
    grid = np.indices((5,) * channels).reshape(channels, -1).T / 4
    red, green, blue = (grid if channels == 3 else (1 - grid[:, :3]) * (1 - grid[:, 3:])).T
    lightness = 7 + 93 * (0.3 * red + 0.6 * green + 0.1 * blue)
    lab = [lightness * 652.8, (128 + 30 * (red - green)) * 256, (128 + 30 * (green - blue)) * 256]
    straight = struct.pack(">HH", 0, 65535)
    table = (
        b"mft2"
        + struct.pack(">I4B9iHH", 0, channels, 3, 5, 0, *(65536 * np.eye(3, dtype=int).ravel()), 2, 2)
        + straight * channels
        + np.rint(np.column_stack(lab)).astype(">u2").tobytes()
        + straight * 3
    )
    header = SRGB_PROFILE[:8] + b"\2\x40\0\0scnr" + space + b"Lab " + SRGB_PROFILE[24:128]
    return with_tags(header + bytes(4), A2B0=table)


def with_tags(profile, **changes):
    (count,) = struct.unpack_from(">I", profile, 128)
    entries = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    tags = {name: profile[start : start + size] for name, start, size in entries}
    tags |= {name.encode(): body for name, body in changes.items()}
    table, bodies = b"", b""
    for name, body in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(bodies), len(body))
        bodies += body + bytes(-len(body) % 4)
    rest = profile[4:128] + struct.pack(">I", len(tags)) + table + bodies
    return struct.pack(">I", 4 + len(rest)) + rest


def lossless_avif(pixels, bits=8, **tags):
    return imagecodecs.avif_encode(pixels, 100, speed=10, bitspersample=bits, **tags)


def jxl_with(pixels, *, profile=None, primaries=1, transfer=13, lossless=True, orientation=1, peak_nits=0.0):
    """A JPEG XL by libjxl's own encoder, since imagecodecs cannot tag one on Python 3.11."""
    libjxl = ctypes.CDLL(_jpegxl.__file__)
    libjxl.JxlEncoderCreate.restype = libjxl.JxlEncoderFrameSettingsCreate.restype = c_void_p
    encoder = c_void_p(libjxl.JxlEncoderCreate(None))
    info = ctypes.create_string_buffer(512)
    libjxl.JxlEncoderInitBasicInfo(info)
    height, width, _ = pixels.shape
    struct.pack_into("=IIIIf", info, 4, width, height, 8 * pixels.itemsize, 0, peak_nits)
    struct.pack_into("=iiii", info, 36, lossless, 0, 0, orientation)
    failures = [libjxl.JxlEncoderSetBasicInfo(encoder, info)]
    if profile:
        failures.append(libjxl.JxlEncoderSetICCProfile(encoder, profile, c_size_t(len(profile))))
    else:
        encoding = struct.pack("ii2di6didi", 0, 1, 0, 0, primaries, *[0] * 6, transfer, 0, 1) + bytes(4)
        failures.append(libjxl.JxlEncoderSetColorEncoding(encoder, encoding))
    settings = c_void_p(libjxl.JxlEncoderFrameSettingsCreate(encoder, None))
    failures.append(libjxl.JxlEncoderSetFrameLossless(settings, lossless))
    layout = struct.pack("IIIN", 3, 1 + pixels.itemsize, 0, 0)
    failures.append(
        libjxl.JxlEncoderAddImageFrame(settings, layout, pixels.tobytes(), c_size_t(pixels.nbytes))
    )
    libjxl.JxlEncoderCloseInput(encoder)
    output = ctypes.create_string_buffer(1 << 16)
    cursor, room = c_void_p(ctypes.addressof(output)), c_size_t(len(output))
    failures.append(libjxl.JxlEncoderProcessOutput(encoder, byref(cursor), byref(room)))
    libjxl.JxlEncoderDestroy(encoder)
    assert not any(failures)
    return output.raw[: len(output) - room.value]
