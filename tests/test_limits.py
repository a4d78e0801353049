"""Past a limit the refusal is quick and clear, in a process that has little memory to spare."""

import gzip
import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import OpenEXR
import pytest
from imaging.image_files import by_pillow, by_tifffile, noise, png_chunks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

# Prints the message and the CPU seconds for each file.
CAPPED = """
import json, logging, resource, sys, threading, time
from pathlib import Path
import noticeable as nt
from noticeable.imaging.formats import FORMATS

logging.getLogger("noticeable").addHandler(logging.NullHandler())
spare, work, paths = int(sys.argv[1]) << 20, eval("lambda path: " + sys.argv[2]), map(Path, sys.argv[3:])
[known.decoder() for known in FORMATS]
work(next(paths))
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + spare, used + spare))
results = {}
for path in paths:
    start, message = time.process_time(), "accepted"
    try:
        work(path)
    except nt.InputError as error:
        message = str(error)
    results[path.name] = message, time.process_time() - start
print(json.dumps(results))
"""
SMALL_PNG = by_pillow(noise(), "PNG")


def check_capped(folder, work, sound, cases, *, megabytes, seconds=2):
    """`sound` is a file that loads what `work` needs, before the cap. `cases` are contents and causes."""
    contents = dict([sound]) | {name: content for name, (content, _) in cases.items()}
    for name, content in contents.items():
        if content is not None:
            (folder / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED, str(megabytes), work, *contents]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    # No library may add words of its own.
    assert (done.returncode, done.stderr) == (0, "")
    for name, (message, spent) in json.loads(done.stdout).items():
        assert cases[name][1] in message, name
        assert message == "accepted" or message.startswith(name)
        assert spent < seconds, name


def zeros(megabytes):
    """A zlib stream, made from one compressed megabyte."""
    packer = zlib.compressobj(9, wbits=-15)
    one = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    checksum = (megabytes << 20) % 65521 << 16 | 1
    return b"\x78\x9c" + one * megabytes + packer.flush() + checksum.to_bytes(4)


def grey_png(width, height, stream, **chunks):
    header = struct.pack(">II5B", width, height, 8, 0, 0, 0, 0)
    return SMALL_PNG[:8] + png_chunks(IHDR=header, **chunks, IDAT=stream, IEND=b"")


def with_tiff_sizes(content, sizes, side):
    for tag, size in sizes.items():
        content = content.replace(
            struct.pack("<HHII", tag, 4, 1, size), struct.pack("<HHII", tag, 4, 1, side)
        )
    return content


def with_bytes_after(content, marker, skip, replacement):
    start = content.index(marker) + len(marker) + skip
    return content[:start] + replacement + content[start + len(replacement) :]


def small_exr(folder, **header):
    header = {"type": OpenEXR.scanlineimage} | header
    OpenEXR.File(header, {"RGB": noise().astype(np.float16)}).write(str(folder / "small.exr"))
    return (folder / "small.exr").read_bytes()


def files_that_claim(side, folder):
    window = struct.Struct("<8x2i")
    # A JPEG XL's size is 18 bits of height and a ratio of 1:1. All else is the default.
    jxl_header = 2 << 1 | side - 1 << 3 | 1 << 21 | 3 << 24
    return {
        "png": grey_png(side, side, zeros(256)),
        "jpg": with_bytes_after(by_pillow(noise(), "JPEG"), b"\xff\xc0", 3, side.to_bytes(2) * 2),
        "webp": with_bytes_after(
            by_pillow(noise(4), "WEBP"), b"VP8X", 8, (side - 1).to_bytes(3, "little") * 2
        ),
        "avif": with_bytes_after(by_pillow(noise(), "AVIF"), b"ispe", 4, side.to_bytes(4) * 2),
        "jxl": b"\xff\x0a" + jxl_header.to_bytes(4, "little") + bytes(20),
        "tif": with_tiff_sizes(by_pillow(noise(), "TIFF"), {256: 24, 257: 16, 278: 16}, side),
        "exr": small_exr(folder).replace(window.pack(23, 15), window.pack(side - 1, side - 1)),
        "hdr": f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n".encode(),
        "ppm": f"P6 {side} {side} 255\n".encode(),
    }


def test_images(tmp_path):
    cases = {
        f"{side}.{kind}": (content, f"{side}×{side} pixels, over the limit of 268 million")
        for side in (16_385, 60_000)
        for kind, content in files_that_claim(side, tmp_path).items()
    }
    within = files_that_claim(16_384, tmp_path)
    cases |= {f"within.{kind}": (within[kind], "not enough memory") for kind in ("png", "jpg", "tif", "hdr")}
    with (tmp_path / "long.ppm").open("wb") as file:
        file.write(within["ppm"])
        file.truncate(3 * 16_384**2)
    webp, avif = by_pillow(noise(), "WEBP", lossless=True), by_pillow(noise(), "AVIF")
    bomb, rows = zeros(2048), zlib.compress(bytes(17 * 16))
    tiled = by_tifffile(noise(1), compression="zlib", tile=(32, 32))
    exr_tiles = small_exr(tmp_path, type=OpenEXR.tiledimage, tiles=OpenEXR.TileDescription())
    cases |= {
        "long.ppm": (None, "not enough memory"),
        "within.webp": (with_bytes_after(webp, b"VP8L", 5, b"\xfe\xbf\xff\x0f"), "not enough memory"),
        "wide.png": (grey_png(2_000_000, 8, zeros(16)), "1,000,000 a side"),
        "wide.avif": (with_bytes_after(avif, b"ispe", 4, (40_000).to_bytes(4)), "32,768 a side"),
        "rows.png": (grey_png(16, 16, bomb), "more pixels than its header says"),
        "profile.png": (grey_png(16, 16, rows, iCCP=b"name\0\0" + bomb), "profile is damaged"),
        "comment.png": (grey_png(16, 16, rows, zTXt=b"name\0\0" + bomb), "accepted"),
        "strip.tif": (by_tifffile(iter([bomb]), shape=(16, 16), dtype="u1", compression="zlib"), "damaged"),
        "tile.tif": (with_tiff_sizes(tiled, {322: 32, 323: 32}, 65_520), "its tiles are larger"),
        "short.exr": (small_exr(tmp_path)[:-1], "part of the picture is missing"),
        "tiles.exr": (exr_tiles, "accepted"),
        "short-tiles.exr": (exr_tiles[:-1], "part of the picture is missing"),
    }
    check_capped(tmp_path, "nt.read_image(path)", ("sound.png", SMALL_PNG), cases, megabytes=200)


def test_an_image_that_can_be_read_but_not_scored(tmp_path):
    cases = {"large.png": (grey_png(4095, 4096, zeros(16)), "not enough memory to score it")}
    work = "nt.score(path, path, metric='butteraugli', threads=1)"
    check_capped(tmp_path, work, ("sound.png", SMALL_PNG), cases, megabytes=200)


def test_no_memory_for_a_kernel_or_a_thread_is_no_crash(tmp_path):
    cases = {"small.png": (SMALL_PNG, "not enough memory to score it")}
    new_kernel = "nt.score(path, path, metric='psnr-y' if path.stem == 'sound' else 'ssim', threads=1)"
    new_thread = "threading.stack_size((path.stem != 'sound') << 30), nt.score(path, path, metric='psnr-y')"
    for work in (new_kernel, f"({new_thread})"):
        check_capped(tmp_path, work, ("sound.png", SMALL_PNG), cases, megabytes=30)


def test_tables(tmp_path):
    header, row = b"reference,a,b,better\n", b"r,x,y,a\n"
    endless = gzip.compress(b"x" * 2**20) * 2048
    cases = {
        "rows.csv.gz": (gzip.compress(header) + gzip.compress(row * 100_000) * 2000, "20,000,000 rows"),
        "rows.jsonl.gz": (gzip.compress(b'{"reference":"r"}\n' * 100_000) * 2000, "20,000,000 rows"),
        "line.csv.gz": (endless, "a line has more than 200,000,000 characters"),
        "list.json.gz": (gzip.compress(b"[" + b"\n" * 50) + endless, "its list has more than"),
        "quote.csv.gz": (gzip.compress(header + row * 50 + b'"') + endless, "a row is longer than 1 MB"),
    }
    sound = ("sound.csv", header + row)
    check_capped(tmp_path, "nt.read_answers(path)", sound, cases, megabytes=1000, seconds=20)
