"""The classic metrics against independent implementations.

    python benchmarks/classic_agreement.py DATA [--all]

It needs scikit-image, OpenCV, psnr-hvsm and Octave with its image package. OCTAVE_PATH must name the
folders of Zhou Wang's msssim.m and iwssim.m, and of matlabPyrTools. The pairs are those of the tests and of
DATA/expected/pairs.csv, and some of those again with values up to 590, as on the PU21 route.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import scipy.io
from psnr_hvsm.numpy import psnr_hvs_hvsm
from skimage.metrics import structural_similarity

import noticeable as nt
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.samples import to_unit
from noticeable.metrics.filters.luma import luma

METRICS = ("psnr-y", "ssim", "psnr-hvs", "ms-ssim", "iw-ssim", "iw-psnr")
# The authors' code gives a complex number where a scale is negative. Ours is minus its modulus.
OCTAVE = """
pkg load image; load planes.mat
for i = 1:numel(a)
  [s, e] = iwssim(a{i}, b{i}); v = [msssim(a{i}, b{i}), s];
  scores(i, :) = [abs(v) .* (1 - 2 * (imag(v) != 0)), 10 * log10(255^2 / e)];
end
save -v6 scores.mat scores
"""


def load_pairs(data):
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from metrics.classic_pairs import make_pairs

    pairs = {name: [Image(pixels) for pixels in pair] for name, pair in make_pairs().items()}
    for row in csv.DictReader((data / "expected" / "pairs.csv").read_text().splitlines()):
        # Without their tags, so that PQ files are scored by their code values.
        pair = [Image(read_image(data / "pairs" / row[role]).pixels) for role in ("reference", "distorted")]
        if min(pair[0].width, pair[0].height) >= 176:
            pairs[row["distorted"]] = pair
        if "jpeg40" in row["distorted"] and row["distorted"] in pairs:
            pairs[f"{row['distorted']} × 2.3"] = [Image(to_unit(image.pixels) * 2.3) for image in pair]
    return pairs


def in_python(a, b):
    blocks = tuple(slice(length // 8 * 8) for length in a.shape)
    return (
        cv2.PSNR(a, b, 255),
        structural_similarity(a, b, gaussian_weights=True, use_sample_covariance=False, data_range=255),
        float(psnr_hvs_hvsm(a[blocks] / 255, b[blocks] / 255)[0]),
    )


def in_octave(planes):
    cells = np.empty((2, len(planes)), object)
    for index, pair in enumerate(planes):
        cells[0, index], cells[1, index] = pair
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.savemat(Path(folder) / "planes.mat", {"a": cells[0], "b": cells[1]})
        subprocess.run(["octave-cli", "--eval", OCTAVE], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return scipy.io.loadmat(Path(folder) / "scores.mat")["scores"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--all", action="store_true", help="print each pair's outside score and our difference"
    )
    options = parser.parse_args()
    pairs = load_pairs(options.data)
    planes = [[luma(image).astype(np.float64) for image in pair] for pair in pairs.values()]
    theirs = np.hstack([[in_python(*pair) for pair in planes], in_octave(planes)])
    differences = [[nt.score(*pair, metric=metric) for metric in METRICS] for pair in pairs.values()] - theirs
    for name, scores, gaps in zip(pairs, theirs, differences, strict=True) if options.all else ():
        print(f"{name:<28}", *(f"{score:12.7f} {gap:8.1e}" for score, gap in zip(scores, gaps, strict=True)))
    for metric, gaps in zip(METRICS, np.abs(differences.T), strict=True):
        print(f"{metric:<10}{np.isfinite(gaps).sum():3} pairs, largest difference {np.nanmax(gaps):.1e}")


if __name__ == "__main__":
    main()
