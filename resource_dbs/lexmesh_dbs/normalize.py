"""Normalisation of terms to the one spelling under which they are stored, looked up and compared."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

HAN = "\u3400-\u9fff"  # Chinese characters, as a range for a regular expression.

_DOT_OUTSIDE_NUMBER = re.compile(r"(?<!\d)\.|\.(?!\d)")
_SEPARATORS = str.maketrans("_-‐‑–’", "     '")
_HAN = re.compile(f"[{HAN}]")
# Marks that writers may leave out in any language: Hebrew's and Arabic's vowel points, the Indic nukta, and those on
# Greek letters. Cyrillic has stress accents, and "е" for "ё".
_OPTIONAL_MARKS = re.compile(
    "[\u0591-\u05c7\u064b-\u0655\u0670\u093c\u09bc\u0a3c]|(?<=[α-ω])[\u0300-\u036f]+|(?<=[а-я])[\u0300\u0301]|(?<=е)\u0308"
)
_MARKED_LETTER = re.compile("([a-z])[\u0300-\u036f]+")


@cache
def _simplified(character: str) -> str:
    return str(chinese_converter("t2s").convert(character))


@cache
def chinese_converter(name: str) -> Any:
    """Return the OpenCC converter for the configuration `name`, such as "t2s"."""
    import opencc

    return opencc.OpenCC(name)


@lru_cache(maxsize=50_000)
def fold(term: str) -> str:
    """Drop case, diacritics, hyphens and the dots of abbreviations: "U.S." is "us", "Iași" is "iasi".

    Traditional Chinese is simplified, a character at a time so that a word has one key in any context.
    """
    if not term.isascii():
        term = "".join(c for c in unicodedata.normalize("NFKD", term) if not unicodedata.combining(c))
        term = _HAN.sub(lambda character: _simplified(character[0]), term)
    return _without_punctuation(term)


@lru_cache(maxsize=50_000)
def marked_key(term: str, letters: str) -> str:
    """Return what tells `term` from the other words that fold as it does, or "" if it has no mark that does.

    In the Latin script those are the marks of a language's own `letters`: "año" is not "ano". In other scripts they are
    nearly all: かぎ is not かき, nor мой мои.
    """
    if term.isascii():
        return ""
    kept = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", term.casefold()))
    kept = _MARKED_LETTER.sub(
        lambda each: each[0] if unicodedata.normalize("NFC", each[0]) in letters else each[1], kept
    )
    return _without_punctuation(unicodedata.normalize("NFC", kept)) if any(map(unicodedata.combining, kept)) else ""


def _without_punctuation(term: str) -> str:
    if "." in term:
        term = _DOT_OUTSIDE_NUMBER.sub("", term)
    return " ".join(term.casefold().translate(_SEPARATORS).split())
