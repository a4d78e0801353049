"""The list of metrics."""

from typing import Any

from noticeable.metrics.registry import METRICS


def list_metrics() -> list[dict[str, Any]]:
    """A row for every name that scores, with the command that installs it if it is missing."""
    return [
        {
            "name": metric.name,
            "title": metric.title,
            "better": "higher" if metric.higher_is_better else "lower",
            "range": f"{metric.lowest:g} to {metric.highest:g}",
            "signal": str(metric.signal),
            "images": " and ".join(kind for kind in ("SDR", "HDR") if metric.suits(hdr=kind == "HDR")),
            "smallest_side": metric.smallest_side,
            "installed": metric.installed,
            "install": metric.extra.install_command if metric.extra and not metric.installed else None,
        }
        for metric in METRICS.values()
    ]
