"""Butteraugli and SSIMULACRA 1 beside libjxl's tools.

    python benchmarks/butteraugli.py speed IMAGE [--rounds N]
    python benchmarks/butteraugli.py agreement FOLDER [--every N]

LIBJXL_BUTTERAUGLI names libjxl 0.12's `butteraugli_main`, and LIBJXL_SSIMULACRA an `ssimulacra_main`.
For speed, IMAGE is tiled or cut to each size and scored against a JPEG of itself. For agreement, every Nth
PNG under FOLDER gives one pair of each kind; it exits 1 if a Butteraugli score is more than 1% off.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image
from ssimulacra2 import MEASURE
from ssimulacra2_agreement import crop_and_encode, pairs_of
from timing import make_pair, on_cpu, race, timed

import noticeable as nt
from noticeable.imaging.image import SRGB
from noticeable.imaging.read import read_image
from noticeable.metrics.butteraugli.scorer import difference_map

TOOLS = {"butteraugli": "LIBJXL_BUTTERAUGLI", "ssimulacra1": "LIBJXL_SSIMULACRA"}
SIZES = {"256×256": (256, 256), "1080p": (1920, 1080), "4K": (3840, 2160)}
# Primaries and transfer, as H.273 numbers them.
TAGS = {"Display P3": (12, 13), "BT.2020": (9, 13), "linear": (1, 8), "PQ": (9, 16), "HLG": (9, 18)}


def run_tool(metric, *arguments):
    """The numbers that end the lines which the tool prints."""
    output = subprocess.check_output([os.environ[TOOLS[metric]], *arguments], stderr=subprocess.DEVNULL)
    return [float(line.split()[-1]) for line in output.splitlines()]


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(options, folder):
    for size, (width, height) in SIZES.items():
        pair = make_pair(options.path, width, height)
        # PPM, so that decoding is no part of the tool's time.
        paths = [folder / "original.ppm", folder / "encoded.ppm"]
        for path, pixels in zip(paths, pair, strict=True):
            Image.fromarray(pixels).save(path)
        for metric, variable in TOOLS.items():
            contenders = {
                "libjxl": partial(timed, children_time, lambda *a: run_tool(*a)[0], metric, *paths),
                "a pair": on_cpu(nt.score, *pair, metric=metric, threads=1),
                "with a Scorer": on_cpu(nt.Scorer(pair[0], metric, threads=1), pair[1]),
            }
            race(f"{metric}, {size}, CPU time", contenders, options.rounds, against="libjxl")
            ours = [Path(sys.executable).with_name("noticeable"), "score", "--metric", metric]
            for name, tool in {"libjxl": [os.environ[variable]], "noticeable score": ours}.items():
                command = [sys.executable, "-c", MEASURE, *tool, *paths]
                peak = float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[1])
                print(f"{name:<34}{peak:9.0f} MB at its peak")


def tagged_pairs(pixels, random):
    for kind, pair in pairs_of(pixels, random):
        yield kind, pair, None
    pair = crop_and_encode(pixels, random, 400)
    deep = [image.astype(np.uint16) * 200 for image in pair]
    yield "16-bit, noise of one 12-bit step", [deep[0], deep[0] + 16 * (pair[1] & 1)], None
    for name, tag in TAGS.items():
        yield name, deep, tag
    alpha = np.clip(pair[0][..., 0] * 400.0 - 20000, 0, 65535).astype(np.uint16)
    for name in ("PQ", "HLG"):
        yield f"{name} with alpha", [np.dstack([image, alpha]) for image in deep], TAGS[name]


def save_png(path, pixels, tag):
    plain = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))
    chunk = b"" if tag is None else b"cICP" + bytes([*tag, 0, 1])
    framed = chunk and (4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    path.write_bytes(plain[:33] + framed + plain[33:])


def gaps_of(paths, folder):
    """Of the maximum, the 3-norm and the map, as shares of libjxl's score; and of SSIMULACRA 1."""
    largest, norm = run_tool("butteraugli", *paths, "--rawdistmap", folder / "map.pfm")
    images = [read_image(path) for path in paths]
    ours = difference_map(*images, threads=1)
    theirs = np.frombuffer((folder / "map.pfm").read_bytes()[-ours.nbytes :], "<f4").reshape(ours.shape)
    # The tool prints the norm to six decimals.
    norm_gap = max(abs(nt.score(*paths, metric="butteraugli-3norm") - norm) - 5e-7, 0)
    gaps = [abs(nt.score(*paths, metric="butteraugli") - largest), norm_gap, abs(ours - theirs[::-1]).max()]
    shares = [gap and gap / score for gap, score in zip(gaps, (largest, norm, largest), strict=True)]
    # `ssimulacra_main` ignores alpha, and Debian's ignores the colour tag.
    if any(image.alpha is not None or image.colour != SRGB for image in images):
        return [*shares, np.nan]
    return [*shares, abs(nt.score(*paths, metric="ssimulacra1") - run_tool("ssimulacra1", *paths)[0])]


def agreement(options, folder):
    random, gaps = np.random.default_rng(0), defaultdict(list)
    paths = [folder / "original.png", folder / "encoded.png"]
    for source in sorted(options.path.rglob("*.png"))[:: options.every]:
        for kind, pair, tag in tagged_pairs(np.asarray(Image.open(source).convert("RGB")), random):
            for path, pixels in zip(paths, pair, strict=True):
                save_png(path, pixels, tag)
            gaps[kind].append(gaps_of(paths, folder))
    if not gaps:
        sys.exit(f"There are no PNG files under {options.path}.")
    print(f"{'Largest gap':<34}{'pairs':>6}{'maximum':>10}{'3-norm':>10}{'map':>10}{'ssimulacra1':>13}")
    for kind, rows in gaps.items():
        *shares, absolute = np.max(rows, axis=0)
        print(f"{kind:<34}{len(rows):6}{''.join(f'{share:10.3%}' for share in shares)}{absolute:13.1e}")
    sys.exit(not all(np.max(np.array(rows)[:, :2]) <= 0.01 for rows in gaps.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["speed", "agreement"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (speed if options.task == "speed" else agreement)(options, Path(folder))


if __name__ == "__main__":
    main()
