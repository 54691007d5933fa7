"""Reading one amount: a number in digits or words, with its scale and its unit or currency."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.phrases import END, Phrases, any_of, listed

SIGNIFICANT_DIGITS = 12  # Converting units in binary leaves noise beyond these.
MONEY = "money:"


class Amount(NamedTuple):
    start: int
    end: int
    low: float
    high: float
    step: float = 1  # The place of the last digit written: 0.1 for "2.5".
    scale: float = 1
    units: tuple[str, ...] = ()  # More than one where the word is ambiguous, as "pounds" is.

    def readings(self) -> list[Interval]:
        return [self._in(unit) for unit in self.units or ("count",)]

    def _in(self, unit: str) -> Interval:
        dimension, factor, offset = _conversion(unit)
        low, high = (
            float(f"{value * self.scale * factor + offset:.{SIGNIFICANT_DIGITS}g}") for value in (self.low, self.high)
        )
        return Interval(
            dimension=dimension, low=low, high=high, tolerance=self.step * self.scale * factor / 2, unit=unit
        )


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@cache
def _conversion(unit: str) -> tuple[str, float, float]:
    """The dimension of `unit`, with the factor and the offset that turn it into base units."""
    if unit in ("count", "ordinal", "percent") or unit.startswith(MONEY):
        return unit, 1, 0
    one = _registry().Quantity(1, unit) if unit.isalpha() else _registry().Quantity(unit)
    zero = _registry().Quantity(0, one.units).to_base_units()
    base = one.to_base_units()
    dimension = "information" if "bit" in str(base.units) else str(base.dimensionality)
    return dimension, base.magnitude - zero.magnitude, zero.magnitude


class AmountReader:
    def __init__(self, settings: QuantitySettings) -> None:
        decimal, group = re.escape(settings.decimal), re.escape(settings.group)
        self._digits = re.compile(
            rf"(?P<whole>\d{{1,3}}(?:[{group}]\d{{3}}){{1,6}}(?!\d)|\d{{1,24}}|(?={decimal}\d))"
            rf"(?:{decimal}(?P<fraction>\d{{1,24}}))?(?![.,:/]?\d)"
        )
        self._word_end = re.compile(END)
        self._minus = re.compile(rf"(?:(?<![^\s(])-|{any_of(settings.minus)} ?)(?=\w)", re.IGNORECASE)
        glued, self._is_elliptic = settings.glued, settings.elliptic
        self.numbers = Phrases(_with_compounds(settings.numbers, settings.compounds), glued=glued)
        self.scales: Phrases[float] = Phrases(settings.scales, glued=glued)
        self._prefixes: Phrases[str] = Phrases(settings.prefixes)
        self._money_scales: Phrases[float] = Phrases(settings.money_scales)
        self._vague: Phrases[list[float]] = Phrases(settings.vague)
        self._fractions: Phrases[float] = Phrases(settings.fractions)
        self.ordinals: Phrases[float] = Phrases(settings.ordinals)
        self._ordinal_suffix = re.compile(any_of(settings.ordinal_suffixes) + END, re.IGNORECASE)
        self._joiners = listed(settings.joiners, glued=glued)
        self._articles, self._links, self._point, self._odd = map(
            listed, (settings.articles, settings.links, settings.point, settings.odd)
        )

        currencies = {MONEY + code: words for code, words in settings.currencies.items()}
        self._currencies = _by_word(currencies)
        self._units = _by_word({**currencies, **settings.units})
        words = (self.numbers, self.scales, self._vague, self._fractions, self.ordinals, self._prefixes)
        # Where an amount can start, so that `read` need not be tried at every word.
        self.starts = "|".join(
            [
                rf"(?<!\d){decimal}?\d",
                self._minus.pattern,
                *(phrases.pattern + ("" if glued else END) for phrases in words),
            ]
        )

    def read(self, text: str, start: int) -> Amount | None:
        """The amount whose number starts at `start`."""
        if fraction := self._fractions.after(text, start):
            return Amount(start, fraction[1], fraction[0], fraction[0], units=("percent",))
        if ordinal := self.ordinals.after(text, start):
            return Amount(start, ordinal[1], ordinal[0], ordinal[0], units=("ordinal",))
        if vague := self._vague.after(text, start):
            return Amount(start, vague[1], vague[0][0], vague[0][1])
        if (prefix := self._prefixes.after(text, start)) and (number := self.number(text, prefix[1])):
            return number._replace(start=start, units=(prefix[0],))

        minus = self._minus.match(text, start)
        position = minus.end() if minus else start
        amount = self.number(text, position)
        if amount is None:
            return None
        if minus:
            amount = amount._replace(start=start, low=-amount.low, high=-amount.high)
        if suffix := self._ordinal_suffix.match(text, amount.end):
            return amount._replace(end=suffix.end(), units=("ordinal",))
        if currency := self._currencies.before(text, amount.start):
            scale, end = self._money_scales.after(text, amount.end) or (1, amount.end)
            amount = amount._replace(start=currency[1], end=end, scale=amount.scale * scale, units=currency[0])
        if (unit := self._units.after(text, self._past_link(text, amount.end))) and amount.units in ((), unit[0]):
            amount = amount._replace(end=unit[1], units=unit[0])
        return amount if self._word_end.match(text, amount.end) else None

    def number(self, text: str, start: int) -> Amount | None:
        """The bare number at `start`, with its scale."""
        amount = self._in_digits(text, start) or self._in_words(text, start)
        if amount and (odd := self._odd.after(text, amount.end)):  # "Thirty-odd" is between 30 and 40.
            whole = str(int(amount.high))
            low, high = amount.low * (1 + 10 ** (2 - SIGNIFICANT_DIGITS)), amount.high + 10 ** _zeros(whole)
            return self._scaled(text, amount._replace(end=odd[1], low=low, high=high, step=0))
        return amount

    def _past_link(self, text: str, position: int) -> int:
        link = self._links.after(text, position)
        return link[1] if link else position

    def _scaled(self, text: str, amount: Amount) -> Amount:
        while (word := self._scale_after(text, amount.end)) and amount.scale < word[0]:
            amount = amount._replace(end=word[1], scale=amount.scale * word[0])
        return amount

    def _in_digits(self, text: str, start: int, room: float = math.inf) -> Amount | None:
        if not (match := self._digits.match(text, start)):
            return None
        fraction = match["fraction"] or ""
        value = float(f"0{''.join(filter(str.isdigit, match['whole']))}.{fraction}")
        amount = self._scaled(text, Amount(start, match.end(), value, value, 10.0 ** -len(fraction)))
        is_continued = amount.scale > 1 and text[amount.end : amount.end + 1].isdigit()  # 3万5千
        rest = self._in_digits(text, amount.end, amount.scale) if is_continued and amount.scale < room else None
        if rest and rest.high * rest.scale < amount.scale:
            total = value * amount.scale / rest.scale + rest.high
            return rest._replace(start=start, low=total, high=total)
        return amount

    def _in_words(self, text: str, start: int) -> Amount | None:
        """Each scale multiplies the smaller parts before it, and the parts add up."""
        parts: list[float] = []
        end, room, last_scale = start, float("inf"), 1.0  # A number must be smaller than `room` to belong.
        while True:
            joiner = self._joiners.after(text, end) if last_scale > 1 else None
            if (word := self.numbers.after(text, joiner[1] if joiner else end)) and word[0] < room:
                is_short = self._is_elliptic and last_scale > 1 and not (joiner or self._continues(text, word[1], room))
                parts.append(word[0] * last_scale / 10 if is_short else word[0])
                room, last_scale = (10 if word[0] % 10 == 0 and word[0] != 10 else 0), 1
            elif (word := self._scale_after(text, joiner[1] if joiner else end)) and word[0] != last_scale:
                smaller = [part for part in parts if part < word[0]]
                parts[len(parts) - len(smaller) :] = [(sum(smaller) or 1) * word[0]]
                room = last_scale = word[0]
            else:
                break
            end = word[1]
        if not parts:
            return None
        if decimals := self._decimals(text, end):
            value = sum(parts) + int(decimals[0]) / 10 ** len(decimals[0])
            return self._scaled(text, Amount(start, decimals[1], value, value, 10.0 ** -len(decimals[0])))
        if self.scales.after(text, start) and (article := self._articles.before(text, start)):
            start = article[1]
        return Amount(start, end, sum(parts) / last_scale, sum(parts) / last_scale, scale=last_scale)

    def _continues(self, text: str, position: int, room: float) -> bool:
        scale = self.scales.after(text, position)
        return scale is not None and scale[0] < room

    def _scale_after(self, text: str, position: int) -> tuple[float, int] | None:
        """The scale that follows, unless it is only the start of a unit, as 千 is of 千克."""
        scale = self.scales.after(text, self._past_link(text, position))
        unit = scale and self._units.after(text, position)
        return None if scale and unit and unit[1] > scale[1] else scale

    def _decimals(self, text: str, position: int) -> tuple[str, int] | None:
        """The digits that are spelt out after a decimal point, and their end."""
        if not (point := self._point.after(text, position)):
            return None
        digits, end = "", point[1]
        while (digit := self.numbers.after(text, end)) and digit[0] in range(10) and len(digits) < SIGNIFICANT_DIGITS:
            digits, end = f"{digits}{digit[0]:.0f}", digit[1]
        return (digits, end) if digits and not self._continues(text, end, 100) else None  # 三点五十 is a time.


def _zeros(digits: str) -> int:
    return len(digits) - len(digits.rstrip("0"))


def _with_compounds(numbers: dict[str, float], templates: Sequence[str]) -> dict[str, float]:
    """With the numbers from 21 to 99, in a language that does more than put the ten before the unit."""
    return numbers | {
        template.replace("{ten}", ten).replace("{unit}", unit): numbers[ten] + numbers[unit]
        for template, ten, unit in itertools.product(templates, numbers, numbers)
        if numbers[ten] in range(20, 100, 10) and numbers[unit] in range(1, 10)
    }


def _by_word(words_of: dict[str, str]) -> Phrases[tuple[str, ...]]:
    units: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for unit, words in words_of.items():
        for word in words.split("|"):
            units[word] += (unit,)
    return Phrases(units)
