"""`noticeable links`."""


def links() -> None:
    raise NotImplementedError
