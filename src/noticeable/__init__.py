"""Does this image-quality metric agree with human eyes on my content?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from noticeable.support.errors import InputError

if TYPE_CHECKING:
    from noticeable.workflows.backup import backup
    from noticeable.workflows.calibrate import calibrate
    from noticeable.workflows.diff import diff
    from noticeable.workflows.draw import draw
    from noticeable.workflows.encode import encode
    from noticeable.workflows.images import Viewing, convert, read_image, write_image
    from noticeable.workflows.metrics import list_metrics
    from noticeable.workflows.observers import erase, invite, list_observers
    from noticeable.workflows.plan import plan
    from noticeable.workflows.prepare import prepare
    from noticeable.workflows.report import write_report
    from noticeable.workflows.sampler import Sampler
    from noticeable.workflows.scale import read_answers, scale
    from noticeable.workflows.score import Scorer, difference_map, score
    from noticeable.workflows.score_manifest import score_manifest
    from noticeable.workflows.simulate import simulate
    from noticeable.workflows.validate import validate

__all__ = [
    "InputError",
    "Sampler",
    "Scorer",
    "Viewing",
    "backup",
    "calibrate",
    "convert",
    "diff",
    "difference_map",
    "draw",
    "encode",
    "erase",
    "invite",
    "list_metrics",
    "list_observers",
    "plan",
    "prepare",
    "read_answers",
    "read_image",
    "scale",
    "score",
    "score_manifest",
    "simulate",
    "validate",
    "write_image",
    "write_report",
]

# Imported on first use: scoring one pair should not wait for pandas.
_WORKFLOWS = {
    "Sampler": "sampler",
    "Scorer": "score",
    "Viewing": "images",
    "backup": "backup",
    "calibrate": "calibrate",
    "convert": "images",
    "diff": "diff",
    "difference_map": "score",
    "draw": "draw",
    "encode": "encode",
    "erase": "observers",
    "invite": "observers",
    "list_metrics": "metrics",
    "list_observers": "observers",
    "plan": "plan",
    "prepare": "prepare",
    "read_answers": "scale",
    "read_image": "images",
    "scale": "scale",
    "score": "score",
    "score_manifest": "score_manifest",
    "simulate": "simulate",
    "validate": "validate",
    "write_image": "images",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _WORKFLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"noticeable.workflows.{_WORKFLOWS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
