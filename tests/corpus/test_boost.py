import numpy as np
import pytest
from builders import edit_settings, picture, save_picture
from PIL import Image as Pillow
from study.judging import arrive, judge

import noticeable as nt
from noticeable.corpus.boost import boost, boost_reference
from noticeable.corpus.crop import cut_reference
from noticeable.corpus.flash import FlashCheck
from noticeable.corpus.frames import ImageSettings, frame_of
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.image import REC2100_PQ, Image
from noticeable.imaging.transfer import nits_to_pq
from noticeable.workflows.serve import open_service

ROWS, COLUMNS = np.indices((256, 400))


def painted(mask, inside, outside):
    return Image(np.where(mask[..., None], inside, outside).astype(np.uint8) * np.ones(3, np.uint8))


def flashes(first, second):
    check = FlashCheck(first)
    check.add("encode", second)
    return bool(check.failing())


def test_boosting_doubles_the_error_and_zooms_by_lanczos():
    original = picture(0) // 2 + 64
    error = np.random.default_rng(0).integers(-5, 6, original.shape)
    window = np.s_[10:46, 20:68]
    found = boost(Image(original), Image((original + error).astype(np.uint8)), window, 2, 2).pixels
    doubled = Pillow.fromarray((original + 2 * error).astype(np.uint8)[window])
    assert np.abs(found - np.asarray(doubled.resize((96, 72), Pillow.Resampling.LANCZOS), int)).max() <= 1


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (100, 140, True),
        (100, 120, False),
        (235, 255, False),
        ((200, 0, 0), (150, 0, 0), True),
        ((0, 0, 200), (0, 0, 150), False),
    ],
)
def test_the_luminance_and_red_thresholds(before, after, expected):
    assert flashes(painted(ROWS >= 0, before, 0), painted(ROWS >= 0, after, 0)) == expected


@pytest.mark.parametrize(("square", "expected"), [(1, False), (3, False), (6, True), (32, True)])
def test_only_fine_balanced_patterns_are_exempt(square, expected):
    board = (ROWS // square + COLUMNS // square) % 2 == 0
    assert flashes(painted(board, 255, 0), painted(board, 0, 255)) == expected
    assert flashes(painted(board, 0, 0), painted(board, 255, 0))


def test_white_noise_is_exempt_and_sparse_one_sided_specks_are_not():
    first, second = np.random.default_rng(0).random((2, *ROWS.shape))
    assert not flashes(painted(first < 0.5, 255, 0), painted(second < 0.5, 255, 0))
    assert flashes(painted(first < 0, 255, 0), painted(first < 0.3, 255, 0))


def test_the_areas_of_both_sides_add_up():
    black = painted(ROWS < 0, 0, 0)
    check = FlashCheck(black)
    # Each is a fifth of the field, and together they meet across the middle of the screen.
    check.add("right edge", painted((COLUMNS >= 264) & (ROWS >= 64) & (ROWS < 192), 255, 0))
    assert not check.failing()
    check.add("left edge", painted((COLUMNS < 144) & (ROWS >= 64) & (ROWS < 192), 255, 0))
    assert check.failing() == {"left edge"}


@pytest.mark.parametrize(
    ("before", "after", "expected"), [(50, 80, True), (50, 60, False), (800, 1000, True), (800, 850, False)]
)
def test_hdr_flashes_by_light_and_by_contrast(before, after, expected):
    first, second = (
        Image(np.full((256, 400, 3), nits_to_pq(nits), np.float32), REC2100_PQ) for nits in (before, after)
    )
    assert flashes(first, second) == expected


def test_ordinary_images_at_jpeg_20_pass(data):
    failed = []
    for path in (paths := sorted((data / "images").glob("*/*.png"))):
        original = cut_reference(path, ImageSettings()).image
        encode = CODECS["jpeg"].decode(CODECS["jpeg"].encode(original, 20), original)
        frames = {"original": frame_of(original), "jpeg": frame_of(encode)}
        failed += [path.name] * len(boost_reference(frames, zoom=2, amplification=2).flashing)
    assert len(paths) == 29
    assert len(failed) <= 1, failed


@pytest.mark.parametrize("unchecked_at_first", [False, True])
def test_a_flashing_stimulus_is_listed_and_asked_plain_only(tmp_path, unchecked_at_first):
    original = picture(0, 320, 256) // 2
    for name, pixels in {
        "original": original,
        "x_1": original + 3,
        "x_2": original + 6,
        "x_3": original + 120,
    }.items():
        save_picture(tmp_path / f"{name}.png", pixels)
    rows = ["r,original,,,original.png", *(f"r,x_{level},x,{level},x_{level}.png" for level in (1, 2, 3))]
    (tmp_path / "m.csv").write_text("\n".join(["reference,condition,codec,level,path", *rows]))
    nt.prepare(tmp_path / "m.csv", tmp_path / "study", protocol="aic3")
    # It holds even where the check was off at first.
    edit_settings(tmp_path / "study", "aic3", flash_check=not unchecked_at_first)
    with open_service(tmp_path / "study") as service:
        judge(service, arrive(service), most=unchecked_at_first)
    edit_settings(tmp_path / "study", "aic3", flash_check=True)
    assert nt.prepare(tmp_path / "m.csv", tmp_path / "study").notes == [
        "Over the flash thresholds, and never flickered: x_3 of r."
    ]
    with open_service(tmp_path / "study") as service:
        trials = judge(service, arrive(service))
    assert {one.protocol for one in trials if "x_3" in (one.a, one.b)} == {"plain"}
    traps = {(one.protocol, max(one.a, one.b)) for one in trials if one.kind == "trap"}
    assert traps == {("plain", "x_3"), *([] if unchecked_at_first else [("boosted", "x_2")])}
