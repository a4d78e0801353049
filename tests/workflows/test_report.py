import json
import re

import numpy as np
import pytest
from builders import edit_settings, read_export
from scipy import stats

import noticeable as nt


def test_a_category_where_the_metric_is_backwards_is_called_inverted(study):
    nt.write_report(study)
    encodes = read_export(study, "conditions").dropna(subset="codec")
    place = encodes.groupby("reference")["ssimulacra2"].rank(pct=True)
    truth = encodes.assign(jnd=0.5 + 4 * np.where(encodes["category"] == "shapes", place, 1 - place))
    nt.simulate(study, answers=400, truth=truth)
    report = nt.write_report(study)
    rows = report.validation.query("metric == 'ssimulacra2' and scope == 'category'").set_index("group")
    assert rows.loc["shapes", "verdict"] == "inverted"
    assert rows.loc["texture", "corrected"] > 0.85
    assert rows.loc["shapes", ["srocc_high", "plcc_high"]].max() < -0.5
    assert rows.loc["texture", ["srocc_low", "plcc_low"]].min() > 0.5
    assert rows.loc["shapes", "srocc_synthetic"] > 0, "synthetic votes hide an inversion"
    assert report.summary[0].startswith("Simulated: SSIMULACRA 2")
    assert report.summary[0].endswith("is inverted on these shapes images.")
    assert "have 15 observers" in report.summary[-1]
    page = report.page.read_text(encoding="utf-8")
    assert page.count("The metric prefers") >= 2
    assert "noise alone makes a\nperfect metric look poor" in page


def test_the_validation_table_follows_from_the_other_exports(study, command):
    nt.simulate(study, answers=200)
    rows = json.loads(command("report", study, "--json")[1])
    found = {(row["scope"], row["group"]): row for row in rows if row["metric"] == "ssimulacra2"}
    table = read_export(study, "conditions").merge(read_export(study, "scale")).dropna(subset="codec")

    def srocc(rows):
        return -stats.spearmanr(rows["ssimulacra2"], rows["jnd"].round(6)).statistic

    each = {name: srocc(rows) for name, rows in table.groupby("reference")}
    assert found["pooled", "all"]["n"] == 48
    assert found["pooled", "all"]["srocc"] == pytest.approx(srocc(table))
    assert found["within", "all"]["srocc"] == pytest.approx(np.mean(list(each.values())))
    assert found["category", "shapes"]["srocc"] == pytest.approx(
        (each["shapes/one.png"] + each["shapes/two.png"]) / 2
    )
    assert {name: found["reference", name]["srocc"] for name in each} == pytest.approx(each)


@pytest.mark.parametrize("answers", [0, 1, 3, 14])
def test_a_report_can_be_made_at_any_moment(study, answers):
    if answers:
        nt.simulate(study, answers=answers)
    report = nt.write_report(study)
    assert set(report.validation["verdict"]) <= {"undecided"}
    unlinked = report.scale["status"] == "not connected"
    assert unlinked.sum() >= 48 - answers
    assert report.scale.loc[unlinked, ["jnd", "low", "high"]].isna().all(axis=None)
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", report.page.read_text(encoding="utf-8")))


def test_the_report_says_if_the_thresholds_moved_after_the_first_answer(study):
    edit_settings(study, "verdict", tracks_bottom=0.6)
    nt.simulate(study, answers=30)
    assert not any("thresholds" in sentence for sentence in nt.write_report(study).summary)
    edit_settings(study, "verdict", tracks_bottom=0.5)
    assert any("tracks_bottom from 0.6 to 0.5" in sentence for sentence in nt.write_report(study).summary)


def test_the_page_is_self_contained_and_escapes_text(study):
    edit_settings(study, None, title="<script>alert(1)</script>")
    nt.simulate(study, answers=100)
    page = nt.write_report(study).page.read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    sources = re.findall(r'src="(.{5})', page)
    assert len(sources) > 8
    assert set(sources) == {"data:"}


def test_prepare_simulate_and_report_on_real_images(data, tmp_path):
    prepared = nt.prepare(data / "images", tmp_path, crop=(256, 256))
    assert (len(prepared.table), prepared.notes) == (29, [])
    nt.simulate(tmp_path, answers=29 * 48)
    report = nt.write_report(tmp_path)
    categories = report.validation.query("metric == 'ssimulacra2' and scope == 'category'")
    assert len(categories) == 7
    assert (categories["srocc"] > 0.3).all()
    assert (report.scale["status"] == "ok").all()
