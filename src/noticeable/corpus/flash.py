"""Whether flickering an image against its original stays within the flash thresholds of WCAG 2.3.1.

HDR is held to the rule of ITU-R BT.1702, which has the same thresholds for a white of 200 cd/m².
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from noticeable.imaging.convert import HDR_UNIT_NITS, to_linear
from noticeable.imaging.image import Image, Primaries
from noticeable.imaging.light import Light, luminance_weights
from noticeable.imaging.transfer import luminance

Mask = NDArray[np.bool_]

_HDR_WHITE_NITS, _HDR_CONTRAST = 200.0, 1 / 17
_CHANGE, _BRIGHT = 0.1, 0.8
_SATURATED_RED, _RED_CHANGE = 0.8, 20 / 320
# A quarter of WCAG's field of ten degrees, which it takes as 341×256 pixels.
_LARGEST_AREA = 341 * 256 / 4
_BLOCK, _FIELD_IN_BLOCKS = 8, (32, 43)
# Fine, balanced patterns are exempt: those of whose change less than this share survives a small blur.
# That holds for white noise, and for squares of up to five pixels: 0.1° at 52 pixels per degree.
_BLUR, _NEIGHBOURHOOD, _BALANCED = 5, 15, 0.18


class FlashCheck:
    """Any two of the images may flicker side by side, or one above the other, and their areas add up."""

    def __init__(self, original: Image) -> None:
        self._original = _relative_light(original)
        self._is_hdr = original.colour.is_hdr
        self._areas: dict[str, NDArray[np.float32]] = {}

    def add(self, name: str, image: Image) -> None:
        flashing = self._flashing(self._original, _relative_light(image))
        starts = [np.arange(0, length, _BLOCK) for length in flashing.shape]
        by_rows = np.add.reduceat(flashing, starts[0], axis=0, dtype=np.float32)
        self._areas[name] = np.add.reduceat(by_rows, starts[1], axis=1)

    def failing(self) -> set[str]:
        """Without these, every pair passes. The calmest images are admitted first."""
        passed: list[NDArray[np.float32]] = []
        failed = set()
        for name, area in sorted(self._areas.items(), key=lambda item: float(item[1].sum())):
            if all(_pair_passes(area, other) for other in (area, *passed)):
                passed.append(area)
            else:
                failed.add(name)
        return failed

    def _flashing(self, first: Light, second: Light) -> Mask:
        before, after = (luminance(light, luminance_weights(Primaries.SRGB)) for light in (first, second))
        change, darker = after - before, np.minimum(before, after)
        general = (np.abs(change) >= _CHANGE) & (darker < _BRIGHT)
        if self._is_hdr:
            general |= (darker >= _BRIGHT) & (np.abs(change) > _HDR_CONTRAST * (before + after))
        red_change = _redness(second) - _redness(first)
        red = (np.abs(red_change) > _RED_CHANGE) & (_is_saturated_red(first) | _is_saturated_red(second))
        return _unless_fine_and_balanced(general, change) | _unless_fine_and_balanced(red, red_change)


def _relative_light(image: Image) -> Light:
    return np.maximum(to_linear(image), 0) * np.float32(
        HDR_UNIT_NITS / _HDR_WHITE_NITS if image.colour.is_hdr else 1
    )


def _redness(light: Light) -> Light:
    return np.maximum(light[..., 0] - light[..., 1] - light[..., 2], 0)


def _is_saturated_red(light: Light) -> Mask:
    return light[..., 0] >= _SATURATED_RED * (light[..., 0] + light[..., 1] + light[..., 2])


def _unless_fine_and_balanced(flashing: Mask, change: NDArray[np.floating]) -> Mask:
    if not flashing.any():
        return flashing
    net, gross = (uniform_filter(part**2, _NEIGHBOURHOOD) for part in (uniform_filter(change, _BLUR), change))
    return np.asarray(flashing & (net > _BALANCED * gross))


def _pair_passes(one: NDArray[np.float32], other: NDArray[np.float32]) -> bool:
    if one.sum() + other.sum() <= _LARGEST_AREA:
        return True
    screens = (np.concatenate(pair, axis) for pair in ((one, other), (other, one)) for axis in (0, 1))
    densest = max(uniform_filter(screen, _FIELD_IN_BLOCKS, mode="constant").max() for screen in screens)
    return bool(densest * np.prod(_FIELD_IN_BLOCKS) <= _LARGEST_AREA)
