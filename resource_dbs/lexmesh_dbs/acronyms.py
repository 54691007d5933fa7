"""Recognising acronyms, and the names that they are made from."""

import re
from collections.abc import Iterator

from lexmesh_dbs.normalize import fold

MAX_LETTERS = 10

_WORD = re.compile(r"[^\s()]+")
_IN_PARENTHESES = re.compile(r"[(（]\s*+([^()（）\n]{2,120}?)\s*+[)）]")
_CLAUSE_END = re.compile(r"[;:!?()\"“”\n]|(?<=[^\W\d]{3})\. ")
_MAX_NAME_CHARACTERS = 160


def is_acronym(word: str) -> bool:
    """Return True for a short word written mostly in capitals: "EU", "U.S.", "mRNA", "DfT"."""
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and " " not in word and sum(map(str.isalnum, word)) <= min(2 * capitals, MAX_LETTERS)


def is_written_as(label: str, written: str) -> bool:
    """Tell whether `written`, which folds as `label` does, has the capitals that an acronym or a symbol needs."""
    needs_capitals = is_acronym(label) or (len(label) <= 2 and label != label.lower())
    return not needs_capitals or written == label or (is_acronym(label) and is_acronym(written))


def is_caseless(word: str) -> bool:
    """Return True for a word in a script such as Chinese, where no capital marks a name or an acronym."""
    return word.isalpha() and word.lower() == word.upper()


def is_contraction(short: str, name: str) -> bool:
    """Return True if `short` is a subsequence of `name` but no substring, in a caseless script: 北大, 北京大学."""
    rest = iter(name)
    return is_caseless(short) and len(short) > 1 and short not in name and all(character in rest for character in short)


def abbreviates(acronym: str, name: str) -> bool:
    """Return True if the letters of `acronym` stand in `name` in order, and most of its words give their initial.

    Short words such as "of" may be skipped, and a word may give more than one letter, as in ANOVA.
    """
    letters = "".join(filter(str.isalnum, fold(acronym)))
    words = fold(name).split()
    if not letters or not words or words[0][0] != letters[0] or len("".join(words)) <= len(letters) + 1:
        return False
    rest = iter("".join(words))
    if not all(letter in rest for letter in letters):
        return False
    unused = iter(letters)
    return all(word[0] in unused for word in words if len(word) > 4) or _are_initials(letters, words)


def _are_initials(letters: str, words: list[str]) -> bool:
    initials = iter(word[0] for word in words)
    return len(words) <= 2 * len(letters) and all(letter in initials for letter in letters) and len(letters) > 2


def defined_acronyms(text: str) -> Iterator[tuple[str, str]]:
    """Yield (acronym, meaning) for each one that `text` defines as "Long Name (LN)" or "LN (Long Name)"."""
    for match in _IN_PARENTHESES.finditer(text):
        inside = match[1]
        clause = _CLAUSE_END.split(text[max(0, match.start() - _MAX_NAME_CHARACTERS) : match.start()])[-1]
        before = _WORD.findall(clause)
        if is_acronym(inside):
            names = [" ".join(before[-count:]) for count in range(1, min(len(before), len(inside) + 5) + 1)]
            fitting = [name for name in names if abbreviates(inside, name)]
            # "Stock Exchange of Singapore (SES)": prefer the name that gives a word to each letter.
            if name := next((name for name in fitting if len(fold(name).split()) >= len(inside)), None):
                yield inside, name
            elif fitting:
                yield inside, fitting[-1]
            elif name := _capitalised_run(before):
                yield inside, name
        elif before and is_acronym(before[-1]) and abbreviates(before[-1], inside):
            yield before[-1], inside


def _capitalised_run(words: list[str]) -> str:
    """Return the name of three or more capitalised words that ends `words`, or "" if there is none.

    Its letters are not checked, since its acronym may be from another language.
    """
    run: list[str] = []
    for word in reversed(words):
        if not (word[0].isupper() and word[-1].isalpha()):
            break
        run.insert(0, word)
    return " ".join(run) if len(run) >= 3 else ""
