"""The layouts of squintly's `pareto.tsv`, `unified.tsv` and `thresholds.tsv`."""

import numpy as np
import pandas as pd

_THRESHOLDS = ("notice", "dislike", "hate")
_ENCODE = ["image_id", "size", "config_name", "target_zq", "bytes"]
_LAST = ["conditions_bucket", "held_out"]
PARETO = [*_ENCODE, "quality", "quality_lo", "quality_hi", "observers", "trials", *_LAST]
UNIFIED = [
    *_ENCODE,
    *("quality_unified", "quality_unified_lo", "quality_unified_hi", "observers", "n_pairs", "n_ratings"),
    *_LAST,
]
THRESHOLDS = [
    *("image_id", "size", "codec", "conditions_bucket", *(f"q_{name}" for name in _THRESHOLDS)),
    *(f"q_{name}_{end}" for name in _THRESHOLDS for end in ("lo", "hi")),
    *("observers", "trials", "held_out"),
    # Ours: why a threshold is empty.
    *(f"{name}_status" for name in _THRESHOLDS),
]
_ANY = "any"


def viewing_buckets(rows: pd.DataFrame) -> "pd.Series[str]":
    """Such as `dpr2_dist50_dim_p3`, from `pixel_ratio`, `distance_cm`, `ambient_light` and `gamut`."""
    ratio = _binned(rows["pixel_ratio"], {"1": 1.499, "2": 2.499, "3": np.inf})
    distance = _binned(
        rows["distance_cm"], {"20": 25, "30": 40, "50": 60, "70": 100, "150": 200, "250": np.inf}
    )
    light, gamut = (rows[name].astype("str").fillna(_ANY) for name in ("ambient_light", "gamut"))
    return "dpr" + ratio + "_dist" + distance + "_" + light + "_" + gamut


def quality_table(encodes: pd.DataFrame, answers: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """`PARETO` or `UNIFIED`, from encodes with `theta`, `theta_low` and `theta_high`, and their answers."""
    setting = pd.to_numeric(encodes["setting"], errors="coerce").astype(float)
    named = encodes["codec"] + ".q" + setting.map("{:g}".format).astype("str")
    # Where codec and setting do not tell a reference's encodes apart, the condition's own name does.
    unclear = (
        setting.isna()
        | named.isna()
        | encodes.assign(name=named).duplicated(["reference", "name"], keep=False)
    )
    quality = columns[len(_ENCODE)]
    table = _images(encodes).assign(
        config_name=named.mask(unclear, encodes["condition"]),
        target_zq=setting.convert_dtypes(),
        bytes=encodes["bytes"],
        **{
            f"{quality}{theirs}": (100 + 10 * encodes[f"theta{ours}"]).clip(0, 100).round(2)
            for ours, theirs in (("", ""), ("_low", "_lo"), ("_high", "_hi"))
        },
    )
    counted = answers.assign(bucket=viewing_buckets(answers), pair=answers["b"].notna()).groupby("reference")
    counts = pd.DataFrame(
        {
            "observers": counted["observer"].nunique(),
            "trials": counted.size(),
            "n_pairs": counted["pair"].sum(),
            "n_ratings": counted.size() - counted["pair"].sum(),
            "conditions_bucket": counted["bucket"].first().where(counted["bucket"].nunique() == 1, "all"),
        }
    )
    return table.join(counts, on="image_id")[columns]


def thresholds_table(thresholds: pd.DataFrame, ladders: pd.DataFrame) -> pd.DataFrame:
    """Both tables have `reference`, `codec` and `viewing`. `ladders` adds the size and the counts."""
    keys = ["reference", "codec", "viewing"]
    table = ladders
    for name in _THRESHOLDS:
        theirs = {"setting": f"q_{name}", "setting_low": f"q_{name}_lo", "setting_high": f"q_{name}_hi"}
        own = thresholds.loc[thresholds["threshold"] == name, [*keys, *theirs, "status"]].round(1)
        table = table.merge(own.rename(columns=theirs | {"status": f"{name}_status"}), how="left", on=keys)
        table = table.fillna({f"{name}_status": "unfinished"})
    return table.join(_images(table)).rename(columns={"viewing": "conditions_bucket"})[THRESHOLDS]


def _images(rows: pd.DataFrame) -> pd.DataFrame:
    size = _binned(rows[["width", "height"]].max(axis=1), {"S": 256, "M": 768, "L": 2048, "XL": np.inf})
    return pd.DataFrame({"image_id": rows["reference"], "size": size, "held_out": 0})


def _binned(values: pd.Series, tops: dict[str, float]) -> "pd.Series[str]":
    numbers = values.to_numpy(float, na_value=np.nan)
    labels = np.array([*tops, _ANY])[np.searchsorted(list(tops.values()), numbers)]
    return pd.Series(labels, values.index, dtype="str")
