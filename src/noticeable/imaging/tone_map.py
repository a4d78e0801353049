"""HDR to SDR: the EETF of ITU-R BT.2390 on luminance, then a gamut map to sRGB."""

import numpy as np

from noticeable.imaging import transfer
from noticeable.imaging.gamut import apply_matrix, between
from noticeable.imaging.image import SRGB, Image, Primaries
from noticeable.imaging.light import Light, luminance_weights, map_light
from noticeable.imaging.samples import to_unit
from noticeable.imaging.transfer import Floats
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing


def tone_map(image: Image, viewing: Viewing = DEFAULT_VIEWING) -> Image:
    """From the display's peak down to its SDR white, as unrounded sRGB. An SDR image is returned as it is.

    The curve does not depend on the picture, so an original and its encodes all get the same one.
    """
    if not image.colour.is_hdr:
        return image
    matrix, weights = between(image.colour.primaries, Primaries.SRGB), luminance_weights(Primaries.SRGB)

    def compress(light: Light) -> Light:
        rgb = apply_matrix(matrix, light)
        before = np.maximum(transfer.luminance(rgb, weights), 1e-9)
        after = (bt2390(before, viewing.peak, viewing.white) / viewing.white).astype(np.float32)
        shown = _into_gamut(np.moveaxis(rgb, 2, 0).copy() * (after / before), after)
        return np.moveaxis(transfer.linear_to_srgb(shown), 0, 2).astype(np.float32, copy=False)

    alpha = None if image.alpha is None else to_unit(image.alpha)
    return Image(map_light(image, compress, white=viewing.white), SRGB, alpha)


def bt2390(nits: Floats, source_peak: float, target_peak: float) -> Floats:
    """Unchanged up to a knee, then a Hermite spline in PQ that levels off at the target. Black stays 0."""
    top = transfer.nits_to_pq(source_peak)
    target = transfer.nits_to_pq(target_peak) / top
    knee = 1.5 * target - 0.5
    mapped = np.minimum(nits, source_peak, dtype=np.float64)
    above = mapped > transfer.pq_to_nits(knee * top)
    if target < 1:
        t = (transfer.nits_to_pq(mapped[above]) / top - knee) / (1 - knee)
        spline = knee + (target - knee) * t * t * (3 - 2 * t) + (1 - knee) * t * (1 - t) ** 2
        mapped[above] = transfer.pq_to_nits(spline * top)
    return np.asarray(mapped)


def _into_gamut(planes: Floats, grey: Floats) -> Floats:
    """Move each colour towards the grey of its own luminance, just far enough to fit."""
    under, over = grey - planes.min(axis=0), planes.max(axis=0) - grey
    kept = np.minimum(grey / np.maximum(under, 1e-12), (1 - grey) / np.maximum(over, 1e-12))
    return np.asarray(np.clip(grey + np.minimum(kept, 1) * (planes - grey), 0, 1))
