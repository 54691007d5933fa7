"""Listing things in a message."""

from collections.abc import Sequence


def series(words: Sequence[str], conjunction: str = "and") -> str:
    """Return `words` as in "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
