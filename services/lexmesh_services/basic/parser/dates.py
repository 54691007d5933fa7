"""Reading one date or time of day."""

import calendar
import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.amounts import AmountReader
from lexmesh_services.basic.parser.phrases import END, Phrases, any_of

LEAP_YEAR = 2000  # For a date with no year, which may be 29 February.


class Date(NamedTuple):
    start: int
    end: int
    readings: list[Interval]


def years(first: int, last: int) -> Interval:
    low, high = datetime.date(max(first, 1), 1, 1), datetime.date(last, 12, 31)
    return Interval(dimension="date", low=low.toordinal(), high=high.toordinal())


def _numbered(names: Sequence[str]) -> Phrases[int]:
    return Phrases({name: number for number, spellings in enumerate(names, 1) for name in spellings.split("|")})


class DateReader:
    def __init__(self, settings: QuantitySettings, amounts: AmountReader) -> None:
        self._months = _numbered(settings.months)
        self._weekdays = _numbered(settings.weekdays)
        self._amounts, ordinals = amounts, amounts.ordinals
        in_words = f"(?:{amounts.numbers.pattern}|{amounts.scales.pattern}){{1,3}}"
        suffix = any_of(settings.ordinal_suffixes)
        fields = {
            "d": rf"(?P<d>[0-3]?\d){suffix}?",
            "day": rf"(?P<d>[0-3]?\d|{in_words})",
            "m": r"(?P<m>[01]?\d)",
            "month": f"(?P<month>{self._months.pattern})",
            "y": r"(?P<y>[12]\d\d\d)",
            "decade": r"(?P<decade>[12]\d\d0)",
            "century": rf"(?:(?P<century>[12]?\d){suffix}?|(?P<ordinal>{ordinals.pattern}))",
        }
        self._patterns = [
            re.compile(
                re.sub(r"\\\{(\w+)\\\}", lambda field: fields[field[1]], re.escape(template)) + END + r"(?![.,:]\d)",
                re.IGNORECASE,
            )
            for template in settings.dates
        ]
        morning, afternoon = any_of(settings.morning), any_of(settings.afternoon)
        self._clock = re.compile(
            rf"(?P<hour>[012]?\d)(?::(?P<minute>[0-5]\d))?(?: ?(?P<half>{morning}|(?P<pm>{afternoon})))?{END}",
            re.IGNORECASE,
        )
        self.starts = f"(?:{self._months.pattern}|{self._weekdays.pattern}){END}"

    def read(self, text: str, start: int) -> Date | None:
        """The date or time that starts at `start`. Of the pack's patterns, the first that fits counts."""
        for pattern in self._patterns:
            if (match := pattern.match(text, start)) and (readings := self._readings(match.groupdict())):
                return Date(start, match.end(), readings)
        if weekday := self._weekdays.after(text, start):
            return Date(start, weekday[1], [Interval(dimension="weekday", low=weekday[0], high=weekday[0])])
        clock = self._clock.match(text, start)
        if not clock or not (clock["minute"] or clock["half"]):
            return None
        hour = int(clock["hour"]) % 12 + 12 * bool(clock["pm"]) if clock["half"] else int(clock["hour"])
        minutes = 60 * hour + int(clock["minute"] or 0)
        return Date(start, clock.end(), [Interval(dimension="clock", low=minutes, high=minutes)])

    def _readings(self, fields: dict[str, str | None]) -> list[Interval]:
        def number(name: str) -> int:
            amount = self._amounts.number(fields.get(name) or "", 0)
            return int(amount.low * amount.scale) if amount else 0

        if decade := number("decade"):
            return [years(decade, decade + 9)]
        if century := number("century") or int(self._amounts.ordinals.get(fields.get("ordinal") or "") or 0):
            return [years(100 * century - 100, 100 * century)]
        year, month = number("y"), number("m") or self._months.get(fields.get("month") or "") or 0
        if not month:
            return [years(year, year)] if year else []
        try:
            days = (number("d"),) * 2 if fields.get("d") else (1, calendar.monthrange(year or LEAP_YEAR, month)[1])
            first, last = (datetime.date(year or LEAP_YEAR, month, day) for day in days)
        except ValueError:  # 31 February
            return []
        annual = Interval(dimension="day-of-year", low=100 * month + first.day, high=100 * month + last.day)
        return [Interval(dimension="date", low=first.toordinal(), high=last.toordinal()), annual] if year else [annual]
