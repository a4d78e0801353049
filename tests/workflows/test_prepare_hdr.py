"""HDR ladders, and encoders that plug in as commands."""

import json
import shutil
import sys

import numpy as np
import pytest
from builders import edit_settings, hdr_picture, picture, save_picture

import noticeable as nt
from noticeable.imaging.image import REC2100_PQ
from noticeable.imaging.samples import depth_of
from noticeable.study import catalogue
from noticeable.study.folder import Study

JPEG_XT = """
[encoders.mine]
encode = ["jpeg", "-h", "-qt", "3", "-oz", "-R", "2", "-q", "{quality}", "{input}", "{output}"]
decode = ["jpeg", "{input}", "{output}"]
pixels = "ppm"
"""
# Its dial is a step size, so lower is better, and it writes a PNG without tags.
TOY = """import sys, time, imagecodecs
source, target, *step = sys.argv[1:]
pixels = imagecodecs.png_decode(open(source, "rb").read())
pixels = pixels // (64 * int(step[0])) * (64 * int(step[0])) if step else pixels
{fault}
open(target, "wb").write(imagecodecs.png_encode(pixels))
"""


def conditions_of(folder):
    with Study.open(folder) as study:
        return catalogue.conditions_table(study)


def toy_study(folder, fault="", more=""):
    (folder / "toy; $HOME.py").write_text(TOY.format(fault=fault))
    run = [sys.executable, "toy; $HOME.py", "{input}", "{output}"]
    (folder / "study.toml").write_text(
        f'metrics = ["psnr-y@pq"]\n[levels.codecs]\ntoy = [40, 4]\n[encoders.toy]\nqualities = [50, 1]\n'
        f"encode = {json.dumps([*run, '{quality}'])}\ndecode = {json.dumps(run)}\n{more}"
    )
    return folder


def test_the_shared_hdr_files_give_a_matched_ladder_with_every_installed_metric(data, tmp_path, command):
    code, _, err = command("prepare", data / "hdr", tmp_path, "--crop", "176x176", "--levels", "bpp=2.4,1.5")
    assert code == 0
    assert "Desk.exr 8.29" in err
    table = conditions_of(tmp_path)
    encodes = table[table["condition"] != "original"]
    assert encodes.groupby("codec").size().to_dict() == {"avif": 10, "jpegxt": 10, "jxl": 10}
    assert (encodes["bpp"] / encodes["target"] - 1).abs().median() < 0.03
    names = [row["name"] for row in nt.list_metrics() if row["installed"] and "HDR" in row["images"]]
    assert len(names) > 40
    assert np.isfinite(encodes[names]).all(axis=None)
    assert table.groupby("reference")["luminance_scale"].first().dropna().index.size == 4
    original, row = table.iloc[0], table.iloc[3]
    frame = nt.read_image(tmp_path / row["path"])
    assert (frame.colour, depth_of(frame.pixels)) == (REC2100_PQ, 10)
    assert row["hdr-vdp-2"] == nt.score(tmp_path / original["path"], frame, metric="hdr-vdp-2")


def test_jpeg_xt_as_a_plug_in_is_the_built_in_one(study_with):
    table = conditions_of(study_with(f"[levels.codecs]\nmine = [80]\njpegxt = [80, 30]\n{JPEG_XT}", hdr=True))
    assert set(table["condition"]) == {"original", "mine_1", "jpegxt_2"}
    assert table.query("codec == 'mine'")["encoder"].str.startswith("jpeg -h -qt 3").all()


def test_a_plug_in_runs_without_a_shell_and_its_dial_may_fall(hdr_images, tmp_path):
    nt.prepare(hdr_images, toy_study(tmp_path, more="untagged = true"))
    ladder = conditions_of(tmp_path).query("reference == 'one.png' and codec == 'toy'")
    assert ladder["setting"].tolist() == [4, 40]
    assert ladder["psnr-y@pq"].is_monotonic_decreasing


def test_a_plug_in_whose_dial_is_upside_down_is_refused(hdr_images, tmp_path):
    settings = toy_study(tmp_path, more="untagged = true") / "study.toml"
    settings.write_text(settings.read_text().replace("[50, 1]", "[1, 50]"))
    with pytest.raises(nt.InputError, match=r"levels of toy look better.*\[encoders.toy\]"):
        nt.prepare(hdr_images, tmp_path)


def test_levels_are_sought_again_when_a_plug_ins_dial_is_corrected(hdr_images, tmp_path):
    (images := tmp_path / ".images").mkdir()
    shutil.copy(hdr_images / "one.png", images)
    settings = toy_study(tmp_path, more="untagged = true") / "study.toml"
    settings.write_text(settings.read_text().replace("[50, 1]", "[5, 5]").replace("[40, 4]", "[5]"))
    nt.prepare(images, tmp_path, levels=("psnr-y@pq", [70]))
    settings.write_text(settings.read_text().replace("[5, 5]", "[5, 4]"))
    nt.prepare(images, tmp_path)
    assert conditions_of(tmp_path).query("codec == 'toy'")["setting"].tolist() == [4]


@pytest.mark.parametrize(
    ("fault", "more", "complaint"),
    [
        ("", "", "gave an SDR or untagged image for an HDR one"),
        ("pixels = pixels if step else (pixels >> 8).astype('uint8')", "untagged = true", "gave 8 bits"),
        ("pixels = pixels[1:]", "untagged = true", "gave 96×70 pixels for 96×72"),
        ("sys.exit('no licence')", "", "failed with status 1. It said: no licence"),
        ("sys.exit()", "", "wrote nothing"),
        ("time.sleep(60)", "seconds = 0.5", "stopped after 0.5 s"),
    ],
)
def test_a_faulty_plug_in_is_named_and_never_scored(hdr_images, tmp_path, fault, more, complaint):
    with pytest.raises(nt.InputError, match=rf"\.png: toy.*{complaint}"):
        nt.prepare(hdr_images, toy_study(tmp_path, fault, more))
    assert conditions_of(tmp_path).empty


def test_sdr_and_hdr_never_mix_in_a_study(tmp_path):
    for seed in (0, 1):
        nt.write_image(hdr_picture(seed), tmp_path / f"in/{seed}.png")
    save_picture(tmp_path / "in/sdr.png", picture(2))
    with pytest.raises(nt.InputError, match="Choose one of ssim@pq"):
        nt.prepare(tmp_path / "in", tmp_path / "study", metrics=["ssim"])
    prepared = nt.prepare(tmp_path / "in", tmp_path / "study", metrics=["ssim@tm"], levels=("quality", [50]))
    assert "sdr.png: an SDR or untagged image, and this study is HDR" in prepared.notes[0]
    assert len(prepared.table) == 2
    edit_settings(tmp_path / "study", "levels", codecs={"jpeg": [50]})
    with pytest.raises(nt.InputError, match="jpeg cannot hold 10-bit HDR"):
        nt.prepare(tmp_path / "in", tmp_path / "study")


def test_another_viewing_makes_just_its_scores_again(study_with, hdr_images):
    study = study_with("[levels.codecs]\navif = [40]\n", hdr=True)
    nt.prepare(hdr_images, study, metrics=["psnr-y@tm"])
    before = conditions_of(study)
    edit_settings(study, "viewing", peak=600)
    with pytest.raises(nt.InputError, match="not every image has its psnr-y@tm score"):
        nt.write_report(study)
    nt.prepare(hdr_images, study)
    after = conditions_of(study)
    assert after["viewing"].str.startswith("peak=600,").all()
    assert after["ssimulacra2"].equals(before["ssimulacra2"])
    assert (after["psnr-y@tm"] - before["psnr-y@tm"]).abs().min() > 0.01


def test_one_reference_may_have_its_own_bitrates(study_with):
    levels = '[levels]\nby = "bpp"\ncodecs = {jxl = [2]}\nreferences = {"two.png" = {jxl = [4, 3]}}\n'
    assert conditions_of(study_with(levels, hdr=True))["target"].dropna().tolist() == [2, 4, 3]
