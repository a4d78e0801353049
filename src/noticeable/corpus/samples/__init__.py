"""The built-in sample images, drawn by our own code."""

from pathlib import Path

import numpy as np

from noticeable.corpus.samples import charts, interfaces, line_art, pixel_art, text
from noticeable.imaging.image import Image
from noticeable.imaging.write import encode_png
from noticeable.support.atomic import write_atomically

_SAMPLES = {
    "text/article.png": text.article,
    "text/source-code.png": text.source_code,
    "charts/time-series.png": charts.time_series,
    "charts/small-multiples.png": charts.small_multiples,
    "line-art/gears.png": line_art.gears,
    "line-art/meadow.png": line_art.meadow,
    "interfaces/backup-settings.png": interfaces.backup_settings,
    "interfaces/audio-editor.png": interfaces.audio_editor,
    "pixel-art/castle.png": pixel_art.castle,
    "pixel-art/islands.png": pixel_art.islands,
}


def draw_samples(folder: Path) -> None:
    """Write two 640×512 PNGs into each of five sub-folders, the same on every call."""
    for name, draw in _SAMPLES.items():
        write_atomically(folder / name, encode_png(Image(np.asarray(draw(np.random.default_rng(7))))))
