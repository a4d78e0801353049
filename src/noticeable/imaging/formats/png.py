"""PNG. libpng decodes the pixels; its binding knows no chunks, so those are handled here."""

import logging
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace

import imagecodecs
import numpy as np
from isal import isal_zlib

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats.orientation import exif_orientation, upright
from noticeable.imaging.gamut import GAMUTS, Gamut
from noticeable.imaging.image import REC2100_PQ, SRGB, Image, Primaries, Samples, Transfer
from noticeable.imaging.limits import check_size, check_still
from noticeable.imaging.samples import at_depth, full_scale, to_unit
from noticeable.imaging.tags import Gamma22, Meaning, from_cicp, from_gamut, power_transfer, to_cicp

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_UP_FILTER = 2
_TYPE_BY_CHANNELS = {1: 0, 2: 4, 3: 2, 4: 6}
_LARGEST_PROFILE_BYTES = 64 << 20
# Four times what 16-bit RGBA takes uncompressed.
_MOST_BYTES_PER_PIXEL = 32

# The binding draws this warning from libpng on every interlaced file, which it decodes correctly.
logging.getLogger("imagecodecs").addFilter(lambda record: "Interlace handling" not in record.getMessage())


def decode(data: bytes) -> Image:
    chunks: dict[bytes, bytes] = {}
    # libpng sees only what makes pixels, since it would complain of profiles that it does not apply.
    essential: list[bytes | memoryview] = [_SIGNATURE]
    for name, whole in _walk(data):
        if name != b"IDAT":
            chunks.setdefault(name, bytes(whole[8:-4]))
        if name[:1].isupper() or name == b"tRNS":
            essential.append(whole)
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    check_size(width, height)
    # libpng would inflate it all, to a thousand times its size.
    if sum(map(len, essential)) > _MOST_BYTES_PER_PIXEL * width * height + (64 << 10):
        raise ValueError("it holds more pixels than its header says")
    check_still(int.from_bytes(chunks.get(b"acTL", b"")[:4]))
    samples = imagecodecs.png_decode(b"".join(essential))
    bits = None
    if chunks.get(b"cICP", b"")[3:] == b"\0":
        samples, bits = _from_narrow_range(samples), 8 * samples.itemsize
    samples, tag = upright(samples, exif_orientation(chunks.get(b"eXIf"))), _colour_tag(chunks)
    # Chromium takes this gamma for sRGB when it stands alone, and for a power curve beside cHRM.
    if isinstance(tag, Gamma22) and not chunks.keys() & {b"cHRM", b"cICP"}:
        return replace(assemble(samples, SRGB, bits=bits), says_gamma_22=True)
    return assemble(samples, tag, bits=bits)


def encode(image: Image, bits: int, *, profile: bytes | None = None) -> bytes:
    """Always tagged, so that no program has to guess. Ten and twelve bits are stretched to sixteen."""
    samples = at_depth(image.samples, bits)
    chunks = direct_chunks(samples, bits) | (colour_chunks(image, profile) or {b"sRGB": b"\0"})
    # Each row less the one above, packed by ISA-L: a study writes hundreds of these beside its encoders.
    rows = np.ascontiguousarray(samples, samples.dtype.newbyteorder(">")).view(np.uint8)
    rows = rows.reshape(image.height, -1)
    filtered = np.empty((image.height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _UP_FILTER, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return whole_file(chunks, isal_zlib.compress(filtered.data, level=2))


def header_chunk(width: int, height: int, depth: int, colour_type: int) -> dict[bytes, bytes]:
    return {b"IHDR": struct.pack(">IIBB3x", width, height, depth, colour_type)}


def direct_chunks(samples: Samples, bits: int) -> dict[bytes, bytes]:
    """The header for samples that need no palette."""
    height, width, channels = samples.shape
    significant = {} if bits in (8, 16) else {b"sBIT": bytes([bits] * channels)}
    return header_chunk(width, height, 8 * samples.itemsize, _TYPE_BY_CHANNELS[channels]) | significant


def colour_chunks(image: Image, profile: bytes | None) -> dict[bytes, bytes]:
    """None for sRGB. `profile` stands for the image's colour, in programs that do not know `cICP`."""
    chunks = {} if image.colour == SRGB else {b"cICP": bytes([*to_cicp(image.colour), 0, 1])}
    if embedded := image.profile or (chunks and profile):
        chunks[b"iCCP"] = b"ICC profile\0\0" + zlib.compress(embedded)
    return chunks


def whole_file(chunks: dict[bytes, bytes], packed_rows: bytes) -> bytes:
    return _SIGNATURE + b"".join(
        len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)
        for name, body in {**chunks, b"IDAT": packed_rows, b"IEND": b""}.items()
    )


def pixel_stream(data: bytes) -> bytes:
    """The file's rows, inflated but still filtered."""
    return zlib.decompress(b"".join(whole[8:-4] for name, whole in _walk(data) if name == b"IDAT"))


def _walk(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk with its length, name and checksum. libpng would skip a damaged colour tag."""
    start, name = len(_SIGNATURE), b""
    while name != b"IEND":
        size = int.from_bytes(data[start : start + 4]) + 12
        whole = memoryview(data)[start : start + size]
        if len(whole) < size:
            raise EOFError("it ends early")
        if zlib.crc32(whole[4:-4]) != int.from_bytes(whole[-4:]):
            raise ValueError("a checksum is wrong")
        name = bytes(whole[4:8])
        yield name, whole
        start += size


def _colour_tag(chunks: dict[bytes, bytes]) -> Meaning | bytes:
    """In the order of precedence of PNG's third edition."""
    if b"cICP" in chunks:
        primaries, transfer, matrix, _ = chunks[b"cICP"]
        if matrix != 0:
            raise ValueError("its cICP chunk is not for RGB")
        return from_cicp(primaries, transfer)
    if b"iCCP" in chunks:
        name, _, rest = chunks[b"iCCP"].partition(b"\0")
        # Before cICP, the W3C had this name alone signal PQ.
        if name == b"ITUR_2100_PQ_FULL":
            return REC2100_PQ
        return zlib.decompressobj().decompress(rest[1:], _LARGEST_PROFILE_BYTES)
    if b"sRGB" in chunks:
        return SRGB
    gamut = GAMUTS[Primaries.SRGB]
    if any(chunks.get(b"cHRM", b"")):
        white, red, green, blue = ((x / 1e5, y / 1e5) for x, y in struct.iter_unpack(">II", chunks[b"cHRM"]))
        gamut = Gamut(red, green, blue, white)
    # Zero, here as in cHRM, is meaningless, and the standard says to ignore it.
    gamma = int.from_bytes(chunks.get(b"gAMA", b""))
    return from_gamut(gamut, power_transfer(1e5 / gamma) if gamma else Transfer.SRGB)


def _from_narrow_range(samples: Samples) -> Samples:
    """Video levels: black is 16 and white is 235, both times 256 at 16 bits. Alpha is full range."""
    samples = samples.reshape(*samples.shape[:2], -1)
    step = (full_scale(samples) + 1) // 256
    colours = np.s_[..., : 3 if samples.shape[2] >= 3 else 1]
    expanded = to_unit(samples)
    expanded[colours] = np.clip((samples[colours] / np.float32(step) - 16) / 219, 0, 1)
    return expanded
