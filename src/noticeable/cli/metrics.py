"""`noticeable metrics`."""

from noticeable.cli.output import JsonFlag, print_rows


def metrics(as_json: JsonFlag = False) -> None:
    """List the metrics: which way is better, their range, and what they take."""
    from noticeable.workflows.metrics import list_metrics

    print_rows(list_metrics(), as_json=as_json)
