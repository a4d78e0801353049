"""AIC-HDR2025's design with a simulated crowd, a fifth of it careless, through the HTTP routes.

The truth is the published JND, so this needs NOTICEABLE_DATA. The pictures are small stand-ins.
"""

import http.client
import json
import os
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from served import served_with_seed
from simulated_studies import published_hdr_values

import noticeable as nt
from noticeable.imaging.image import REC2100_PQ, Image
from noticeable.sampling.simulated import SimulatedObserver
from noticeable.study.folder import Study
from noticeable.workflows.simulate import simulated_reply

SETTINGS = """protocol = "aic3"
mode = "crowd"
metrics = ["psnr-y@pq"]
[aic3]
cross_codec_share = 0.1667
"""
LABORATORIES = 4


def prepare_stand_in(truth, folder, settings=SETTINGS):
    """A study with these conditions, whose pictures are noisier where the JND is larger."""
    rng, rows = np.random.default_rng(0), []
    for reference, encodes in truth.groupby("reference"):
        pixels = rng.integers(20_000, 40_000, (6, 6, 3)).repeat(8, 0).repeat(8, 1)
        for row in [{"condition": "original", "true": 0}, *encodes.to_dict("records")]:
            noisy = pixels + rng.normal(0, 500 * row["true"], pixels.shape)
            nt.write_image(Image(noisy.astype(np.uint16), REC2100_PQ), path := folder / f"{len(rows)}.png")
            rows.append(row | {"reference": reference, "path": path.name})
    pd.DataFrame(rows).to_csv(folder / "manifest.csv", index=False)
    (folder / "study").mkdir()
    (folder / "study/study.toml").write_text(settings)
    nt.prepare(folder / "manifest.csv", folder / "study")
    return folder / "study"


def answer_until_full(study, address, truth, seed):
    """Observers come one after another until every batch has its quota. Gives those who were careless."""
    jnd = truth.set_index(["reference", "condition"])["true"].to_dict()
    jnd |= {(reference, "original"): 0.0 for reference, _ in jnd}
    careful = SimulatedObserver(np.random.default_rng(seed))
    guessing, careless = replace(careful, lapses=1.0), []
    with (
        Study.open(study) as opened,
        closing(http.client.HTTPConnection(address.removeprefix("http://"))) as server,
    ):
        headers = {
            "Authorization": f"Bearer {opened.keys.researcher_token}",
            "Content-Type": "application/json",
        }

        def call(path, body=None):
            server.request("GET" if body is None else "POST", f"/api/{path}", body, headers)
            with server.getresponse() as reply:
                assert reply.status == 200, reply.read()
                return json.load(reply)

        # The simulation's privilege: the routes never say what a trial shows.
        shown = "SELECT reference, a, b FROM trials WHERE trial = ?"
        lacking = (
            "SELECT 1 FROM designs WHERE ? > (SELECT count(*) FROM batches WHERE design = designs.design "
            "AND state = 'kept')"
        )
        for number in count():
            if not opened.database.value(lacking, opened.settings.questions.quota):
                break
            arrival = {"simulated": True, "viewing": {"laboratory": f"simulated {number % LABORATORIES + 1}"}}
            started = call("sessions", json.dumps(arrival))
            careless += [started["link"].partition(".")[0]] * (number % 5 == 4)
            while "done" not in (current := call(f"sessions/{started['session']}/trial")):
                for trial in filter(None, [current, current["next"]]):
                    facts = SimpleNamespace(
                        protocol=trial["protocol"], **opened.database.rows(shown, trial["trial"])[0]
                    )
                    observer = guessing if number % 5 == 4 and trial["stage"] == "main" else careful
                    reply = simulated_reply(observer, facts, jnd, opened.settings)
                    call(f"trials/{trial['trial']}/answer", reply.model_dump_json(exclude_defaults=True))
    return careless


def run(truth, folder, settings=SETTINGS, seed=0):
    """One seed gives one result: it sets the server's order of trials, as well as the observers' answers."""
    study = prepare_stand_in(truth, folder, settings)
    with served_with_seed(study, seed) as address:
        careless = answer_until_full(study, address, truth, seed)
    scale = nt.write_report(study).scale.merge(truth[["reference", "condition", "true"]])
    responses = pd.read_csv(
        study / "report/responses.tsv", sep="\t", dtype={"observer": str}, low_memory=False
    )
    main = responses[responses["stage"] == "main"]
    kept = main[(main["weight"] > 0) & (main["kind"] == "question")]
    batches = main.groupby(["observer", "batch"])["weight"].max().gt(0).reset_index()
    guessed = batches["observer"].isin(careless)
    return {
        "observers": responses["observer"].nunique(),
        "careless": len(careless),
        "answers": len(responses),
        "questions": len(kept.drop_duplicates(["protocol", "reference", "a", "b"])),
        "fewest kept answers to a question": kept.groupby(["protocol", "reference", "a", "b"]).size().min(),
        "careless batches kept": int(batches.loc[guessed, "weight"].sum()),
        "share of careful batches kept": batches.loc[~guessed, "weight"].mean(),
        "RMSE in JND": ((scale["jnd"] - scale["true"]) ** 2).mean() ** 0.5,
        "correlation": scale["jnd"].corr(scale["true"]),
        "coverage": scale["true"].between(scale["low"], scale["high"]).mean(),
    }


def main():
    truth = published_hdr_values(Path(os.environ["NOTICEABLE_DATA"], "scores/aic-hdr2025-jnd.csv"))
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, value in run(truth, Path(folder)).items():
            print(f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}")
    print(f"{time.perf_counter() - started:.0f} s, all simulated")


if __name__ == "__main__":
    main()
