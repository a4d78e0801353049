"""`noticeable diff`."""


def diff() -> None:
    raise NotImplementedError
