"""A quicker matcher for the patterns of spaCy's attribute ruler.

spaCy's own tries each of some hundred patterns at every token. Here the patterns that can start at a token are
remembered by its tag and relation, and by its word if any pattern names that.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from spacy.tokens import Doc

REMEMBERED_TOKENS = 20_000

Pattern: TypeAlias = Sequence[Mapping[str, Any]]  # For each token, a condition on some of its attributes.

_ATTRIBUTES = ("LOWER", "TAG", "DEP", "IS_SPACE")
_Token: TypeAlias = tuple[str | None, str, str, bool]  # Its word is None if no pattern names it.

_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "IN": lambda value, choices: value in choices,
    "NOT_IN": lambda value, choices: value not in choices,
    "REGEX": lambda value, pattern: value is not None and re.search(pattern, value),
}


def is_supported(pattern: Pattern) -> bool:
    """Tell whether `pattern` uses only the attributes and operators that `RuleMatcher` knows."""
    return all(
        name in _ATTRIBUTES
        and all(
            operator in _OPERATORS and isinstance(operand, str if operator == "REGEX" else list)
            for operator, operand in _tests(condition).items()
        )
        for conditions in pattern
        for name, condition in conditions.items()
    )


class RuleMatcher:
    """Stands in for a `Matcher` of the given patterns, each with its key."""

    def __init__(self, patterns: Sequence[tuple[int, Pattern]]) -> None:
        self._patterns = patterns
        on_words = [_tests(token["LOWER"]) for _, pattern in patterns for token in pattern if "LOWER" in token]
        self._words = {word for tests in on_words for word in (*tests.get("IN", ()), *tests.get("NOT_IN", ()))}
        self._regexes = [re.compile(tests["REGEX"]) for tests in on_words if "REGEX" in tests]
        self._word = lru_cache(REMEMBERED_TOKENS)(self._if_named)
        self._starting_at = lru_cache(REMEMBERED_TOKENS)(self._patterns_starting_at)

    def __call__(self, doc: Doc, **_: object) -> list[tuple[int, int, int]]:
        """Return the key, the start and the end of every match."""
        tokens = [(self._word(token.lower_), token.tag_, token.dep_, token.is_space) for token in doc]
        return [
            (key, start, end)
            for start, token in enumerate(tokens)
            for key, rest in self._starting_at(token)
            if (end := start + 1 + len(rest)) <= len(tokens)
            and (not rest or all(map(_holds, rest, tokens[start + 1 : end])))
        ]

    def _if_named(self, word: str) -> str | None:
        return word if word in self._words or any(regex.search(word) for regex in self._regexes) else None

    def _patterns_starting_at(self, token: _Token) -> list[tuple[int, Pattern]]:
        return [(key, pattern[1:]) for key, pattern in self._patterns if _holds(pattern[0], token)]


def _tests(condition: Any) -> Mapping[str, Any]:
    return condition if isinstance(condition, dict) else {"IN": [condition]}


def _holds(conditions: Mapping[str, Any], token: _Token) -> bool:
    return all(
        _OPERATORS[operator](token[_ATTRIBUTES.index(name)], operand)
        for name, condition in conditions.items()
        for operator, operand in _tests(condition).items()
    )
