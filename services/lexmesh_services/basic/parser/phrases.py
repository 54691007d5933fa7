"""Finding a language pack's phrases in text."""

import re
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

T = TypeVar("T")

# Where a word may start and end. Chinese has no spaces, so between its characters anywhere will do.
_LETTER = r"[^\W\u2e80-\u9fff]"
START = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
END = rf"(?:(?!{_LETTER})|(?<!{_LETTER}))"


def any_of(phrases: str | Iterable[str]) -> str:
    """A pattern for the longest of `phrases`, in which a hyphen may stand for a space."""
    listed = phrases.split("|") if isinstance(phrases, str) else phrases
    longest_first = sorted(filter(None, listed), key=len, reverse=True)
    options = (re.escape(phrase).replace(r"\ ", "[ -]") for phrase in longest_first)
    return f"(?:{'|'.join(options) or '(?!)'})"


def _normal(phrase: str) -> str:
    return phrase.casefold().replace("-", " ")


class Phrases(Generic[T]):
    """Phrases with a meaning each."""

    def __init__(self, meanings: Mapping[str, T], *, glued: bool = False) -> None:
        """If `glued`, a phrase may be followed by more letters."""
        self._meanings = {_normal(phrase): meaning for phrase, meaning in meanings.items()}
        self.pattern = any_of(meanings)
        self._ahead = re.compile(f"[ -]?({self.pattern}){'' if glued else END}", re.IGNORECASE)
        self._behind = re.compile(f"{START}({self.pattern}) ?$", re.IGNORECASE)
        self._longest = max(map(len, meanings), default=0) + 1

    def get(self, phrase: str) -> T | None:
        return self._meanings.get(_normal(phrase))

    def after(self, text: str, position: int) -> tuple[T, int] | None:
        """The meaning and the end of the phrase that follows `position`."""
        match = self._ahead.match(text, position)
        meaning = self.get(match[1]) if match else None
        return (meaning, match.end()) if match and meaning is not None else None

    def before(self, text: str, position: int) -> tuple[T, int] | None:
        """The meaning and the start of the phrase that leads up to `position`."""
        match = self._behind.search(text, max(0, position - self._longest), position)
        meaning = self.get(match[1]) if match else None
        return (meaning, match.start()) if match and meaning is not None else None


def listed(phrases: str, *, glued: bool = False) -> Phrases[bool]:
    """Phrases that need only be found."""
    return Phrases(dict.fromkeys(phrases.split("|"), True), glued=glued)
