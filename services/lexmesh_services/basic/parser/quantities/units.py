"""Units and currencies: their names in a language, and their sizes, which come from Pint."""

import json
from collections import defaultdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from lexmesh_core.paths import derived
from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_services.basic.parser.quantities.phrases import Hit, Phrases

MONEY = "money:"
COUNT, ORDINAL, PERCENT = "count", "ordinal", "percent"
MAX_SYMBOL_LETTERS = 3

Units = tuple[str, ...]  # More than one where a word is ambiguous, as "pounds" is.


class Conversion(NamedTuple):
    """How to turn a value in some unit into base units."""

    dimension: str
    factor: float = 1
    offset: float = 0


_conversions: dict[str, Conversion] = {}


def conversion(unit: str) -> Conversion:
    """Return the dimension and the size of `unit`, which is one of ours or an expression that Pint knows."""
    if unit not in _conversions:
        _conversions[unit] = _convert(unit)
    return _conversions[unit]


def _recall(units: list[str]) -> None:
    """Take the conversions of `units` from the cache, since Pint needs half a second to start."""

    def write(path: Path) -> None:
        path.write_text(json.dumps({unit: _convert(unit) for unit in units}), encoding="utf-8")

    with derived("units", (metadata.version("pint"), Path(__file__).read_bytes(), units), write) as path:
        _conversions.update({unit: Conversion(*fields) for unit, fields in json.loads(path.read_bytes()).items()})


def _convert(unit: str) -> Conversion:
    if unit in (COUNT, ORDINAL, PERCENT) or unit.startswith(MONEY):
        return Conversion(unit)
    single = _registry().Quantity(1, unit) if unit.isalpha() else _registry().Quantity(unit)
    zero = _registry().Quantity(0, single.units).to_base_units()
    base = single.to_base_units()
    dimension = f"information {base.dimensionality}" if "bit" in str(base.units) else str(base.dimensionality)
    return Conversion(dimension.removesuffix(" dimensionless"), base.magnitude - zero.magnitude, zero.magnitude)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


class UnitParser:
    """Finds the units and currencies of one language."""

    def __init__(self, settings: QuantitySettings) -> None:
        _recall(sorted(settings.units))
        currencies = {MONEY + code: words for code, words in settings.currencies.items()}
        self.currencies = Phrases(_by_word(currencies))
        self._listed = _by_word(currencies | settings.units)
        self._units = Phrases(self._listed)

    def after(self, text: str, position: int) -> Hit[Units] | None:
        """Return the unit that follows `position`. It has no meaning if its case leaves that open: "5 mw", "5M"."""
        if (end := self._units.end_of_any(text, position)) is None:
            return None
        written = text[position:end].lstrip(" -")
        # In a symbol, M is a billion times m, and a capital alone is often no unit at all.
        is_symbol = len(written) <= MAX_SYMBOL_LETTERS and (len(written) == 1 or written[0] in "mM")
        units = self._listed.get(written) if is_symbol else self._units.get(written)
        return Hit(units or (), end)


def _by_word(words_by_unit: dict[str, str]) -> dict[str, Units]:
    units: defaultdict[str, Units] = defaultdict(tuple)
    for unit, words in words_by_unit.items():
        for word in words.split("|"):
            units[word] += (unit,)
    return dict(units)
