"""The built-in sample images, drawn by our own code."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from noticeable.imaging.write import encode_png
from noticeable.support.atomic import write_atomically


def draw_samples(folder: Path) -> None:
    random = np.random.default_rng(0)
    for category in ("text", "charts", "line-art", "interfaces", "pixel-art"):
        for number in (1, 2):
            picture = Image.new("RGB", (640, 512), "white")
            draw = ImageDraw.Draw(picture)
            for top in range(8, 500, 20):
                colour = tuple(int(value) for value in random.integers(0, 200, 3))
                draw.text((8, top), f"{category} {number} {top} " * 8, colour, ImageFont.load_default(15))
            write_atomically(folder / category / f"{category}-{number}.png", encode_png(np.asarray(picture)))
