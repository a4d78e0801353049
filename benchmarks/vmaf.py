"""VMAF's scores and speed, beside libvmaf's own `vmaf` program.

    VMAF=path/to/vmaf python benchmarks/vmaf.py IMAGE CLIP [--rounds N]

Both read the same samples: IMAGE at 1080p against a JPEG of itself, and CLIP against an H.264 encode of
itself, both as Y4M. The program's time includes starting it. Ours on the image starts from uint8 RGB.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import av
from timing import make_pair, on_cpu, race, timed

import noticeable as nt
from noticeable.imaging.image import Image
from noticeable.metrics.filters.luma import luma
from noticeable.metrics.vmaf.clips import score_clip
from noticeable.metrics.vmaf.images import as_frame
from noticeable.metrics.vmaf.libvmaf import MODELS


def write(path, frames, codec="rawvideo", **options):
    with av.open(str(path), "w", container_options={"strict": "-1"}) as container:
        stream = container.add_stream(codec, 25, options)
        for number, frame in enumerate(frames):
            if number == 0:
                stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, frame.format.name
            frame.pts, frame.time_base = number, 1 / stream.codec_context.framerate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def decode(path):
    with av.open(str(path)) as container:
        yield from container.decode(video=0)


def program(original, encoded, metric):
    log = encoded.with_suffix(".json")
    model = f"version={MODELS[metric]}"
    subprocess.run(
        [os.environ["VMAF"], "-q", "-r", original, "-d", encoded, "-m", model, "--json", "-o", log],
        check=True,
    )
    return json.loads(log.read_bytes())["pooled_metrics"]["vmaf"]["mean"]


def children_clock():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("image", type=Path)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    pair = make_pair(options.image)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stills = [
            write(folder / f"{i}.y4m", [as_frame(luma(Image(pixels)))]) for i, pixels in enumerate(pair)
        ]
        encode = write(folder / "encode.mp4", decode(options.clip), "libx264", crf="30", preset="veryfast")
        clips = [
            write(folder / f"clip{i}.y4m", decode(path)) for i, path in enumerate((options.clip, encode))
        ]
        for metric in MODELS:
            image = on_cpu(nt.score, *pair, metric=metric, threads=1)
            clip = on_cpu(score_clip, *clips, metric=metric, threads=1)
            for title, files, ours in (("image", stills, image), ("clip", clips, clip)):
                contenders = {
                    "libvmaf": partial(timed, children_clock, program, *files, metric),
                    "ours": ours,
                }
                race(f"{metric}, {title}", contenders, options.rounds, against="libvmaf")


if __name__ == "__main__":
    main()
