"""Small stand-ins for the files that the manual's examples name."""

import shutil

import numpy as np
import OpenEXR
import pandas as pd
from builders import hdr_picture, ladders, picture, save_picture, simulated_answers
from simulated_studies import aic3_study, exponential_ladders

import noticeable as nt
from noticeable.imaging.codecs import CODECS
from noticeable.study.catalogue import conditions_table
from noticeable.study.folder import Study

LOSSY = [(codec, quality) for codec in ("jpeg", "webp") for quality in (90, 60, 30, 10)]


def make_documented_files(folder, data):
    _images(folder)
    _answers(folder)
    _pool(folder)
    for name in ("k150k-first-200", "youtube-ugc", "avt-nvc", "avt-hdr", "aic-hdr2025-metrics"):
        shutil.copy(data / f"scores/{name}.csv", folder)
    pd.read_csv(folder / "k150k-first-200.csv").to_json(folder / "corpus.jsonl", orient="records", lines=True)
    nt.calibrate(folder / "corpus.jsonl", folder / "old.json")
    frames = b"".join(b"FRAME\n" + picture(seed, 64, 64).tobytes() for seed in range(2))
    for name in ("original.y4m", "720p.mp4"):
        (folder / name).write_bytes(b"YUV4MPEG2 W64 H64 F25:1 Ip C444\n" + frames)
    nt.prepare(folder / "my-images", folder / "my-study")
    nt.simulate(folder / "my-study", answers=200)
    nt.write_report(folder / "my-study")
    shutil.copytree(folder / "my-study", folder / "study")
    # A truth that the metric follows, so that there is a mapping to JND.
    with Study.open(folder / "study") as study:
        truth = conditions_table(study)
    nt.simulate(
        folder / "study", answers=500, truth=truth.assign(jnd=(80 - truth["ssimulacra2"]).clip(0) / 25)
    )
    nt.calibrate(folder / "study", folder / "profile.json")


def _images(folder):
    for seed in range(4):
        save_picture(folder / f"my-images/line-art/{seed}.png", picture(seed))
    for seed in range(2):
        nt.write_image(hdr_picture(seed, 32, 32), folder / f"my-hdr-images/{seed}.png")
    for seed, name in enumerate(["original.png", "a.png", "b.png", "map.png", "photo.tif"]):
        save_picture(folder / name, picture(seed))
    for codec in ("avif", "jxl"):
        (folder / f"encoded.{codec}").write_bytes(
            CODECS[codec].encode(nt.read_image(folder / "original.png"), 50)
        )
    light = picture(0).astype(np.float32) / 50
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": light}).write(str(folder / "scene.exr"))


def _answers(folder):
    rng = np.random.default_rng(0)
    table = ladders(4).assign(jnd=lambda rows: rows["level"] * rng.uniform(0.5, 1, len(rows)))
    table = table.assign(
        vmaf=100 - 9 * table["jnd"], ssimulacra2=90 - 15 * table["jnd"], mos=5 - table["jnd"]
    )
    for name in ("scores.csv", "conditions.csv"):
        table.to_csv(folder / name, index=False)
    simulated_answers(table, 60, seed=0).to_csv(folder / "answers.csv", index=False)
    truth = exponential_ladders(rng, references=1)
    truth.to_csv(folder / "bitrates.csv", index=False)
    for protocol, rows in aic3_study(truth, rng).groupby("protocol"):
        rows.to_csv(folder / {"boosted": "btc.csv.gz", "plain": "ptc.csv.gz"}[protocol], index=False)


def _pool(folder):
    rows = []
    for original in sorted(folder.glob("my-images/*/*.png")):
        for codec, quality in LOSSY:
            path = folder / f"{original.stem}-{quality}.{codec}"
            path.write_bytes(CODECS[codec].encode(nt.read_image(original), quality))
            facts = {"reference": original.name, "codec": codec, "q": quality, "category": "line art"}
            rows.append(
                facts | {"path": str(path), "original": str(original), "ssim2": nt.score(original, path)}
            )
    pool = pd.DataFrame(rows)
    both = pool.assign(ref_filename=pool["reference"], uri=pool["path"], ref_uri=pool["original"])
    both.to_parquet(folder / "encodes.parquet")
    pd.DataFrame({"name": pool["reference"], "human_score": pool["ssim2"] / 100}).to_parquet(
        folder / "features.parquet"
    )
    nt.draw(
        folder / "encodes.parquet",
        output=folder / "manifest.csv",
        metrics={"ssim2": "higher"},
        preset="non-photo",
    )
