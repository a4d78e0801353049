"""Times a peer's bootstrap of a table of answers. Run by `scale_speed.py`, in the peers' interpreter."""

import sys
import time

import numpy as np
import pandas as pd


def evalica_bootstrap(answers, resamples):
    import evalica

    winners = answers["better"].map({"a": evalica.Winner.X, "b": evalica.Winner.Y})
    sides = answers["a"].tolist(), answers["b"].tolist()
    evalica.bootstrap(
        evalica.bradley_terry, *sides, winners.tolist(), n_resamples=resamples, bootstrap_method="percentile"
    )


def choix_bootstrap(answers, resamples):
    """By choix's quickest route: its dense solver on a matrix of counts, started from the full fit."""
    import choix

    names, sides = np.unique(answers[["a", "b"]].to_numpy(str), return_inverse=True)
    winner, loser = np.where(answers["better"] == "a", sides.T, sides.T[::-1])
    cell, rng, size = winner * len(names) + loser, np.random.default_rng(0), len(names)

    def fit(cells, start):
        counts = np.bincount(cells, minlength=size**2).reshape(size, size).astype(float)
        return choix.ilsr_pairwise_dense(counts, alpha=0.01, initial_params=start, max_iter=1000, tol=1e-4)

    full = fit(cell, None)
    np.percentile([fit(rng.choice(cell, len(cell)), full) for _ in range(resamples)], [2.5, 97.5], axis=0)


if __name__ == "__main__":
    peer, path, resamples = sys.argv[1:]
    bootstrap = {"evalica": evalica_bootstrap, "choix": choix_bootstrap}[peer]
    references = [rows for _, rows in pd.read_csv(path).groupby("reference")]
    bootstrap(references[0], 2)
    start = time.process_time()
    for rows in references:
        bootstrap(rows, int(resamples))
    print(time.process_time() - start)
