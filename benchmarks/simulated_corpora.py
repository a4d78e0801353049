"""Simulated corpora and JND tables whose truth is known."""

import numpy as np
import pandas as pd

# From VMAF to opinion.
SHAPES = {
    "straight": lambda vmaf: 0.6 + 0.04 * vmaf,
    "convex": lambda vmaf: 1 + 3.4 * (vmaf.clip(0) / 100) ** 2.5,
    "saturating": lambda vmaf: 1 + 3.8 / (1 + np.exp(-(vmaf - 70) / 13)),
}
# They average 0, so each is that class's offset from the whole corpus.
SHIFTS = {"animation": 2.0, "screen_content": -0.5, "ugc": -1.5}


def corpus(rng, sources, *, clips=6, shape="convex", shifts=SHIFTS):
    """A class needs its shift more VMAF for one opinion, and its sources differ by 4 VMAF around that."""
    source = np.arange(len(shifts) * sources).repeat(clips)
    kind, own = source // sources, rng.normal(0, 1, len(shifts) * sources)[source]
    vmaf = rng.uniform(45, 100, len(source))
    mos = SHAPES[shape](vmaf - np.array(list(shifts.values()))[kind] - 4 * own)
    return pd.DataFrame(
        {
            "source": source,
            "content_class": np.array(list(shifts))[kind],
            "mos": (mos + rng.normal(0, 0.12, len(source))).clip(1, 5),
            "vmaf": vmaf,
            "predicted_vmaf": vmaf + 0.6 * own + rng.normal(0, 0.5, len(source)),
        }
    )


def k150k(rng, rows=148_543):
    """K150K's published mean, quartiles, commonest size and share of poor landscapes, in its 0.2 steps."""
    counts = {2.4: 0.11, 2.8: 0.088, 3.0: 0.15, 3.2: 0.14, 3.4: 0.14, 3.6: 0.1, 3.8: 0.14875, 4.2: 0.12325}
    mos = np.repeat(list(counts), np.diff(np.round(np.cumsum([0, *counts.values()]) * rows)).astype(int))
    portrait = np.arange(rows) >= 0.938 * rows
    table = pd.DataFrame(
        {"mos": mos, "width": np.where(portrait, 540, 960), "height": np.where(portrait, 960, 540)}
    )
    names = [f"orig_{number:011}_540_5s.mp4" for number in range(rows)]
    return table.iloc[rng.permutation(rows)].assign(src=names).reset_index(drop=True)


def judged(rng, references, slopes, *, between=0.2, noise=0.15):
    """SSIMULACRA 2 scores. A category's typical image is 1 JND from its original at 100 − 1/slope."""
    parts = []
    for category, slope in slopes.items():
        reference = np.arange(references).repeat(12)
        score = rng.uniform(40, 97, len(reference))
        loss = 100 - score if slope > 0 else score - 37
        jnd = abs(slope) * loss * np.exp(rng.normal(0, between, references))[reference]
        table = pd.DataFrame({"ssimulacra2": score, "jnd": jnd + rng.normal(0, noise, len(jnd))})
        parts.append(table.assign(category=category, reference=[f"{category} {one}" for one in reference]))
    return pd.concat(parts, ignore_index=True)
