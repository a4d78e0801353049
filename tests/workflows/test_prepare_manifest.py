"""Studies of other people's encodes and scores."""

import hashlib
import shutil

import numpy as np
import pandas as pd
import pytest
from builders import edit_settings, hdr_picture, picture, read_export, save_picture
from PIL import Image

import noticeable as nt
from noticeable.tables.write import write_table


@pytest.fixture(scope="module")
def _pool(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("pool"), []
    for seed, name in enumerate(["007", "NA", "=1+1"]):
        save_picture(
            original := folder / f"{seed}.png", pixels := picture(seed, 700 if seed == 0 else 96, 72)
        )
        rows.append({"reference": name, "condition": "original", "path": original.name, "category": "drawn"})
        for codec, quality in [(codec, quality) for codec in ("jpeg", "webp") for quality in (8, 30, 92)]:
            Image.fromarray(pixels).save(
                path := folder / f"{seed}-{quality}.{codec}", quality=quality, subsampling=0
            )
            facts = {
                "condition": f"{codec}-q{quality}",
                "path": path.name,
                "codec": codec,
                "setting": f"q{quality}",
            }
            # A port, which is off by a point or two, and divides by 100.
            score = (nt.score(original, path) + quality % 3) / 100
            rows.append({"reference": name, **facts, "ssim2": score, "loss": 1 / quality})
    return folder, pd.DataFrame(rows)


@pytest.fixture
def pool(_pool, tmp_path):
    """Writes the manifest, or a changed one, beside the files."""
    folder = shutil.copytree(_pool[0], tmp_path / "pool")

    def write(table=_pool[1], name="manifest.csv"):
        write_table(table, folder / name)
        return folder / name

    write.table, write.folder = _pool[1].copy(), folder
    return write


def conditions_of(study):
    nt.write_report(study)
    return pd.read_csv(
        study / "report/conditions.tsv",
        sep="\t",
        dtype={"reference": str},
        keep_default_na=False,
        na_values=[""],
    )


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_the_study_uses_those_encodes_and_those_scores(pool, tmp_path, command, kind):
    options = ["--metric", "ssim2:higher", "--factor", "ssim2=100", "--metric", "loss:lower"]
    code, _, err = command("prepare", pool(name=f"manifest.{kind}"), study := tmp_path / "study", *options)
    assert code == 0
    assert "`ssim2` follows SSIMULACRA 2 in 100.0%" in err
    nt.simulate(study, answers=60)
    rows = conditions_of(study).query("reference == '007'").set_index("condition")
    given = pool.table.query("reference == '007'").set_index("condition").loc[rows.index]
    assert rows["ssim2"].to_numpy() == pytest.approx(100 * given["ssim2"].to_numpy(), nan_ok=True)
    assert set(read_export(study, "validation")["metric"]) >= {"ssim2", "loss"}
    assert "ssimulacra2" not in set(read_export(study, "validation")["metric"])
    row = rows.loc["jpeg-q30"]
    assert (row["level"], row["setting"], row["width"]) == (2, "q30", 700)
    assert row["bpp"] == pytest.approx(8 * (pool.folder / "0-30.jpeg").stat().st_size / (700 * 72))
    assert np.array_equal(Image.open(study / "report" / row["path"]), Image.open(pool.folder / "0-30.jpeg"))


def test_a_column_with_a_metrics_name_is_kept_as_it_is(pool, tmp_path):
    nt.prepare(pool(pool.table.rename(columns={"ssim2": "ssimulacra2"})), tmp_path / "study")
    assert sorted(conditions_of(tmp_path / "study")["ssimulacra2"].dropna()) == sorted(
        pool.table["ssim2"].dropna()
    )


@pytest.mark.parametrize("fault", ["shuffled", "one reference", "direction"])
def test_a_wrong_join_stops_the_study(pool, tmp_path, command, fault):
    table = pool.table
    nt.prepare(pool(table[table["reference"] != "NA"]), tmp_path / "study", metrics=["ssim2:higher"])
    rows = table["ssim2"].notna() & ((table["reference"] == "NA") | (fault != "one reference"))
    if fault != "direction":
        table.loc[rows, "ssim2"] = np.roll(table.loc[rows, "ssim2"], 1)
    way = "lower" if fault == "direction" else "higher"
    code, _, err = command("prepare", pool(table), tmp_path / "study", "--metric", f"ssim2:{way}")
    assert code == 2
    assert "`ssim2` does not follow SSIMULACRA 2" in err
    assert (
        "not every image has a ssim2 score that passed"
        in command("simulate", tmp_path / "study", "--answers", 1)[2]
    )


@pytest.mark.parametrize(
    ("change", "options", "complaint"),
    [
        (lambda table: table.iloc[1:], [], "has no row for its condition `original`"),
        (lambda table: table.replace("1-30.webp", "absent.webp"), [], "absent.webp"),
        (lambda table: table.replace("1-30.webp", "0-30.webp"), [], "0-30.webp: the sizes differ"),
        (lambda table: table.assign(sha256="0" * 64), [], "sha256"),
        (lambda table: table.assign(level=0.5), [], "not a whole number from 1"),
        (lambda table: table.assign(level=[None, 1, 2, 3, 3, 2, 1] * 3), [], "levels of jpeg look better"),
        (lambda table: table.replace("2.png", "1.png"), [], "have the same original"),
        (lambda table: table, ["--metric", "loss"], "which way 'loss' is better"),
        (lambda table: table, ["--metric", "lost:lower"], "lost"),
        (lambda table: table, ["--crop", "64x64"], "shown whole"),
        (lambda table: table.drop(columns="codec"), ["--protocol", "aic3"], "no codec or no level"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause(pool, tmp_path, command, change, options, complaint):
    code, _, err = command("prepare", pool(change(pool.table)), tmp_path / "study", *options)
    assert code == 2
    assert complaint in err


@pytest.mark.usefixtures("without_verdicts")
def test_with_answers_new_scores_are_taken_and_new_pictures_are_not(pool, tmp_path):
    nt.prepare(pool(pool.table.drop(columns="codec")), study := tmp_path / "study", metrics=["loss:lower"])
    nt.simulate(study, answers=30)
    nt.prepare(pool(pool.table.drop(columns="codec").assign(loss=pool.table["loss"] * 3)), study)
    assert conditions_of(study)["loss"].max() == 3 / 8
    edit_settings(study, "supplied", loss={"better": "lower", "factor": 8})
    assert conditions_of(study)["loss"].max() == 3
    shutil.copy(pool.folder / "1-92.jpeg", pool.folder / "1-8.jpeg")
    with pytest.raises(nt.InputError, match="NA: its files or rows changed after it was judged"):
        nt.prepare(pool(pool.table.drop(columns="codec")), study)


def test_the_same_rows_in_another_format_change_nothing(pool, tmp_path):
    table = pool.table.assign(setting=pool.table["setting"].str[1:].astype(float)).iloc[:15]
    prepared = nt.prepare(pool(table, "manifest.parquet"), tmp_path / "study")
    assert prepared.table.set_index("reference").loc["=1+1", "note"].startswith("no encode is listed")
    table.to_csv(pool.folder / "manifest.csv", index=False, float_format="%.1f")
    stages = set()
    nt.prepare(pool.folder / "manifest.csv", tmp_path / "study", on_progress=lambda *at: stages.add(at[0]))
    assert stages == {"Reading"}


def test_a_lossless_copy_of_a_decode_has_no_bitrate(pool, tmp_path):
    Image.open(pool.folder / "1-30.jpeg").save(pool.folder / "copy.webp", lossless=True)
    nt.prepare(pool(pool.table.replace("1-30.jpeg", "copy.webp")), tmp_path / "study")
    ladder = conditions_of(tmp_path / "study").query("reference == 'NA' and codec == 'jpeg'")
    assert (ladder["bpp"].isna().sum(), ladder["level"].isna().sum()) == (1, 3)


def test_ready_made_pq_images_stay_bit_exact(tmp_path):
    original = hdr_picture(0)
    decoded = type(original)(original.pixels ^ np.uint16(0x0181), original.colour)
    for name, image in (("original", original), ("ai_1", decoded)):
        nt.write_image(image, tmp_path / f"{name}.png")
    (tmp_path / "m.csv").write_text("reference,condition,path\nr,original,original.png\nr,ai_1,ai_1.png\n")
    nt.prepare(tmp_path / "m.csv", tmp_path / "study", metrics=["psnr-y@pq"])
    row = conditions_of(tmp_path / "study").iloc[1]
    assert np.array_equal(nt.read_image(tmp_path / "study/report" / row["path"]).pixels, decoded.pixels)
    assert np.isnan(row["bpp"])


def test_remote_files_are_retried_verified_and_fetched_once(pool, tmp_path, https, s3):
    table, contents = pool.table, [(pool.folder / path).read_bytes() for path in pool.table["path"]]
    servers = [https, s3] * len(table)
    addresses = [server.put(*file) for server, *file in zip(servers, table["path"], contents, strict=False)]
    remote = table.assign(
        path=addresses, sha256=[hashlib.sha256(content).hexdigest() for content in contents]
    )
    https.faults["0-30.jpeg"] = ["drop", "garble"]
    for name, manifest in (("local", table), ("remote", remote)):
        nt.prepare(pool(manifest), tmp_path / name)
    assert conditions_of(tmp_path / "remote").equals(conditions_of(tmp_path / "local"))
    downloads = str(https.downloads)
    nt.prepare(pool(remote), tmp_path / "again")
    assert str(https.downloads) == downloads


def test_a_cluster_that_loses_a_worker_makes_the_same_study(images, study, tmp_path, cluster):
    def kill(stage, done, total):
        if (stage, done) == ("Encoding", 3):
            cluster.workers[0].kill()

    nt.prepare(images, tmp_path / "far", cluster=cluster.address, on_progress=kill)
    assert conditions_of(tmp_path / "far").equals(conditions_of(study))

    # A crash costs no worker, and names its image.
    (tmp_path / "crash").mkdir()
    (tmp_path / "crash/study.toml").write_text(
        '[levels.codecs]\nfatal = [1]\n[encoders.fatal]\ndecode = ["cp", "{input}", "{output}"]\n'
        'encode = ["sh", "-c", "kill -KILL $PPID", "{input}", "{output}", "{quality}"]\n'
    )
    save_picture(tmp_path / "one/only.png", picture(0))
    with pytest.raises(nt.InputError, match=r"^only\.png: the work on it crashed \(SIGKILL\)"):
        nt.prepare(tmp_path / "one", tmp_path / "crash", cluster=cluster.address)
    assert cluster.workers[1].poll() is None
