"""SSIMULACRA 2 stated plainly in NumPy: as defined, in float64, and with libjxl's float32 rounding.

Only the weights and the final curve are the package's own; the published scores check those.
"""

import numpy as np

from noticeable.metrics.ssimulacra2.pooling import pooled_score

F = np.float32
BIAS, STABILISER = 0.0037930732552754493, 0.0009
TAPS = [
    0.26462110548819856,
    0.2129285920104222,
    0.10933537277746032,
    0.036011114658364374,
    0.0094143678096537,
]
GAINS = [0.05529523572608661, -0.05883668702694998, 0.012955819110517063]
FEEDBACKS = [1.902113032590307, 1.1755705045849463, 1.2246467991473532e-16]


def as_defined(original, encoded):
    return _score(original, encoded, _light, _roots, _convolve)


def as_libjxl(original, encoded):
    return _score(original, encoded, _rounded_light, _rounded_roots, _resonate)


def _score(original, encoded, light, roots, blur):
    images, norms = [light(original), light(encoded)], []
    while True:
        a, b = (_planes(*roots(image)) for image in images)
        mean_a, mean_b = blur(a), blur(b)
        likeness = (1 - (mean_a - mean_b) ** 2) * (2 * (blur(a * b) - mean_a * mean_b) + STABILISER)
        spread = (blur(a * a) - mean_a**2) + (blur(b * b) - mean_b**2) + STABILISER
        edge = (1 + np.float64(abs(b - mean_b))) / (1 + np.float64(abs(a - mean_a))) - 1
        errors = np.maximum(0, np.stack([1 - np.float64(likeness / spread), edge, -edge], axis=1))
        norms.append(np.stack([errors.mean((2, 3)), (errors**4).mean((2, 3)) ** 0.25], axis=1))
        if len(norms) == 6 or min(a.shape[1:]) < 8:
            return pooled_score(np.stack(norms, axis=1))
        images = [_halve(image) for image in images]


def _halve(light):
    even = np.pad(light, [(0, 0), (0, light.shape[1] % 2), (0, light.shape[2] % 2)], "edge")
    return (even[:, ::2, ::2] + even[:, ::2, 1::2] + even[:, 1::2, ::2] + even[:, 1::2, 1::2]) * 0.25


def _planes(long, medium, short):
    luma = (long + medium) / 2
    return np.stack([14 * ((long - medium) / 2) + 0.42, luma + 0.01, (short - luma) + 0.55])


def _unit(pixels):
    return 1.0 if pixels.dtype.kind == "f" else 1 / np.iinfo(pixels.dtype).max


def _opsin(number):
    lb, sr, sg = number(0.078), number(0.2434226892454782), number(0.2047674442449682)
    return [*((r, 1 - lb - r, lb) for r in (number(0.3), number(0.23))), (sr, sg, 1 - sr - sg)]


def _light(pixels):
    x = np.float64(np.moveaxis(pixels, 2, 0)) * _unit(pixels)
    return np.where(x > 0.04045, ((x + 0.055) / 1.055) ** 2.4, x / 12.92)


def _roots(light):
    return np.cbrt(np.maximum(np.tensordot(_opsin(float), light, 1) + BIAS, 0)) - np.cbrt(BIAS)


def _convolve(planes):
    for _ in range(2):
        padded, width = np.pad(planes, [(0, 0), (0, 0), (4, 4)]), planes.shape[2]
        planes = sum(TAPS[abs(i - 4)] * padded[..., i : i + width] for i in range(9)).swapaxes(1, 2)
    return planes


def _fma(a, b, c):
    return F(np.float64(F(a)) * np.float64(F(b)) + np.float64(F(c)))


def _rounded_light(pixels):
    x = F(np.moveaxis(pixels, 2, 0)) * F(_unit(pixels))
    above = below = 0
    for term in (0.8210152774, 0.7961564959, 0.1624820318, 0.01043637593, 0.0002200248328):
        above = _fma(above, x, term)
    for term in (0.006521209011, -0.05512498495, 0.498752835, 1.076976492, 0.263184697):
        below = _fma(below, x, term)
    return np.where(x > 0.04045, above / below, x * F(1 / 12.92))


def _rounded_roots(light):
    x = np.stack([_fma(r, light[0], _fma(g, light[1], _fma(b, light[2], BIAS))) for r, g, b in _opsin(F)])
    root = (0x54800000 - (x.view(np.int32) >> 23) * 0x2AAAAA).view(F)
    for _ in range(3):
        root = _fma(-(x * F(1 / 3)), (root**2) ** 2, F(4 / 3) * root)
    root = _fma(1 / 3, _fma(-x, (root**2) ** 2, root), root)
    return _fma(root**2, x, -0.1559542)


def _resonate(planes):
    for along_rows in (True, False):
        padded = np.pad(np.moveaxis(planes, 2, 0), [(10, 4), (0, 0), (0, 0)])
        drive = padded[:-10] + padded[10:]
        first, second, third = (
            _resonator(drive, g, f, along_rows) for g, f in zip(GAINS, FEEDBACKS, strict=True)
        )
        planes = (first + (second + third)).swapaxes(0, 1)
    return planes


def _resonator(drive, gain, f, along_rows):
    """`drive` starts at n = −4."""
    from_p = [f, f**2 - 1, f**3 - 2 * f, f**4 - 3 * f**2 + 1]
    from_q = [-1, *(-value for value in from_p[:3])]
    from_u = [-gain * value for value in from_q]
    outputs, length = [np.zeros_like(drive[0])] * 2, len(drive) - 4
    while (n := len(outputs) - 6) < length:
        (q, p), u = outputs[-2:], drive[n + 4 :]
        if not along_rows:
            outputs.append(_fma(gain, u[0], _fma(f, p, -q)))
        elif not 8 <= n < length - 7:
            outputs.append(_fma(f, p, F(gain) * u[0] - q))
        else:
            for j in range(4):
                total = u[0] * F(from_u[j])
                for i in range(1, j + 1):
                    total = _fma(from_u[j - i], u[i], total)
                outputs.append(_fma(from_p[j], p, _fma(from_q[j], q, total)))
    return np.stack(outputs[6:])
