"""Names that every table shares."""

ORIGINAL = "original"
# What names a condition.
KEY = ["reference", "condition"]


def condition_name(codec: str, level: int | str) -> str:
    return f"{codec}_{level}"
