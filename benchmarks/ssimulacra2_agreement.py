"""How far `ssimulacra2` is from libjxl's tool, on crops of any images at random sizes.

    LIBJXL_SSIMULACRA2=path/to/ssimulacra2 python benchmarks/ssimulacra2_agreement.py FOLDER

Every PNG under FOLDER gives one pair of each kind. Exits 1 if a pair differs by more than 0.001.
"""

import io
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

import noticeable as nt

TOLERANCE = 0.001


def crop_and_encode(pixels, random, longest):
    height, width = (random.integers(8, min(side, longest) + 1) for side in pixels.shape[:2])
    top, left = random.integers(pixels.shape[0] - height + 1), random.integers(pixels.shape[1] - width + 1)
    return encode(pixels[top : top + height, left : left + width], random)


def encode(pixels, random):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, random.choice(["JPEG", "WEBP"]), quality=int(random.integers(10, 101)))
    return [pixels, np.asarray(Image.open(file))]


def pairs_of(pixels, random):
    yield "whole image", encode(pixels, random)
    yield "crop", crop_and_encode(pixels, random, 1000)
    yield "crop under 64×64", crop_and_encode(pixels, random, 63)
    changed = pixels.copy()
    changed[random.integers(pixels.shape[0]), random.integers(pixels.shape[1])] ^= 1
    yield "one pixel changed", [pixels, changed]

    pair = crop_and_encode(pixels, random, 400)
    yield "grey", [image[..., 1] for image in pair]
    low_bytes = random.integers(0, 256, 3, np.uint16)
    deep = [image.astype(np.uint16) * 256 + low_bytes for image in pair]
    yield "16-bit", deep
    yield "16-bit against 8-bit", [deep[0], pair[1]]
    alpha = np.linspace(0, 255, pair[0][..., 0].size).astype(np.uint8).reshape(pair[0].shape[:2])
    clear = [np.dstack([image, alpha]) for image in pair]
    yield "alpha", clear
    yield "alpha in the encode only", [pair[0], clear[1]]


def main(folder):
    random, gaps = np.random.default_rng(0), defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        paths = [Path(temporary, name) for name in ("original.png", "encoded.png")]
        for source in sorted(Path(folder).rglob("*.png")):
            for kind, pair in pairs_of(np.asarray(Image.open(source).convert("RGB")), random):
                for path, image in zip(paths, pair, strict=True):
                    path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(image), level=1))
                expected = float(subprocess.check_output([os.environ["LIBJXL_SSIMULACRA2"], *paths]))
                gaps[kind].append(abs(nt.score(*paths) - expected))
    if not gaps:
        sys.exit(f"There are no PNG files under {folder}.")
    print(f"{'':<26}{'pairs':>6}{'largest gap':>13}")
    for kind, values in gaps.items():
        print(f"{kind:<26}{len(values):6}{max(values):13.1e}")
    sys.exit(max(map(max, gaps.values())) > TOLERANCE)


if __name__ == "__main__":
    main(*sys.argv[1:])
