"""Whole processes: help, one 1080p pair, and each first use with nothing compiled yet."""

import os
import tempfile
from pathlib import Path

from PIL import Image
from processes import run_noticeable


def main():
    data = Path(os.environ["NOTICEABLE_DATA"])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        photo = Image.open(data / "images/photo/clic_1b4ad095.png").convert("RGB").resize((1920, 1080))
        photo.save("original.png")
        photo.save("encoded.jpg", quality=70)
        pair = ["score", "original.png", "encoded.jpg", "--metric"]
        commands = {
            "--help": ["--help"],
            **{
                f"score, {name}": [*pair, name]
                for name in ("ssimulacra2", "butteraugli", "ssim", "hdr-vdp-3", "vmaf")
            },
            "scale, 1,213 answers": ["scale", data / "answers/pwcmp-tone-mapping.csv"],
        }
        for name, arguments in commands.items():
            first = run_noticeable(*arguments)
            later = sorted(run_noticeable(*arguments) for _ in range(3))[1]
            print(
                f"{name:22} first {first.seconds:5.1f} s, then {later.seconds:5.2f} s, "
                f"{later.megabytes:4.0f} MB"
            )


if __name__ == "__main__":
    main()
