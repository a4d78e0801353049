"""Names that every table shares."""

ORIGINAL = "original"


def condition_name(codec: str, level: int | str) -> str:
    return f"{codec}_{level}"
