"""Reading one bare number, in digits or words, with its fraction, exponent and scale."""

import itertools
import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.quantities.phrases import Hit, Phrases, listed
from lexmesh_services.basic.parser.quantities.units import COUNT, UnitParser, Units, conversion

SIGNIFICANT_DIGITS = 12  # Converting units in binary leaves noise beyond these.
VULGAR_FRACTIONS = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER = r"(?:\^|\*\*)[({]?(?P<power>[-+]?\d\d?)(?![.,]?\d)[)}]?|(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]{1,2})"
_POWER_OF_TEN = re.compile(f"10(?:{_POWER})")
_EXPONENT = re.compile(rf"[eE](?P<e>[-+]?\d\d?)(?!\w)| ?[x×*·] ?10(?:{_POWER})")
_SLASHED = re.compile(r"(?:(?P<whole>\d{1,6})[ -])?(?P<over>[1-9]\d?)/(?P<under>[2-68]|10|16|32)(?![.,:/]?\d)")
_VULGAR = re.compile(rf"(?:(?P<whole>\d{{1,6}}) ?)?(?P<part>[{VULGAR_FRACTIONS}])")


class Amount(NamedTuple):
    """A number as it is written, with its scale and its units."""

    start: int
    end: int
    low: float
    high: float
    step: float = 1  # The place of the last digit written: 0.1 for "2.5".
    scale: float = 1
    units: Units = ()
    needs_unit: bool = False  # Without one it may be something else: "1/2" a date, and "60 200" two numbers.
    is_opaque: bool = False

    def readings(self) -> list[Interval]:
        """Return its interval in base units, for each unit that it may have."""
        return [self._in(unit) for unit in self.units or (COUNT,)]

    def plus(self, part: float, end: int, step: float) -> "Amount":
        """Return it with a smaller `part` added, which is written up to `end`."""
        return self._replace(end=end, low=self.low + part, high=self.high + part, step=step)

    def _in(self, unit: str) -> Interval:
        dimension, factor, offset = conversion(unit)
        low, high = (
            float(f"{value * self.scale * factor + offset:.{SIGNIFICANT_DIGITS}g}") for value in (self.low, self.high)
        )
        return Interval(
            dimension=dimension, low=low, high=high, tolerance=self.step * self.scale * factor / 2, unit=unit
        )


class NumberParser:
    """Reads the numbers of one language."""

    def __init__(self, settings: QuantitySettings, units: UnitParser) -> None:
        decimal, group = re.escape(settings.decimal), re.escape(settings.group + "'")
        self._digits = re.compile(
            rf"(?P<whole>[1-9]\d{{0,2}}(?P<mark>[{group} ])\d{{3}}(?:(?P=mark)\d{{3}}){{0,5}}(?!\d)"
            rf"|[1-9]\d?(?:,\d\d){{1,5}},\d{{3}}(?!\d)|\d{{1,24}}|(?={decimal}\d))"  # The second is India's.
            rf"(?:{decimal}(?:(?P<fraction>\d{{1,24}})|[-–]{{1,2}}(?!\w)))?(?![.,:/]?\d)"  # "25,-" has no cents.
        )
        self._groups_by_space = " " in settings.group
        self._units, self._is_elliptic = units, settings.elliptic
        self.words = Phrases(_with_compounds(settings.numbers, settings.compounds), glued=settings.glued)
        self.scales = Phrases(settings.scales, glued=settings.glued)
        self.parts, self.added_parts = Phrases(settings.parts), Phrases(settings.added_parts)
        self.joiners = listed(settings.joiners, glued=settings.glued)
        self.articles, self._links, self._point, self._odd = map(
            listed, (settings.articles, settings.links, settings.point, settings.odd)
        )

    def read(self, text: str, start: int) -> Amount | None:
        """Return the number that starts at `start`."""
        amount = self._part_of_a_unit(text, start) or self._in_digits(text, start) or self._in_words(text, start)
        if amount and (part := self.added_parts.after(text, amount.end)):  # "Two and a half thousand"
            return self._scaled(text, amount.plus(*part, step=0.1))
        if amount and (odd := self._odd.after(text, amount.end)):  # "Thirty-odd" is between 30 and 40.
            whole = str(int(amount.high))
            low, high = amount.low * (1 + 10 ** (2 - SIGNIFICANT_DIGITS)), amount.high + 10 ** _zeros(whole)
            return self._scaled(text, amount._replace(end=odd.edge, low=low, high=high, step=0))
        return amount

    def past_link(self, text: str, position: int) -> int:
        """Return the position after any word that only links a number to its scale or unit."""
        link = self._links.after(text, position)
        return link.edge if link else position

    def spelt_digits(self, text: str, position: int) -> Hit[str]:
        """Return the single digits, in figures or words, that follow `position`, and their end."""
        digits = ""
        while len(digits) < SIGNIFICANT_DIGITS:
            if text[position : position + 1].isdecimal():
                digits, position = digits + text[position], position + 1
            elif (word := self.words.after(text, position)) and word.meaning in range(10):
                digits, position = f"{digits}{word.meaning:.0f}", word.edge
            else:
                break
        return Hit(digits, position)

    def _part_of_a_unit(self, text: str, start: int) -> Amount | None:
        """Read the "a quarter of a" of "a quarter of a million" or "a quarter of an hour"."""
        if not (part := self.parts.after(text, start)):
            return None
        amount = self._scaled(text, Amount(start, part.edge, part.meaning, part.meaning, step=0.01))
        return amount if amount.scale > 1 or self._units.after(text, part.edge) else None

    def _scaled(self, text: str, amount: Amount) -> Amount:
        while (word := self._scale_after(text, amount.end)) and amount.scale < word.meaning:
            amount = amount._replace(end=word.edge, scale=amount.scale * word.meaning)
        return amount

    def _in_digits(self, text: str, start: int, room: float = math.inf) -> Amount | None:
        if not (amount := _power_of_ten(text, start) or _fraction(text, start) or self._decimal(text, start)):
            return None
        amount = self._scaled(text, amount)
        is_continued = 1 < amount.scale < room and text[amount.end : amount.end + 1].isdecimal()
        if not is_continued or not (rest := self._in_digits(text, amount.end, amount.scale)):
            return amount
        places = rest.end - rest.start
        if self._is_elliptic and places == 1:  # 15万8
            return amount.plus(rest.high / 10, rest.end, step=0.1)
        if rest.high * rest.scale < amount.scale and (rest.scale > 1 or 10**places == amount.scale):  # 3万5千
            total = amount.high * amount.scale / rest.scale + rest.high
            return rest._replace(start=start, low=total, high=total)
        return amount

    def _decimal(self, text: str, start: int) -> Amount | None:
        if not (match := self._digits.match(text, start)):
            return None
        whole, fraction = "".join(filter(str.isdigit, match["whole"])), match["fraction"] or ""
        value = float(f"0{whole}.{fraction}")
        amount = Amount(
            start,
            match.end(),
            value,
            value,
            step=10.0 ** -len(fraction),
            needs_unit=match["mark"] == " " and not self._groups_by_space and " 0" not in match["whole"],
            is_opaque=len((whole + fraction).strip("0")) > SIGNIFICANT_DIGITS,
        )
        if exponent := _EXPONENT.match(text, amount.end):
            return amount._replace(end=exponent.end(), scale=10.0 ** _power(exponent))
        return amount

    def _in_words(self, text: str, start: int) -> Amount | None:
        """Each scale multiplies the smaller parts before it, and the parts add up."""
        parts: list[float] = []
        end, room, last_scale = start, math.inf, 1.0  # A number must be smaller than `room` to belong.
        while not (parts and self.added_parts.after(text, end)):
            joiner = self.joiners.after(text, end) if last_scale > 1 or (parts and room > 10) else None
            position = joiner.edge if joiner else end
            if (word := self.words.after(text, position)) and word.meaning < room:
                is_short = (
                    self._is_elliptic and last_scale > 1 and not (joiner or self._continues(text, word.edge, room))
                )
                parts.append(word.meaning * last_scale / 10 if is_short else word.meaning)
                place = 10 ** _zeros(f"{word.meaning:.0f}")  # Units may follow "twenty", and tens "doscientos".
                room, last_scale = (place if word.meaning > 10 and place > 1 else 0), 1
            elif not joiner and (word := self._scale_after(text, position)) and word.meaning != last_scale:
                smaller = [part for part in parts if part < word.meaning]
                parts[len(parts) - len(smaller) :] = [(sum(smaller) or 1) * word.meaning]
                room = last_scale = word.meaning
            elif self._is_elliptic and joiner and (word := self._scale_after(text, position)) and word.meaning < room:
                parts.append(word.meaning)  # 一千零十
                room = last_scale = word.meaning
            else:
                break
            end = word.edge
        if not parts:
            return None
        total = sum(parts)
        if decimals := self._decimals(text, end):
            step = 10.0 ** -len(decimals.meaning)
            amount = Amount(start, end, total, total).plus(int(decimals.meaning) * step, decimals.edge, step)
            return self._scaled(text, amount)
        if self._is_elliptic and (following := self.words.after(text, end)) and following.meaning == total + 1:
            return self._scaled(text, Amount(start, following.edge, total, total + 1, step=0))  # 两三 is two or three.
        if self.scales.after(text, start) and (article := self.articles.before(text, start)):
            start = article.edge
        return Amount(start, end, total / last_scale, total / last_scale, scale=last_scale)

    def _continues(self, text: str, position: int, room: float) -> bool:
        scale = self.scales.after(text, position)
        return scale is not None and scale.meaning < room

    def _scale_after(self, text: str, position: int) -> Hit[float] | None:
        """Return the scale that follows, unless it is only the start of a unit, as 千 is of 千克."""
        scale = self.scales.after(text, self.past_link(text, position))
        unit = scale and self._units.after(text, position)
        return None if scale and unit and unit.edge > scale.edge else scale

    def _decimals(self, text: str, position: int) -> Hit[str] | None:
        """Return the digits that are spelt out after a decimal point, and their end."""
        if not (point := self._point.after(text, position)):
            return None
        digits = self.spelt_digits(text, point.edge)
        scale = self.scales.after(text, digits.edge)
        is_tens = scale is not None and scale.meaning <= 10  # 三点五十 is a time.
        return digits if digits.meaning and not is_tens else None


def _power_of_ten(text: str, start: int) -> Amount | None:
    match = _POWER_OF_TEN.match(text, start)
    return Amount(start, match.end(), 1, 1, scale=10.0 ** _power(match)) if match else None


def _power(match: re.Match[str]) -> int:
    return int(next(filter(None, match.groups())).translate(_SUPERSCRIPTS))


def _fraction(text: str, start: int) -> Amount | None:
    """Read "2½", "2 1/2" or "3/4"."""
    if match := _VULGAR.match(text, start):
        part, needs_unit = unicodedata.numeric(match["part"]), False
    elif (match := _SLASHED.match(text, start)) and int(match["over"]) < int(match["under"]):
        part, needs_unit = int(match["over"]) / int(match["under"]), True
    else:
        return None
    value = int(match["whole"] or 0) + part
    return Amount(start, match.end(), value, value, step=0.01, needs_unit=needs_unit)


def _zeros(digits: str) -> int:
    return len(digits) - len(digits.rstrip("0"))


def _with_compounds(numbers: dict[str, float], templates: Sequence[str]) -> dict[str, float]:
    """Add the numbers from 21 to 99, for a language that does more than put the ten before the unit."""
    return numbers | {
        template.replace("{ten}", ten).replace("{unit}", unit): numbers[ten] + numbers[unit]
        for template, ten, unit in itertools.product(templates, numbers, numbers)
        if numbers[ten] in range(20, 100, 10) and numbers[unit] in range(1, 10)
    }
