"""Times vszip for `ssimulacra2.py`, in an interpreter that has `vapoursynth-vszip` and NumPy.

For each line on standard input it scores the pair once, and prints the CPU seconds and the score.
The frames are in memory and already linear float, which is vszip's quickest case.
"""

import sys
import time

import numpy as np
import vapoursynth as vs

LINEAR_TRANSFER = 8


def clip_of(path):
    encoded = np.load(path) / 255
    light = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    height, width = light.shape[:2]
    blank = vs.core.std.BlankClip(width=width, height=height, format=vs.RGBS, length=100_000, keep=True)
    frame = blank.get_frame(0).copy()
    for channel in range(3):
        np.asarray(frame[channel])[:] = light[..., channel]
    frame.props["_Transfer"] = LINEAR_TRANSFER
    return vs.core.std.ModifyFrame(blank, blank, lambda n, f: frame)


if __name__ == "__main__":
    vs.core.num_threads = 1
    scores = vs.core.vszip.SSIMULACRA2(*map(clip_of, sys.argv[1:]))
    for index, _ in enumerate(sys.stdin):
        start = time.process_time()
        score = scores.get_frame(index).props["SSIMULACRA2"]
        print(time.process_time() - start, score, flush=True)
