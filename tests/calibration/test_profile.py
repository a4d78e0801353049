import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from calibration_accuracy import held_out_jnd, profile_trials
from calibration_studies import curves_from_answers
from PIL import Image as Pillow
from simulated_corpora import judged
from simulated_studies import aic3_study, exponential_ladders, ladder_study

import noticeable as nt
from noticeable import InputError
from noticeable.calibration.judged import Judged
from noticeable.calibration.profile import read_profile
from noticeable.workflows.calibrate import calibrate

SLOPES = {"photo": 0.04, "line art": 0.1, "pixel art": -0.05, "text": 1e-9}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    table = judged(np.random.default_rng(0), 8, SLOPES, between=0.1)
    table = table.assign(distance=100 - table["ssimulacra2"]).rename(columns={"ssimulacra2": "SSIMULACRA 2"})
    path = tmp_path_factory.mktemp("profile") / "profile.json"
    calibrate(table, path, metrics=["SSIMULACRA 2:higher", "distance:lower"])
    return path


def test_it_says_which_score_is_one_jnd_in_each_category(path):
    profile = read_profile(path)
    assert (profile.metrics, profile.simulated, profile.hdr) == (["ssimulacra2", "distance"], False, None)
    for category, truth in (("photo", 75), ("line art", 90)):
        curve = profile.curve(None, category)
        score, distance = curve.score(1), profile.curve("distance", category).score(1)
        assert score.value == pytest.approx(truth, abs=2)
        assert score.low < truth < score.high
        assert (distance.low, distance.value) == pytest.approx(
            (100 - score.high, 100 - score.value), abs=0.01
        )
        assert curve.jnd(score.value).value == pytest.approx(1)
        assert (curve.jnd(score.high).high, curve.jnd(score.low).low) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    ("category", "reason"),
    [
        ("pixel art", "inverted"),
        ("text", "collapsed"),
        ("photos", "Did you mean 'photo'"),
        (None, "pool over pixel art, text.*line art, photo"),
    ],
)
def test_a_failing_or_unknown_category_has_no_mapping(path, category, reason):
    with pytest.raises(InputError, match=reason):
        read_profile(path).curve("ssimulacra2", category)


def test_nothing_is_extrapolated(path):
    curve = read_profile(path).curve(None, "photo")
    better, worse, far = curve.jnd(99), curve.jnd(-np.inf), curve.score(9)
    assert better.value is worse.value is worse.high is far.value is None
    assert better.low == 0 < better.high < 1 < worse.low
    assert all("outside" in one.outside for one in (better, worse, far))
    assert curve.jnd(80).outside is None


def test_exact_scores_are_not_pulled_together():
    table = judged(np.random.default_rng(0), 3, {"photo": 0.04, "text": 0.1}, between=0, noise=0)
    found = calibrate(table).table.query("jnd == 1").set_index("category")["score"]
    assert found[["photo", "text"]].tolist() == pytest.approx([75, 90], abs=0.1)


def test_the_band_covers_new_references(data):
    assert 0.86 <= profile_trials(30, 7)[0] <= 0.95
    table = pd.read_csv(data / "scores/aic-hdr2025-metrics.csv").rename(columns={"source": "reference"})
    table["category"] = ""
    folds = [held_out_jnd(table.drop(new.index), new, "HDR-VDP-2") for _, new in table.groupby("reference")]
    assert 0.8 <= np.vstack(folds)[:, 0].mean() <= 0.97


def test_a_simulated_study_says_so(study, tmp_path, command):
    output = tmp_path / "profile.json"
    code, _, error = command("calibrate", study, "-o", output)
    assert (code, "no answers" in error, output.exists()) == (2, True, False)
    nt.simulate(study, answers=200)
    code, out, _ = command("calibrate", study, "-o", output)
    header, *rows = out.splitlines()
    assert (code, "score at 1 JND" in header) == (0, True)
    assert [row.split()[1] for row in rows[:3]] == ["shapes", "texture", "all"]
    assert all(row.endswith("simulated") for row in rows)
    profile = read_profile(output)
    assert (profile.simulated, profile.hdr, "pixels_per_degree" in profile.viewing) == (True, False, True)
    assert "Simulated answers" in output.with_suffix(".html").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="Write --metric ssimulacra2:higher"):
        calibrate(study, metrics="ssimulacra2:lower")


def test_sparse_answers_do_not_shorten_the_far_end():
    answers, truth = ladder_study(np.random.default_rng(0), references=28, answers=48, span=4)
    encodes = described(truth.query("condition != 'original'"))
    curve = curves_from_answers(encodes, answers)[None]
    # A curve through the scale of these answers reads 2.57.
    assert curve.jnd(95 - 15 * 3).value == pytest.approx(3, abs=0.3)


def test_boosted_answers_are_read_in_plain_jnd_and_anchors_hold():
    rng = np.random.default_rng(0)
    encodes = described(exponential_ladders(rng, references=6))
    answers = aic3_study(encodes, rng, observers=4)
    assert curves_from_answers(encodes, answers)[None].jnd(65).value == pytest.approx(2, abs=0.3)
    encodes.loc[7, "anchor"] = 4.0
    draws = Judged(encodes, nt.read_answers(answers)).plausible_jnd(encodes["true"])
    assert draws[:, 7] == pytest.approx(4, abs=0.1)


def described(truth):
    """With exact scores."""
    names = truth["condition"].str.extract(r"(?P<codec>\w)_(?P<level>\d)").astype({"level": float})
    return truth.assign(**names, category="", bpp=np.nan, anchor=np.nan, ssimulacra2=95 - 15 * truth["true"])


def test_a_study_of_a_ports_scores_gives_curves_that_encode_can_use(images, tmp_path, command):
    rows = []
    for number, original in enumerate(sorted(images.glob("*/*.png"))):
        rows.append({"reference": number, "condition": "original", "path": original})
        for quality in (5, 20, 50, 95):
            Pillow.open(original).save(path := tmp_path / f"{number}-{quality}.jpg", quality=quality)
            ours = nt.score(original, path)
            rows.append({"reference": number, "condition": f"q{quality}", "path": path, "ours": ours})
    table = pd.DataFrame(rows).astype({"path": "str"})
    best, spread = table["ours"].max(), table["ours"].max() - table["ours"].min()
    table = table.assign(ssim2=(table["ours"] - 9) / 100, jnd=(3 * (best - table["ours"]) / spread).fillna(0))
    table.to_csv(tmp_path / "manifest.csv", index=False)
    nt.prepare(tmp_path / "manifest.csv", study := tmp_path / "study", metrics=["ssim2:higher"])
    nt.simulate(study, answers=400, truth=table)
    profile = calibrate(study, output := tmp_path / "profile.json").profile
    theirs, ours = (profile.curve(name).score(1.5).value for name in ("ssim2", "ssimulacra2"))
    assert ours == pytest.approx(100 * theirs + 9, abs=0.1)
    encode = [
        "encode",
        original,
        "--target",
        "jnd=1.5",
        "--profile",
        output,
        "-o",
        tmp_path,
        "--codec",
        "jpeg",
    ]
    assert json.loads(command(*encode, "--json")[1])[0]["target"] == ours
    assert "supplied column" in command(*encode, "--metric", "ssim2")[2]


def test_a_studys_bitrate_may_be_its_metric(images, tmp_path):
    rows = []
    for number, original in enumerate(sorted(images.glob("*/*.png"))):
        rows.append({"reference": number, "condition": "original", "path": original, "jnd": 0})
        for jnd, quality in enumerate((95, 50, 20, 5)):
            Pillow.open(original).save(path := tmp_path / f"{number}-{quality}.jpg", quality=quality)
            row = {"reference": number, "condition": f"q{quality}", "path": path}
            rows.append(row | {"jnd": jnd, "bpp": 4 - jnd + number / 100})
    table = pd.DataFrame(rows).astype({"path": "str"})
    table.to_csv(tmp_path / "manifest.csv", index=False)
    nt.prepare(tmp_path / "manifest.csv", study := tmp_path / "study", metrics=["bpp:higher"])
    nt.simulate(study, answers=200, truth=table)
    curve = calibrate(study, metrics="bpp").profile.curve("bpp")
    assert curve.score(2).value == pytest.approx(2, abs=0.7)


def test_a_rating_study_has_no_profile(study_with):
    with pytest.raises(InputError, match="a rating study gives opinion scores"):
        calibrate(study_with('protocol = "rating"'))


def test_a_newer_or_damaged_file_is_refused(path, tmp_path):
    document, other = json.loads(path.read_text()), tmp_path / "other.json"
    other.write_text(json.dumps({**document, "format": 2, "novelty": 1}))
    with pytest.raises(InputError, match="format 2 is newer"):
        read_profile(other)
    document["metrics"][0]["categories"]["photo"]["points"]["jnd"].reverse()
    other.write_text(json.dumps(document))
    with pytest.raises(InputError, match="out of order"):
        read_profile(other)


def test_reading_one_needs_no_heavy_library(path):
    script = (
        "import sys; from noticeable.calibration.profile import read_profile; read_profile(sys.argv[1]);"
        "sys.exit(len({'scipy', 'pandas'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


def test_two_profiles_are_compared_by_their_scores(path, tmp_path, command):
    document = json.loads(path.read_text())
    points = document["metrics"][0]["categories"]["photo"]["points"]
    points["score"] = [0.9 * score for score in points["score"]]
    (new := tmp_path / "new.json").write_text(json.dumps(document))
    code, out, _ = command("diff", path, new, "--json")
    assert (code, command("diff", path, path)[0]) == (1, 0)
    assert {(row["group"], row["change"]) for row in json.loads(out)} == {("photo", "-10.0%")}


def test_a_turned_scale_and_a_row_of_totals_are_refused():
    table = judged(np.random.default_rng(0), 3, {"photo": 0.04})
    with pytest.raises(InputError, match="turn the sign"):
        calibrate(table.assign(jnd=-table["jnd"]))
    table.loc[len(table)] = [*table[["ssimulacra2", "jnd"]].sum(), None, "Total"]
    with pytest.raises(InputError, match="of Total has a jnd"):
        calibrate(table)
