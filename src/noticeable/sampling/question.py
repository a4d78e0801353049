"""What is put to an observer."""

from typing import NamedTuple


class Question(NamedTuple):
    reference: str
    a: str
    b: str

    def unordered(self) -> "Question":
        """The same pair, whichever side each condition was on."""
        return Question(self.reference, *sorted((self.a, self.b)))
