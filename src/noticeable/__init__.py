"""Does this image-quality metric agree with human eyes on my content?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from noticeable.support.errors import InputError

if TYPE_CHECKING:
    from noticeable.workflows.plan import plan
    from noticeable.workflows.prepare import prepare
    from noticeable.workflows.report import write_report
    from noticeable.workflows.sampler import Sampler
    from noticeable.workflows.scale import read_answers, scale
    from noticeable.workflows.score import Scorer, score
    from noticeable.workflows.simulate import simulate
    from noticeable.workflows.validate import validate

__all__ = [
    "InputError",
    "Sampler",
    "Scorer",
    "plan",
    "prepare",
    "read_answers",
    "scale",
    "score",
    "simulate",
    "validate",
    "write_report",
]

# Imported on first use: scoring one pair should not wait for pandas or Matplotlib.
_WORKFLOWS = {
    "Sampler": "sampler",
    "Scorer": "score",
    "plan": "plan",
    "prepare": "prepare",
    "read_answers": "scale",
    "scale": "scale",
    "score": "score",
    "simulate": "simulate",
    "validate": "validate",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _WORKFLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"noticeable.workflows.{_WORKFLOWS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
