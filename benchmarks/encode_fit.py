"""Fits the first guess of the search for a quality, and writes its constants into the package.

NOTICEABLE_DATA=... python benchmarks/encode_fit.py CACHE_FOLDER
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from encode_tables import KNOTS, Picture, training_pictures

from noticeable.corpus import guess

RIDGE = 3.0
# The errors' covariance is kept as this many principal components.
COMPONENTS = 6


def fit(pictures: list[Picture]) -> dict:
    features = np.array([picture.features for picture in pictures])
    codecs = {}
    for codec, qualities in KNOTS.items():
        held = [picture for picture in pictures if codec in picture.codecs]
        sizes, scores = np.array([[one.measure(codec, q) for q in qualities] for one in held]).transpose(
            2, 0, 1
        )
        pixels = np.array([[one.image.width * one.image.height] for one in held])
        codecs[codec] = {
            "qualities": qualities,
            "score": _fit_curves(held, np.vectorize(guess.straightened)(scores)),
            "size": _fit_curves(held, np.log(sizes / pixels)),
        }
    return {"lowest": _short(features.min(axis=0)), "highest": _short(features.max(axis=0)), "codecs": codecs}


def _fit_curves(pictures: list[Picture], curves: np.ndarray) -> dict:
    features = np.array([[*picture.features, 1] for picture in pictures])
    sources = np.array([picture.source for picture in pictures])
    penalty = RIDGE * np.diag([*(features.var(axis=0)[:-1] + 1e-9), 0])

    def weights(rows: np.ndarray) -> np.ndarray:
        return np.linalg.solve(features[rows].T @ features[rows] + penalty, features[rows].T @ curves[rows])

    errors = [
        curves[sources == one] - features[sources == one] @ weights(sources != one)
        for one in np.unique(sources)
    ]
    _, sizes, shapes = np.linalg.svd(np.vstack(errors) / np.sqrt(len(curves)), full_matrices=False)
    return {
        "weights": _short(weights(np.arange(len(curves)))),
        "errors": _short((sizes[:, None] * shapes)[:COMPONENTS]),
    }


def _short(values: np.ndarray) -> list:
    return values.round(4).tolist()


if __name__ == "__main__":
    text = json.dumps(fit(training_pictures(Path(sys.argv[1]))), separators=(",", ":"))
    Path(guess.__file__).with_suffix(".json").write_text(re.sub(r"(?<=[\]}],)", "\n", text) + "\n")
