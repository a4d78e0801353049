import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_studies import aic3_study, exponential_ladders
from simulated_verdicts import TRUTHS, conditions_table, metric_with, run_study, true_within

import noticeable as nt


@pytest.fixture(scope="module")
def simulated():
    """A full-sized simulated study, with metrics of known worth."""
    rng = np.random.default_rng(0)
    table = conditions_table()
    table["true"] = TRUTHS["added"](table, rng)
    answers = run_study(table, rng)
    table["perfect"] = -np.exp(table["true"])
    table["fair"] = metric_with(table, 0.6, "outliers", rng)
    table["patchy"] = metric_with(table, 0.9, "noise", rng).mask(table["category"] == "c1", 4 - table["fair"])
    metrics = {"perfect": "higher", "level": "lower", "fair": "lower", "patchy": "lower"}
    return table, answers, nt.validate(table, metrics, answers=answers)


def row(result, metric, scope="within", group="all"):
    return result.table.set_index(["metric", "scope", "group"]).loc[metric, scope, group]


def test_a_perfect_metric_measures_its_ceiling_and_is_corrected_to_about_1(simulated):
    result = simulated[2]
    for scope in ("within", "pooled"):
        perfect = row(result, "perfect", scope)
        assert perfect["srocc"] == pytest.approx(perfect["ceiling"], abs=0.08)
        assert perfect["srocc"] < 0.85 < 0.93 < perfect["corrected"]
        assert perfect["verdict"] == "tracks"
    assert set(result.table.query("metric == 'perfect'")["verdict"]) == {"tracks", "undecided"}


@pytest.mark.parametrize("metric", ["level", "fair", "patchy"])
def test_corrected_finds_the_true_correlation(simulated, metric):
    table, _, result = simulated
    assert row(result, metric)["corrected"] == pytest.approx(
        true_within(table, table[metric]).mean(), abs=0.06
    )
    pooled = row(result, metric, "pooled")
    assert (
        pooled["corrected_low"]
        < stats.spearmanr(table[metric], table["true"]).statistic
        < pooled["corrected_high"]
    )


def test_the_verdicts(simulated):
    result = simulated[2]
    level = row(result, "level")
    assert level["corrected"] > 0.8
    assert level["srocc_synthetic"] > level["srocc"] + 0.1
    assert (
        level["cross_codec_agreement"]
        == level["cross_codec_baseline"]
        < row(result, "perfect")["cross_codec_agreement"]
    )
    assert level["reason"].startswith("no better than the level")
    assert "tracks" not in set(result.table.query("metric == 'level'")["verdict"])
    assert row(result, "fair")["verdict"] == "struggles"
    categories = result.rows("patchy", "category").set_index("group")
    assert categories.index[categories["verdict"] == "inverted"].tolist() == ["c1"]
    assert categories.loc["c1", ["srocc", "plcc"]].max() < 0
    width, these = (
        categories[f"corrected{part}_high"] - categories[f"corrected{part}_low"] for part in ("", "_these")
    )
    assert (width > these).all()
    pair = result.comparisons.set_index(["metric", "other"]).loc["perfect", "fair"]
    assert pair["within_low"] > 0
    assert max(pair["within_p"], pair["mrr_p"]) < 0.01


def test_ranks_row_order_and_sides_are_all_that_matter_and_missing_scores_are_counted(simulated):
    table, answers = (one[one["reference"] < "r08"] for one in simulated[:2])
    table = table.assign(fair=table["fair"].mask(table.index % 10 == 0))
    first = nt.validate(table, "fair:lower", answers=answers)
    turned = answers.rename(columns={"a": "b", "b": "a"}).replace({"better": {"a": "b", "b": "a"}})
    warped = (
        table.assign(fair=-np.arcsinh(table["fair"])).dropna(subset="category").sample(frac=1, random_state=0)
    )
    second = nt.validate(warped, "fair:higher", answers=turned.sample(frac=1, random_state=0))
    same = ["scope", "group", "n", "srocc", "corrected", "corrected_low", "ceiling", "agreement", "verdict"]
    pd.testing.assert_frame_equal(first.table[same], second.table[same])
    assert row(first, "fair", "pooled")[["n", "missing"]].tolist() == [86, 10]
    assert "fair has no score for 10 of 96 conditions" in first.notes[0]


def test_guessing_is_undecided_whatever_the_metric_does(simulated):
    table = simulated[0].query("reference < 'r14'")
    answers = run_study(table.iloc[:, :5].assign(true=0.0), np.random.default_rng(1))
    # A metric that is the exact opposite of the noise.
    unlucky = table.merge(nt.scale(answers).table[["reference", "condition", "jnd"]])
    result = nt.validate(unlucky, "jnd:higher", answers=answers).table
    assert result["srocc"].max() < -0.99
    assert set(result["verdict"] + ": " + result["reason"]) == {
        "undecided: the answers cannot be told from guessing"
    }


def test_a_finished_scale_gets_a_verdict_only_with_errors_or_if_declared_noise_free(simulated):
    table = simulated[0].assign(se=0.35)
    table["mos"] = np.random.default_rng(2).normal(5 - 0.5 * table["true"], table["se"])
    bare = row(nt.validate(table.drop(columns="se"), "perfect:higher", human="mos:higher"), "perfect")
    assert np.isnan(bare["corrected"])
    assert "not declared noise-free" in bare["reason"]
    corrected = row(nt.validate(table, "perfect:higher", human={"mos": "higher"}), "perfect")
    assert corrected["srocc"] == bare["srocc"] < 0.8
    assert (corrected["corrected"] > 0.94, corrected["verdict"]) == (True, "tracks")
    exact = nt.validate(table, ["fair:lower", "level:lower"], human="true:lower", noise_free=True)
    assert row(exact, "fair")["corrected"] == pytest.approx(true_within(table, table["fair"]).mean())
    assert [row(exact, metric)["verdict"] for metric in ("fair", "level")] == ["struggles", "undecided"]


def test_rows_without_references_are_independent(simulated):
    table = simulated[0][["fair", "true"]][:300]
    (pooled,) = nt.validate(table, "fair:lower", human="true:lower").table.to_dict("records")
    ends = np.arctanh([pooled["srocc_low"], pooled["srocc_high"]]) - np.arctanh(pooled["srocc"])
    assert ends == pytest.approx([-1.96 / np.sqrt(297), 1.96 / np.sqrt(297)], abs=1e-4)


def test_scales_without_originals_are_not_pooled(simulated):
    table, answers = (one[one["reference"] < "r06"] for one in simulated[:2])
    result = nt.validate(
        table, "perfect:higher", answers=answers.query("a != 'original' and b != 'original'")
    )
    assert not {"pooled", "codec", "range"} & set(result.table["scope"])
    assert row(result, "perfect")["corrected"] > 0.7


def test_plain_and_boosted_answers_are_joined():
    truth = exponential_ladders(np.random.default_rng(0))
    result = nt.validate(
        truth, ["true:lower", "bpp:lower"], answers=aic3_study(truth, np.random.default_rng(0))
    )
    assert row(result, "true", "pooled")["corrected"] > 0.97
    assert row(result, "bpp")["verdict"] == "inverted"


def test_the_published_figures_of_aic_hdr2025(data, tmp_path, command):
    metrics = [
        "--metric",
        "HDR-VDP-2:higher",
        "--metric",
        "ssimulacra2",
        "--metric",
        "Butteraugli-pnorm:higher",
    ]
    table = data / "scores/aic-hdr2025-metrics.csv"
    code, out, _ = command(
        "validate", table, *metrics, "--human", "jnd:lower", "--json", "-o", tmp_path / "v.tsv"
    )
    assert code == 0
    rows = pd.DataFrame(json.loads(out))
    pooled = rows.query("scope == 'pooled'").set_index("metric")
    assert pooled.loc["HDR-VDP-2", ["srocc", "plcc", "pearson"]].tolist() == pytest.approx(
        [0.946, 0.936, 0.916], abs=0.001
    )
    assert pooled.loc["ssimulacra2", ["srocc", "plcc"]].tolist() == pytest.approx([0.895, 0.906], abs=0.001)
    assert pooled.loc["Butteraugli-pnorm", ["srocc", "plcc"]].max() < -0.7
    sizes = rows.query("metric == 'HDR-VDP-2'").groupby("scope")["n"].apply(list)
    assert (sizes["reference"], sizes["codec"], sum(sizes["range"])) == ([20] * 5, [25] * 4, 100)
    assert len(pd.read_csv(tmp_path / "v.comparisons.tsv", sep="\t")) == 3
    assert "Meng–Rosenthal–Rubin" in (tmp_path / "v.html").read_text(encoding="utf-8")


def test_the_command_takes_several_files_of_answers_and_maps_both_tables_headers(
    simulated, tmp_path, command, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    table, answers = (one[one["reference"] < "r05"] for one in simulated[:2])
    table.rename(columns={"reference": "image", "category": "kind of image"}).to_csv("table.csv")
    answers = answers.rename(columns={"a": "left"}).assign(simulated=True)
    answers[::2].to_csv("one.csv")
    answers[1::2].to_parquet("two.parquet")
    columns = ["--column", "reference=image", "--column", "a=left", "--column", "category=kind of image"]
    code, out, err = command(
        "validate",
        "table.csv",
        "--metric",
        "fair:lower",
        "--answers",
        "one.csv",
        "two.parquet",
        *columns,
        "--json",
    )
    assert code == 0
    expected = nt.validate(table, "fair:lower", answers=answers.rename(columns={"left": "a"})).table
    assert [one["corrected"] for one in json.loads(out)] == pytest.approx(expected["corrected"], nan_ok=True)
    assert "These answers are simulated." in err
    assert "Simulated answers." in (tmp_path / "validation.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("metrics", "options", "complaint"),
    [
        ("fair", {"human": "true:lower"}, "--metric fair:higher or --metric fair:lower"),
        ("fair:lower", {"human": "true"}, "--human true:higher"),
        ("fare:lower", {"human": "true:lower"}, "Did you mean 'fair'"),
        ("codec:lower", {"human": "true:lower"}, "codec 'w' is not a number"),
        ("fair:lower", {}, "give either --answers"),
        ("fair:lower", {"human": "true:lower", "thresholds": {"estimate": 0.5}}, "must rise"),
    ],
)
def test_what_cannot_be_validated_is_refused(simulated, metrics, options, complaint):
    with pytest.raises(nt.InputError, match=complaint):
        nt.validate(simulated[0], metrics, **options)


def test_our_own_scale_as_a_finished_one_is_corrected_rightly_or_not_at_all(simulated):
    table, answers, _ = simulated
    scaled = nt.scale(answers).table.merge(table[["reference", "condition", "fair"]])
    found = row(nt.validate(scaled, "fair:lower", human="jnd:lower"), "fair")
    assert found["corrected"] == pytest.approx(true_within(table, table["fair"]).mean(), abs=0.06)
    withheld = nt.validate(scaled.drop(columns="scatter"), "fair:lower", human="jnd:lower")
    assert withheld.table["corrected"].isna().all()
    assert "Give --answers instead" in withheld.notes[0]


def test_a_metric_is_not_let_off_where_it_is_blind_or_where_levels_are_not_given(simulated):
    table = simulated[0].assign(blind=lambda rows: rows["true"].where(rows["reference"] < "r10", 0))
    table = table.assign(setting=table["level"], condition=table["condition"] + "q").drop(columns="level")
    result = nt.validate(
        table, ["blind:lower", "setting:lower", "true:lower"], human="true:lower", noise_free=True
    )
    assert row(result, "blind")["srocc"] == pytest.approx(0.2)
    verdicts = [row(result, metric)["verdict"] for metric in ("blind", "setting", "true")]
    assert verdicts == ["collapsed", "undecided", "tracks"]


def test_counted_answers_equal_repeated_ones(simulated):
    table, answers = (one[one["reference"] < "r03"] for one in simulated[:2])
    counted, repeated = answers.assign(weight=3), pd.concat([answers] * 3)
    one, other = (nt.validate(table, "fair:lower", answers=some).table for some in (counted, repeated))
    pd.testing.assert_frame_equal(one, other)


def test_originals_and_categories_in_other_peoples_tables(simulated):
    table = simulated[0].drop(columns="condition")[:60]
    originals = table.drop_duplicates("reference").assign(codec="Reference", level=0, true=0.0, fair=-9.0)
    result = nt.validate(pd.concat([originals, table]), "fair:lower", human="true:lower")
    assert row(result, "fair", "pooled")["n"] == 60
    with pytest.raises(nt.InputError, match=r"row 4.*category 'x' differs"):
        nt.validate(table.assign(category=table["codec"]), "fair:lower", human="true:lower")
