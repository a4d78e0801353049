"""The scale table."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from noticeable.scaling.free import ReferenceScale
from noticeable.scaling.likelihoods import Davidson


def scale_table(conditions: pd.DataFrame, scales: list[ReferenceScale], likelihood: Davidson) -> pd.DataFrame:
    """A row for each of `conditions`. One that no answers link to its original gets no number."""
    rows = [
        (scale.reference, *values)
        for scale in scales
        for values in zip(scale.conditions, scale.jnd, ndtri(0.975) * scale.standard_error, strict=True)
    ]
    fitted = pd.DataFrame(rows, columns=["reference", "condition", "jnd", "margin"])
    table = conditions.merge(fitted.astype({"jnd": float, "margin": float}), how="left")
    margin = table.pop("margin")
    return table.assign(
        low=table["jnd"] - margin,
        high=table["jnd"] + margin,
        theta=0.0 - likelihood.theta_per_jnd * table["jnd"],
        status=np.where(table["jnd"].isna(), "not connected", "ok"),
    )
