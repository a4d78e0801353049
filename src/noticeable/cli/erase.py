"""`noticeable erase`."""


def erase() -> None:
    raise NotImplementedError
