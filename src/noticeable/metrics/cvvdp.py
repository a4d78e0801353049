"""ColorVideoVDP (Mantiuk, Hanji, Ashraf, Asano and Chapiro 2024), through its authors' package."""

import threading
from typing import Any

import numpy as np
import pycvvdp
import torch
from pycvvdp.video_source import video_source_array

from noticeable.imaging.gamut import apply_matrix, between
from noticeable.imaging.image import Image, Primaries, Transfer
from noticeable.imaging.light import Light, map_light
from noticeable.imaging.viewing import Viewing

_COLOUR_SPACES = {
    Primaries.SRGB: "BT.709",
    Primaries.DISPLAY_P3: "Display P3 Apple",
    Primaries.BT2020: "BT.2020-linear",
}
_DARKEST_PQ = 0.005
"""In cd/m². The package's displays raise darker values to this."""


class Cvvdp:
    """The package runs on a GPU where PyTorch finds one."""

    def __init__(self, original: Image, *, threads: int, reuse: bool, viewing: Viewing) -> None:
        self._threads, self._viewing = threads, viewing
        self._primaries = original.colour.primaries
        self._original = self._shown(original)
        self._local = _PerThread(original.width, original.height, self._primaries, viewing)

    def __call__(self, encoded: Image) -> float:
        metric = self._local.metric
        pair = video_source_array(self._shown(encoded), self._original, 0, "CHW", metric.display_photometry)
        # It would warn that a dark image may not be in cd/m².
        pair.warning_shown = True
        before = torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            with torch.inference_mode():
                return float(metric.predict_video_source(pair)[0])
        finally:
            torch.set_num_threads(before)

    def _shown(self, image: Image) -> Any:
        """The light of the package's own display model, whose black level adds to the image.

        Its displays take one colour description for both images, and only some of those that files have.
        """
        viewing = self._viewing
        matrix = between(image.colour.primaries, self._primaries)
        darkest = _DARKEST_PQ if image.colour.transfer is Transfer.PQ else -np.inf

        def show(light: Light) -> Light:
            shown = np.clip(light, darkest, viewing.peak) + np.float32(viewing.black + viewing.reflected)
            return shown if image.colour.primaries is self._primaries else apply_matrix(matrix, shown)

        light = map_light(image, show, white=viewing.white - viewing.black)
        return torch.from_numpy(np.moveaxis(light, 2, 0).copy())


class _TakesLight(pycvvdp.vvdp_display_photometry):  # type: ignore[misc]
    def forward(self, light: Any) -> Any:
        return light


class _PerThread(threading.local):
    """The package's metric fills caches as it runs, with no lock."""

    def __init__(self, width: int, height: int, primaries: Primaries, viewing: Viewing) -> None:
        self.metric = pycvvdp.cvvdp(
            display_photometry=_TakesLight(_COLOUR_SPACES[primaries]),
            display_geometry=pycvvdp.vvdp_display_geometry((width, height), ppd=viewing.pixels_per_degree),
            quiet=True,
        )
