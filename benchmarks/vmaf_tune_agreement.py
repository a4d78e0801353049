"""Our recipes beside those of vmaf-tune's script, and through its loader. VMAF_TUNE names its checkout."""

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_corpora import corpus, k150k

from noticeable.workflows.calibrate import calibrate


def corpora(rng, count):
    """Small and narrow ones too, where the width escapes its cap and rounding decides the offset."""
    yield k150k(rng)
    for _ in range(count):
        rows, step = rng.choice([2, 3, 4, 5, 9, 31, 200, 1000]), rng.choice([0.001, 0.01, 0.2])
        mos = (rng.normal(rng.uniform(2, 4), rng.choice([0.03, 0.6]), rows) / step).round() * step
        sizes = {"width": rng.choice([540, 960], rows), "height": 540 + 420 * (rng.random(rows) < 0.2)}
        yield pd.DataFrame({"src": np.arange(rows).astype(str), "mos": mos.clip(1, 5).round(3), **sizes})


def written(document):
    return {
        name: {key: value for key, value in recipe.items() if key != "_provenance"}
        for name, recipe in document["recipes"].items()
    }


def main(folder):
    checkout, rng = Path(os.environ["VMAF_TUNE"]), np.random.default_rng(0)
    sys.path += [str(checkout / "ai/scripts"), str(checkout / "tools/vmaf-tune/src")]
    script, planner = map(importlib.import_module, ["calibrate_phase_f_recipes", "vmaftune.auto"])
    path, theirs, agreed = folder / "corpus.jsonl", folder / "theirs.json", []
    for table in corpora(rng, 300):
        table.to_json(path, orient="records", lines=True)
        script.main(["--corpus", str(path), "--out", str(theirs), "--log-level", "ERROR"])
        both = calibrate(path).document, json.loads(theirs.read_text())
        baselines = [document["metadata"]["ugc_baseline_mos"] for document in both]
        agreed.append(written(both[0]) == written(both[1]) and baselines[0] == baselines[1])
        if not agreed[-1]:
            print(*baselines, *(written(document)["ugc"] for document in both), sep="\n")
    print(f"Every key and the baseline agree on {sum(agreed)} of {len(agreed)} corpora")
    ours = calibrate(corpus(rng, 100), folder / "ours.json").document
    planner._find_calibrated_recipes_path = lambda: folder / "ours.json"
    print(
        f"Its loader reads a measured file as written: {planner._load_calibrated_recipes() == written(ours)}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
