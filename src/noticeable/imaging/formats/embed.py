"""Putting an ICC profile into a file that its encoder has just written, since the bindings take none."""

import struct

from noticeable.imaging.image import Image

JPEG_ICC_PREFIX = b"ICC_PROFILE\0"

# A segment's length counts itself, the prefix, the part's number and the number of parts.
_JPEG_OVERHEAD = 2 + len(JPEG_ICC_PREFIX) + 2
_JPEG_PART = 0xFFFF - _JPEG_OVERHEAD
_WEBP_HAS_PROFILE, _WEBP_HAS_ALPHA = 0x20, 0x10


def in_jpeg(data: bytes, profile: bytes | None) -> bytes:
    if not profile:
        return data
    parts = [profile[start : start + _JPEG_PART] for start in range(0, len(profile), _JPEG_PART)]
    segments = (
        b"\xff\xe2"
        + (len(part) + _JPEG_OVERHEAD).to_bytes(2)
        + JPEG_ICC_PREFIX
        + bytes([n, len(parts)])
        + part
        for n, part in enumerate(parts, start=1)
    )
    # The JFIF segment has to stay first.
    after_jfif = 4 + int.from_bytes(data[4:6])
    return b"".join([data[:after_jfif], *segments, data[after_jfif:]])


def in_webp(data: bytes, profile: bytes | None, image: Image) -> bytes:
    """A profile needs the extended layout, whose header replaces any that the file has."""
    if not profile:
        return data
    picture = data[30:] if data[12:16] == b"VP8X" else data[12:]
    flags = _WEBP_HAS_PROFILE | (0 if image.alpha is None else _WEBP_HAS_ALPHA)
    sides = b"".join((side - 1).to_bytes(3, "little") for side in (image.width, image.height))
    header = _riff(b"VP8X", flags.to_bytes(4, "little") + sides)
    return _riff(b"RIFF", b"WEBP" + header + _riff(b"ICCP", profile) + picture)


def in_avif(data: bytes, profile: bytes | None) -> bytes:
    """One more property of the colour item, which libavif lists first. The pixels move back for it."""
    if not profile:
        return data
    top = dict(_boxes(data))
    version, meta = top[b"meta"][:4], dict(_boxes(top[b"meta"][4:]))
    properties = dict(_boxes(meta[b"iprp"]))
    number = len(_boxes(properties[b"ipco"])) + 1
    properties[b"ipco"] += _joined({b"colr": b"prof" + profile})
    # After the version, the number of items and the first one's identifier: a count, then a byte each.
    links = bytearray(properties[b"ipma"])
    links.insert(11 + links[10], number)
    links[10] += 1
    properties[b"ipma"] = bytes(links)
    grown = _joined(properties)
    meta[b"iloc"] = _moved(meta[b"iloc"], len(grown) - len(meta[b"iprp"]))
    meta[b"iprp"] = grown
    return _joined(top | {b"meta": version + _joined(meta)})


def _moved(locations: bytes, distance: int) -> bytes:
    """For `iloc` as libavif writes it: version 0, 4-byte offsets and lengths, and one extent an item."""
    if locations[:6] != b"\0\0\0\0\x44\0":
        raise RuntimeError("libavif wrote a layout that cannot take a profile")
    entry = struct.Struct(">6sII")
    items = entry.iter_unpack(locations[8:])
    return locations[:8] + b"".join(entry.pack(item, start + distance, size) for item, start, size in items)


def _boxes(data: bytes) -> list[tuple[bytes, bytes]]:
    boxes, start = [], 0
    while start < len(data):
        size, name = struct.unpack_from(">I4s", data, start)
        boxes.append((name, data[start + 8 : start + size]))
        start += size or len(data)
    return boxes


def _joined(boxes: dict[bytes, bytes]) -> bytes:
    return b"".join((len(body) + 8).to_bytes(4) + name + body for name, body in boxes.items())


def _riff(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4, "little") + body + b"\0" * (len(body) % 2)
