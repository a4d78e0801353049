"""Tiny clips for the tests."""

import numpy as np


def save_clip(path, luma):
    """Two frames of Y4M."""
    height, width = luma.shape
    frame = b"FRAME\n" + luma.clip(16, 235).astype(np.uint8).tobytes() + b"\x80" * (luma.size // 2)
    path.write_bytes(f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420jpeg\n".encode() + frame * 2)
