"""Pairs of frames to their mean score, through FFmpeg's libvmaf filter."""

import gc
import json
import tempfile
import traceback
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

from av import VideoFrame
from av.filter import Graph
from av.filter.context import FilterContext

from noticeable.metrics.vmaf.narrow import SWITCH, needs_plain_code, plain_code
from noticeable.support.memory import require_room

MODELS = {"vmaf": "vmaf_v0.6.1", "vmaf-neg": "vmaf_v0.6.1neg"}

Pairs = Iterable[tuple[VideoFrame, VideoFrame]]

_TICK = Fraction(1)
_BYTES_PER_PIXEL = 80


def mean_score(pairs: Pairs, model: str, threads: int) -> float:
    """There is at least one pair of an original and its encode, all of one size and planar YUV format."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "vmaf.json"
        graph = Graph()
        try:
            _compare(graph, pairs, model, threads, log)
        except BaseException as error:
            # Or the traceback would keep the filter alive, to complain later that its folder is gone.
            traceback.clear_frames(error.__traceback__)
            raise
        finally:
            release_filters(graph)
            del graph
        mean = json.loads(log.read_bytes())["pooled_metrics"]["vmaf"]["mean"]
    return float("nan" if mean is None else mean)


def _compare(graph: Graph, pairs: Pairs, model: str, threads: int, log: Path) -> None:
    remaining = iter(pairs)
    first = next(remaining)
    width, height = first[0].width, first[0].height
    # Without it libvmaf only complains, and leaves no log.
    require_room(64 + (_BYTES_PER_PIXEL * width * height >> 20))
    plain = needs_plain_code(width)
    # Options given by name are not parsed, so the path needs no escaping.
    options = {"model": f"version={model}", "log_path": str(log), "log_fmt": "json"}
    with SWITCH:
        # With 0 threads it works in the caller's, and so has finished when the switch is set back.
        scorer = graph.add("libvmaf", n_threads=str(0 if plain or threads == 1 else threads), **options)
    sources = [graph.add_buffer(None, width, height, first[0].format, time_base=_TICK) for _ in first]
    sources[0].link_to(scorer, input_idx=1)
    sources[1].link_to(scorer, input_idx=0)
    sink = graph.add("buffersink")
    scorer.link_to(sink)
    graph.configure()
    with plain_code() if plain else nullcontext():
        _feed(chain([first], remaining), sources, sink)


def _feed(pairs: Pairs, sources: list[FilterContext], sink: FilterContext) -> None:
    for number, pair in enumerate(pairs):
        for source, frame in zip(sources, pair, strict=True):
            # The filter pairs frames by time.
            frame.pts, frame.time_base = number, _TICK
            source.push(frame)
        with suppress(BlockingIOError):
            while True:
                sink.pull()
    for source in sources:
        source.push(None)
    with suppress(EOFError):
        while True:
            sink.pull()


def release_filters(graph: Graph) -> None:
    """Let a graph be freed at once, which ends its threads and makes libvmaf write its log.

    PyAV has no call for that, and a graph and its filters refer to each other. Collecting that cycle is slow,
    and is skipped while another thread collects. So the graph's lists of filters are emptied.
    """
    for held in gc.get_referents(graph):
        if isinstance(held, dict | list):
            held.clear()
