"""The whole `calibrate` command's time and memory, with its intervals and page. Linux only."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from processes import run_noticeable
from simulated_corpora import corpus, k150k

from noticeable.tables.write import write_table

SUFFIXES = ("jsonl", "csv", "parquet")


def write_corpora(folder, rows):
    rng = np.random.default_rng(0)
    measured = corpus(rng, rows // 18).round(6).assign(width=1920, height=1080)
    measured["source"] = "source_" + measured["source"].astype("str")
    measured["src"] = [f"clip_{number:08}" for number in range(len(measured))]
    for name, table in {"opinion": k150k(rng, rows), "measured": measured}.items():
        for suffix in SUFFIXES:
            write_table(table, folder / f"{name}.{suffix}")


def main(folder, sizes):
    for rows in sizes:
        # Elsewhere, since a command inherits this process's high-water mark of memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_corpora, folder, rows).result()
        for name in (f"{kind}.{suffix}" for kind in ("opinion", "measured") for suffix in SUFFIXES):
            cost = run_noticeable("calibrate", folder / name, "-o", folder / "recipes.json")
            print(f"{rows:>9,} rows, {name:<17}{cost}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [int(size) for size in sys.argv[1:]] or [150_000, 1_500_000])
