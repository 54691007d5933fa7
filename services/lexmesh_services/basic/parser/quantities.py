"""Finding the quantities in a text, as intervals: amounts and dates, with their ranges and bounds."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.amounts import Amount, AmountReader
from lexmesh_services.basic.parser.dates import Date, DateReader, years
from lexmesh_services.basic.parser.phrases import START, Phrases, any_of, listed
from lexmesh_services.basic.parser.spelling import unmarked

APPROXIMATION = 0.1  # "About 100" is content with 90 to 110.

_YEAR = re.compile(r"1\d\d\d|20\d\d|2100")
_TIMES = {"date", "day-of-year", "weekday", "clock"}
_BOUNDS_OF_TIMES = {"after": "above", "before": "below"}


class Found(NamedTuple):
    start: int
    end: int
    readings: list[Interval]
    must_count: bool = False  # True for a word such as "one", which is a number only before a noun.

    def readings_given(self, tags: Sequence[str], relations: Sequence[str]) -> list[Interval]:
        """The readings that the parse of its tokens allows."""
        counts = any(relation in ("nummod", "amod") for relation in relations)
        if (self.must_count and not counts) or (len(tags) == 1 and tags[0] in ("AUX", "VERB")):  # "may"
            return []
        if self.must_count and self.readings[0].low >= 1 and tags[0] in ("ADJ", "DET"):  # "Nouă" is also "new".
            return []
        if self.readings[0].dimension == "day-of-year" and list(tags) == ["ADV"]:  # "Mai" is also "more".
            return []
        if self.readings[0].dimension == "ordinal" and list(tags) == ["NOUN"] and not counts:  # "a second"
            return []
        if self.readings[0].dimension == "date" and not counts:
            return [reading for reading in self.readings if reading.dimension != "count"]
        return self.readings


class QuantityReader:
    def __init__(self, settings: QuantitySettings) -> None:
        settings = settings.model_copy(update=_unmarked(settings.model_dump()))
        self._amounts = AmountReader(settings)
        self._dates = DateReader(settings, self._amounts)
        digits = settings.digits
        self._digits = str.maketrans({word: str(digit) for word, digit in digits.items()})
        self._digit_run = re.compile(f"{any_of(digits)}{{3,}}") if digits else None
        self._starts = re.compile(
            rf"{START}(?<!\d[.,:/])(?:{self._amounts.starts}|{self._dates.starts})", re.IGNORECASE
        )
        self._not_alone = set(settings.not_alone.split("|"))
        self._ranges = [template.split("{}")[:2] for template in settings.ranges]
        self._not_before_range = listed(settings.not_before_range)
        bounds = {word: kind for kind, words in settings.bounds.items() for word in words.split("|")}
        self._leading = Phrases({word: kind for word, kind in bounds.items() if word[0] != "+"})
        self._trailing = Phrases({word[1:]: kind for word, kind in bounds.items() if word[0] == "+"})

    def read(self, text: str) -> Iterator[Found]:
        text = unmarked(text)
        if self._digit_run:
            text = self._digit_run.sub(lambda run: run[0].translate(self._digits), text)
        atoms = list(self._atoms(text))[::-1]
        taken = 0
        while atoms:
            atom = atoms.pop()
            if atoms and (found := self._range(text, atom, atoms[-1])):
                atoms.pop()
            else:
                alone = text[atom.start : atom.end].casefold() in self._not_alone
                found = self._bounded(text, Found(atom.start, atom.end, _readings(text, atom), alone))
            yield found._replace(start=max(found.start, taken))
            taken = found.end

    def _atoms(self, text: str) -> Iterator[Amount | Date]:
        position = 0
        while start := self._starts.search(text, position):
            date, amount = self._dates.read(text, start.start()), self._amounts.read(text, start.start())
            atom = date if date and not (amount and amount.end > date.end) else amount
            if atom:
                yield atom
            position = atom.end if atom else start.end()

    def _range(self, text: str, first: Amount | Date, second: Amount | Date) -> Found | None:
        between = text[first.end : second.start].strip().casefold()
        for opening, middle in self._ranges:
            start = first.start - len(opening)
            if between != middle.strip() or text[max(start, 0) : first.start].casefold() != opening:
                continue
            if self._not_before_range.before(text, start):
                continue
            if isinstance(first, Amount) and isinstance(second, Amount):  # "5 to 10 million dollars"
                scale = second.scale if first.scale == 1 and first.low < second.low else first.scale
                first = first._replace(units=first.units or second.units, scale=scale)
                second = second._replace(units=second.units or first.units)
            low, high = _readings(text, first)[0], _readings(text, second)[0]
            # Bare "1890-1960" gives a first and a last year, each of which a hypothesis may cite.
            if low.dimension == high.dimension and low.low < high.high and (opening or low.dimension not in _TIMES):
                low.high = high.high
                return Found(start, second.end, [low])
        return None

    def _bounded(self, text: str, found: Found) -> Found:
        if leading := self._leading.before(text, found.start):
            kind, wider = leading[0], found._replace(start=leading[1])
        elif trailing := self._trailing.after(text, found.end):
            kind, wider = trailing[0], found._replace(end=trailing[1])
        else:
            return found
        of_times = kind in _BOUNDS_OF_TIMES
        readings = [
            _bound(reading, _BOUNDS_OF_TIMES.get(kind, kind))
            for reading in found.readings
            if (reading.dimension in _TIMES) == of_times and reading.dimension != "ordinal"
        ]
        # "Around 1900" is likelier a year than a count.
        if not readings or (kind == "about" and found.readings[0].dimension in _TIMES):
            return found
        return wider._replace(readings=readings, must_count=False)


def _unmarked(value: Any) -> Any:
    """A pack's table without diacritics, so that it fits a text that is typed with or without them."""
    if isinstance(value, dict):
        return {unmarked(key): _unmarked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmarked, value))
    return unmarked(value) if isinstance(value, str) else value


def _readings(text: str, atom: Amount | Date) -> list[Interval]:
    if isinstance(atom, Date):
        return atom.readings
    if not atom.units and _YEAR.fullmatch(text, atom.start, atom.end):
        return [years(int(atom.low), int(atom.low)), *atom.readings()]
    return atom.readings()


def _bound(interval: Interval, kind: str) -> Interval:
    low, high = interval.low, interval.high
    if kind == "about":
        interval.approximate = True
        interval.tolerance = max(interval.tolerance, APPROXIMATION * abs(high))
    elif kind != "exactly":
        interval.tolerance = 0
        interval.low, interval.high = {
            "above": (math.nextafter(high, math.inf), math.inf),
            "at_least": (low, math.inf),
            "below": (-math.inf, math.nextafter(low, -math.inf)),
            "at_most": (-math.inf, high),
        }[kind]
    return interval
