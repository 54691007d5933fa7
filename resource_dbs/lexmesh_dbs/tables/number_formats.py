"""Showing a number or a date as a spreadsheet does, by its format code (ECMA-376, part 1, 18.8.31).

openpyxl gives a cell's code but does not apply it. Separators and the names of months are English, since a
workbook does not record its reader's locale.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

GENERAL = "General"
SECONDS_PER_DAY = 86_400
MAX_CODE_CHARACTERS = 255  # Excel's own limit.

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PADDING = {"0": "0", "#": "", "?": " "}  # What each placeholder shows where the number has no digit.
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_ROUNDING = Context(prec=1_000, rounding=ROUND_HALF_UP)

Tokens = tuple[str, ...]


def shown(value: float, code: str, epoch: datetime) -> str:
    """Return `value` as the format `code` shows it. A date is a number of days since `epoch`.

    Raise `OverflowError` for a date that no calendar has.
    """
    tokens, is_signed = _section(value, _sections(code if len(code) <= MAX_CODE_CHARACTERS else GENERAL))
    if any(map(_DATE_PART.fullmatch, tokens)):
        text = _date(value, tokens, epoch)
    else:
        text = _number(abs(value), tokens)
        if is_signed and value < 0 and re.search("[1-9]", text):
            text = f"-{text}"
    return " ".join(text.split()) or _general(value)  # A format that hides a value must not make it vanish.


@lru_cache(maxsize=1_000)
def _sections(code: str) -> list[Tokens]:
    """Return the tokens of the sections for positive numbers, negative numbers and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tuple(tokens) for tokens in sections[:3] if "@" not in tokens or tokens is sections[0]]


def _section(value: float, sections: list[Tokens]) -> tuple[Tokens, bool]:
    """Return the section that applies to `value`, and whether it needs a minus sign added."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS.get(condition[1], operator.ne)(value, float(condition[2])):
                return tokens, "-" not in map(_literal, tokens)
        return (GENERAL,), True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token[0] == "[":  # A currency, as in [$€-407], or else a colour, a locale or a condition.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _general(value: float) -> str:
    """Return every digit that a spreadsheet keeps, as a wide enough column shows them."""
    if isinstance(value, int):
        return str(value)
    digits = f"{value:.15G}"
    return f"{Decimal(digits):f}" if 1e-9 <= abs(value) < 1e15 else digits


def _number(value: float, tokens: Tokens) -> str:
    places = [at for at, token in enumerate(tokens) if token in _PADDING]
    if not places or GENERAL.lower() in map(str.lower, tokens):
        return "".join(_general(value) if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    number = Decimal(_general(value)) * 100 ** tokens.count("%")
    if "/" in tokens[places[0] :] and (fraction := _fraction(number, tokens, places[0])):
        return fraction
    marker = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if marker is None:
        return _fixed(number, tokens)
    mantissa = tokens[:marker]
    whole, decimals = (sum(token in _PADDING for token in part) for part in _at_point(mantissa))
    step = max(whole, 1)  # ##0.0E+0 is engineering notation.
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), decimals) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else tokens[marker][1].strip("-")
    power = _fixed(Decimal(abs(exponent)), tokens[marker + 1 :])
    return f"{_fixed(number.scaleb(-exponent), mantissa)}{tokens[marker][0]}{sign}{power}"


def _at_point(tokens: Tokens) -> tuple[Tokens, Tokens]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING)


def _fixed(number: Decimal, tokens: Tokens) -> str:
    """Fill the placeholders of `tokens` with the digits of `number`, outwards from the decimal point."""
    outline = "".join("0" if token in _PADDING else token if token in ",." else "x" for token in tokens)
    commas = {at for match in re.finditer("(?<=0),+", outline) for at in range(*match.span())}
    thousands = sum(map(len, re.findall("(?<=0),++(?!0)", outline)))  # A comma after the digits divides by 1,000.
    before, after = _at_point(tuple(token for at, token in enumerate(tokens) if at not in commas))
    rounded = _rounded(number.scaleb(-3 * thousands), sum(token in _PADDING for token in after))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole, decimals = whole.lstrip("0"), decimals.rstrip("0")

    first = next((at for at, token in enumerate(before) if token in _PADDING), None)
    parts = [whole] if first is None else []
    for at, token in reversed(list(enumerate(before))):
        if token in _PADDING:
            digits, whole = (whole, "") if at == first else (whole[-1:], whole[:-1])
            parts.append(digits or _PADDING[token])
        else:
            parts.append(_literal(token))
    text = "".join(reversed(parts))
    if re.search("0,+0", outline):
        text = re.sub(r"(?<=\d)(?=(\d{3})+(?!\d))", ",", text)
    remaining = iter(decimals)
    return text + "".join(next(remaining, _PADDING[token]) if token in _PADDING else _literal(token) for token in after)


def _fraction(number: Decimal, tokens: Tokens, start: int) -> str:
    """Return `number` as in "# ?/?" or "?/8", or "" if the slash in `tokens` is only text."""
    outline = "".join(token if len(token) == 1 else " " for token in tokens)
    match = re.compile(r"([0#?,]+ +)?[0#?]+/([1-9]\d*|[#?]+)").match(outline, start)
    if not match:
        return ""
    whole = int(number) if match[1] else 0
    if match[2].isdigit():
        numerator, denominator = int(_rounded((number - whole) * int(match[2]), 0)), int(match[2])
    else:
        numerator, denominator = Fraction(number - whole).limit_denominator(10 ** len(match[2]) - 1).as_integer_ratio()
    if match[1] and numerator in (0, denominator):
        text = str(whole + numerator // denominator)
    else:
        text = f"{whole or ''} {numerator}/{denominator}".lstrip()
    return "".join([*map(_literal, tokens[:start]), text, *map(_literal, tokens[match.end() :])])


def _date(days: float, tokens: Tokens, epoch: datetime) -> str:
    codes = [token.lower() for token in tokens]
    decimals = codes.count("0")
    seconds, subseconds = divmod(round(abs(days) * SECONDS_PER_DAY * 10**decimals), 10**decimals)
    # Spreadsheets count a 29 February 1900 that never was.
    moment = epoch + timedelta(days=epoch.year < 1900 and 1 <= days < 60, seconds=-seconds if days < 0 else seconds)
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
    names = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3], "dddd": weekday}
    names |= {"am/pm": "AM" if moment.hour < 12 else "PM", "a/p": "A" if moment.hour < 12 else "P", "@": ""}
    units = {at: code.lstrip("[")[0] for at, code in enumerate(codes) if _DATE_PART.fullmatch(code)}
    order = f" {''.join(units.values())} "
    minutes = {at for index, at in enumerate(units) if order[index] == "h" or order[index + 2] == "s"}
    fraction, parts = iter(f"{subseconds:0{decimals}}"), []
    for at, code in enumerate(codes):
        if code in names:
            parts.append(names[code])
        elif at not in units:
            parts.append(next(fraction) if code == "0" else _literal(tokens[at]))
        elif code[0] == "[":
            elapsed = seconds // {"h": 3_600, "m": 60, "s": 1}[units[at]]
            parts.append(f"{'-' * (days < 0)}{elapsed:0{len(code) - 2}}")
        elif code[0] == "y":
            parts.append(f"{moment.year}" if len(code) > 2 else f"{moment.year % 100:02}")
        else:
            fields = {"m": moment.minute if at in minutes else moment.month, "d": moment.day, "h": hour}
            parts.append(f"{fields.get(code[0], moment.second):0{min(len(code), 2)}}")
    return "".join(parts)
