"""`noticeable encode`."""


def encode() -> None:
    raise NotImplementedError
