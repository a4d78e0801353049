"""Small pictures, tables and simulated answers for the tests."""

import numpy as np
import pandas as pd
import tomlkit
from PIL import Image

from noticeable.imaging import image
from noticeable.sampling.sampler import Sampler
from noticeable.sampling.simulated import SimulatedObserver

_PLAIN = {"weight": 1.0, "observer": "simulated", "protocol": "pair"}


def picture(seed, width=96, height=72):
    """Coloured blocks under fine grain, which no codec keeps losslessly."""
    rng = np.random.default_rng(seed)
    blocks = rng.integers(30, 226, (height // 6 + 1, width // 6 + 1, 3)).repeat(6, 0).repeat(6, 1)
    return (blocks[:height, :width] + rng.integers(-6, 7, (height, width, 1))).astype(np.uint8)


def hdr_picture(seed, width=96, height=72):
    """The same as ten-bit Rec. 2100 PQ, from 0.3 to 1,400 cd/m²."""
    fine = np.random.default_rng(seed).integers(0, 3, (height, width, 3))
    codes = picture(seed, width, height).astype(int) * 3 + fine + 30
    return image.Image(np.rint(codes * (65535 / 1023)).astype(np.uint16), image.REC2100_PQ)


def save_picture(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, format="PNG")


def edit_settings(study, section, **values):
    path = study / "study.toml"
    document = tomlkit.parse(path.read_text(encoding="utf-8"))
    (document[section] if section else document).update(values)
    path.write_text(tomlkit.dumps(document), encoding="utf-8")


def read_export(study, name):
    return pd.read_csv(study / "report" / f"{name}.tsv", sep="\t")


def ladders(references, category="all"):
    """The encodes of that many references: four codecs at three levels."""
    rows = [
        (f"{category}{index}", f"{codec}_{level}", category, codec, level)
        for index in range(references)
        for codec in "wxyz"
        for level in (1, 2, 3)
    ]
    return pd.DataFrame(rows, columns=["reference", "condition", "category", "codec", "level"])


def simulated_answers(truth, each, seed):
    """`each` answers per reference, for a table with `reference`, `condition`, `codec` and `jnd`."""
    jnd = truth.set_index(["reference", "condition"])["jnd"].to_dict()
    pairs, observer = (
        Sampler(truth, seed=seed, strategy="fixed"),
        SimulatedObserver(np.random.default_rng(seed)),
    )
    rows = []
    for _ in range(each * truth["reference"].nunique()):
        reference, a, b = question = pairs.ask()
        rows.append((*question, observer.better(jnd.get((reference, a), 0), jnd.get((reference, b), 0))))
        pairs.tell(question, rows[-1][-1])
    return pd.DataFrame(rows, columns=["reference", "a", "b", "better"]).assign(**_PLAIN)


def votes(*tallies, reference="r"):
    """An answers table from tuples of a, b, which was better, and how often."""
    rows = [(reference, a, b, better) for a, b, better, count in tallies for _ in range(count)]
    return pd.DataFrame(rows, columns=["reference", "a", "b", "better"]).assign(**_PLAIN)
