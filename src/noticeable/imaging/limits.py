"""Which images are accepted, whatever their format. Decoders ask before they allocate."""

from noticeable.support.errors import InputError

MOST_PIXELS = 16_384 * 16_384
SHORTEST_SIDE = 8
# libpng reads nothing longer.
LONGEST_SIDE = 1_000_000


def check_size(width: int, height: int, *, longest_side: int = LONGEST_SIDE) -> None:
    if width * height > MOST_PIXELS:
        raise InputError(
            f"it is {width}×{height} pixels, over the limit of {MOST_PIXELS // 10**6} million. "
            "Crop it or scale it down."
        )
    if max(width, height) > longest_side:
        raise InputError(
            f"it is {width}×{height} pixels, over the limit of {longest_side:,} a side. "
            "Crop it or scale it down."
        )
    if min(width, height) < SHORTEST_SIDE:
        raise InputError(
            f"it is {width}×{height} pixels, too small to judge. "
            f"Use an image of at least {SHORTEST_SIDE}×{SHORTEST_SIDE}."
        )


def check_still(frames: int) -> None:
    if frames > 1:
        raise InputError("it is an animation. Save the frame that you want as a still image.")
