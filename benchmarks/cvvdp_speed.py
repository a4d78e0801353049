"""`cvvdp` beside its authors' package with its own display model, on one core, from arrays to a score.

python benchmarks/cvvdp_speed.py IMAGE
"""

import sys

import pycvvdp
import torch
from timing import make_pair, on_cpu, race

from noticeable.imaging.image import Image
from noticeable.imaging.viewing import DEFAULT_VIEWING
from noticeable.metrics.registry import get_metric


def package_metric(colour_space, peak, viewing=DEFAULT_VIEWING):
    display = pycvvdp.vvdp_display_photo_eotf(
        peak, contrast=peak / viewing.black, source_colorspace=colour_space, E_ambient=viewing.ambient
    )
    geometry = pycvvdp.vvdp_display_geometry((1920, 1080), ppd=viewing.pixels_per_degree)
    metric = pycvvdp.cvvdp(display_photometry=display, display_geometry=geometry, quiet=True)
    return lambda original, encoded: float(metric.predict(encoded, original, dim_order="HWC")[0])


def theirs(original, encoded):
    return package_metric("sRGB", DEFAULT_VIEWING.white)(original, encoded)


def ours(original, encoded):
    return get_metric("cvvdp").scorer(Image(original), 1, reuse=False)(Image(encoded))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for width, height, rounds in (384, 384, 7), (1920, 1080, 3):
        pair = make_pair(sys.argv[1], width, height)
        contenders = {"pycvvdp": on_cpu(theirs, *pair), "ours": on_cpu(ours, *pair)}
        race(f"{width}×{height}", contenders, rounds, against="pycvvdp")
