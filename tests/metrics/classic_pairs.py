"""Pairs that the tests can rebuild, and that benchmarks/classic_agreement.py hands to outside tools."""

import numpy as np
from builders import picture


def make_pairs():
    """uint8 RGB, by name."""
    random = np.random.default_rng(0)
    even, odd = picture(1, 288, 192), picture(2, 203, 177)
    page = np.full((190, 254, 3), 255, np.uint8)
    page[40:90, 30:200] = picture(3, 170, 50)
    smudged = page - (random.integers(0, 9, page.shape) * (page > 8) * (np.arange(190) < 110)[:, None, None])
    bright = random.integers(252, 256, (2, 180, 180, 1)).repeat(3, axis=3).astype(np.uint8)
    return {
        "quantised": (even, even // 24 * 24 + 12),
        "blurred": (odd, odd // 2 + np.roll(odd, 1, axis=1) // 2),
        "page": (page, smudged.astype(np.uint8)),
        "bright": tuple(bright),
        "negative": (odd, 255 - odd),
    }
