"""How a locale writes numbers, amounts and dates, from Unicode's CLDR, in the form of a pack's quantities.toml."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from lexmesh_core.paths import derived

Settings = dict[str, Any]

MAX_ORDINAL = 31
_NUMBERS = (*range(100), *range(200, 1000, 100))
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CHF", "CNY", "INR", "CAD", "AUD")
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_DATE_FIELDS = {"d": "{d}", "dd": "{d}", "M": "{m}", "MM": "{m}", "y": "{y}", "yy": "{y}", "MMM": "{month}"}
_SPACES = str.maketrans("\xa0\u202f", "  ", "\u200e\u200f\xad")

# CLDR's name of each unit, after its kind, is Pint's too unless another is given.
_UNITS = {
    "length": "millimeter centimeter meter kilometer inch foot mile",
    "area": "square-meter:meter**2 square-kilometer:kilometer**2 hectare",
    "volume": "milliliter liter",
    "mass": "microgram milligram gram kilogram tonne",
    "duration": "millisecond second minute hour day week month year",
    "speed": "kilometer-per-hour:kilometer/hour",
    "temperature": "celsius:degC fahrenheit:degF",
    "power": "watt kilowatt megawatt gigawatt",
    "energy": "kilowatt-hour:kilowatt*hour",
    "electric": "volt",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "concentr": "percent",
}


def with_locale_data(own: Settings, *, in_words: bool) -> Settings:
    """Return a pack's `own` settings on top of those of the locale that they name.

    Numbers `in_words` are for a language with a parser, since most such words also mean something else. Raise
    `LookupError` if there is no such locale.
    """

    def write(path: Path) -> None:
        path.write_text(json.dumps(_settings(own["locale"], in_words=in_words)), encoding="utf-8")

    sources = (own["locale"], in_words, Path(__file__).read_bytes(), *map(metadata.version, ("babel", "unicode-rbnf")))
    with derived("cldr", sources, write) as path:
        merged: Settings = json.loads(path.read_bytes())
    merged = _without(merged, set(str(own.get("without", "")).split("|")))
    for key, value in own.items():
        known = merged.get(key)
        if key == "not_alone" and isinstance(value, str):
            merged[key] = _choices([known or "", value])
        elif key in ("units", "currencies") and isinstance(value, dict):
            merged[key] |= {name: _choices([merged[key].get(name, ""), str(words)]) for name, words in value.items()}
        elif isinstance(value, dict) and isinstance(known, dict):
            merged[key] |= value
        else:
            merged[key] = (
                [*known, *value] if known and key in ("dates", "ranges") and isinstance(value, list) else value
            )
    return merged


def _without(settings: Settings, words: set[str]) -> Settings:
    """Leave out the `words` that mostly mean something else: in Italian, "ha" is "has" and seldom a hectare."""
    for key in ("numbers", "ordinals", "scales"):
        settings[key] = {word: value for word, value in settings.get(key, {}).items() if word not in words}
    for key in ("units", "currencies"):
        kept = ((name, _choices(w for w in each.split("|") if w not in words)) for name, each in settings[key].items())
        settings[key] = {name: choices for name, choices in kept if choices}
    return settings


def _settings(code: str, *, in_words: bool) -> Settings:
    import babel

    try:
        locale = babel.Locale.parse(code, sep="-")
    except (babel.UnknownLocaleError, ValueError, TypeError) as error:
        raise LookupError(code) from error
    symbols = locale.number_symbols["latn"]
    settings: Settings = {
        "decimal": symbols["decimal"],
        "group": symbols["group"].translate(_SPACES),
        "ranges": ["{}-{}", "{}–{}"],
        "dates": sorted({"{y}-{m}-{d}", "{month}", *_date_templates(locale)}),
        "months": [_names(locale.months, month, "wide", "abbreviated") for month in range(1, 13)],
        "weekdays": [_names(locale.days, day, "wide") for day in range(7)],
        "scales": dict(_scales(locale)),
        "money_scales": {"k": 1e3, "M": 1e6},
        "currencies": {currency: _currency(locale, currency) for currency in _CURRENCIES},
        "units": dict(_units(locale)),
    }
    if in_words:
        with suppress(ValueError):  # CLDR does not spell its numbers.
            settings |= _number_words(code, settings["scales"])
    abbreviations = (name for month in settings["months"] for name in month.split("|") if name.endswith("."))
    return settings | {"not_alone": _choices([settings.get("not_alone", ""), *abbreviations])}


def _choices(words: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(filter(None, (word.translate(_SPACES).strip() for word in words))))


def _names(names: Any, number: int, *widths: str) -> str:
    """Return the names of a month or a day. An abbreviation counts only with its dot: "set" and "mar" are words."""
    found = ((width, names[context][width][number]) for context in ("format", "stand-alone") for width in widths)
    return _choices(name for width, name in found if width == "wide" or name.endswith("."))


def _date_templates(locale: Any) -> Iterator[str]:
    from babel.dates import tokenize_pattern

    skeletons = (locale.datetime_skeletons.get(skeleton) for skeleton in ("yMMMM", "MMMMd", "yMd"))
    for pattern in filter(None, [*(locale.date_formats[width] for width in ("long", "medium")), *skeletons]):
        parts = [
            part if kind == "chars" else _DATE_FIELDS.get(part[0].replace("L", "M") * min(part[1], 3))  # type: ignore
            for kind, part in tokenize_pattern(pattern.pattern)
        ]
        if None not in parts:
            yield "".join(map(str, parts)).translate(_SPACES).strip()


def _scales(locale: Any) -> Iterator[tuple[str, float]]:
    for width in ("long", "short"):
        for patterns in locale.compact_decimal_formats[width].values():
            for size, number in patterns.items():
                word = re.fullmatch(r"0 ?([^0;]+)", number.pattern.translate(_SPACES).replace("'", ""))
                if word and not (word[1].isascii() and len(word[1]) <= 2):  # "5 M" may be anything.
                    yield word[1], float(size)


def _currency(locale: Any, code: str) -> str:
    names = locale._data["currency_names_plural"].get(code, {}).values() or [locale.currencies.get(code, "")]
    return _choices([code, _SIGNS.get(code, ""), locale.currency_symbols.get(code, ""), *names])


def _units(locale: Any) -> Iterator[tuple[str, str]]:
    root = type(locale)("root")  # It has the international symbols.
    for kind, listed in _UNITS.items():
        for name, _, in_pint in (unit.partition(":") for unit in listed.split()):
            known = (each._data["unit_patterns"].get(f"{kind}-{name}", {}) for each in (locale, root))
            forms = (widths.get(width, {}) for widths in known for width in ("long", "short"))
            patterns = (str(pattern) for each in forms for form, pattern in each.items() if form != "per")
            words = (pattern.removeprefix("{0}").strip() for pattern in patterns if pattern.startswith("{0}"))
            # "In" is mostly a word, and so is one letter for a time: "a" for a year.
            unclear = r"[a-z]\.?" if kind == "duration" else "in"
            if choices := _choices(word for word in words if not re.fullmatch(unclear, word)):
                yield in_pint or name, choices


def _number_words(code: str, scales: Mapping[str, float]) -> Settings:
    from unicode_rbnf import FormatPurpose, RbnfEngine
    from unicode_rbnf.engine import RbnfError

    engine = RbnfEngine.for_language(code.partition("-")[0])

    def spellings(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> list[str]:
        texts = engine.format_number(number, purpose).text_by_ruleset.values()
        return _choices(text.replace("-", " ") for text in texts).split("|")  # A space stands for a hyphen too.

    ones = spellings(1)
    powers = {  # "Eintausend" is one, and the scale.
        min((word.removeprefix(one).strip() for one in ones), key=len): float(size)
        for size in (100, 1000)
        for word in spellings(size)
    }
    settings: Settings = {
        "numbers": {word: float(number) for number in _NUMBERS for word in spellings(number)},
        "scales": {**scales, **powers},
        "not_alone": _choices(ones),
        "glued": " " not in spellings(234)[0],
    }
    with suppress(ValueError, RbnfError):  # It has no ordinals.
        days = range(1, MAX_ORDINAL + 1)
        settings["ordinals"] = {word: day for day in days for word in spellings(day, FormatPurpose.ORDINAL)}
    return settings
