"""Other people's encodes, from a manifest's rows to frames."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from noticeable.corpus.frames import Frame, ImageSettings, as_shown, frame_of
from noticeable.imaging.formats import format_of
from noticeable.imaging.image import Image
from noticeable.imaging.read import decode_image
from noticeable.metrics.checks import check_encode
from noticeable.support.crashes import working_on
from noticeable.support.errors import InputError
from noticeable.support.fetch import fetch, file_sha256, shown
from noticeable.tables.names import ORIGINAL

# What a codec that writes each format may be called. Nobody keeps a decode as JPEG.
_CODEC_NAMES = {"jpeg": "", "webp": "webp", "avif": "avif|av1|aom", "jxl": "jxl|jpe?g.?xl"}


@dataclass(frozen=True)
class ReadyMade:
    """One reference's frames by condition, and its encodes' rows, with bitrates and levels completed."""

    frames: dict[str, Frame]
    encodes: pd.DataFrame
    width: int
    height: int
    luminance_scale: float | None


def fetch_row(path: str, sha256: object) -> Path:
    return fetch(path, sha256=sha256 if isinstance(sha256, str) else None)


def digest_of(rows: pd.DataFrame) -> str:
    """Changes with any of the reference's files, and with anything that the manifest says of them."""
    ordered = rows.sort_values("condition")
    contents = [file_sha256(fetch_row(*row)) for row in ordered[["path", "sha256"]].to_numpy()]
    # pandas writes a column of whole numbers that has gaps as 90.0, and a change of format is no change.
    settings = ordered["setting"].astype("str").str.removesuffix(".0")
    facts = ordered.assign(setting=settings).drop(columns=["path", "sha256"]).to_json(orient="values")
    return hashlib.sha256(f"{contents} {facts}".encode()).hexdigest()


def read_reference(rows: pd.DataFrame, settings: ImageSettings) -> ReadyMade:
    """Whole and, if they are PQ, bit for bit."""
    rows = rows.set_index("condition")
    frames: dict[str, Frame] = {}
    sizes: dict[str, int] = {}
    original: Image | None = None
    for condition in (ORIGINAL, *rows.index.drop(ORIGINAL)):
        path = str(rows.loc[condition, "path"])
        data = fetch_row(path, rows.loc[condition, "sha256"]).read_bytes()
        try:
            with working_on(shown(path)):
                image = decode_image(data, luminance_scale=settings.given_scale, like=original)
                original = original or image
                check_encode(original, image)
                frames[condition] = frame_of(as_shown(image, settings))
        except InputError as error:
            raise InputError(f"{shown(path)}: {error}") from None
        if _is_the_encode(data, str(rows.loc[condition, "codec"])):
            sizes[condition] = len(data)
    assert original is not None
    encodes = _completed(rows.drop(ORIGINAL), sizes, original.width * original.height)
    return ReadyMade(frames, encodes, original.width, original.height, original.luminance_scale)


def _is_the_encode(data: bytes, codec: str) -> bool:
    """And not a lossless copy of its decode, whose size says nothing of the bitrate."""
    known = format_of(data)
    names = _CODEC_NAMES.get(known.module) if known else None
    return names is not None and re.search(names, codec, re.IGNORECASE) is not None


def _completed(encodes: pd.DataFrame, file_sizes: dict[str, int], pixels: int) -> pd.DataFrame:
    """A ladder without levels is ordered by bitrate."""
    size = encodes["bytes"].fillna(pd.Series(file_sizes, dtype=float).where(encodes["bpp"].isna()))
    bpp = encodes["bpp"].fillna(8 * size / pixels)
    codec = encodes["codec"]
    rankable = (bpp.notna() & encodes["level"].isna()).groupby(codec).transform("all").eq(True)
    level = encodes["level"].mask(rankable, bpp.groupby(codec).rank(ascending=False, method="first"))
    return encodes.assign(bytes=size, bpp=bpp, level=level).reset_index()
