"""Superscripts and subscripts. Written on the line, either would lengthen the number before it.

A reader marks them with `raised` and `lowered`, and `resolved` spells them out once their neighbours are known.
"""

import re
from collections.abc import Container

_UP, _DOWN, _END = "\ufdd0\ufdd1\ufdd2"  # Unicode keeps these for a program's own use.
_SUPERSCRIPTS = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MARKS = str.maketrans("", "", _UP + _DOWN + _END)
_LOOK_BACK = 12  # Characters, enough to tell what a script is attached to.

_SCRIPT = re.compile(f"(?P<side>[{_UP}{_DOWN}])(?P<text>[^{_UP}{_DOWN}{_END}]*){_END}")
_SPLIT = re.compile(f"(?P<side>[{_UP}{_DOWN}])[^{_UP}{_DOWN}{_END}]*+(?:{_END}(?P=side)[^{_UP}{_DOWN}{_END}]*+)+")
_FRACTION = re.compile(rf" ?{_UP}(\d+){_END}[/⁄]{_DOWN}?(\d+){_END}?")
_SIGNED = re.compile(r"[-−–+]\d*|\d+[-−–+]")
_NOTE_MARKS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z]")
_CENTS = re.compile(r"00|2[5-9]|[3-9]\d")  # A lower figure is as likely to be a footnote's mark.
_PRICE = re.compile(r"[$€£] ?\d+(?:,\d{3})*$")
_WHOLE_NUMBER = re.compile(r"(?<![\d.,])\d+$")
_PRICE_END = re.compile(r" ?[$€£](?! ?\d)")
# What takes a power: a digit, ten, or a unit or variable such as "km" and "x".
_BASE = re.compile(r"(?:(?<![\d.,$€£])(?P<number>\d|10)|(?<![^\W\d])[^\W\d]{1,2}|[\d+−-] ?\w\))$")


def raised(text: str) -> str:
    return _marked(_UP, text)


def lowered(text: str) -> str:
    return _marked(_DOWN, text)


def power(exponent: str) -> str:
    """Return what is known to be an exponent: "⁻³", or "^(n+1)" where Unicode has no raised form."""
    if exponent.isdecimal() or _SIGNED.fullmatch(exponent):
        return exponent.translate(_SUPERSCRIPTS)
    return f"^{exponent}" if len(exponent) == 1 else f"^({exponent})" if exponent else ""


def opening_mark(text: str) -> str:
    """Return the raised mark that opens `text`, as that of a footnote does, or ""."""
    script = _SCRIPT.match(text)
    return script["text"] if script and script["side"] == _UP else ""


def resolved(text: str, notes: Container[str] = ()) -> str:
    """Return `text` with its powers raised and its footnote marks apart. `notes` are the marks of known footnotes."""
    if _END not in text:  # A script that holds paragraphs is cut before its end.
        return text.replace(_UP, "").replace(_DOWN, "")
    joined = _SPLIT.sub(lambda run: run[0].replace(_END + run["side"], ""), text)
    return _SCRIPT.sub(lambda script: _spelt(script, notes), _FRACTION.sub(r" \1/\2", joined)).translate(_MARKS)


def _marked(side: str, text: str) -> str:
    inner = text.translate(_MARKS)
    return f"{side}{inner.strip()}{_END}{inner[len(inner.rstrip()) :]}" if inner.strip() else inner


def _spelt(script: re.Match[str], notes: Container[str]) -> str:
    text, before = script["text"], script.string[max(script.start() - _LOOK_BACK, 0) : script.start()]
    follows_digit = before[-1:].isdecimal()
    if script["side"] == _DOWN:
        return text.translate(_SUBSCRIPTS) if follows_digit else text
    if not before[-1:].strip():  # The start of a footnote, or an isotope.
        return text.translate(_SUPERSCRIPTS)
    is_price = _PRICE.search(before.translate(_MARKS)) or (
        _WHOLE_NUMBER.search(before) and _PRICE_END.match(script.string, script.end())
    )
    if is_price and _CENTS.fullmatch(text) and text not in notes:
        return f".{text}"
    base = None if is_price else _BASE.search(before)
    if _SIGNED.fullmatch(text):
        return power(text)
    if not _NOTE_MARKS.fullmatch(text):  # The "th" of "10th", a sign such as "®", or an expression.
        return power(text) if base and re.search(r"\d", text) and text[0] != "[" else text
    if text in notes and (not base or base["number"] or text not in "23"):
        return ""
    if base and "," not in text:
        return power(text)
    # After a number it may be either, so it is kept, in the form that is a footnote's mark in Markdown.
    return f"[^{text}]" if follows_digit else "" if text[0].isdecimal() else text
