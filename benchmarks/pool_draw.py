"""Time and memory of `noticeable draw` on a simulated pool, in shuffled order with long addresses.

python benchmarks/pool_draw.py [--rows 10000000] [--folder KEEP]
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from processes import run_noticeable

CATEGORIES = [
    "screenshots",
    "text",
    "line art",
    "charts",
    "AI-generated",
    "game renders",
    "pixel art",
    "photo",
]
ENCODES_A_REFERENCE = 100
COLUMNS = ["path=uri", "original=ref_uri", "setting=q"]


def write_pool(folder: Path, rows: int) -> None:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv
    import pyarrow.parquet

    rng = np.random.default_rng(0)
    references = rows // ENCODES_A_REFERENCE
    names = pa.array([f"o_{n // 4}.png.scale{108 << n % 4}x{192 << n % 4}" for n in range(references)])
    sampled = rng.choice(references, min(1500, references), replace=False)

    def part(numbers: np.ndarray) -> pa.Table:
        reference, step = np.divmod(numbers, ENCODES_A_REFERENCE)
        name, codec = names.take(reference), pa.array(["avif", "jpeg", "jxl", "webp"]).take(step % 4)
        digits = rng.bytes(32 * len(numbers)).hex().encode()
        sha256 = pa.array(np.frombuffer(digits, "S64")).cast(pa.string())
        quality = 4 + step // 4 * 4
        columns = {
            "ref_filename": name,
            "category": pa.array(CATEGORIES).take(reference // 4 % len(CATEGORIES)),
            "codec": codec,
            "q": quality,
            "bpp": (quality / 40 + rng.random(len(numbers)) / 20).round(4),
            "ssim2": 0.9 * quality + rng.normal(0, 3, len(numbers)),
            "uri": pc.binary_join_element_wise(
                "s3://pool/encodes", name, codec, pa.array(quality).cast("string"), "/"
            ),
            "sha256": sha256,
            "ref_uri": pc.binary_join_element_wise("s3://pool/references", name, "/"),
        }
        table = pa.table(columns)
        kept.append(table.filter(np.isin(reference, sampled)).select(["ref_filename", "ssim2"]))
        return table

    kept: list[pa.Table] = []
    parts = map(part, np.array_split(rng.permutation(references * ENCODES_A_REFERENCE), rows // 500_000 + 1))
    first = next(parts)
    with (
        pyarrow.parquet.ParquetWriter(folder / "encodes.parquet", first.schema) as parquet,
        pyarrow.csv.CSVWriter(folder / "encodes.csv", first.schema) as csv,
        (folder / "encodes.jsonl").open("w") as json_lines,
    ):
        for table in chain([first], parts):
            parquet.write(table)
            csv.write(table)
            table.to_pandas().to_json(json_lines, orient="records", lines=True, double_precision=15)
    some = pa.concat_tables(kept).to_pandas().sample(10_000, random_state=0, ignore_index=True)
    features = pd.DataFrame(rng.random((len(some), 372), np.float32)).add_prefix("f")
    keys = pd.DataFrame({"name": some["ref_filename"], "score": (some["ssim2"] / 100).astype(np.float32)})
    keys.join(features).to_parquet(folder / "features.parquet")


def measure(folder: Path, rows: int) -> None:
    if not (folder / "features.parquet").exists():
        # Elsewhere, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as other:
            other.submit(write_pool, folder, rows).result()
    common = ["-o", folder / "drawn.csv", "--preset", "non-photo", *(f"--column={one}" for one in COLUMNS)]
    rejoin = ["--on=name=ref_filename", "--near=score=ssim2", "--factor=score=100", "--metric=score:higher"]
    for table in (folder / f"encodes.{suffix}" for suffix in ("parquet", "csv", "jsonl")):
        cases = {
            "joined to 10,000 rows of features": [
                folder / "features.parquet",
                table,
                *rejoin,
                "--column=reference=name",
            ],
            "alone": [table, "--column=reference=ref_filename", "--metric=ssim2:higher"],
        }
        for case, arguments in cases.items():
            cost = run_noticeable("draw", *arguments, *common)
            got = json.loads((folder / "drawn.record.json").read_text())["got"]
            size = table.stat().st_size / 1e9
            print(
                f"{table.name} ({size:.1f} GB) {case}: {cost}; {got['references']} references; {got['rows']}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--folder", type=Path, help="Keep the tables here, for the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.folder or Path(scratch), options.rows)
