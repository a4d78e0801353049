import gc
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import imagecodecs
import numpy as np
import pytest
from builders import picture, save_picture

import noticeable as nt
from noticeable.metrics.vmaf.clips import is_clip, score_clip
from noticeable.support.errors import InputError

# The expected scores are those of FFmpeg 9.0.2's libvmaf filter (libvmaf at commit 86da14d) for the same
# samples in files, after `scale=flags=bicubic` for the smaller encode. That of the narrowest image is
# from libvmaf 3.2.0 with `vmaf --cpumask 255`.
PLAIN = 70.081646


def frames(count=4, width=192, height=108):
    """Limited-range luma of a picture that moves."""
    return [np.roll(picture(5, width, height)[..., 1], 2 * step, axis=1) for step in range(count)]


def degraded(planes):
    return [plane // 2 + np.roll(plane, 1, axis=0) // 2 for plane in planes]


def write_clip(path, planes, *, codec="ffv1", rate=25, turn=0, **tags):
    bits = 8 if planes[0].dtype == np.uint8 else 10
    height, width = planes[0].shape
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, {"qp": "0"} if codec == "libx264" else {})
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p" if bits == 8 else "yuv420p10le"
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        if turn:
            stream.set_display_rotation(turn)
        for luma in planes:
            frame = av.VideoFrame(width, height, stream.pix_fmt)
            for index, plane in enumerate(frame.planes):
                samples = np.frombuffer(plane, luma.dtype).reshape(plane.height, -1)
                samples[:, : plane.width] = 1 << bits - 1 if index else luma
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def ten_bits(planes):
    return [plane * np.uint16(4) for plane in planes]


@pytest.fixture
def original(tmp_path):
    return write_clip(tmp_path / "original.mkv", frames())


@pytest.fixture
def encoded(tmp_path):
    return write_clip(tmp_path / "encoded.mkv", degraded(frames()))


@pytest.mark.parametrize(
    ("metric", "width", "expected"),
    [
        ("vmaf", 192, 58.640919),
        ("vmaf-neg", 192, 57.313171),
        ("vmaf", 141, 58.815484),
        ("vmaf", 33, 59.747723),
    ],
)
def test_images_match_libvmaf(metric, width, expected):
    """The narrow ones are among the widths that libvmaf 3.2's vector code gets wrong."""
    pixels = picture(6, width, 100)
    encode = degraded([pixels])[0]
    assert nt.score(pixels, encode, metric=metric, threads=1) == pytest.approx(expected, abs=1e-3)
    with ThreadPoolExecutor(3) as pool:
        scores = list(pool.map(nt.Scorer(pixels, metric, threads=2), [encode] * 4))
    assert scores == pytest.approx([expected] * 4, abs=1e-3)


def test_a_flat_copy_scores_alike_at_every_width():
    flats = (np.full((40, width), 90, np.uint8) for width in [*range(33, 150, 3), 257, 513, 577])
    assert all(nt.score(flat, flat, metric="vmaf") == pytest.approx(97.428, abs=0.01) for flat in flats)


@pytest.mark.parametrize("threads", [1, 3])
def test_clips_match_libvmaf(original, encoded, threads):
    assert score_clip(original, encoded, threads=threads) == pytest.approx(PLAIN, abs=1e-4)
    assert score_clip(original, encoded, metric="vmaf-neg", threads=threads) == pytest.approx(
        68.502387, abs=1e-4
    )


def test_a_smaller_encode_is_scaled_up(original, tmp_path):
    smaller = write_clip(tmp_path / "smaller.mkv", [plane[::2, ::2] for plane in frames()])
    assert score_clip(original, smaller, threads=1) == pytest.approx(96.949029, abs=0.01)


def test_frame_rate_depth_and_range_do_not_change_the_score(original, tmp_path):
    planes = degraded(frames())
    stretched = [np.rint((plane - 16.0) * (1023 / 219)).astype(np.uint16) for plane in planes]
    encodes = [
        write_clip(tmp_path / "faster.mkv", planes, rate=60),
        write_clip(tmp_path / "deeper.mkv", ten_bits(planes)),
        write_clip(tmp_path / "full.mkv", stretched, color_range=2),
    ]
    assert [score_clip(original, path, threads=1) for path in encodes] == pytest.approx([PLAIN] * 3, abs=0.02)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_clip_is_turned_as_its_file_says(encoded, tmp_path, quarters):
    stored = [np.rot90(plane, -quarters) for plane in frames()]
    turned = write_clip(tmp_path / "phone.mp4", stored, codec="libx264", turn=90 * quarters)
    assert score_clip(turned, encoded, threads=1) == pytest.approx(PLAIN, abs=1e-4)


def test_hdr_clips_are_scored_by_their_pq_values(original, tmp_path):
    pair = ten_bits(frames()), ten_bits(degraded(frames()))
    pq = [write_clip(tmp_path / f"pq{i}.mkv", planes, color_trc=16) for i, planes in enumerate(pair)]
    assert score_clip(*pq, metric="vmaf@pq", threads=1) == pytest.approx(PLAIN, abs=0.02)
    with pytest.raises(InputError, match=r"are HDR\. Use vmaf@pq"):
        score_clip(*pq, threads=1)
    with pytest.raises(InputError, match=r"is SDR and .*pq1.mkv is HDR"):
        score_clip(original, pq[1], threads=1)


def test_an_hlg_clip_is_converted_to_pq(tmp_path):
    # BT.2100's formulas for grey on a display of 1,000 cd/m².
    signal = (np.array(frames()) - 16) / 219
    scene = np.where(
        signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )
    power = (0.1 * scene**1.2) ** (2610 / 16384)
    codes = np.rint(64 + 876 * ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375)
    hlg = write_clip(tmp_path / "hlg.mkv", ten_bits(frames()), color_trc=18)
    pq = write_clip(tmp_path / "pq.mkv", codes.astype(np.uint16), color_trc=16)
    copy = score_clip(pq, pq, metric="vmaf@pq", threads=1)
    assert score_clip(pq, hlg, metric="vmaf@pq", threads=1) == pytest.approx(copy, abs=0.5)


def test_odd_characters_in_paths_are_only_text(original, encoded, tmp_path, monkeypatch):
    folder = tmp_path / "a:b='c', [d];\\é"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path)
    assert score_clip(original, encoded.rename("take:2|%d.mkv"), threads=1) == pytest.approx(PLAIN, abs=1e-4)
    assert not any(folder.iterdir())


@pytest.mark.parametrize(
    ("planes", "cause"),
    [
        (frames(2), "has 4 frames and .* has 2"),
        (frames(7), "has 4 frames and .* has 7"),
        (frames(4, 384, 216), "is 192×108 and .* is 384×216"),
        (frames(4, 96, 72), "same shape"),
        (frames(4, 190, 108), "same shape"),
    ],
)
def test_clips_that_do_not_match_are_refused(original, tmp_path, planes, cause):
    with pytest.raises(InputError, match=cause):
        score_clip(original, write_clip(tmp_path / "other.mkv", planes), threads=1)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_no_thread_or_message_outlives_a_call(original, tmp_path, capfd):
    shorter = write_clip(tmp_path / "shorter.mkv", frames(3, 96, 54))
    # What earlier tests left may speak as it goes.
    gc.collect()
    capfd.readouterr()
    before = len(list(Path("/proc/self/task").iterdir()))
    for _ in range(4):
        with pytest.raises(InputError, match="has 4 frames"):
            score_clip(original, shorter, threads=4)
    # A thread that has been joined can still be listed for a moment.
    assert len(list(Path("/proc/self/task").iterdir())) <= before + 4
    gc.collect()
    assert capfd.readouterr().err == ""


def test_unreadable_files_are_refused_by_name(original, tmp_path):
    save_picture(tmp_path / "image.mkv", picture(0))
    (tmp_path / "cut.mkv").write_bytes(original.read_bytes()[:100])
    for name, cause in {
        "image.mkv": "not a clip",
        "cut.mkv": "cannot read",
        "missing.mkv": "No such",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            score_clip(original, tmp_path / name, threads=1)
    with pytest.raises(InputError, match="unknown metric for clips 'ssim'"):
        score_clip(original, original, metric="ssim", threads=1)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "ts", "m2ts", "flv", "h264", "nut"])
def test_a_clip_is_known_by_its_content(tmp_path, suffix):
    path = write_clip(tmp_path / f"clip.{suffix}", frames(), codec="libx264").rename(tmp_path / "clip.png")
    assert is_clip(path)
    assert score_clip(path, path, threads=1) > 97


def test_images_and_other_files_are_not_clips(tmp_path):
    encoders = [imagecodecs.avif_encode, imagecodecs.jpegxl_encode, imagecodecs.webp_encode]
    heif = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"
    for content in [*(encode(picture(0)) for encode in encoders), heif, b"Group,mos\n" * 200, b""]:
        (tmp_path / "file.mp4").write_bytes(content)
        assert not is_clip(tmp_path / "file.mp4")
    assert not is_clip(tmp_path / "missing.mp4")


def test_without_pyav_a_clip_is_still_known_and_the_install_command_is_given(original):
    program = (
        "import pathlib, sys; sys.modules['av'] = None; from noticeable.metrics.vmaf import clips;"
        "path = pathlib.Path(sys.argv[1]); print(clips.is_clip(path));"
        "clips.score_clip(path, path, threads=1)"
    )
    result = subprocess.run([sys.executable, "-c", program, original], capture_output=True, text=True)
    assert result.stdout == "True\n"
    assert "pip install 'av>=" in result.stderr
