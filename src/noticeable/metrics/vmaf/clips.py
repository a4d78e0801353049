"""VMAF of a clip. Only scoring needs PyAV."""

import math
import re
from pathlib import Path

from noticeable.metrics.registry import get_metric
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.extras import VIDEO

CLIP_METRICS = ("vmaf", "vmaf-neg", "vmaf@pq", "vmaf-neg@pq")

_SIGNATURES = {
    "MP4 or QuickTime without brands": rb"....mdat|\0...(styp|moov|wide|free|skip)",
    "Matroska, WebM": rb"\x1a\x45\xdf\xa3",
    "AVI": rb"RIFF....AVI ",
    "Y4M": rb"YUV4MPEG2",
    "IVF": rb"DKIF",
    "FLV": rb"FLV\x01",
    "Ogg Theora": rb"OggS.*\x80theora",
    "ASF": rb"\x30\x26\xb2\x75",
    "MXF": rb"\x06\x0e\x2b\x34",
    "NUT": rb"nut/multimedia",
    "MPEG transport stream": rb"(G.{187}){3}|(....G.{187}){3}",
    "MPEG program stream, bare H.26x": rb"\0\0\x01[^\0]|\0\0\0\x01",
    "bare AV1": rb"\x12\0\x0a",
}
# AVIF, HEIF, camera raw files and audio share MP4's container, and say so in its first box.
_OTHER_BRANDS = {b"avif", b"avis", b"heic", b"heix", b"mif1", b"mif2", b"msf1", b"miaf", b"crx ", b"M4A "}
_HEAD_BYTES = 1024


def is_clip(path: Path) -> bool:
    """Whether the file starts as a video does. One that cannot be opened does not."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return False
    if head[4:8] == b"ftyp":
        box = head[: int.from_bytes(head[:4])]
        return _OTHER_BRANDS.isdisjoint(box[start : start + 4] for start in range(8, len(box), 4))
    return any(re.match(signature, head, re.DOTALL) for signature in _SIGNATURES.values())


def score_clip(original: Path, encoded: Path, *, metric: str = "vmaf", threads: int) -> float:
    """The mean score of the frames, paired in order. HDR clips take a `metric` that ends in @pq.

    A smaller encode of the same shape is scaled up bicubically to the original's size.
    """
    if metric not in CLIP_METRICS:
        raise InputError(unknown_name("metric for clips", metric, CLIP_METRICS))
    VIDEO.require(f"the metric {metric}")
    from noticeable.metrics.vmaf.frames import open_clip
    from noticeable.metrics.vmaf.libvmaf import MODELS, mean_score
    from noticeable.metrics.vmaf.pairing import paired_frames

    for path in (original, encoded):
        # FFmpeg would also read an image, or follow a playlist.
        if path.is_file() and not is_clip(path):
            raise InputError(f"{path}: this is not a clip. Give a video file, such as MP4, Matroska or Y4M.")
    name, side = metric.partition("@")[0], get_metric(metric).smallest_side
    with open_clip(original, threads) as first, open_clip(encoded, threads) as second:
        ranges = ["HDR" if clip.hdr else "SDR" for clip in (first, second)]
        if ranges[0] != ranges[1]:
            raise InputError(
                f"{original} is {ranges[0]} and {encoded} is {ranges[1]}. "
                "Check that the encoder kept the colour tags, or tone-map the HDR clip first."
            )
        if metric != (suitable := f"{name}@pq" if first.hdr else name):
            raise InputError(f"{original} and {encoded} are {ranges[0]}. Use {suitable}, not {metric}.")
        if min(first.width, first.height) < side:
            raise InputError(f"{original}: VMAF needs at least {side}×{side} pixels. Use a larger clip.")
        score = mean_score(paired_frames(first, second, threads), MODELS[name], threads)
    if math.isnan(score):
        raise InputError(f"{original} and {encoded}: libvmaf gives no score for these clips. Leave them out.")
    return score
