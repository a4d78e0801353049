"""`noticeable score --manifest`: one core against two, the cost of a megapixel, and memory by table length.

python benchmarks/many_pairs.py IMAGES [--repeat 20] [--shape one-original|one-encode] [--rows 10000 100000]

The encodes are JPEG, WebP and AVIF at four qualities of each PNG under IMAGES.
The speed-up needs an idle machine. The memory is that of the largest process.
"""

import argparse
import csv
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from processes import Cost, run_noticeable


def encode(images: Path, folder: Path) -> list[tuple[Path, Path, float]]:
    from PIL import Image

    pairs = []
    for number, path in enumerate(sorted(images.rglob("*.png"))):
        image = Image.open(path).convert("RGB")
        image.save(original := folder / f"{number}.png", compress_level=1)
        image.crop((0, 0, 16, 16)).save(folder / "tiny.png")
        for suffix in ("jpg", "webp", "avif"):
            for quality in (30, 50, 70, 90):
                image.save(
                    encoded := folder / f"{number}-{quality}.{suffix}", quality=quality, speed=10, method=0
                )
                pairs.append((original, encoded, image.width * image.height / 1e6))
    return pairs


def score(folder: Path, pairs: Iterable[tuple[Path | str, Path | str]], cores: int) -> Cost:
    with (folder / "pairs.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["reference", "distorted"])
        writer.writerows(pairs)
    return run_noticeable(
        "score", "--manifest", folder / "pairs.csv", "-o", folder / "scores.parquet", cores=cores
    )


def measure(folder: Path, images: Path, repeat: int, shape: str, lengths: list[int]) -> None:
    # Elsewhere, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as other:
        pairs = other.submit(encode, images, folder).result()
    score(folder, [pair[:2] for pair in pairs[:4]], 2)
    print(f"one tiny pair:  {score(folder, [('tiny.png', 'tiny.png')], 2)}")
    if shape == "one-original":
        middling = sorted(pairs, key=lambda pair: pair[2])[len(pairs) // 2][0]
        pairs = [pair for pair in pairs if pair[0] == middling] * (len(pairs) // 12)
    # Under other names, so that each original has as many encodes as the shape says and nothing is reused.
    rows, share = [], {"ladders": 12, "one-original": repeat * len(pairs), "one-encode": 1}[shape]
    for row, (a, b, _) in enumerate(pairs * repeat):
        (folder / f"row-{row}").symlink_to(folder)
        rows.append((f"row-{row // share}/{a.name}", f"row-{row}/{b.name}"))
    megapixels = repeat * sum(pair[2] for pair in pairs)
    print(f"{len(rows):,} pairs, {megapixels:,.0f} megapixels")
    costs = {cores: score(folder, rows, cores) for cores in ((1, 2) if rows else ())}
    for cores, cost in costs.items():
        speed_up, each = costs[1].seconds / cost.seconds, 1000 * cost.cpu_seconds / megapixels
        print(f"{cores} cores: {cost}, {each:.1f} ms of CPU a megapixel, {speed_up:.2f}×")
    for length in lengths:
        # Distinct spellings of one 16×16 file, for the same reason.
        names = ("".join(["./", ".//"][int(bit)] for bit in f"{row:b}") + "tiny.png" for row in range(length))
        print(f"{length:,} tiny pairs: {score(folder, (('tiny.png', name) for name in names), 2)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--repeat", type=int, default=20)
    parser.add_argument("--shape", choices=["ladders", "one-original", "one-encode"], default="ladders")
    parser.add_argument("--rows", type=int, nargs="*", default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.images, options.repeat, options.shape, options.rows)
