import json

import numpy as np
import pytest
from builders import hdr_picture, picture, save_picture
from clip_files import save_clip

import noticeable as nt
from noticeable.calibration.profile import Contents


@pytest.fixture
def pair(tmp_path):
    paths = tmp_path / "original.png", tmp_path / "encoded.png"
    save_picture(paths[0], picture(0))
    save_picture(paths[1], picture(0) & 0xF8)
    return paths


@pytest.fixture
def hdr_pair(tmp_path):
    paths = tmp_path / "hdr.png", tmp_path / "other.png"
    for seed, path in enumerate(paths):
        nt.write_image(hdr_picture(seed), path)
    return paths


@pytest.fixture
def profile(tmp_path):
    """Writes straight curves between two scores: from 1 to 3 JND on art, and from 0.5 to 1.5 overall."""

    def write(name="ssimulacra2", scores=(99, -1), **facts):
        def mapped(*jnd):
            bands = {"low": [one - 0.25 for one in jnd], "high": [one + 0.5 for one in jnd]}
            return support | {"points": {"score": list(scores), "jnd": list(jnd), **bands}}

        support = {"verdict": "tracks", "references": 9, "conditions": 90}
        categories = {"art": mapped(1, 3), "text": support | {"withheld": "its verdict is inverted"}}
        metric = {"name": name, "higher_is_better": scores[0] > scores[1], "categories": categories}
        contents = {"noticeable_version": "1", "source": "a study", "simulated": True, "hdr": False}
        contents |= {"viewing": None, "notes": [], "metrics": [metric | {"overall": mapped(0.5, 1.5)}]}
        (path := tmp_path / "profile.json").write_text(Contents(**contents | facts).model_dump_json())
        return path

    return write


@pytest.fixture
def score(command):
    """The exit code, the rows and the remarks."""

    def run(*arguments):
        code, printed, remarks = command("score", *arguments, "--json")
        return code, json.loads(printed or "[]"), remarks

    return run


def test_the_jnd_and_its_interval_are_read_off_the_category(score, pair, profile):
    jnd = 1 + (99 - nt.score(*pair)) / 50
    code, (row,), _ = score(*pair, "--profile", profile(), "--category", "art", "--metric", "psnr-y")
    assert (row["jnd_low"], row["jnd"], row["jnd_high"]) == pytest.approx((jnd - 0.25, jnd, jnd + 0.5))
    assert (code, row["jnd_from"], row["simulated"], row["note"]) == (0, "ssimulacra2", True, None)
    assert row["psnr-y"] == nt.score(*pair, metric="psnr-y")
    assert score(*pair, "--profile", profile())[1][0]["jnd"] == pytest.approx(jnd / 2)


def test_a_distance_is_read_the_other_way(score, pair, profile):
    (row,) = score(*pair, "--profile", profile("ssimulacra1", (0, 1)), "--category", "art")[1]
    assert row["jnd"] == pytest.approx(1 + 2 * nt.score(*pair, metric="ssimulacra1"))


def test_beyond_the_scores_measured_there_is_only_a_bound(score, pair, profile):
    rows = score(pair[0], *pair, "--profile", profile(scores=(99, 98)), "--category", "art")[1]
    bounds = [(row["jnd_low"], row["jnd"], row["jnd_high"]) for row in rows]
    assert bounds == [(0, None, 1.5), (2.75, None, None)]
    assert all("outside the scores measured" in row["note"] for row in rows)


@pytest.mark.parametrize(
    ("contents", "options", "complaint"),
    [
        ({}, ["--category", "text"], "inverted"),
        ({}, ["--category", "arts"], "Did you mean 'art'"),
        ({"name": "ssim2"}, [], "--column ssimulacra2=ssim2"),
        ({"hdr": True}, [], "measured on HDR images"),
    ],
)
def test_a_profile_that_does_not_apply_is_refused(score, pair, profile, contents, options, complaint):
    code, rows, remarks = score(*pair, "--profile", profile(**contents), *options)
    assert (code, rows, complaint in remarks) == (2, [], True)


@pytest.mark.parametrize(
    ("name", "scores"), [("ssimulacra2", (0.95, -0.1)), ("ssimulacra2", (5, 70)), ("ssim", (99, 80))]
)
def test_scores_on_another_scale_than_ours_are_refused(command, pair, profile, tmp_path, name, scores):
    encode = ["encode", pair[0], "--target", "jnd=1", "-o", tmp_path / "out"]
    for arguments in (["score", *pair], encode, [*encode, "--metric", name]):
        code, _, remarks = command(*arguments, "--profile", profile(name, scores))
        assert (code, "not the scale" in remarks) == (2, True)


def test_scores_are_made_under_the_viewing_of_the_profile(score, hdr_pair, profile):
    viewing = nt.Viewing.parse("peak=600")
    path = profile("psnr-y@pu21", (60, 0), hdr=True, viewing=str(viewing))
    (row,) = score(*hdr_pair, "--profile", path)[1]
    assert row["psnr-y@pu21"] == nt.score(*hdr_pair, metric="psnr-y@pu21", viewing=viewing)
    assert row["psnr-y@pu21"] != nt.score(*hdr_pair, metric="psnr-y@pu21")
    code, _, remarks = score(*hdr_pair, "--profile", path, "--viewing", "peak=1000")
    assert (code, "Leave out --viewing" in remarks) == (2, True)


def test_hdr_with_a_profile_of_unknown_range_is_remarked_on(score, pair, hdr_pair, profile):
    assert "--hdr or --sdr" in score(*hdr_pair, "--profile", profile(hdr=None))[2]
    assert "--hdr or --sdr" not in score(*pair, "--profile", profile(hdr=None))[2]


@pytest.fixture
def clips(tmp_path):
    """An original, and two encodes with less and less contrast."""
    pytest.importorskip("av")
    paths = [tmp_path / f"{name}.y4m" for name in ("original", "mild", "harsh")]
    for path, contrast in zip(paths, (0.9, 0.85, 0.7), strict=True):
        save_clip(path, 128 + contrast * (picture(0)[..., 1].astype(np.float64) - 128))
    return paths


def test_clips_get_vmaf_by_default(score, clips):
    code, rows, _ = score(*clips)
    assert (code, list(rows[0])) == (0, ["reference", "distorted", "vmaf"])
    assert [row["vmaf"] for row in rows] == [nt.score(clips[0], clip, metric="vmaf") for clip in clips[1:]]
    assert 100 > rows[0]["vmaf"] > rows[1]["vmaf"] + 10 > 10


def test_all_metrics_are_those_that_take_the_clips(score, clips):
    (row,) = score(*clips[:2], "--metric", "all", "--metric", "vmaf")[1]
    assert list(row)[2:] == ["vmaf", "vmaf-neg"]


def test_what_is_for_images_is_refused_on_clips(score, clips, pair, profile, tmp_path):
    cases = {
        "Leave out --profile": ["--profile", profile("vmaf")],
        "Leave out --maps": ["--maps", tmp_path / "maps"],
        "unknown metric for clips": ["--metric", "ssimulacra2"],
        "this is not a clip": [pair[0]],
    }
    for complaint, arguments in cases.items():
        code, rows, remarks = score(*clips[:2], *arguments)
        assert (code, rows, complaint in remarks) == (2, [], True)
