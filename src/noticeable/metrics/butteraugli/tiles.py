"""How an image is cut into tiles, which are worked on alone, each with the margin that its filters need.

A tile's planes have one shape whatever its size, so a kernel's offsets to other rows are constants.
Kernels work in whole vectors, and leave rubbish to either side of their window.
"""

from dataclasses import dataclass

from noticeable.metrics.buffers import Floats

SMALLEST_SIDE = 8
"""Of an image, and of its half if that is to count."""
_TALLEST, _WIDEST = 272, 256
MARGIN = 48
"""The row and column of a plane at which the tile starts. It exceeds the reach of all the filters."""
BLOCK = 32
"""The most columns that a kernel takes at a time."""
ROWS = _TALLEST + 2 * MARGIN
# An odd number of cache lines, or a column's samples would compete for a few places in the cache.
PITCH = _WIDEST + 2 * MARGIN + BLOCK + 16
PLANE = ROWS * PITCH

Window = tuple[int, int, int, int]
"""Top, bottom, left and right in a plane."""


@dataclass(frozen=True)
class Tile:
    top: int
    left: int
    height: int
    width: int
    image_height: int
    image_width: int

    @property
    def place(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def window(self, reach: int) -> Window:
        """As much of the tile, and of `reach` pixels around it, as lies in the image."""
        return (
            MARGIN - min(reach, self.top),
            MARGIN + min(self.height + reach, self.image_height - self.top),
            MARGIN - min(reach, self.left),
            MARGIN + min(self.width + reach, self.image_width - self.left),
        )

    def fill_outside(self, planes: Floats, reach: int, depth: int, value: float) -> None:
        """Set the `depth` pixels beyond each edge of the image that is within `reach`."""
        top, bottom, left, right = self.window(reach)
        if top > MARGIN - reach:
            planes[..., top - depth : top, :] = value
        if bottom < MARGIN + self.height + reach:
            planes[..., bottom : bottom + depth, :] = value
        if left > MARGIN - reach:
            planes[..., left - depth : left] = value
        if right < MARGIN + self.width + reach:
            planes[..., right : right + depth] = value


def cut(height: int, width: int) -> list[Tile]:
    """Tiles of about equal size, each starting on an even row and column."""
    rows, columns = _share(height, _TALLEST, 2), _share(width, _WIDEST, BLOCK)
    return [
        Tile(top, left, min(rows, height - top), min(columns, width - left), height, width)
        for top in range(0, height, rows)
        for left in range(0, width, columns)
    ]


def _share(length: int, longest: int, multiple: int) -> int:
    parts = -(-length // longest)
    return -(-length // (parts * multiple)) * multiple
