"""`noticeable draw`."""


def draw() -> None:
    raise NotImplementedError
