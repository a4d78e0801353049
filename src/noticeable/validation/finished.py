"""The human side of a validation, from a scale that someone has already made."""

from dataclasses import replace

import numpy as np
import pandas as pd

from noticeable.scaling.intervals import Z95
from noticeable.support.errors import InputError
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.validation.guessing import SpreadTest
from noticeable.validation.human import Human, Measured, human_from_values


def human_from_ratings(scale: pd.DataFrame, conditions: pd.DataFrame, rng: np.random.Generator) -> Human:
    """`scale` is the ratings model's table. Its intervals give the errors."""
    rated = scale[scale["mos"].notna() & (scale["condition"] != ORIGINAL)]
    if rated.empty:
        raise InputError("only originals were rated, so there is nothing to correlate.")
    values = rated[KEY].assign(human=-rated["mos"], error=(rated["high"] - rated["low"]) / (2 * Z95))
    encodes = conditions.merge(values.dropna(axis=1))
    return replace(
        human_from_scale(encodes, noise_free=False, rng=rng),
        in_jnd=False,
        label="opinion score",
        negated=True,
        guessing=SpreadTest(encodes) if "error" in encodes else None,
    )


def human_from_scale(encodes: pd.DataFrame, *, noise_free: bool, rng: np.random.Generator) -> Human:
    """`encodes` has `human`, larger for worse, and perhaps its standard `error`.

    The errors are independent, unless there is a `scatter`: then that much is, and the rest is shared by
    the reference, as the error of its zero.
    """
    encodes = encodes.sort_values(KEY, ignore_index=True)
    values = encodes.pop("human").to_numpy(float)
    if noise_free or "error" not in encodes:
        return Human(encodes, Measured(values, values[None]), None, noise_known=noise_free)
    if (lacking := encodes["error"].isna()).any():
        reference, condition = encodes.loc[lacking, KEY].iloc[0]
        raise InputError(
            f"{condition} of {reference} has a human value and no error. Give it one, or remove the row."
        )
    errors = []
    for _, rows in encodes.groupby("reference", sort=False):
        own = rows.get("scatter", rows["error"]).to_numpy(float)
        shared = np.sqrt(max(np.mean(rows["error"] ** 2 - own**2), 0))
        errors.append(np.column_stack([np.diag(own), np.full(len(own), shared)]))
    return human_from_values(encodes, values, errors, rng)
