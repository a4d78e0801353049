"""The human side of a validation, from a scale that someone has already made."""

import numpy as np
import pandas as pd

from noticeable.support.errors import InputError
from noticeable.validation.human import Human, Measured, human_from_values


def human_from_scale(
    encodes: pd.DataFrame, *, noise_free: bool, anchored: bool, rng: np.random.Generator
) -> Human:
    """`encodes` has `human`, larger for worse, and perhaps its standard `error`.

    The errors are taken as independent. On a scale `anchored` at an original, though, all of a reference's
    values share the error of that zero: about half the variance of the best known, and no matter for order.
    """
    encodes = encodes.sort_values(["reference", "condition"], ignore_index=True)
    values = encodes.pop("human").to_numpy(float)
    if noise_free or "error" not in encodes:
        return Human(encodes, Measured(values, values[None]), None, noise_known=noise_free)
    if (lacking := encodes["error"].isna()).any():
        reference, condition = encodes.loc[lacking, ["reference", "condition"]].iloc[0]
        raise InputError(
            f"{condition} of {reference} has a human value and no error. Give it one, or remove the row."
        )
    errors = []
    for _, own in encodes.groupby("reference", sort=False)["error"]:
        variance = own.to_numpy() ** 2
        shared = variance.min() / 2 * anchored
        errors.append(
            np.column_stack([np.diag(np.sqrt(variance - shared)), np.full(len(own), np.sqrt(shared))])
        )
    return human_from_values(encodes, values, errors, rng)
