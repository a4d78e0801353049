"""How often the default 95% intervals cover the truth, in simulated studies."""

import numpy as np
import pandas as pd
from simulated_studies import against_truth, ladder_study

import noticeable as nt

CASES = [
    *({"observers": 1, "answers": 48, "span": span, "references": 50} for span in (1.5, 3, 6)),
    *(
        {"observers": observers, "answers": answers, "gain": 0.25, "taste": 0.3, "references": references}
        for observers in (3, 5, 10, 24)
        for answers, references in ((48, 12), (48 * observers, 3), (300 * observers, 2))
    ),
]


def main():
    rng = np.random.default_rng(0)
    rows = []
    for case in CASES:
        # One panel's luck is shared by all its references, so it is the studies that must be many.
        studies = [ladder_study(rng, **case) for _ in range(10 if case["observers"] == 1 else 100)]
        found = pd.concat(against_truth(nt.scale(answers), truth) for answers, truth in studies)
        rows.append({**case, "coverage": found["covers"].mean(), "rmse": (found["error"] ** 2).mean() ** 0.5})
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
