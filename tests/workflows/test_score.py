import json

import numpy as np
import PIL.Image
import pytest

import noticeable as nt
from noticeable.support.errors import InputError


@pytest.fixture
def pair():
    original = np.random.default_rng(0).integers(0, 256, (45, 70, 3), np.uint8)
    return original, original & 0xF0


@pytest.fixture
def files(pair, tmp_path):
    paths = [tmp_path / name for name in ("original.png", "encoded.png", "cut.png")]
    for path, pixels in zip(paths, [*pair, pair[1][:40]], strict=True):
        PIL.Image.fromarray(pixels).save(path)
    return paths


def test_paths_and_arrays_of_any_layout_agree(pair, files):
    original, encoded = pair
    expected = nt.score(original, encoded)
    assert 0 < expected < 100
    read_only = np.frombuffer(encoded.tobytes(), np.uint8).reshape(encoded.shape)
    opaque = np.dstack([encoded, np.full(encoded.shape[:2], 255, np.uint8)])
    strided, backwards = encoded.repeat(2, axis=1)[:, ::2], encoded[::-1].copy()[::-1]
    for form in (files[1], str(files[1]), np.asfortranarray(encoded), read_only, opaque, strided, backwards):
        assert nt.score(files[0], form) == expected
        assert nt.Scorer(original)(form) == expected


def test_grey_is_repeated_into_rgb(pair):
    grey = [pixels[..., 0] for pixels in pair]
    assert nt.score(*grey) == nt.score(*(np.dstack([pixels] * 3) for pixels in grey))


def test_a_scorer_is_not_affected_by_later_changes_to_the_array(pair):
    # A 16-bit copy of 8-bit values is the case in which a scorer goes back to the pixels.
    original = pair[0].astype(np.uint16) * 257
    encoded = original ^ 0x0F00
    expected, scorer = nt.score(original, encoded), nt.Scorer(original)
    original[:] = 0
    assert scorer(encoded) == expected


def test_errors_name_the_files(files):
    with pytest.raises(InputError, match=r"original\.png and .*cut\.png: the sizes differ"):
        nt.score(files[0], files[2])
    with pytest.raises(InputError, match=r"original\.png and .*cut\.png: the sizes differ"):
        nt.Scorer(files[0])(files[2])


def test_threads_must_be_positive(pair):
    with pytest.raises(InputError, match="at least 1"):
        nt.score(*pair, threads=0)


def test_the_command_prints_a_row_for_each_encode(command, files):
    original, encoded, _ = files
    metrics = ["ssimulacra2", "ssimulacra2-exact"]
    code, output, _ = command(
        "score", original, encoded, original, *(f"--metric={m}" for m in metrics), "--json"
    )
    assert code == 0
    assert json.loads(output) == [
        {"reference": str(original), "distorted": str(path)}
        | {m: nt.score(original, path, metric=m) for m in metrics}
        for path in (encoded, original)
    ]


def test_the_command_exits_2_on_bad_input(command, files):
    code, output, errors = command("score", files[0], files[2])
    assert (code, output) == (2, "")
    assert "cut.png: the sizes differ" in errors
