"""From a decoder's samples and a file's colour tags to an `Image`."""

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import SRGB, Colour, Image, Samples, Stored
from noticeable.imaging.samples import contiguous, depth_of, full_scale, quantise, strips, to_unit
from noticeable.imaging.tags import Conversion, Gamma22, Meaning
from noticeable.imaging.transfer import linear_to_srgb
from noticeable.support.errors import InputError

# No colour within BT.2020 reaches this in linear sRGB, so a larger value is a highlight.
_BRIGHTEST_SDR_SAMPLE = 2.0
# Starting a Little CMS transform is slow, so conversions take long strips.
_CONVERSION_STRIP_PIXELS = 1 << 19


def assemble(
    samples: Samples, tag: Meaning | bytes | None, *, cmyk: bool = False, bits: int | None = None
) -> Image:
    """Build an image from upright grey, RGB or CMYK samples, with straight alpha last if there is any.

    `tag` is an ICC profile, the meaning of some other tag, or None for an untagged file.
    `bits` is the file's depth, where the decoder has turned integers into floats.
    """
    if samples.ndim == 2:
        samples = samples[..., None]
    channels = 4 if cmyk else 3 if samples.shape[2] >= 3 else 1
    colours = samples[..., :channels]
    alpha = samples[..., channels] if samples.shape[2] > channels else None
    if samples.dtype.kind == "f":
        _check_floats(samples)
    if alpha is not None and alpha.min() >= full_scale(alpha):
        alpha = None

    if isinstance(tag, bytes):
        from noticeable.imaging.icc import from_icc

        meaning = from_icc(tag, colours)
    else:
        meaning = tag or SRGB
        colours = _uncalibrated_cmyk(colours) if cmyk else colours
    rgb = colours.repeat(3, axis=2) if channels == 1 else colours
    if isinstance(meaning, Colour):
        stored = Stored(bits) if bits and samples.dtype.kind == "f" else None
        return Image(contiguous(rgb), meaning, None if alpha is None else contiguous(alpha), stored=stored)
    pixels, unconverted = _convert(colours, meaning), None
    if not cmyk and samples.dtype.kind != "f":
        from noticeable.imaging.profiles import rgb_profile

        profile = rgb_profile(meaning, tag if isinstance(tag, bytes) else b"")
        unconverted = Image(rgb, SRGB, alpha, profile=profile)
    stored = Stored(bits or depth_of(samples), unconverted)
    alpha = None if alpha is None else to_unit(alpha)
    return Image(pixels, SRGB, alpha, stored=stored, says_gamma_22=isinstance(meaning, Gamma22))


def _convert(colours: Samples, conversion: Conversion) -> NDArray[np.float32]:
    """sRGB-encoded rather than linear, so that transparency blends as it does in an sRGB file."""
    pixels = np.empty((*colours.shape[:2], 3), np.float32)
    for rows in strips(colours, _CONVERSION_STRIP_PIXELS):
        pixels[rows] = linear_to_srgb(conversion(colours[rows]))
    if not np.isfinite(pixels.sum(dtype=np.float64)):
        raise InputError("its colour tags are damaged. Correct them, or remove them if the image is sRGB.")
    return pixels


def _uncalibrated_cmyk(inks: Samples) -> Samples:
    """With no profile, browsers treat the inks as ideal filters over sRGB white, and keep the depth."""
    rgb = np.empty_like(inks[..., :3], order="C")
    for rows in strips(inks):
        passed = 1 - to_unit(inks[rows])
        shown = passed[..., :3] * passed[..., 3:]
        rgb[rows] = shown if inks.dtype.kind == "f" else quantise(shown, 8 * inks.itemsize)
    return rgb


def _check_floats(samples: Samples) -> None:
    lowest, highest = samples.min(), samples.max()
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        raise InputError("some of its samples are NaN or infinite. Export it again with finite values.")
    if highest > _BRIGHTEST_SDR_SAMPLE:
        raise InputError(
            f"its samples reach {highest:.3g} times white, so it is HDR with no luminance scale. "
            "Export it as Rec. 2100 PQ or OpenEXR, or tone-map it to SDR."
        )
