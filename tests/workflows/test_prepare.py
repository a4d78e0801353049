import json
import os
import shutil
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from builders import edit_settings, picture, read_export, save_picture
from PIL import Image

import noticeable as nt
from noticeable.imaging.codecs import get_codec
from noticeable.imaging.read import from_array


@pytest.fixture
def source(images, tmp_path):
    return shutil.copytree(images, tmp_path / "source")


def conditions_of(study):
    nt.write_report(study)
    return read_export(study, "conditions")


def stages_run(source, study, **options):
    stages = {}
    nt.prepare(source, study, on_progress=lambda stage, done, total: stages.update({stage: total}), **options)
    return stages


def test_every_frame_is_its_encode_decoded_and_carries_its_own_score(study):
    table = conditions_of(study).set_index("condition")
    assert table.groupby("category").size().to_dict() == {"shapes": 26, "texture": 26}
    rows = table[table["reference"] == "shapes/two.png"]
    original = np.asarray(Image.open(study / "report" / rows.loc["original", "path"]))
    assert np.array_equal(original, picture(1))
    for _, row in rows.drop("original").iterrows():
        codec = get_codec(row["codec"])
        encoded = codec.encode(from_array(original), int(row["setting"]))
        shown = np.asarray(Image.open(study / "report" / row["path"]))
        assert np.array_equal(shown, codec.decode(encoded, from_array(original)).pixels)
        assert row["bpp"] == pytest.approx(8 * len(encoded) / (96 * 72))
        for metric in ("ssimulacra2", "ssimulacra2-exact"):
            assert row[metric] == pytest.approx(nt.score(original, shown, metric=metric), abs=1e-9)
    assert all(ladder["bpp"].is_monotonic_decreasing for _, ladder in rows.groupby("codec"))


def test_the_exported_conditions_are_a_manifest_wherever_the_study_lies(study_with, tmp_path):
    before = conditions_of(study := study_with("[levels.codecs]\njpeg = [90, 10]\n"))
    manifest = study.rename(tmp_path / "moved") / "report/conditions.tsv"
    nt.prepare(manifest, tmp_path / "new")
    kept = ["reference", "condition", "category", "codec", "level", "setting", "bpp", "path", "ssimulacra2"]
    encodes = before["condition"] != "original"
    assert conditions_of(tmp_path / "new").loc[encodes, kept].equals(before.loc[encodes, kept])


def test_bad_files_are_named_and_the_rest_go_on(source, tmp_path, command):
    (source / "shapes/cut.png").write_bytes((source / "shapes/one.png").read_bytes()[:500])
    (source / "shapes/.DS_Store").write_bytes(b"\0")
    (source / "Thumbs.db").write_bytes(b"\0")
    os.mkfifo(source / "shapes/pipe.png")
    (source / "shapes/dangling.png").symlink_to("nowhere")
    save_picture(source / "shapes/speck.png", picture(5, 7, 20))
    shutil.copy(source / "shapes/one.png", source / "texture/twin.png")
    save_picture(source / "shapes/one.JPG", picture(6))
    save_picture(source / "café au lait.png", picture(7))
    code, out, err = command("prepare", source, tmp_path / "new", "--json")
    assert code == 0
    for name in ("cut.png", "dangling.png", "speck.png", "twin.png: a duplicate of shapes/one.png"):
        assert name in err
    assert "DS_Store" not in err
    assert "Thumbs" not in err
    categories = {row["reference"]: row["category"] for row in json.loads(out)}
    assert len(categories) == 6
    assert categories["café au lait.png"] == "uncategorised"
    assert categories["shapes/one.JPG"] == "shapes"


def test_a_crash_names_its_image(images, tmp_path):
    script = (
        "import resource, signal, sys; from noticeable.cli.app import main\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "def hook(event, details):\n"
        "    if event == 'open' and str(details[0]).endswith('texture/two.png'):\n"
        "        signal.raise_signal(signal.SIGSEGV)\n"
        "sys.addaudithook(hook); main()"
    )
    command = [sys.executable, "-c", script, "prepare", images, tmp_path]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert "texture/two.png: the work on it crashed (Segmentation fault)" in said


def test_flat_content_is_said_not_to_span_the_range(source, study):
    save_picture(source / "flat/grey.png", np.full((64, 64, 3), 128, np.uint8))
    row = nt.prepare(source, study).table.set_index("reference").loc["flat/grey.png"]
    assert row["conditions"] < 6
    assert "jpeg_1" in row["note"]
    assert "(lossless)" in row["note"]
    assert "does not span the range" in row["note"]
    assert not conditions_of(study)["path"].duplicated().any()


def test_an_interrupted_run_carries_on_to_the_same_study(images, study, tmp_path):
    def interrupt(stage, done, total):
        # In any order, 13 of the 16 ladders complete a reference.
        if stage == "Encoding" and done == 13:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nt.prepare(images, tmp_path / "new", on_progress=interrupt)
    with pytest.raises(nt.InputError, match="not every image has been encoded"):
        nt.simulate(tmp_path / "new", answers=1)
    assert 0 < stages_run(images, tmp_path / "new")["Encoding"] < 16
    assert conditions_of(tmp_path / "new").equals(conditions_of(study))
    assert stages_run(images, tmp_path / "new").keys() == {"Cropping"}


@pytest.mark.parametrize(
    ("by", "targets", "tolerance"), [("bpp", [2.5, 4], 0.25), ("ssimulacra2", [55, 65], 3)]
)
def test_levels_by_bitrate_or_score(images, tmp_path, command, by, targets, tolerance):
    levels = f"{by}={targets[0]},{targets[1]}"
    (tmp_path / "study.toml").write_text("[levels.codecs]\navif = [1]\njxl = [1]\n")
    assert command("prepare", images, tmp_path, "--levels", levels)[0] == 0
    encodes = conditions_of(tmp_path).dropna(subset="codec")
    assert len(encodes) == 16
    wanted = encodes["level"].map({1: targets[1], 2: targets[0]})
    assert (encodes[by] - wanted).abs().max() < tolerance


def test_a_target_out_of_reach_is_reported(images, tmp_path):
    notes = nt.prepare(images, tmp_path, levels=("bpp", [0.001])).table["note"]
    assert notes.str.contains(r"jpeg_1 reaches bpp [\d.]+, not 0.001").all()


def test_changes_are_followed_until_there_are_answers(source, study):
    (source / "shapes/one.png").unlink()
    assert "Removed shapes/one.png" in nt.prepare(source, study, crop=(40, 32)).notes[0]
    table = conditions_of(study)
    assert set(table["width"]) == {40}
    assert {f"../stimuli/{file.name}" for file in (study / "stimuli").iterdir()} == set(table["path"])


@pytest.mark.usefixtures("without_verdicts")
def test_answers_are_never_orphaned_or_relabelled(source, study):
    nt.simulate(study, answers=40)
    before = conditions_of(study)
    with pytest.raises(nt.InputError, match="another crop or other levels"):
        nt.prepare(source, study, crop=(40, 32))
    (source / "shapes/one.png").unlink()
    save_picture(source / "shapes/two.png", picture(20))
    save_picture(source / "shapes/three.png", picture(21))
    Image.open(source / "texture/one.png").save(source / "texture/one.png", format="TIFF")
    notes = " ".join(nt.prepare(source, study).notes)
    assert "texture" not in notes
    assert "Kept shapes/one.png" in notes
    assert "two.png: it changed after it was judged" in notes
    after = conditions_of(study)
    assert after[after["reference"] != "shapes/three.png"].reset_index(drop=True).equals(before)
    assert len(after) == len(before) + 13
    edit_settings(study, "images", crop=[40, 32])
    with pytest.raises(nt.InputError, match=r"\[images\] or \[levels\] changed"):
        nt.write_report(study)


def test_a_refused_metric_does_not_stick(images, study):
    before = (study / "study.toml").read_text(encoding="utf-8")
    with pytest.raises(nt.InputError, match="96×72, and ms-ssim needs 161"):
        nt.prepare(images, study, metrics=["ms-ssim"])
    assert (study / "study.toml").read_text(encoding="utf-8") == before


def test_a_first_run_on_the_wrong_folder_decides_nothing(hdr_images, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/todo.txt").write_text("no picture")
    with pytest.raises(nt.InputError, match="None of the files"):
        nt.prepare(tmp_path / "notes", tmp_path / "new")
    prepared = nt.prepare(hdr_images, tmp_path / "new", metrics=["psnr-y@pq"], levels=("quality", [50]))
    assert len(prepared.table) == 2


@pytest.mark.parametrize(
    "text",
    [
        "levels.codecs.jpeg = [40] # mine",
        '[levels]\ncodecs.jpeg = [40] # mine\nreferences."shapes/one.png".jpeg = [30]',
        'levels.references."shapes/one.png".jpeg = [30]',
    ],
)
def test_dotted_keys_survive_being_written_back(images, tmp_path, text):
    (file := tmp_path / "study.toml").write_text(f"{text}\n# last word\n")
    for options in ({}, {"levels": ("quality", [50])}):
        nt.prepare(images, tmp_path, crop=(16, 16), **options)
        written = tomllib.loads(file.read_text(encoding="utf-8"))
        assert (written["levels"]["by"], written["format"]) == ("quality", 1)
    assert written["levels"]["codecs"]["jpeg"] == [50]
    assert "# last word" in file.read_text(encoding="utf-8")


def test_a_lost_frame_is_made_again_unless_it_was_judged(images, study):
    lost = study / "report" / conditions_of(study)["path"].iloc[3]
    lost.unlink()
    assert stages_run(images, study)["Encoding"] == 4
    nt.simulate(study, answers=40)
    lost.unlink()
    with pytest.raises(nt.InputError, match=f"{lost.name}: missing, and shapes/one.png has answers"):
        nt.prepare(images, study)


def test_a_second_run_at_the_same_time_is_refused_and_changes_nothing(images, study, tmp_path, command):
    refusals = []

    def intrude(stage, done, total):
        if (stage, done) == ("Encoding", 1):
            refusals.append(command("prepare", images, tmp_path / "new", "--crop", "32x32"))

    nt.prepare(images, tmp_path / "new", on_progress=intrude)
    ((code, _, err),) = refusals
    assert code == 2
    assert "another `noticeable prepare` is at work" in err
    assert conditions_of(tmp_path / "new").equals(conditions_of(study))


def test_a_study_inside_its_source_is_not_read_as_images(source):
    for _ in range(2):
        assert len(nt.prepare(source, source / "study", levels=("quality", [50])).table) == 4


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--metric", "ssimulacra"], "Did you mean 'ssimulacra2'?"),
        (["--metric", "ssim:higher", "--metric", "ssim:lower"], "twice, with different directions"),
        (["--crop", "large"], "such as 640x512"),
        (["--crop", "4x4"], "images.crop"),
        (["--levels", "quality=900"], "is a whole number from"),
        (["--levels", "bitrate=1"], "quality, bpp, ssimulacra2"),
        (["--protocol", "triplets"], "'pair'"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(images, tmp_path, command, options, complaint):
    code, out, err = command("prepare", images, tmp_path / "new", *options)
    assert (code, out) == (2, "")
    assert complaint in err
    assert not (tmp_path / "new").exists()


def test_swapped_or_wrong_folders_are_refused(images, study, tmp_path, command):
    assert "a study, not a folder of images" in command("prepare", study, images)[2]
    assert "Give a new or empty folder" in command("prepare", images, images)[2]
    assert "no such folder" in command("prepare", tmp_path / "absent", study)[2]
    assert "a single image" in command("prepare", images / "shapes/one.png", tmp_path / "new")[2]
    assert "not a prepared study" in command("report", images)[2]
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/todo.txt").write_text("no picture")
    assert "None of the files" in command("prepare", tmp_path / "notes", study)[2]
    assert len(conditions_of(study)) == 52
