"""Normalisation of terms to the one spelling under which they are stored, looked up and compared."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

HAN = "\u3400-\u9fff"  # Chinese characters, as a range for a regular expression.

_DOT_OUTSIDE_NUMBER = re.compile(r"(?<!\d)\.|\.(?!\d)")
_SEPARATORS = str.maketrans("_-‐‑–’", "     '")
_HAN = re.compile(f"[{HAN}]")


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
    if "." in term:
        term = _DOT_OUTSIDE_NUMBER.sub("", term)
    return " ".join(term.casefold().translate(_SEPARATORS).split())
