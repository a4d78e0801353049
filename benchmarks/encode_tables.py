"""Pictures, and their sizes and SSIMULACRA 2 scores by codec and quality, each measured once."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from noticeable.corpus.features import features_of
from noticeable.corpus.samples import draw_samples
from noticeable.imaging.codecs import CODECS
from noticeable.imaging.convert import flatten, to_srgb8
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.samples import at_depth
from noticeable.metrics.registry import get_metric

KNOTS = {
    "jpeg": (1, 5, 12, 22, 35, 50, 65, 76, 84, 90, 94, 97, 100),
    "webp": (0, 5, 15, 30, 45, 60, 74, 80, 86, 91, 96, 100),
    "avif": (0, 12, 24, 36, 48, 60, 70, 80, 90, 99),
    "jxl": (0, 12, 20, 30, 55, 72, 83, 90, 95, 99),
}


@dataclass
class Picture:
    name: str
    source: str
    """Pictures cut from one file are held out together."""
    image: Image
    folder: Path

    def measure(self, codec: str, quality: int) -> tuple[int, float]:
        """The encode's bytes and score."""
        if (codec, quality) not in self._measured:
            data = CODECS[codec].encode(self.image, quality)
            self._measured[codec, quality] = len(data), self._score(CODECS[codec].decode(data, self.image))
            with self._journal.open("a") as file:
                print(json.dumps([codec, quality, *self._measured[codec, quality]]), file=file)
        return self._measured[codec, quality]

    @cached_property
    def features(self) -> np.ndarray:
        return features_of(self.image)

    @property
    def codecs(self) -> list[str]:
        return ["avif", "jxl"] if self.image.colour.is_hdr else list(KNOTS)

    @property
    def _journal(self) -> Path:
        return self.folder / f"{self.name}.jsonl"

    @cached_property
    def _measured(self) -> dict[tuple[str, int], tuple[int, float]]:
        lines = self._journal.read_text().splitlines() if self._journal.exists() else []
        return {(codec, quality): (size, score) for codec, quality, size, score in map(json.loads, lines)}

    @cached_property
    def _score(self):
        return get_metric("ssimulacra2").scorer(self.image, threads=1)


def whole_pictures(folder: Path) -> list[Picture]:
    """The shared images and the built-in samples. `folder` keeps what has been measured."""
    if not (folder / "samples").exists():
        draw_samples(folder / "samples")
    paths = [*sorted(_data().glob("images/*/*.png")), *sorted(folder.glob("samples/*/*.png"))]
    return [
        Picture(path.stem, path.stem, Image(to_srgb8(flatten(read_image(path), 1))), folder) for path in paths
    ]


def training_pictures(folder: Path) -> list[Picture]:
    """Those, cropped if large; a small reduction or corner of each; and crops of the HDR images."""
    pictures = []
    for number, whole in enumerate(whole_pictures(folder)):
        name, pixels = whole.name, whole.image.pixels
        if pixels.size > 1_500_000:
            pictures.append(Picture(f"{name}-middle", name, Image(_middle(pixels, 600, 800)), folder))
        else:
            pictures.append(whole)
        if number % 2:
            small = np.asarray(Pillow.fromarray(pixels).resize((288, 224), Pillow.Resampling.LANCZOS))
        else:
            small = pixels[40:264, 24:312].copy()
        pictures.append(Picture(f"{name}-small", name, Image(small), folder))
    for path in sorted(_data().glob("hdr/*")):
        image = read_image(path)
        for part, pixels in (("middle", _middle(image.pixels, 256, 320)), ("third", image.pixels[::3, ::3])):
            hdr = Image(at_depth(pixels[:256, :320], 10), image.colour)
            pictures.append(Picture(f"{path.stem}-{part}", path.stem, hdr, folder))
    return pictures


def _middle(pixels: np.ndarray, height: int, width: int) -> np.ndarray:
    top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
    return pixels[top : top + height, left : left + width].copy()


def _data() -> Path:
    return Path(os.environ["NOTICEABLE_DATA"])
