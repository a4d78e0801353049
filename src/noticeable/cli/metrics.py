"""`noticeable metrics`."""


def metrics() -> None:
    raise NotImplementedError
