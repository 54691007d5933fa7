"""Reading one date or time of day, by the templates of a language pack."""

import calendar
import datetime
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.quantities.amounts import AmountParser
from lexmesh_services.basic.parser.quantities.phrases import END, Phrases, any_of

LEAP_YEAR = 2000  # For a date with no year, which may be 29 February.
DAYS_IN_A_YEAR = 365  # Before the common era, where only the order of years matters.
HALF_DAY_MINUTES = 12 * 60
EVENING_HOURS = range(5, 12)  # "One in the evening" and "twelve at night" are past midnight.

_DIGITAL_TIMES = ("{hh}:{mm} {half}", "{hh}:{mm}{half}", "{hh} {half}", "{hh}{half}", "{hh}:{mm}", "{hh}:{mm}:00")

Fields = Mapping[str, str | None]


class Date(NamedTuple):
    """A date or a time, with what it may mean."""

    start: int
    end: int
    readings: list[Interval]


def years(first: int, last: int) -> Interval:
    """Return the days of those years of the common era."""
    low, high = datetime.date(max(first, 1), 1, 1), datetime.date(last, 12, 31)
    return Interval(dimension="date", low=low.toordinal(), high=high.toordinal())


def _years_before_the_era(first: int, last: int) -> Interval:
    return Interval(dimension="date", low=1 - first * DAYS_IN_A_YEAR, high=(1 - last) * DAYS_IN_A_YEAR)


def _point(dimension: str, value: int) -> Interval:
    return Interval(dimension=dimension, low=value, high=value)


def _numbered(names: Sequence[str]) -> Phrases[int]:
    return Phrases({name: number for number, spellings in enumerate(names, 1) for name in spellings.split("|")})


class DateParser:
    """Reads the dates and times of one language."""

    def __init__(self, settings: QuantitySettings, amounts: AmountParser) -> None:
        self._months, self._weekdays = _numbered(settings.months), _numbered(settings.weekdays)
        self._minutes, self._named_times = Phrases(settings.minutes), Phrases(settings.named_times)
        self._numbers, self._ordinals = amounts.numbers, amounts.ordinals
        word = f"(?:{self._numbers.words.pattern}|{self._numbers.scales.pattern})"
        suffix, era = any_of(settings.ordinal_suffixes), any_of(settings.before_era)
        morning, afternoon, evening = map(any_of, (settings.morning, settings.afternoon, settings.evening))
        fields = {
            "d": rf"(?P<d>[0-3]?\d){suffix}?",
            "day": rf"(?P<d>[0-3]?\d|{word}{{1,3}})",
            "m": r"(?P<m>[01]?\d)",
            "month": f"(?P<month>{self._months.pattern})",
            "y": r"(?P<y>[12]\d\d\d)",
            "year": r"(?P<y>[1-9]\d{0,3})",
            "bc": f"(?P<bc>{era})",
            "decade": r"(?P<decade>[12]\d\d0)",
            "century": rf"(?:(?P<century>[12]?\d){suffix}?|(?P<ordinal>{self._ordinals.pattern}))",
            "hh": r"(?P<hour>[01]?\d|2[0-4])",
            "hh24": r"(?P<hour>1[3-9]|2[0-4])",
            "hour": rf"(?P<hour>[01]?\d|2[0-4]|{word}{{1,3}})",
            "mm": r"(?P<minute>[0-5]\d)",
            "minute": rf"(?P<minute>[0-5]?\d|{word}{{1,3}})",
            "past": f"(?P<past>{self._minutes.pattern})",
            "half": f"(?P<half>{morning}|(?P<afternoon>{afternoon})|(?P<evening>{evening}))",
        }

        def compiled(template: str) -> re.Pattern[str]:
            pattern = re.sub(r"\\\{(\w+)\\\}", lambda field: fields[field[1]], re.escape(template))
            return re.compile(rf"{pattern}{END}(?![.,:]\d)", re.IGNORECASE)

        templates = (*settings.dates, *settings.times, *_DIGITAL_TIMES)
        self._patterns = list(map(compiled, templates))
        # Where one can start other than at a number.
        openings = [self._months.pattern, self._weekdays.pattern, self._named_times.pattern]
        for template in templates:
            if match := re.match(r"\{(bc|past|half)\}|[^{]+", template):
                openings.append(re.sub(r"\?P<\w+>", "?:", fields[match[1]]) if match[1] else re.escape(match[0]))
        self.starts = f"(?:{'|'.join(dict.fromkeys(openings))})(?:{END}|(?=\\d))"

    def read(self, text: str, start: int) -> Date | None:
        """Return the longest date or time that starts at `start`."""
        dates = [
            Date(start, match.end(), readings)
            for pattern in self._patterns
            if (match := pattern.match(text, start)) and (readings := self._readings(match.groupdict()))
        ]
        if weekday := self._weekdays.after(text, start):
            dates.append(Date(start, weekday.edge, [_point("weekday", weekday.meaning)]))
        if named := self._named_times.after(text, start):
            dates.append(Date(start, named.edge, _time_of_day(named.meaning * 60)))
        return max(dates, key=lambda date: date.end, default=None)

    def _readings(self, fields: Fields) -> list[Interval]:
        return self._time(fields) if "hour" in fields else self._date(fields)

    def _number(self, written: str | None) -> int:
        """Return the value of a field, 0 if it is empty, or -1 if it is not one whole number."""
        if not written or written.isdecimal():
            return int(written or 0)
        if zero := self._numbers.joiners.after(written, 0):  # 零五
            written = written[zero.edge :]
        amount = self._numbers.read(written, 0)
        is_whole = amount and amount.end == len(written) and amount.low == amount.high and not amount.low % 1
        return int(amount.low * amount.scale) if amount and is_whole else -1

    def _date(self, fields: Fields) -> list[Interval]:
        if decade := self._number(fields.get("decade")):
            return [years(decade, decade + (99 if decade % 100 == 0 and decade < 2000 else 9))]  # "The 1800s"
        if century := self._number(fields.get("century")) or self._ordinals.get(fields.get("ordinal") or ""):
            last = 100 * century
            return [_years_before_the_era(last, last - 99) if fields.get("bc") else years(last - 100, last)]
        year = self._number(fields.get("y"))
        month = self._number(fields.get("m")) or self._months.get(fields.get("month") or "")
        if not month:
            is_year = year and "m" not in fields
            return [(_years_before_the_era if fields.get("bc") else years)(year, year)] if is_year else []
        try:
            last_day = calendar.monthrange(year or LEAP_YEAR, month)[1]
            days = (self._number(fields["d"]),) * 2 if fields.get("d") else (1, last_day)
            first, last_date = (datetime.date(year or LEAP_YEAR, month, day) for day in days)
        except ValueError:  # 31 February
            return []
        annual = Interval(dimension="day-of-year", low=100 * month + first.day, high=100 * month + last_date.day)
        dated = Interval(dimension="date", low=first.toordinal(), high=last_date.toordinal())
        return [dated, annual] if year else [annual]

    def _time(self, fields: Fields) -> list[Interval]:
        hour, minute = self._number(fields["hour"]), self._number(fields.get("minute"))
        if not (0 <= hour <= 24 and 0 <= minute < 60):
            return []
        minute += self._minutes.get(fields.get("past") or "") or 0
        if not 1 <= hour <= 12 or (not fields.get("half") and str(fields["hour"]).startswith("0")):
            return _time_of_day(60 * hour + minute)
        if (
            not fields.get("half")
            or (fields.get("evening") and hour not in EVENING_HOURS)
            or (hour, minute < 0) == (12, True)
        ):
            return _time_of_day(60 * hour + minute)[1:]
        is_late = bool(fields.get("afternoon") or fields.get("evening"))
        return _time_of_day(60 * (hour % 12) + HALF_DAY_MINUTES * is_late + minute)


def _time_of_day(minutes: int) -> list[Interval]:
    """Return a time on the 24-hour clock, and as a dial shows it, which is all that a bare "8:00" gives."""
    return [_point("clock", minutes % (2 * HALF_DAY_MINUTES)), _point("dial", minutes % HALF_DAY_MINUTES)]
