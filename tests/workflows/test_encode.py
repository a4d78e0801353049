import json
import os
from pathlib import Path

import numpy as np
import pytest
from builders import hdr_picture, picture, save_picture
from PIL import Image as Pillow

import noticeable as nt
from noticeable.imaging.codecs import FILE_CODECS
from noticeable.workflows.encode import encode


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("NOTICEABLE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def photo(tmp_path):
    smooth = np.asarray(Pillow.fromarray(picture(0, 24, 18)).resize((96, 72), Pillow.Resampling.BICUBIC))
    grain = np.random.default_rng(0).integers(-4, 5, smooth.shape)
    save_picture(path := tmp_path / "in" / "photo.png", (smooth + grain).clip(0, 255).astype(np.uint8))
    return path


@pytest.fixture
def flat(tmp_path):
    blocks = np.random.default_rng(0).integers(0, 2, (8, 12)).repeat(7, 0).repeat(7, 1)
    save_picture(path := tmp_path / "in" / "flat.png", np.array([[255, 0, 0], [0, 0, 255]], np.uint8)[blocks])
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(command, out):
    """The exit code, the rows and the remarks."""

    def run(*arguments, target="ssimulacra2=80", output=out):
        code, printed, remarks = command("encode", *arguments, "--target", target, "-o", output, "--json")
        return code, json.loads(printed or "[]"), remarks

    return run


def names(folder):
    return sorted(path.name for path in folder.glob("*"))


def test_each_file_meets_the_target_and_lossless_wins_on_flat_content(run, photo, flat, out):
    code, rows, _ = run(photo, flat)
    assert code == 0
    assert [row["setting"] == "lossless" for row in rows] == [False, True]
    assert names(out) == sorted(Path(row["path"]).name for row in rows)
    for source, row in zip((photo, flat), rows, strict=True):
        assert nt.score(source, row["path"]) == row["score"] >= 80
        assert (out / f"{source.stem}.{FILE_CODECS[row['codec']].extension}").stat().st_size == row["bytes"]


def test_all_codecs_together_do_as_well_as_the_best_alone(photo, tmp_path):
    def size(*codecs):
        return encode(
            photo, tmp_path / "-".join(["out", *codecs]), target={"ssimulacra2": 75}, codecs=codecs
        ).bytes[0]

    assert size() <= min(map(size, FILE_CODECS))


def test_the_encodes_reported_are_those_made(run, photo, monkeypatch):
    made, codec = [], type(FILE_CODECS["avif"])
    real = codec.encode
    monkeypatch.setattr(codec, "encode", lambda *given, **options: made.append(1) or real(*given, **options))
    assert run(photo, "--codec", "avif")[1][0]["encodes"] == {"avif": len(made)}


def test_exhaustive_finds_the_smallest_of_every_setting(run, photo):
    codec, image, score = FILE_CODECS["jpeg"], nt.read_image(photo), nt.Scorer(photo)
    files = [codec.encode(image, quality) for quality in codec.qualities]
    smallest = min(len(file) for file in files if score(codec.decode(file, image)) >= 80)
    assert run(photo, "--codec", "jpeg", "--exhaustive")[1][0]["bytes"] == smallest


@pytest.mark.parametrize(("metric", "target", "sign"), [("psnr-y", 38, 1), ("ssimulacra1", 0.02, -1)])
def test_other_metrics_end_where_the_next_setting_misses(run, photo, metric, target, sign):
    (row,) = run(photo, "--codec", "jpeg", target=f"{metric}={target}")[1]
    codec, image = FILE_CODECS["jpeg"], nt.read_image(photo)
    lower = codec.decode(codec.encode(image, row["setting"] - 1), image)
    assert sign * nt.score(photo, row["path"], metric=metric) >= sign * target
    assert sign * nt.score(photo, lower, metric=metric) < sign * target


def test_a_target_that_only_a_middling_setting_meets_is_found(run, photo, monkeypatch):
    codec = type(FILE_CODECS["jpeg"])
    real = codec._encode
    monkeypatch.setattr(
        codec, "_encode", lambda self, image, bits, q: real(self, image, bits, 98 if q == 7 else 5)
    )
    assert run(photo, "--codec", "jpeg")[1][0]["setting"] == 7


def test_a_codec_that_fails_is_named_and_the_others_go_on(run, photo, monkeypatch):
    def fail(*_):
        raise RuntimeError("out of partitions")

    monkeypatch.setattr(type(FILE_CODECS["jpeg"]), "_encode", fail)
    code, _, remarks = run(photo)
    assert (code, "JPEG failed (out of partitions)" in remarks) == (0, True)
    assert run(photo, "--codec", "jpeg")[0] == 2


def test_an_image_that_nothing_suits_gets_no_file_and_stops_no_other(run, photo, tmp_path, out):
    save_picture(grey := tmp_path / "grey.png", np.full((16, 16, 3), 128, np.uint8))
    code, rows, remarks = run(photo, grey, "--codec", "jpeg", target="psnr-y=90")
    assert (code, [row["met"] for row in rows], names(out)) == (1, [False, True], ["grey.jpg"])
    assert "photo.png: nothing meets psnr-y=90" in remarks


def test_a_damaged_image_stops_no_other(run, flat, tmp_path, out):
    (damaged := tmp_path / "damaged.png").write_bytes(flat.read_bytes()[:60])
    code, _, remarks = run(damaged, flat, "--codec", "png")
    assert (code, names(out)) == (2, ["flat.png"])
    assert "damaged.png: the PNG data is truncated" in remarks
    with pytest.raises(nt.InputError, match=r"damaged\.png"):
        encode([damaged, flat], out, target="ssimulacra2=80", codecs="png")


def test_an_input_that_is_already_smallest_is_copied_or_else_mentioned(run, photo, tmp_path, out):
    Pillow.open(photo).save(small := tmp_path / "small.jpg", quality=30, optimize=True)
    assert run(small, target="ssimulacra2=99")[1][0]["setting"] == "copy"
    assert (out / "small.jpg").read_bytes() == small.read_bytes()
    assert "larger than the input" in run(small, "--codec", "png")[2]


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_never_overwritten(run, flat, out, link):
    before, folder = flat.read_bytes(), out if link else flat.parent
    if link:
        out.mkdir()
        link(flat, out / "flat.png")
    for _ in range(2):
        assert run(flat, "--codec", "png", output=folder)[0] == 0
        assert names(folder) == ["flat.encoded.png", "flat.png"]
    assert flat.read_bytes() == (folder / "flat.png").read_bytes() == before


@pytest.mark.parametrize("beside_the_input", [True, False])
def test_a_file_of_the_results_name_is_spared(run, photo, out, beside_the_input):
    (folder := photo.parent if beside_the_input else out).mkdir(exist_ok=True)
    (theirs := folder / "photo.jpg").write_bytes(b"the camera's own")
    for target in ("ssimulacra2=80", "ssimulacra2=60"):
        code, (row,), _ = run(photo, "--codec", "jpeg", target=target, output=folder)
        assert (code, row["path"]) == (0, str(folder / "photo.encoded.jpg"))
    assert theirs.read_bytes() == b"the camera's own"


def test_only_the_same_inputs_result_is_replaced(run, photo, tmp_path, out, monkeypatch):
    run(photo, "--codec", "jpeg", target="ssimulacra2=60")
    run(photo, "--codec", "jpeg")
    # As on another machine, which has no receipts.
    monkeypatch.setenv("NOTICEABLE_CACHE", str(tmp_path / "another cache"))
    run(photo, "--codec", "jpeg")
    assert names(out) == ["photo.jpg"]
    save_picture(namesake := tmp_path / "photo.png", picture(1))
    run(namesake, "--codec", "jpeg")
    assert names(out) == ["photo.encoded.jpg", "photo.jpg"]
    assert nt.score(photo, out / "photo.jpg") >= 80


def test_two_inputs_with_one_stem_are_refused(run, photo, tmp_path, out):
    save_picture(twin := tmp_path / "PHOTO.png", picture(1))
    code, _, remarks = run(photo, twin)
    assert (code, "share a name" in remarks, names(out)) == (2, True, [])


def test_only_our_own_beaten_result_is_cleared_away(run, flat, out):
    run(flat, "--codec", "jpeg", target="ssimulacra2=30")
    run(flat, "--codec", "jxl")
    assert "flat.jpg is not from this run" in run(flat, "--codec", "avif")[2]
    (out / "flat.avif").write_bytes(b"edited since")
    remarks = run(flat, *(f"--codec={name}" for name in ("jpeg", "avif", "webp")))[2]
    assert names(out) == ["flat.avif", "flat.jxl", "flat.webp"]
    assert f"removed {out / 'flat.jpg'}" in remarks


@pytest.fixture
def profile(tmp_path):
    points = {"score": [90, 70, 50], "jnd": [0.5, 1.5, 3], "low": [0.2, 1, 2], "high": [0.8, 2, 4]}
    mapped = {"verdict": "agrees", "references": 9, "conditions": 90}
    categories = {"art": mapped | {"points": points}, "text": mapped | {"withheld": "it is inverted"}}
    metric = {"name": "ssimulacra2", "higher_is_better": True, "overall": categories["text"]}
    contents = {"format": 1, "noticeable_version": "1", "source": "a study", "simulated": True, "hdr": False}
    contents |= {"viewing": None, "notes": [], "metrics": [metric | {"categories": categories}]}
    (path := tmp_path / "profile.json").write_text(json.dumps(contents))
    return path


def test_a_target_in_jnd_is_read_off_the_profile(run, photo, profile):
    code, (row,), remarks = run(photo, "--profile", profile, "--category", "art", target="jnd=1")
    assert (code, row["target"], row["simulated"]) == (0, 80, True)
    assert row["jnd_low"] < row["jnd"] <= 1 < row["jnd_high"]
    assert "interval: 70 to 86.667" in remarks
    assert "simulated answers" in remarks


def test_a_profile_is_not_stretched(run, photo, profile, tmp_path, out):
    nt.write_image(hdr_picture(0), hdr := tmp_path / "hdr.png")
    cases = [
        (photo, "art", 4, "outside what was measured"),
        (photo, "text", 1, "inverted"),
        (hdr, "art", 1, "SDR"),
    ]
    for image, category, jnd, complaint in cases:
        code, _, remarks = run(image, "--profile", profile, "--category", category, target=f"jnd={jnd}")
        assert (code, complaint in remarks, names(out)) == (2, True, [])


@pytest.mark.parametrize(
    ("target", "options", "complaint"),
    [
        ("85", [], "not one name and a number"),
        ("ssimulacra2=nan", [], "not one name and a number"),
        ("ssimulacra2=101", [], "no file can score 101"),
        ("ssimulcra2=80", [], "Did you mean 'ssimulacra2'"),
        ("jnd=1", [], "needs --profile"),
        ("ssim=0.9", ["--category", "art"], "go with --target jnd"),
        ("ssim=0.9", ["--target", "psnr-y=40"], "give one --target"),
        ("ssim=0.9", ["--codec", "jpg"], "Did you mean 'jpeg'"),
        ("ssim=0.9", ["--bits", "9"], "bits, not 9"),
    ],
)
def test_bad_requests(run, photo, out, target, options, complaint):
    code, _, remarks = run(photo, *options, target=target)
    assert (code, complaint in remarks, names(out)) == (2, True, [])
