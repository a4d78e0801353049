"""Filling the page templates. All text is escaped."""

import base64
import math

import jinja2
import pandas as pd


def _figure(value: float, decimals: int = 2) -> str:
    return "–" if pd.isna(value) else f"{value:z.{decimals}f}".replace("-", "−")


def duration(seconds: float) -> str:
    return f"{math.ceil(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("noticeable.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["figure"] = _figure
_TEMPLATES.filters["duration"] = duration
_TEMPLATES.tests["known"] = pd.notna


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
