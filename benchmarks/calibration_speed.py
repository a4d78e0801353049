"""The whole `calibrate` command's time and memory, with its intervals and page. Linux only.

VMAF_TUNE may name a checkout of vmaf-tune, to run its script on the opinion scores too.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from simulated_corpora import corpus, k150k
from whole_process import cost

from noticeable.tables.write import write_table


def corpora(rows):
    rng = np.random.default_rng(0)
    yield "opinion scores", k150k(rng, rows)
    measured = corpus(rng, rows // 18).round(6).assign(width=1920, height=1080)
    names = [f"clip_{number:08}" for number in range(len(measured))]
    yield "measured VMAF", measured.assign(src=names, source="source_" + measured["source"].astype("str"))


def main(folder, sizes):
    for rows in sizes:
        for label, table in corpora(rows):
            for suffix in ("jsonl", "csv", "parquet"):
                write_table(table, path := folder / f"corpus.{suffix}")
                command = [sys.executable, "-m", "noticeable", "calibrate", path, "-o", folder / "ours.json"]
                print(f"{rows:,} rows, {label}, {suffix}: {cost(command)}", flush=True)
                if (peer := os.environ.get("VMAF_TUNE")) and suffix == "jsonl" and "vmaf" not in table:
                    script = Path(peer, "ai/scripts/calibrate_phase_f_recipes.py")
                    command = [sys.executable, script, "--corpus", path, "--out", folder / "theirs.json"]
                    print(f"  vmaf-tune, without intervals: {cost(command)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [int(size) for size in sys.argv[1:]] or [150_000, 1_500_000])
