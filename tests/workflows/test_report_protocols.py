"""The report and the exports of each protocol."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from builders import edit_settings, picture, read_export, save_picture

import noticeable as nt
from noticeable.sampling.simulated import IMPAIRMENT_JND, IMPAIRMENT_NOISE_JND
from noticeable.workflows.simulate import clear_simulation

KEY = ["reference", "condition"]


def settings(protocol, mode="solo", more=""):
    levels = range(95, 4, -6) if protocol == "staircase" else (85, 60, 35, 15)
    return (
        f'protocol = "{protocol}"\nmode = "{mode}"\nmetrics = ["ssimulacra2"]\n'
        f'[levels]\nby = "quality"\ncodecs = {{jpeg = {[*levels]}, webp = {[*levels]}}}\n{more}'
    )


def words(report):
    page = re.sub(r'"data:[^"]*"|<style>.*?</style>', "", report.page.read_text(encoding="utf-8"), flags=re.S)
    assert not re.search(r"\b(nan|None|inf)\b|&lt;NA&gt;", page)
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def assert_same_scale(found, report, columns):
    both = report.scale.dropna(subset=columns[0]).merge(found, on=KEY, how="left", suffixes=("", "_read"))
    assert len(both) > 30
    for name in columns:
        assert both[f"{name}_read"].to_numpy() == pytest.approx(both[name].to_numpy(), abs=1e-4)


def assert_same_verdicts(folder, report):
    found = nt.validate(folder / "conditions.tsv", "ssimulacra2", answers=folder / "responses.tsv").table
    assert list(found["verdict"]) == list(report.validation["verdict"])
    assert found["corrected"].to_numpy() == pytest.approx(
        report.validation["corrected"], abs=0.01, nan_ok=True
    )


@pytest.mark.parametrize(
    ("protocol", "mode"), [("aic3", "solo"), ("rating", "crowd"), ("staircase", "crowd")]
)
def test_a_report_can_be_made_from_the_first_answers(study_with, protocol, mode):
    study = study_with(settings(protocol, mode))
    assert words(nt.write_report(study)).count(" yet.") == 1
    assert read_export(study, "unified").empty
    for answers in (1, 12):
        nt.simulate(study, answers=answers)
        report = nt.write_report(study)
        assert set(report.validation["verdict"]) <= {"undecided"}
        assert "Simulated answers." in words(report)


def test_a_crowds_triplets_give_the_true_scale_and_every_export_reads_back(study_with):
    study = study_with(settings("aic3", "crowd"))
    truth = nt.simulate(study, answers=5000, careless=0.2)
    report, folder = nt.write_report(study), study / "report"
    both = report.scale.merge(truth, on=KEY, suffixes=("", "_true"))
    assert np.corrcoef(both["jnd"], both["jnd_true"])[0, 1] > 0.95
    batches, page = read_export(study, "batches"), words(report)
    assert f"and {(batches['weight'] > 0).sum()} of those count" in page
    for expected in (
        "resampled observers",
        "failed traps",
        "Model checks",
        "Laboratories: no clear difference",
        "WCAG 2.3.1",
        "peak=1000",
    ):
        assert expected in page

    for name in ("responses.tsv", "aic3.csv"):
        fit = nt.scale(nt.read_answers(folder / name), folder / "conditions.tsv", lapses=True)
        assert fit.simulated
        assert_same_scale(fit.table, report, ["jnd", "low", "high"])
    assert_same_verdicts(folder, report)
    for name in ("validation", "scale", "conditions", "responses", "pareto", "unified", "batches", "checks"):
        assert set(read_export(study, name)["simulated"]) == {True}

    triplets = pd.read_csv(folder / "aic3.csv").query("is_trap == 1 and weight > 0")
    assert ((triplets["response"] == "left") == (triplets["dlevel_left"] > 0)).mean() > 0.85
    pareto = read_export(study, "pareto").merge(
        read_export(study, "conditions").merge(report.scale[[*KEY, "jnd"]]),
        left_on=["image_id", "bytes", "target_zq"],
        right_on=["reference", "bytes", "setting"],
    )
    assert len(pareto) == 32
    assert pareto["quality"].to_numpy() == pytest.approx(100 - 10 * np.log(3) * pareto["jnd"], abs=0.006)
    assert (pareto["quality_lo"] < pareto["quality_hi"]).all()
    assert "jpeg.q85" in set(pareto["config_name"])


@pytest.mark.usefixtures("without_verdicts")
def test_answers_that_do_not_count_move_nothing(study_with):
    study = study_with(settings("aic3", "crowd", "[aic3]\nboosted = false"))
    nt.simulate(study, answers=900, careless=0.3)
    with closing(sqlite3.connect(study / "study.db")) as database, database:
        database.execute("UPDATE answers SET better = NULL, fault = 'no answer' WHERE number % 29 = 0")
        database.execute("UPDATE answers SET fault = 'hidden tab' WHERE number % 31 = 0")
    before = nt.write_report(study)
    responses = read_export(study, "responses")
    idle = {
        "dropped": responses["weight"] == 0,
        "fault": responses["fault"] == "hidden tab",
        "qualifier": responses["stage"] == "qualifier",
        "bias": responses["kind"] == "bias",
    }
    assert all(rows.any() for rows in idle.values())
    assert "marked “no answer”" in words(before)
    standing = responses[~pd.concat(idle, axis=1).any(axis=1) & (responses["better"] != "skip")]
    assert standing["weight"].nunique() > 1
    fit = nt.scale(standing[["reference", "a", "b", "better", "observer", "weight"]], resamples=0)
    assert_same_scale(fit.table, before, ["jnd"])
    assert_same_scale(nt.scale(study / "report" / "aic3.csv", resamples=0).table, before, ["jnd"])


def test_boosted_answers_alone_never_pass_for_plain_jnd(study_with):
    study = study_with(settings("aic3", more='[aic3]\nplain = false\ndesign = "adaptive"'))
    nt.simulate(study, answers=120)
    report = nt.write_report(study)
    assert report.scale["jnd"].isna().all()
    assert report.scale["boosted_jnd"].max() > 3
    assert read_export(study, "pareto").empty
    assert "every distance here is in boosted JND" in words(report)


def test_adaptive_triplets_from_a_manifest_without_bitrates(tmp_path):
    rows = []
    for reference in range(2):
        for codec, level in [("", 0), *((codec, level) for codec in "xy" for level in (1, 2, 3))]:
            name = f"{codec}_{level}" if level else "original"
            noise = np.random.default_rng([level, len(rows)]).integers(-4 * level, 4 * level + 1, (72, 96, 1))
            save_picture(tmp_path / f"{reference}{name}.png", np.uint8(picture(reference) + noise))
            rows.append((reference, name, codec, level or None, f"{reference}{name}.png"))
    pd.DataFrame(rows, columns=[*KEY, "codec", "level", "path"]).to_csv(
        tmp_path / "manifest.csv", index=False
    )
    study = tmp_path / "study"
    study.mkdir()
    (study / "study.toml").write_text(
        'protocol = "aic3"\nmetrics = ["ssimulacra2"]\n[aic3]\ndesign = "adaptive"'
    )
    nt.prepare(tmp_path / "manifest.csv", study)
    nt.simulate(study, answers=192)
    report = nt.write_report(study)
    assert "Rate and distortion" in words(report)
    for name in ("responses.tsv", "aic3.csv"):
        found = nt.scale(study / "report" / name, resamples=0, lapses=True)
        assert found.model == "aic3"
        assert found.table["jnd"].to_numpy() == pytest.approx(report.scale["jnd"].to_numpy(), abs=1e-4)


def test_ratings_are_scaled_and_validated_with_their_errors(study_with):
    study = study_with(settings("rating", "crowd"))
    # Where the truth runs backwards, a careful observer would fail these.
    edit_settings(study, "questions", trap_every=0)
    edit_settings(study, "crowd", qualifier_trials=0)
    nt.write_report(study)
    encodes = read_export(study, "conditions").dropna(subset="codec")
    place = encodes.groupby("reference")["ssimulacra2"].rank(pct=True)
    truth = encodes.assign(jnd=3 * np.where(encodes["category"] == "shapes", place, 1 - place))
    nt.simulate(study, answers=700, truth=truth, careless=0.1)
    report, folder = nt.write_report(study), study / "report"
    rows = report.validation.query("scope == 'category'").set_index("group")
    assert rows.loc["shapes", "verdict"] == "inverted"
    assert rows.loc["texture", "corrected_low"] > 0.8
    assert "jnd" not in report.scale
    assert "observers prefer" in words(report)
    assert_same_scale(nt.scale(folder / "responses.tsv").table, report, ["mos", "low", "high"])
    assert_same_verdicts(folder, report)
    unified = read_export(study, "unified")
    assert (unified["n_pairs"] == 0).all()
    assert unified["quality_unified"].between(30, 100).all()
    assert read_export(study, "pareto").empty


def test_random_ratings_blame_no_metric():
    rng = np.random.default_rng(0)
    conditions = pd.DataFrame(
        [(r, c, rng.random()) for r in range(20) for c in range(10)], columns=[*KEY, "m"]
    )
    ratings = conditions[KEY].merge(pd.DataFrame({"observer": range(8)}), how="cross")
    table = nt.validate(conditions, "m:higher", answers=ratings.assign(rating=rng.integers(1, 6, 1600))).table
    assert set(table["reason"]) == {"the answers cannot be told from guessing"}


def test_staircases_find_their_thresholds_and_say_where_the_ladder_ends(study_with):
    study = study_with(settings("staircase", "crowd"))
    nt.write_report(study)
    encodes = read_export(study, "conditions").dropna(subset="codec")
    # WebP's ladder ends long before anyone hates it.
    truth = encodes.assign(jnd=encodes["level"] * np.where(encodes["codec"] == "jpeg", 0.2, 0.075))
    nt.simulate(study, answers=1500, truth=truth)
    report = nt.write_report(study)
    found = read_export(study, "codec-thresholds").query("by == 'all'").set_index(["codec", "threshold"])
    # Three down and one up settle where 20.6% of the answers reach the threshold; two down, 29.3%.
    true_levels = (np.array(IMPAIRMENT_JND) + IMPAIRMENT_NOISE_JND * np.array([-0.82, -0.545, 0])) / 0.2
    jpeg = found.loc["jpeg"]
    assert jpeg["level"].to_numpy() == pytest.approx(true_levels, abs=0.7)
    assert ((jpeg["level_low"] < jpeg["level"]) & (jpeg["level"] < jpeg["level_high"])).all()
    assert jpeg["setting"].to_numpy() == pytest.approx(101 - 6 * jpeg["level"])
    hate = found.loc["webp"].loc["hate"]
    assert hate["status"] == "beyond the worst level"
    assert np.isnan(hate["setting"])
    assert hate["beyond_worst"] > hate["runs"] / 2
    assert "beyond the worst level" in words(report)
    ladders = read_export(study, "thresholds")
    assert len(ladders) == 8
    assert ladders["q_hate"].isna().equals(ladders["hate_status"] != "found")
    assert (ladders.query("codec == 'jpeg'").eval("q_notice > q_dislike > q_hate")).all()
    assert_same_scale(nt.scale(study / "report" / "responses.tsv").table, report, ["mos", "low", "high"])


def test_anchors_hold_the_scale_and_an_earlier_runs_tables_go(study_with):
    study = study_with(settings("pair", "crowd"))
    anchor = {"reference": "shapes/one.png", "condition": "jpeg_2", "jnd": 1.75}
    edit_settings(study, "crowd", anchors=[anchor])
    nt.simulate(study, answers=400)
    report, folder = nt.write_report(study), study / "report"
    assert report.scale.set_index(KEY)["jnd"]["shapes/one.png", "jpeg_2"] == 1.75
    assert_same_scale(
        nt.scale(folder / "responses.tsv", anchors=folder / "anchors.tsv").table, report, ["jnd"]
    )
    edit_settings(study, "crowd", anchors=[])
    clear_simulation(study)
    nt.write_report(study)
    assert not (folder / "anchors.tsv").exists()
    assert all(read_export(study, name).empty for name in ("responses", "pareto", "batches"))


def test_an_hdr_report_has_one_table_of_its_metrics_and_says_what_it_tone_mapped(study_with, hdr_images):
    study = study_with(
        '[levels]\nby = "quality"\ncodecs = {avif = [80, 50, 20], jxl = [80, 50, 20]}', hdr=True
    )
    edit_settings(study, None, metrics=["ssimulacra2", "psnr-y@pq", "ssim@pu21"])
    nt.prepare(hdr_images, study)
    nt.write_report(study)
    encodes = read_export(study, "conditions").dropna(subset="codec")
    nt.simulate(study, answers=100, truth=encodes.assign(jnd=4 - encodes["level"]))
    report = nt.write_report(study)
    page = words(report)
    assert "Overall Per codec, SROCC Per source, SROCC SROCC PLCC SROCC PLCC avif jxl one.png two.png" in page
    rows = report.validation.query("metric == 'ssim@pu21' and scope in ('codec', 'reference')")
    assert " ".join(f"{value:.2f}".replace("-", "−") for value in rows["srocc"]) in page
    assert "These pictures are tone-mapped" in page


def test_an_infinite_score_keeps_its_rank():
    table = pd.DataFrame({"reference": "r", "condition": ["original", *"abcdefg"], "jnd": range(8)})
    table["psnr"] = [np.inf, np.inf, 50, 44, 40, 37, 35, 30]
    result = nt.validate(table, "psnr:higher", human="jnd:lower", noise_free=True)
    assert result.table.loc[0, ["n", "srocc"]].tolist() == pytest.approx([7, 1])
    assert result.table.loc[0, "plcc"] > 0.9
    assert any("infinite for 1 encodes" in note for note in result.notes)
