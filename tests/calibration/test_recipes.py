import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from calibration_accuracy import recipe_trials
from scipy import optimize, stats
from simulated_corpora import SHIFTS, corpus, k150k

from noticeable import InputError
from noticeable.calibration.curves import _rising
from noticeable.calibration.sources import Histogram, Sources, student_factor
from noticeable.calibration.values import KEYS, NOT_ZERO, OFFSET, SALIENCY, SINGLE_RUNG, WIDTH
from noticeable.workflows.calibrate import calibrate


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def written(result):
    return {name: [one.get(key) for key in KEYS] for name, one in result.document["recipes"].items()}


def test_k150k_statistics_give_the_recipes_that_vmaf_tune_ships(rng):
    result = calibrate(k150k(rng))
    assert written(result) == {
        "ugc": [1.5, 3.5, "default", False],
        "animation": [2.0, 1.75, "aggressive", True],
        "screen_content": [1.0, None, "very_aggressive", None],
        "live_action_hdr": [0.0, 1.4, None, None],
    }
    provenance = {name: one["_provenance"] for name, one in result.document["recipes"].items()}
    assert (provenance["ugc"]["source"], provenance["ugc"]["corpus_rows_used"]) == ("corpus", 148_543)
    width = provenance["ugc"]["keys"][WIDTH]
    assert (width["unclamped"], width["clamped"]) == (pytest.approx(39.05, abs=0.01), True)
    assert provenance["animation"]["anchor"] == "ugc"
    assert provenance["animation"]["adjustment"]["tight_interval_width_factor"] == 0.5
    assert result.document["metadata"]["ugc_baseline_mos"]["mean"] == 3.3273


def test_the_command_shows_caps_and_doubts(data, tmp_path, command):
    output = tmp_path / "recipes.json"
    code, out, _ = command("calibrate", data / "scores/k150k-first-200.csv", "-o", output)
    offset, width, saliency = out.splitlines()[1:4]
    assert code == 0
    assert ("+1.3 " in offset, NOT_ZERO in offset, "only the cap" in width, "neutral" in saliency) == (
        True,
    ) * 4
    text = output.read_text()
    assert text == json.dumps(json.loads(text), indent=2, sort_keys=True) + "\n"
    assert "only the cap" in output.with_suffix(".html").read_text(encoding="utf-8")


def test_youtube_categories_replace_the_proxies(data, command):
    path = data / "scores/youtube-ugc.csv"
    classes = ["Animation=animation", "HDR=live_action_hdr", "Lecture=screen_content", "ugc"]
    _, out, _ = command(
        "calibrate", path, "--column=mos=MOSFull", *(f"--class={one}" for one in classes), "--json"
    )
    rows = pd.DataFrame(json.loads(out)).set_index(["class", "key"])
    assert set(rows["evidence"]) == {"corpus"}
    scores = 20 * pd.read_csv(path).query("category == 'HDR'")["MOSFull"]
    first, third = np.quantile(scores, [0.25, 0.75], method="weibull")
    assert rows.loc["live_action_hdr", OFFSET]["unclamped"] == pytest.approx(
        (first + third) / 2 - scores.mean()
    )
    assert rows.loc["ugc", OFFSET]["rows"] == 1380 - 93 - 53 - 88


@pytest.mark.parametrize(("name", "sources"), [("avt-nvc.csv", 6), ("avt-hdr.csv", 5)])
def test_avt_tables_give_measured_widths_and_no_offset(data, name, sources):
    recipe = calibrate(data / "scores" / name).recipes["ugc"]
    width = recipe.values[WIDTH]
    assert (recipe.evidence, recipe.values[OFFSET].value, width.value) == ("measured", 0.0, 3.5)
    assert recipe.measured.sample.sources.count == sources
    assert 42 <= width.unclamped <= 49
    assert width.details["coverage"] < 0.2 < 0.7 < width.details["unclamped_coverage"]
    assert not width.details["guaranteed"]


def test_intervals_cover_in_simulation():
    trials = recipe_trials(40, 30)
    assert 0.90 <= trials["covered"].mean() <= 0.98
    assert 0.87 <= trials["width_coverage"].mean() <= 0.95


def test_a_large_corpus_recovers_its_shifts_and_its_predictors_width(rng):
    recipes = calibrate(corpus(rng, 5000)).recipes
    for name, shift in SHIFTS.items():
        assert recipes[name].values[OFFSET].unclamped == pytest.approx(shift, abs=0.25)
        assert recipes[name].values[WIDTH].value == pytest.approx(2 * 1.645 * np.hypot(0.6, 0.5), abs=0.08)
    assert recipes["ugc"].values[OFFSET].value == pytest.approx(-1.5, abs=0.25)


def test_an_offset_that_may_be_zero_is_written_as_zero(rng):
    offset = calibrate(corpus(rng, 10, shifts={"ugc": 0, "animation": 0})).recipes["ugc"].values[OFFSET]
    assert offset.unclamped != 0
    assert (offset.value, offset.caveats) == (0, (NOT_ZERO,))


def test_nothing_is_extrapolated_to_the_target(rng):
    table = corpus(rng, 100)
    assert calibrate(table[table["vmaf"] < 90]).recipes["animation"].values[OFFSET].value == 0
    short = table[(table["vmaf"] < 80) | (table["content_class"] != "animation")]
    offset = calibrate(short).recipes["animation"].values[OFFSET]
    assert offset.value == 0
    assert "a bound" in offset.caveats[-1]


def test_classes_of_separate_experiments_are_not_compared(rng):
    table = corpus(rng, 200, shifts={"animation": 4, "ugc": -4})
    apart = [rows for _, rows in table.groupby("content_class")]
    assert written(calibrate(apart))["animation"][0] == 0
    assert written(calibrate(table.assign(experiment=table["content_class"])))["animation"][0] == 0
    assert written(calibrate(apart, one_experiment=True))["animation"][0] == 2
    halves = [table.iloc[::2], table.iloc[1::2]]
    pd.testing.assert_frame_equal(calibrate(halves).table, calibrate(table).table)


def test_each_key_takes_its_own_best_evidence(rng):
    table = corpus(rng, 40).assign(width=1920, height=1080)
    table["saliency_gain"] = np.where(table["content_class"] == "animation", 0.5, np.nan)
    table.loc[table["content_class"] == "screen_content", "vmaf"] = np.nan
    recipes = calibrate(table).recipes
    evidence = {name: [value.evidence for value in one.values.values()] for name, one in recipes.items()}
    assert evidence == {
        "ugc": ["measured", "measured", "corpus", "corpus"],
        "animation": ["measured", "measured", "measured", "corpus"],
        "screen_content": ["corpus"] * 4,
        "live_action_hdr": ["proxy"] * 2,
    }
    assert recipes["animation"].values[SALIENCY].value == "very_aggressive"
    assert [recipes[name].values[SINGLE_RUNG].value for name in ("animation", "ugc")] == [True, False]


def test_thin_classes_and_a_corpus_without_ugc(rng):
    classes = ["animation"] * 29 + ["screen_content"] * 30 + ["sport"] * 3 + ["news"]
    result = calibrate(pd.DataFrame({"content_class": classes, "mos": rng.uniform(1, 5, 63)}))
    found = written(result)
    assert found["ugc"] == found["news"] == [0.0, 3.0, "default", False]
    assert found["animation"] == [2.0, 1.5, "aggressive", True]
    assert found["sport"][:2] == [0.0, 3.5]
    assert result.recipes["screen_content"].evidence == "corpus"


def test_recipes_wait_for_no_heavy_library(tmp_path, rng):
    corpus(rng, 10).to_csv(tmp_path / "corpus.csv")
    script = (
        "import sys; from noticeable.workflows.calibrate import calibrate;"
        "calibrate('corpus.csv', 'out.json');"
        "sys.exit(len({'scipy', 'matplotlib', 'numba'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"output": "recipes.csv"}, "End the name in .json"),
        ({"mos_range": "5"}, "the worst and the best"),
        ({"classes": {"Animaton": "animation"}}, "Did you mean 'animation'"),
        ({"columns": {"clas": "content_class"}}, "unknown column 'clas'"),
        ({"metrics": ["vmaf"]}, "--metric is only for a JND profile"),
        ({"target_vmaf": 930}, "up to 100"),
    ],
)
def test_bad_options_are_refused(rng, options, complaint):
    with pytest.raises(InputError, match=complaint):
        calibrate(corpus(rng, 2), **options)


def test_the_numerical_parts_agree_with_scipy_and_numpy(rng):
    for freedom in (1, 2.5, 29, 5000):
        expected = stats.t.ppf(0.975, freedom) / stats.norm.ppf(0.975)
        assert student_factor(0.975, freedom) == pytest.approx(expected, rel=1e-3)
    values, weights = rng.normal(size=(5, 16)), rng.uniform(0.1, 3, (5, 16))
    expected = [
        optimize.isotonic_regression(row, weights=own).x for row, own in zip(values, weights, strict=True)
    ]
    np.testing.assert_allclose(_rising(values, weights), expected)
    for scores, tolerance in ((rng.integers(20, size=9000) / 5, 0), (rng.normal(size=9000), 0.005)):
        sources = Sources(np.arange(9000) // 3, scores)
        mix = sources.resample(rng)[:1]
        drawn = np.sort(scores.repeat(mix[0, sources.block].astype(int)))
        found = Histogram(scores, sources).values_at(mix, np.array([[2000.5, 7000.5]]))
        np.testing.assert_allclose(found[0], drawn[[2000, 7000]], atol=tolerance)
