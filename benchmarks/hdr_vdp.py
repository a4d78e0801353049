"""HDR-VDP beside its authors' code under Octave: agreement on varied pairs, then speed at 1080p.

    HDRVDP2=path/to/hdrvdp-2.2.1 HDRVDP3=path/to/hdrvdp-3.0.7 NOTICEABLE_DATA=folder \\
        python benchmarks/hdr_vdp.py agreement|speed

Octave needs its image and statistics packages. Exits 1 if a score is out of tolerance.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
from timing import make_pair, on_cpu, race

from noticeable.imaging.image import Image
from noticeable.imaging.light import emitted_light
from noticeable.imaging.read import read_image
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import get_metric

TOLERANCES = {"hdr-vdp-2": 0.2, "hdr-vdp-3": 0.02, "hdr-vdp-3-detect": 0.02}
VERSION_3 = "hdrvdp3('{}', encoded, original, 'rgb-bt.709', ppd, {{'use_gpu', false, 'quiet', true}})"
CALLS = {
    "hdr-vdp-2": "hdrvdp(encoded, original, 'rgb-bt.709', ppd).Q",
    "hdr-vdp-3": VERSION_3.format("quality") + ".Q_JOD",
    "hdr-vdp-3-detect": VERSION_3.format("detection") + ".Q_JOD",
}
# Version 2 passes MATLAB's 'symmetric' flag, which Octave lacks, and then takes the real part anyway.
PRELUDE = """
warning('off', 'all'); pkg load image; pkg load statistics;
function y = ifft2(x, varargin) y = builtin('ifft2', x); end
addpath(fullfile(getenv('HDRVDP3'), 'matlabPyrTools'));
"""


def cases(data):
    """Name → original, encode and viewing."""

    def pair(name, encode, window=np.s_[:, :]):
        images = (read_image(data / "pairs" / f"{stem}.png") for stem in (name, f"{name}-{encode}"))
        return [replace(image, pixels=image.pixels[window]) for image in images]

    def beside(image, pixels):
        return image, replace(image, pixels=pixels.astype(image.pixels.dtype))

    desk = pair("desk-pq", "avif50", np.s_[100:249, 60:271])
    night = pair("night", "jpeg40", np.s_[:140, :173])
    text = pair("terminal", "avif60", np.s_[:136, :200])
    pixels = desk[0].pixels
    ripple = np.indices(pixels.shape).sum(axis=0) ** 2 % 7
    speck = night[0].pixels.copy()
    speck[70, 90] += 3
    stars = np.zeros_like(pixels)
    stars[20::61, 30::83] = 65535
    default = Viewing()
    return {
        "odd size": (*desk, default),
        "4 per degree": (*desk, Viewing(pixels_per_degree=4)),
        "20 per degree": (*desk, Viewing(pixels_per_degree=20)),
        "120 per degree": (*desk, Viewing(pixels_per_degree=120)),
        "1000 per degree": (*desk, Viewing(pixels_per_degree=1000)),
        "lit room": (*desk, Viewing(peak=400, black=0.1, ambient=200)),
        "SDR photo": (*pair("city", "jpeg97", np.s_[:271, :135]), default),
        "SDR text": (*text, default),
        "dark": (*night, Viewing(black=0.0001, white=0.5)),
        "37×21": (*pair("small", "jpeg40"), default),
        "16×16": (*pair("city", "jpeg40", np.s_[:16, :16]), default),
        "one speck": (*beside(night[0], speck), default),
        "16-bit ripple": (*beside(desk[0], np.maximum(pixels, 6) - ripple), default),
        "brighter": (*beside(desk[0], pixels * 0.95 + 3000), default),
        "black encode": (*beside(desk[0], pixels * 0), default),
        "stars": (replace(desk[0], pixels=stars), replace(desk[0], pixels=stars | pixels // 4), default),
    }


def under_octave(name, pairs):
    """The CPU seconds and the score of each pair."""
    home = os.environ["HDRVDP2" if name == "hdr-vdp-2" else "HDRVDP3"]
    script = PRELUDE + "addpath(pwd); addpath(fullfile(pwd, 'utils'));\n"
    with tempfile.TemporaryDirectory() as folder:
        for number, (original, encoded, viewing) in enumerate(pairs):
            light = [emitted_light(image, viewing).astype(float) for image in (original, encoded)]
            path = Path(folder, f"{number}.mat")
            inputs = {"original": light[0], "encoded": light[1], "ppd": float(viewing.pixels_per_degree)}
            scipy.io.savemat(path, inputs)
            script += f"load('{path}'); start = cputime; score = {CALLS[name]};\n"
            script += "printf('= %.3f %.8f\\n', cputime - start, score);\n"
        command = ["octave-cli", "--quiet", "--eval", script]
        one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.check_output(command, cwd=home, env=one_core, text=True)
    return [tuple(map(float, line.split()[1:])) for line in output.splitlines() if line.startswith("= ")]


def ours(name, original, encoded, viewing):
    return get_metric(name).scorer(original, 1, reuse=False, viewing=viewing)(encoded)


def agreement(data):
    pairs, agrees = cases(data), True
    for name, tolerance in TOLERANCES.items():
        print(f"\n{name:<20}{'Octave':>12}{'difference':>12}")
        for (case, pair), (_, theirs) in zip(pairs.items(), under_octave(name, pairs.values()), strict=True):
            difference = ours(name, *pair) - theirs
            agrees &= abs(difference) <= tolerance
            print(f"{case:<20}{theirs:12.5f}{difference:12.5f}")
    return agrees


def speed(data):
    pair = (*map(Image, make_pair(data / "images" / "photo" / "clic_1b4ad095.png")), Viewing())
    agrees = True
    for name, tolerance in TOLERANCES.items():
        [(seconds, theirs)] = under_octave(name, [pair])
        scorer = get_metric(name).scorer(pair[0], 1)
        agrees &= abs(scorer(pair[1]) - theirs) <= tolerance
        contenders = {
            "Octave (one run)": partial(tuple, (seconds, theirs)),
            "one pair": on_cpu(ours, name, *pair),
            "each further encode": on_cpu(scorer, pair[1]),
        }
        race(name, contenders, rounds=3, against="one pair")
    return agrees


if __name__ == "__main__":
    run = {"agreement": agreement, "speed": speed}[sys.argv[1]]
    sys.exit(0 if run(Path(os.environ["NOTICEABLE_DATA"])) else 1)
