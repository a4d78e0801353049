"""Whole processes: help, one 1080p pair by each metric, and each first use with nothing compiled yet."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from processes import run_noticeable

import noticeable as nt

ON_HDR = ("ssimulacra2", "butteraugli", "hdr-vdp-2", "hdr-vdp-3", "ssim@pq", "ssim@pu21", "ssimulacra2@tm")


def write_pairs(data):
    photo = Image.open(data / "images/photo/clic_1b4ad095.png").convert("RGB").resize((1920, 1080))
    photo.save("original.png")
    photo.save("encoded.jpg", quality=70)
    for name, source in (("hdr-original.png", "desk-pq.png"), ("hdr-encoded.png", "desk-pq-avif50.png")):
        image = nt.read_image(data / "pairs" / source)
        nt.write_image(replace(image, pixels=np.tile(image.pixels, (3, 5, 1))[:1080]), name)


def main():
    data = Path(os.environ["NOTICEABLE_DATA"])
    on_sdr = [row["name"] for row in nt.list_metrics() if row["installed"] and "SDR" in row["images"]]
    commands = {
        "--help": ["--help"],
        **{name: ["score", "original.png", "encoded.jpg", "--metric", name] for name in on_sdr},
        **{
            f"HDR, {name}": ["score", "hdr-original.png", "hdr-encoded.png", "--metric", name]
            for name in ON_HDR
        },
        "scale, 1,213 answers": ["scale", data / "answers/pwcmp-tone-mapping.csv"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        write_pairs(data)
        for name, arguments in commands.items():
            first = run_noticeable(*arguments)
            later = sorted(run_noticeable(*arguments) for _ in range(3))[1]
            print(
                f"{name:22} first {first.seconds:5.1f} s ({first.cpu_seconds:4.1f} of CPU), "
                f"then {later.seconds:5.2f} s ({later.cpu_seconds:4.2f} of CPU), {later.megabytes:4.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
