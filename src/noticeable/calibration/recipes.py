"""Each content class's recipe from its best evidence, and the file that vmaf-tune loads."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from noticeable.calibration import opinion
from noticeable.calibration.documents import RECIPES_FORMAT, Document
from noticeable.calibration.measured import Measured, direct_values, measure_classes, sources_of
from noticeable.calibration.values import (
    DOMINANCE,
    FEWEST_ROWS,
    KEYS,
    OFFSET,
    SALIENCY,
    SALIENCY_CUTS,
    SINGLE_RUNG,
    UGC,
    WIDTH,
    Evidence,
    Value,
    neutral,
)
from noticeable.tables.clips import Corpus

CLASSES = (UGC, *opinion.PROXIES)
_WEAK = (
    "`corpus` offsets and widths come from the shape of the opinion scores' histogram alone. No encode or "
    "VMAF score enters them, so they are weak evidence: give rows with `vmaf` to measure them."
)


@dataclass(frozen=True)
class Recipe:
    values: Mapping[str, Value]
    rows: int
    # Of a measured class, those with VMAF.
    sources: int
    measured: Measured | None = None

    @property
    def evidence(self) -> Evidence:
        """The best that any of its values has."""
        kinds = [value.evidence for value in self.values.values()]
        return "measured" if "measured" in kinds else kinds[0]


@dataclass(frozen=True)
class Recipes:
    recipes: Mapping[str, Recipe]
    corpus: Corpus
    target: float

    @property
    def simulated(self) -> bool:
        return self.corpus.simulated

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per class and key."""
        rows = [
            {
                "class": name,
                "key": key,
                "value": value.value,
                "evidence": value.evidence,
                "unclamped": value.unclamped,
                **dict(zip(("low", "high"), value.interval or (None, None), strict=True)),
                "clamped": value.clamped,
                **{one: value.details.get(one) for one in ("coverage", "unclamped_coverage")},
                "rows": recipe.rows,
                "sources": recipe.sources,
                "caveat": "; ".join(value.caveats),
            }
            for name, recipe in self.recipes.items()
            for key, value in recipe.values.items()
        ]
        numbers = dict.fromkeys(["unclamped", "low", "high", "coverage", "unclamped_coverage"], float)
        table = pd.DataFrame(rows).astype(numbers)
        return table.assign(simulated=True) if self.simulated else table

    @cached_property
    def notes(self) -> list[str]:
        return [
            *["These opinion scores are simulated."] * self.simulated,
            *self.corpus.notes,
            *self._cautions(),
        ]

    @cached_property
    def document(self) -> Document:
        corpus = self.corpus
        mos = corpus.clips.loc[corpus.clips["content_class"] == UGC, "mos"]
        baseline = {
            "mean": math.fsum(mos.to_numpy()) / max(len(mos), 1),
            "median": mos.median(),
            "stdev": mos.std(),
        }
        metadata = {
            "schema_version": RECIPES_FORMAT,
            "noticeable_version": version("noticeable"),
            "corpus": {
                "name": ", ".join(one.name for one in corpus.inputs),
                "inputs": [asdict(one) for one in corpus.inputs],
                "rows_used_for_calibration": len(corpus.clips),
                "mos_range": list(corpus.mos_range),
                "simulated": corpus.simulated,
            },
            "rows_skipped": {cause: asdict(rows) for cause, rows in corpus.skipped.items()},
            "rows_without_vmaf": {cause: asdict(rows) for cause, rows in corpus.without_vmaf.items()},
            "mos_to_vmaf_mapping": {"slope": opinion.VMAF_PER_MOS, "intercept": 0.0},
            "saliency_cut_points": SALIENCY_CUTS,
            "single_rung_dominance_fraction": DOMINANCE,
            "target_vmaf": self.target,
            "ugc_baseline_mos": {"n": len(mos), **{key: np.nan_to_num(one) for key, one in baseline.items()}},
        }
        recipes = {name: _entry(name, recipe) for name, recipe in self.recipes.items()}
        return dict(_rounded({"metadata": metadata, "recipes": recipes}))

    def _cautions(self) -> Iterator[str]:
        table, clips = self.table, self.corpus.clips
        if (
            table["key"].isin([OFFSET, WIDTH]) & (table["evidence"] == "corpus") & table["low"].notna()
        ).any():
            yield _WEAK
        scored = clips[clips["vmaf"].notna()]
        for name, count in scored["content_class"].value_counts(sort=False).items():
            if count and not self.recipes[str(name)].measured:
                yield (
                    f"{name} has {count} rows with VMAF. A measured curve takes {FEWEST_ROWS} from one "
                    "experiment, and at least two sources."
                )
        if scored["experiment"].nunique() > 1 and scored["content_class"].nunique() > 1:
            yield (
                "Classes are compared only within an experiment: a file, or a value of `experiment`. If the "
                "scores are on one scale, as after aligning shared anchors, give --one-experiment."
            )
        if others := [name for name in self.recipes if name not in CLASSES]:
            yield f"vmaf-tune will pass over {', '.join(others)}. It loads only {', '.join(CLASSES)}."


def make_recipes(corpus: Corpus, *, target: float, seed: int) -> Recipes:
    measured = measure_classes(corpus.clips, target, np.random.default_rng(seed))
    found = {
        # A generator each, so that adding a class moves no other's interval.
        str(name): _recipe(str(name), clips, measured.get(str(name)), np.random.default_rng(seed))
        for name, clips in corpus.clips.groupby("content_class")
    }
    # Left out, a class would get vmaf-tune's placeholder, so abstaining takes explicit values.
    abstaining = Recipe({key: neutral(key, "corpus", "no rows") for key in KEYS}, 0, 0)
    recipes = {name: found.pop(name, abstaining) for name in CLASSES} | found
    for name in opinion.PROXIES:
        if recipes[name].rows < FEWEST_ROWS:
            recipes[name] = replace(
                recipes[name], values=opinion.proxy_values(name, recipes[UGC].values[WIDTH])
            )
    return Recipes(recipes, corpus, target)


def _recipe(name: str, clips: pd.DataFrame, measured: Measured | None, rng: np.random.Generator) -> Recipe:
    sources = sources_of(clips)
    direct = direct_values(clips, sources, rng)
    if measured:
        values = {OFFSET: measured.offset, WIDTH: direct.get(WIDTH) or measured.width(rng)}
    else:
        values = opinion.histogram_values(clips["mos"].to_numpy(), sources, rng) | direct
    values[SALIENCY] = direct.get(SALIENCY) or opinion.poor_landscapes(clips, sources, rng)
    values[SINGLE_RUNG] = opinion.one_size(clips, sources, rng)
    if name == UGC and values[SINGLE_RUNG].unclamped is not None:
        overruled = ("always false for ugc",) if values[SINGLE_RUNG].value else ()
        values[SINGLE_RUNG] = replace(values[SINGLE_RUNG], value=False, caveats=overruled)
    return Recipe(values, len(clips), (measured.sample.sources if measured else sources).count, measured)


def _entry(name: str, recipe: Recipe) -> Document:
    keys = {
        key: {
            "evidence": value.evidence,
            "unclamped": value.unclamped,
            "clamped": value.clamped,
            "interval": value.interval,
            "caveats": value.caveats,
            **value.details,
        }
        for key, value in recipe.values.items()
    }
    provenance: Document = {"source": recipe.evidence, "keys": keys}
    if recipe.evidence == "proxy":
        adjustment = asdict(opinion.PROXIES[name][0])
        provenance |= {"anchor": UGC, "adjustment": adjustment, "rows_found": recipe.rows}
    else:
        provenance |= {"corpus_rows_used": recipe.rows, "sources": recipe.sources}
    if measured := recipe.measured:
        provenance["curve"] = {
            "vmaf": measured.curve.score.tolist(),
            "mos": measured.curve.human.tolist(),
            "rows": len(measured.sample.score),
        }
    return {**{key: value.value for key, value in recipe.values.items()}, "_provenance": provenance}


def _rounded(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _rounded(one) for key, one in item.items()}
    if isinstance(item, list | tuple):
        return [_rounded(one) for one in item]
    return round(float(item), 4) + 0.0 if isinstance(item, float) else item
