"""What every metric refuses to score."""

import numpy as np

from noticeable.imaging.image import Image
from noticeable.support.errors import InputError


def check_original(original: Image, *, smallest_side: int, title: str) -> None:
    if min(original.width, original.height) < smallest_side:
        raise InputError(
            f"the original is {_size(original)}, and {title} needs at least "
            f"{smallest_side}×{smallest_side} pixels. Use a larger image."
        )
    _check_samples(original, "original")


def check_encode(original: Image, encoded: Image) -> None:
    if _size(original) != _size(encoded):
        raise InputError(
            f"the sizes differ: the original is {_size(original)} and the encode is {_size(encoded)}. "
            "Encode without resizing or cropping."
        )
    if original.colour.is_hdr != encoded.colour.is_hdr:
        raise InputError(
            f"the original is {_range(original)} and the encode is {_range(encoded)}. "
            "Check that the encoder kept the colour tags, or tone-map the HDR image first."
        )
    if _fitted_scale(original) != _fitted_scale(encoded):
        raise InputError(
            "an EXR or Radiance file holds relative light, and nothing says how bright it is beside the "
            "other "
            "image. Give the cd/m² of its value 1 with --luminance-scale."
        )
    _check_samples(encoded, "encode")


def _fitted_scale(image: Image) -> float | None:
    return image.luminance_scale if image.scale_is_fitted else None


def _check_samples(image: Image, role: str) -> None:
    # The kernels check no bounds, so an Image built by hand must not reach them in another shape.
    shape = image.pixels.shape
    if shape[2:] != (3,) or (image.alpha is not None and image.alpha.shape != shape[:2]):
        raise InputError(f"the {role} needs pixels of shape (height, width, 3) and alpha of (height, width).")
    for samples in (image.pixels, image.alpha):
        if samples is None or samples.dtype in (np.uint8, np.uint16):
            continue
        if samples.dtype != np.float32:
            raise InputError(f"the {role} has {samples.dtype} samples. Use uint8, uint16 or float32.")
        if not (np.isfinite(samples.min()) and np.isfinite(samples.max())):
            raise InputError(f"the {role} has NaN or infinite samples. Replace them with finite values.")


def _size(image: Image) -> str:
    return f"{image.width}×{image.height}"


def _range(image: Image) -> str:
    return f"HDR ({image.colour.transfer.upper()})" if image.colour.is_hdr else "SDR"
