"""Finding a language pack's phrases in text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# Where a word may start and end. Chinese, Japanese and Thai have no spaces, nor has Korean before a
# particle, so there anywhere will do.
# `re` walks through that range wherever it compiles it, and far more slowly if it must fold case.
LETTER = r"(?-i:[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af])"
START = END = rf"(?!\w(?<={LETTER}{{2}}))"  # Not between two letters.


class Hit(NamedTuple, Generic[T]):
    """A phrase that was found: what it means, and its far edge."""

    meaning: T
    edge: int


def any_of(phrases: str | Iterable[str]) -> str:
    """Return a pattern for the longest of `phrases`, in which a hyphen may stand for a space."""
    options = phrases.split("|") if isinstance(phrases, str) else phrases
    longest_first = sorted(filter(None, options), key=len, reverse=True)
    patterns = (re.escape(phrase).replace(r"\ ", "[ -]") for phrase in longest_first)
    return f"(?:{'|'.join(patterns) or '(?!)'})"


class Phrases(Generic[T]):
    """Phrases with a meaning each. Case counts only between two that differ in nothing else, as mW and MW do."""

    def __init__(self, meanings: Mapping[str, T], *, glued: bool = False) -> None:
        """If `glued`, a phrase may be followed by more letters."""
        self._spellings: defaultdict[str, dict[str, T]] = defaultdict(dict)
        for phrase, meaning in meanings.items():
            self._spellings[_key(phrase)][phrase] = meaning
        self.pattern = any_of(meanings)
        self._end = "" if glued else END
        self._longest = max(map(len, meanings), default=0) + 1

    @cached_property
    def _ahead(self) -> re.Pattern[str]:
        return re.compile(f"[ -]?({self.pattern}){self._end}", re.IGNORECASE)

    @cached_property
    def _behind(self) -> re.Pattern[str]:
        return re.compile(f"{START}({self.pattern}) ?$", re.IGNORECASE)

    def get(self, phrase: str) -> T | None:
        """Return the meaning of `phrase`, or None if it is unknown or its case leaves the meaning open."""
        spellings = self._spellings.get(_key(phrase), {})
        return next(iter(spellings.values())) if len(spellings) == 1 else spellings.get(phrase)

    def after(self, text: str, position: int) -> Hit[T] | None:
        """Return the meaning and the end of the phrase that follows `position`."""
        match = self._ahead.match(text, position)
        meaning = self.get(match[1]) if match else None
        return Hit(meaning, match.end()) if match and meaning is not None else None

    def before(self, text: str, position: int) -> Hit[T] | None:
        """Return the meaning and the start of the phrase that leads up to `position`."""
        match = self._behind.search(text, max(0, position - self._longest), position)
        meaning = self.get(match[1]) if match else None
        return Hit(meaning, match.start()) if match and meaning is not None else None

    def end_of_any(self, text: str, position: int) -> int | None:
        """Return the end of the phrase that follows `position` in any case, whether or not its meaning is clear."""
        return match.end() if (match := self._ahead.match(text, position)) else None


def listed(phrases: str, *, glued: bool = False) -> Phrases[bool]:
    """Return the phrases of a string with "|" between them, which need only be found."""
    return Phrases({phrase.casefold(): True for phrase in phrases.split("|") if phrase}, glued=glued)


def _key(phrase: str) -> str:
    return phrase.casefold().replace("-", " ")
