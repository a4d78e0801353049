"""What an ICC profile means. Little CMS evaluates it; HDR, which it cannot express, is recognised first."""

import re
import struct
from functools import cache, lru_cache, partial

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.gamut import GAMUTS, apply_matrix, name_primaries, to_srgb_matrix
from noticeable.imaging.image import Colour, Primaries, Samples, Transfer
from noticeable.imaging.samples import full_scale
from noticeable.imaging.tags import HDR_CICP_TRANSFERS, Conversion, Meaning, Power, from_cicp, from_gamut
from noticeable.imaging.transfer import SDR_CURVES
from noticeable.support.errors import InputError

_SPACES = {b"GRAY": "gray", b"RGB ": "rgb", b"CMYK": "cmyk"}
# Profiles older than ICC 4.4 have no `cicp` tag, and say that they are HDR only in their description.
_HDR_NAMES = {
    Transfer.PQ: re.compile(rb"(?<![A-Za-z])(PQ|PeQ)(?![A-Za-z])|(ST|SMPTE)[ ._-]?2084", re.IGNORECASE),
    Transfer.HLG: re.compile(rb"(?<![A-Za-z])HLG(?![A-Za-z])|Hybrid[ -]Log", re.IGNORECASE),
}
_VERSION_2 = b"\x02\x40\0\0"
_LIGHTEST_BLACK = 0.18
_AXES = np.eye(3, dtype=np.float32)
_FIX = "Embed the right profile, or remove it if the image is sRGB."


def from_icc(profile: bytes, samples: Samples) -> Meaning:
    """What `profile` makes of `samples`, which have one (grey), three (RGB) or four (CMYK) channels."""
    if profile[36:40] != b"acsp":
        raise InputError(f"its ICC profile is damaged. {_FIX}")
    space = _SPACES.get(profile[16:20])
    if space is None or not _fits(space, samples):
        kind = {1: "grey", 3: "RGB", 4: "CMYK"}[samples.shape[2]]
        wanted = profile[16:20].decode("latin-1").strip()
        raise InputError(f"its pixels are {kind} but its ICC profile is for {wanted}. {_FIX}")
    try:
        return _interpret(profile, space)
    except (imagecodecs.CmsError, struct.error) as error:
        raise InputError(f"its ICC profile is damaged. {_FIX}") from error


def _fits(space: str, samples: Samples) -> bool:
    if (space == "cmyk") != (samples.shape[2] == 4):
        return False
    # WebP and palettes store a grey image as RGB, and keep its grey profile.
    return space != "gray" or bool((samples == samples[..., :1]).all())


@lru_cache(maxsize=8)
def _interpret(profile: bytes, space: str) -> Meaning:
    if space == "cmyk":
        return _conversion(profile, space)
    tags = _tags(profile)
    if (hdr := _declared_hdr(tags, space)) is not None:
        return hdr
    convert = _conversion(profile, space)
    if _is_steeper_than_sdr(convert):
        raise InputError(
            "its ICC profile has an HDR or log curve, and does not say that it is PQ or HLG. "
            "Tag the image as Rec. 2100 with CICP, or convert it to sRGB."
        )
    if (colour := _equivalent_colour(convert, space)) is not None:
        return colour
    is_matrix = space == "rgb" and not any(name.startswith((b"A2B", b"D2B")) for name in tags)
    return _tabulated(convert) if is_matrix else convert


def _tabulated(convert: Conversion) -> Conversion:
    """The same, faster, for a profile of curves and a matrix: there the channels' light simply adds."""

    @cache
    def tables(white: int) -> NDArray[np.float32]:
        light = convert(np.linspace(0, 1, white + 1, dtype=np.float32)[:, None] * _AXES[:, None])
        light[1:] -= light[0, 0]
        return light

    def look_up(samples: Samples) -> NDArray[np.float32]:
        if samples.dtype.kind == "f":
            return convert(samples)
        planes = np.moveaxis(np.broadcast_to(samples, (*samples.shape[:2], 3)), 2, 0).astype(np.intp)
        red, green, blue = map(partial(np.take, axis=0), tables(full_scale(samples)), planes)
        return np.asarray(red + green + blue)

    return look_up


def _conversion(profile: bytes, space: str) -> Conversion:
    # Black point compensation is done here, since versions of Little CMS disagree on the black's hue.
    darkest = np.ones((1, 1, 4), np.float32) if space == "cmyk" else np.zeros((1, 1, 1), np.float32)
    black = float(np.clip(_to_xyz(profile, space, darkest)[0, 0, 1], 0, _LIGHTEST_BLACK))

    def convert(samples: Samples) -> NDArray[np.float32]:
        return (apply_matrix(to_srgb_matrix(np.eye(3)), _to_xyz(profile, space, samples)) - black) / (
            1 - black
        )

    return convert


def _to_xyz(profile: bytes, space: str, samples: Samples) -> NDArray[np.float32]:
    if space == "gray":
        samples = samples[..., 0]
    elif samples.shape[2] == 1:
        samples = samples.repeat(3, axis=2)
    # Floats keep Little CMS from clipping and from approximating. It takes inks in percent.
    scale = np.float32((100 if space == "cmyk" else 1) / full_scale(samples))
    # As version 4, the target would switch the library's black point compensation on.
    target = imagecodecs.cms_profile("xyz")
    target = target[:8] + _VERSION_2 + target[12:]
    return imagecodecs.cms_transform(
        samples * scale,
        profile,
        target,
        colorspace=space,
        planar=False,
        outcolorspace="xyz",
        outplanar=False,
        outdtype=np.float32,
        intent=imagecodecs.CMS.INTENT.PERCEPTUAL,
        flags=0,
    )


def _equivalent_colour(convert: Conversion, space: str) -> Meaning | None:
    """The named colour or gamma 2.2, if the profile differs from one by no more than rounding."""
    ramp = np.linspace(0, 1, 256, dtype=np.float32)[:, None]
    probes = ramp * np.ones(3, np.float32)
    if space == "rgb":
        cube = np.indices((6, 6, 6), np.float32).reshape(3, -1).T / 5
        probes = np.concatenate([probes, cube, *(ramp * axis for axis in _AXES)])
    found = convert(probes[None])[0]
    for primaries, gamut in GAMUTS.items():
        own = apply_matrix(np.linalg.inv(to_srgb_matrix(gamut.to_icc_xyz())), found)
        for transfer, curve in SDR_CURVES.items():
            # Half an 8-bit step for the curve, and a little of the strongest channel for the matrix.
            expected = curve(probes)
            slack = curve(probes + 0.5 / 255) - expected + 0.002 * expected.max(axis=1, keepdims=True)
            if (np.abs(own - expected) <= slack).all():
                return Colour(primaries, transfer)
    gamma_22 = Power(2.2)
    # Closer than the above, since Adobe's 2.1992 is another curve, and a grey profile's usual one.
    if np.abs(found - gamma_22(probes)).max() < 1e-4:
        return from_gamut(GAMUTS[Primaries.SRGB], gamma_22)
    return None


def _is_steeper_than_sdr(convert: Conversion) -> bool:
    """Doubling a sample gives 7 times the light at gamma 2.8, and 12 times or more on an HDR curve."""
    greys = np.array([0.25, 0.5, 1], np.float32).reshape(1, 3, 1)
    light = convert(greys)[0, :, 1]
    return bool((light[1:] > 10 * light[:-1]).any())


def _declared_hdr(tags: dict[bytes, bytes], space: str) -> Meaning | None:
    if b"cicp" in tags:
        primaries, transfer, _, full_range = struct.unpack_from("4B", tags[b"cicp"], 8)
        if transfer not in HDR_CICP_TRANSFERS:
            return None
        if not full_range:
            raise InputError("its ICC profile declares narrow-range HDR. Export it at full range.")
        return from_cicp(primaries, transfer)
    # Without zero bytes, the ASCII of version 2 and the UTF-16 of version 4 read alike.
    description = tags.get(b"desc", b"").replace(b"\0", b"")
    for named, pattern in _HDR_NAMES.items():
        if pattern.search(description):
            return Colour(Primaries.SRGB if space == "gray" else _hdr_primaries(tags, description), named)
    return None


def _hdr_primaries(tags: dict[bytes, bytes], description: bytes) -> Primaries:
    primaries = None
    if all(name in tags for name in (b"rXYZ", b"gXYZ", b"bXYZ")):
        columns = [struct.unpack_from(">3i", tags[name], 8) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
        primaries = name_primaries(np.array(columns).T / 65536)
    elif b"P3" in description:
        primaries = Primaries.DISPLAY_P3
    elif re.search(rb"2100|2020", description):
        primaries = Primaries.BT2020
    if primaries is None:
        raise InputError("its ICC profile is HDR with unknown primaries. Convert the image to Rec. 2100.")
    return primaries


def _tags(profile: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from(">I", profile, 128)
    if count > 100:
        raise struct.error("more tags than Little CMS allows")
    table = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    return {name: profile[start : start + size] for name, start, size in table}
