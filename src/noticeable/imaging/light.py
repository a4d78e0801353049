"""Images as absolute light, in cd/m², and light as Rec. 2100 images."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging import transfer
from noticeable.imaging.gamut import GAMUTS, apply_matrix, between
from noticeable.imaging.image import Image, Primaries, Transfer
from noticeable.imaging.samples import curve_for, strips
from noticeable.imaging.viewing import Viewing

Light = NDArray[np.float32]

_CURVES: dict[Transfer, transfer.Curve] = {
    **transfer.SDR_CURVES,
    Transfer.PQ: transfer.pq_to_nits,
    Transfer.HLG: transfer.hlg_to_scene,
}


def map_light(image: Image, change: Callable[[Light], NDArray[np.floating]], *, white: float) -> Light:
    """Apply `change` to the light of each strip of pixels, which is in the image's own primaries.

    An SDR image's white is `white` cd/m². Alpha is ignored.
    """
    linearise = curve_for(image.pixels, _CURVES[image.colour.transfer])
    weights = luminance_weights(image.colour.primaries)
    changed = []
    for rows in strips(image.pixels):
        light = linearise(image.pixels[rows])
        if image.colour.transfer is Transfer.HLG:
            light = transfer.hlg_scene_to_nits(light, weights).astype(np.float32)
        elif not image.colour.is_hdr:
            light = light * np.float32(white)
        changed.append(change(light))
    return np.concatenate(changed, dtype=np.float32)


def emitted_light(image: Image, viewing: Viewing, primaries: Primaries = Primaries.SRGB) -> Light:
    """What reaches the eye: the image between the display's black and peak, and the room's reflection."""
    matrix = between(image.colour.primaries, primaries)

    def emit(light: Light) -> Light:
        shown = apply_matrix(matrix, np.minimum(light, np.float32(viewing.peak)))
        return np.maximum(shown, np.float32(viewing.black)) + np.float32(viewing.reflected)

    return map_light(image, emit, white=viewing.white)


def luminance_weights(primaries: Primaries) -> NDArray[np.float64]:
    return np.asarray(GAMUTS[primaries].to_xyz()[1])
