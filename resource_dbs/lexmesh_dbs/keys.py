"""The one spelling under which terms are stored, looked up and compared."""

import re
import unicodedata
from functools import lru_cache

_DOT_OUTSIDE_NUMBER = re.compile(r"(?<!\d)\.|\.(?!\d)")
_SEPARATORS = str.maketrans("_-‐‑–’", "     '")


@lru_cache(maxsize=50_000)
def fold(term: str) -> str:
    """Drop case, diacritics, hyphens and the dots of abbreviations: "U.S." is "us", "Iași" is "iasi"."""
    if not term.isascii():
        term = "".join(c for c in unicodedata.normalize("NFKD", term) if not unicodedata.combining(c))
    if "." in term:
        term = _DOT_OUTSIDE_NUMBER.sub("", term)
    return " ".join(term.casefold().translate(_SEPARATORS).split())
