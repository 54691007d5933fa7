"""Finding the quantities in a text: amounts and dates with their ranges and bounds, or else opaque spellings."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.quantities import labels
from lexmesh_services.basic.parser.quantities.amounts import AmountParser
from lexmesh_services.basic.parser.quantities.dates import Date, DateParser, years
from lexmesh_services.basic.parser.quantities.numbers import Amount
from lexmesh_services.basic.parser.quantities.phrases import LETTER, START, Phrases, any_of, listed
from lexmesh_services.basic.parser.quantities.units import COUNT, ORDINAL, conversion
from lexmesh_services.basic.parser.spelling import unmarked
from lexmesh_services.nlp.intervals import CODE, OPAQUE, TIMES, VERSION

APPROXIMATION = 0.1  # "About 100" is content with 90 to 110.
MAX_RUN = 8  # Of numbers that touch. More are a table's row, and are taken one by one.

_OTHER_DIGIT = re.compile(r"[^\D0-9]|[٫٬٪]")
_YEAR = re.compile(r"1\d\d\d|20\d\d|2100")
_BOUNDS_OF_TIMES = {"after": "above", "before": "below"}
_UNREAD = re.compile(rf"[-+.]?\d(?:{LETTER}|[.,:/'^*×+-]+(?=\d)){{0,60}}")
_OPERATOR = re.compile(r"[-/:']| ?[x×*^+÷±/] ?")
_SYMBOL = r"(?![=|→←])[\p{Sm}\p{Sc}\p{No}^#*‰′″°]"
_SYMBOL_BEFORE = regex.compile(rf"(?r){_SYMBOL} ?|(?<![ -])[-–/]")
_SYMBOL_AFTER = regex.compile(rf" ?{_SYMBOL}[-\d]*|/ ?\w{{1,12}}|['\"](?=\d)|''")
_IN_A_WORD = regex.compile(r"(?r)\p{Latin}-")


class Usage(NamedTuple):
    """What the parse says of a quantity's tokens."""

    tags: Sequence[str]
    counts: bool  # It modifies a noun that follows or precedes it.
    counts_several: bool  # That noun follows, and is not singular.
    follows_name: bool


class Found(NamedTuple):
    """A quantity in a text, with the readings that it may have before the parse is known."""

    start: int
    end: int
    readings: list[Interval]
    must_count: bool = False  # True for a word such as "one", which is a number only before a noun.
    otherwise: Interval | None = None  # Its reading unless it counts several things: "2-3" is then a score.
    after_name: Interval | None = None  # Its reading after a name: "Python 3.10".

    def readings_given(self, usage: Usage) -> list[Interval]:
        """Return the readings that the parse allows."""
        tags, first = list(usage.tags), self.readings[0]
        if (self.must_count and not usage.counts) or (tags in (["AUX"], ["VERB"]) and first.dimension != OPAQUE):
            return []  # "may"
        if self.must_count and first.dimension != ORDINAL and first.low >= 1 and tags[0] in ("ADJ", "DET"):
            return []  # "Nouă" is also "new".
        if first.dimension == ORDINAL and tags in (["ADP"], ["SCONJ"]):  # "Secondo" is also "according to".
            return []
        if first.dimension == "day-of-year" and tags == ["ADV"]:  # "Mai" is also "more".
            return []
        if first.dimension == ORDINAL and tags == ["NOUN"] and not usage.counts:  # "a second"
            return []
        if not usage.counts_several and (label := self.otherwise or (usage.follows_name and self.after_name)):
            return [label]
        if first.dimension == "date" and not usage.counts:
            return [reading for reading in self.readings if reading.dimension != COUNT]
        return self.readings


Atom = Amount | Date


class QuantityParser:
    """Finds the quantities of one language."""

    def __init__(self, settings: QuantitySettings) -> None:
        settings = settings.model_copy(update=_unmarked(settings.model_dump()))
        self._amounts = AmountParser(settings)
        self._dates = DateParser(settings, self._amounts)
        self._labels = labels.LabelParser(settings)
        self._digits = str.maketrans({word: str(digit) for word, digit in settings.digits.items()})
        self._separators = {"٫": settings.decimal, "٬": settings.group[0], "٪": "%"}
        self._digit_run = re.compile(f"{any_of(settings.digits)}{{3,}}")
        self._starts = re.compile(
            rf"{START}(?<!\d[.,:/])(?:{self._amounts.starts}|{self._dates.starts})", re.IGNORECASE
        )
        self._not_alone = set(settings.not_alone.casefold().split("|"))
        self._articles = set(settings.articles.split("|"))
        self._ranges = [template.split("{}")[:2] for template in settings.ranges]
        self._not_before_range, self._not_bounding_time = map(listed, (settings.not_before_range, settings.during))
        self._unread_before, self._unread_after = map(listed, (settings.unread_before, settings.unread_after))
        bounds = {word: kind for kind, words in settings.bounds.items() for word in words.split("|")}
        self._leading = Phrases({word: kind for word, kind in bounds.items() if word[0] != "+"})
        self._trailing = Phrases({word[1:]: kind for word, kind in bounds.items() if word[0] == "+"})

    def read(self, text: str) -> Iterator[Found]:
        """Yield the quantities of `text` in order. They never overlap."""
        text = self._digit_run.sub(lambda run: run[0].translate(self._digits), self._plain(text))
        taken = 0
        for run in self._runs(text):
            if len(run) == 1 and self._is_article(text, run[0]):  # "Über eine Brücke" is not "more than one".
                continue
            quantities = self._read_run(text, run)
            for quantity in quantities:
                quantity = self._checked(text, self._bounded(text, quantity), quantities)
                if quantity.end > taken:
                    yield quantity._replace(start=max(quantity.start, taken))
                    taken = quantity.end

    def read_one(self, text: str, adjust: Callable[[Amount], Amount]) -> Found | None:
        """Return the only quantity of `text`, whatever word follows it. `adjust` may give it a unit or a scale."""
        text = self._plain(text)
        runs = list(self._runs(text))
        if len(runs) != 1 or len(runs[0]) > 2:
            return None
        atom, found = runs[0][0], self._read_run(text, runs[0])
        if len(found) != 1 or found[0].readings[0].dimension in (OPAQUE, VERSION, CODE):
            return None
        if len(runs[0]) == 1 and isinstance(atom, Amount):
            times = [reading for reading in found[0].readings if reading.dimension in TIMES]
            return self._bounded(text, found[0]._replace(readings=[*times, *adjust(atom).readings()]))
        return self._bounded(text, found[0])

    def _plain(self, text: str) -> str:
        """Return `text` at the same length, with no diacritics and with any script's digits as ours."""
        if text.isascii():
            return text
        return _OTHER_DIGIT.sub(lambda sign: self._separators.get(sign[0]) or str(int(sign[0])), unmarked(text))

    def _atoms(self, text: str) -> Iterator[Atom]:
        position = taken = 0
        while match := self._starts.search(text, position):
            start = match.start()
            date, amount = self._dates.read(text, start), self._amounts.read(text, start)
            if date and text[start : date.end].casefold() in self._not_alone:  # "Sept." may be seven, and a full stop.
                date = None
            atom = date if date and not (amount and amount.end > date.end) else amount
            if not atom and (unread := _UNREAD.match(text, start)):
                atom = Amount(start, unread.end(), 0, 0, is_opaque=True)
            # The number of "COVID-19" or "F-16" is a part of that word.
            is_suffix = isinstance(atom, Amount) and _is_bare(text, atom) and _IN_A_WORD.match(text, taken, start)
            if atom and not is_suffix:
                # It cannot take the last one's currency for its own.
                yield atom if atom.start >= taken else _as_opaque(atom._replace(start=start))
                taken = atom.end
            position = atom.end if atom else start + 1

    def _runs(self, text: str) -> Iterator[list[Atom]]:
        """Yield the atoms, in groups that form one expression."""
        run: list[Atom] = []
        for atom in self._atoms(text):
            if run and not self._belong_together(text, run[-1], atom):
                yield from [run] if len(run) <= MAX_RUN else ([_as_opaque(member)] for member in run)
                run = []
            run.append(atom)
        if run:
            yield from [run] if len(run) <= MAX_RUN else ([_as_opaque(member)] for member in run)

    def _is_article(self, text: str, atom: Atom) -> bool:
        return text[atom.start : atom.end].casefold() in self._articles

    def _belong_together(self, text: str, first: Atom, second: Atom) -> bool:
        gap = text[first.end : second.start]
        if self._range_start(text, first, second) is not None or _OPERATOR.fullmatch(gap):
            return True
        if self._is_article(text, first) or self._is_article(text, second):
            return False
        if isinstance(first, Date) or isinstance(second, Date) or ORDINAL in (*first.units, *second.units):
            return False
        if any(_YEAR.fullmatch(text, atom.start, atom.end) for atom in (first, second)):
            return False
        if gap.strip():  # The first of "5 or 6 million" is not five.
            return (
                len(gap.split()) == 1
                and len(gap) <= len(" and ")
                and _lacks_scale(first, second)
                and gap.strip().isalpha()
            )
        # "Two 5-kg bags" and "$5 ten times" are two quantities each.
        is_same_notation = text[first.start : first.end].lstrip("$€£")[:1].isdigit() == text[second.start].isdigit()
        return (is_same_notation or second.high < 1) and not (first.units and second.units)

    def _range_start(self, text: str, first: Atom, second: Atom) -> int | None:
        """Return where the range from `first` to `second` starts, if the words around them make one."""
        between = text[first.end : second.start].strip().casefold()
        for opening, middle in self._ranges:
            start = first.start - len(opening)
            if between == middle.strip() and text[max(start, 0) : first.start].casefold() == opening:
                return start
        return None

    def _read_run(self, text: str, run: Sequence[Atom]) -> list[Found]:
        if len(run) == 1:
            return [self._single(text, run[0])]
        start = self._range_start(text, run[0], run[1]) if len(run) == 2 else None
        quantities = self._pair(text, start, run[0], run[1]) if start is not None else None
        if not quantities and all(isinstance(atom, Date) for atom in run):
            return [self._single(text, atom) for atom in run]
        return quantities or [_opaque(text, run[0].start, run[-1].end)]

    def _single(self, text: str, atom: Atom) -> Found:
        written = text[atom.start : atom.end]
        if isinstance(atom, Date):
            return Found(atom.start, atom.end, atom.readings)
        label = None if atom.units else self._labels.read(text, atom.start, atom.end)
        if atom.is_opaque:
            return Found(atom.start, atom.end, [label or labels.opaque(written)])
        as_version = labels.version(written) if "." in written else None
        return Found(
            atom.start, atom.end, _readings(text, atom), written.casefold() in self._not_alone, label, as_version
        )

    def _pair(self, text: str, start: int, first: Atom, second: Atom) -> list[Found] | None:
        """Read two atoms with a range's words between them as one interval, as its two ends, or not at all."""
        if any(isinstance(atom, Amount) and atom.is_opaque for atom in (first, second)):
            return None
        if span := _short_year_span(text, first, second):
            return span
        is_bare = isinstance(first, Amount) and isinstance(second, Amount) and not (first.units or second.units)
        if isinstance(first, Amount) and isinstance(second, Amount):  # "5 to 10 million dollars"
            is_bare &= first.scale == second.scale == 1
            scale = second.scale if _lacks_scale(first, second) else first.scale
            first = first._replace(units=first.units or second.units, scale=scale)
            second = second._replace(units=second.units or first.units)
        low, high = _readings(text, first)[0], _readings(text, second)[0]
        if low.dimension != high.dimension or (low.dimension == "date" and (low.low > 0) != (high.low > 0)):
            is_whole = isinstance(first, Date) or first.units  # Else it lacks a part of the second: "9 to 11 am".
            return [self._single(text, first), self._single(text, second)] if is_whole else None
        has_opening = start < first.start
        # "From 5 to 10" is a change. Bare "1890-1960" gives a first and a last year, each of which may be cited.
        if self._not_before_range.before(text, start) or (low.dimension in TIMES and not has_opening):
            return [self._single(text, first), self._single(text, second)]
        if low.low >= high.high or low.dimension == ORDINAL:
            return None
        low.high = high.high
        score = labels.opaque(text[start : second.end]) if is_bare and not has_opening else None
        return [Found(start, second.end, [low], otherwise=score)]

    def _bounded(self, text: str, quantity: Found) -> Found:
        if leading := self._leading.before(text, quantity.start):
            kind, wider = leading.meaning, quantity._replace(start=leading.edge)
        elif trailing := self._trailing.after(text, quantity.end):
            kind, wider = trailing.meaning, quantity._replace(end=trailing.edge)
        else:
            return quantity
        dimension = quantity.readings[0].dimension
        is_of_times = kind in _BOUNDS_OF_TIMES
        # "Around 1900" is likelier a year than a count, and "after 5 games" bounds nothing.
        if (kind == "about" and dimension in (*TIMES, VERSION, CODE)) or (is_of_times and dimension not in TIMES):
            return quantity
        readings = [
            _bound(reading, _BOUNDS_OF_TIMES.get(kind, kind))
            for reading in quantity.readings
            if (reading.dimension in TIMES) == is_of_times and reading.dimension not in (ORDINAL, "dial")
        ]
        # "Over five years" is as often "during" as "more than".
        is_period = dimension == "[time]" and self._not_bounding_time.before(text, quantity.start)
        if is_period or dimension == OPAQUE or (is_of_times and not readings):
            return _opaque(text, wider.start, wider.end)
        if not readings:
            return quantity
        label = quantity.otherwise
        if label:
            label = _bound(label, kind) if label.dimension == VERSION and kind != "about" else None
        return wider._replace(readings=readings, must_count=False, otherwise=label, after_name=None)

    def _checked(self, text: str, quantity: Found, run: Sequence[Found]) -> Found:
        """Make `quantity` opaque if a symbol or a word beside it changes its value in a way that was not read."""
        start, end = quantity.start, quantity.end
        is_date = quantity.readings[0].dimension in TIMES
        if end >= run[-1].end:
            if symbol := None if is_date else _SYMBOL_AFTER.match(text, end):
                end = symbol.end()
            elif word := self._unread_after.after(text, end):
                end = word.edge
        if start <= run[0].start and not is_date and not quantity.must_count:
            if (symbol := _SYMBOL_BEFORE.match(text, 0, start)) and not _IN_A_WORD.match(text, 0, start):
                start = symbol.start()
            elif word := self._unread_before.before(text, start):
                start = word.edge
        if (start, end) == (quantity.start, quantity.end):
            return quantity
        return _opaque(text, start, end)._replace(must_count=quantity.must_count)


def _unmarked(value: Any) -> Any:
    """Strip the diacritics from a pack's table, so that it fits a text that is typed with or without them."""
    if isinstance(value, dict):
        return {unmarked(key): _unmarked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmarked, value))
    return unmarked(value) if isinstance(value, str) else value


def _opaque(text: str, start: int, end: int) -> Found:
    return Found(start, end, [labels.opaque(text[start:end])])


def _as_opaque(atom: Atom) -> Atom:
    return atom._replace(is_opaque=True) if isinstance(atom, Amount) else atom


def _is_bare(text: str, amount: Amount) -> bool:
    return text[amount.start].isdigit() and not amount.units and not _YEAR.fullmatch(text, amount.start, amount.end)


def _lacks_scale(first: Amount, second: Amount) -> bool:
    return first.scale == 1 < second.scale and first.low < second.low


def _readings(text: str, atom: Atom) -> list[Interval]:
    if isinstance(atom, Date):
        return atom.readings
    if not atom.units and atom.scale == 1 and _YEAR.fullmatch(text, atom.start, atom.end):
        return [years(int(atom.low), int(atom.low)), *atom.readings()]
    return atom.readings()


def _short_year_span(text: str, first: Atom, second: Atom) -> list[Found] | None:
    """Read "2014-15" as two years. "2014-09" is a month, and is left alone."""
    if not (match := re.fullmatch(rf"({_YEAR.pattern})-(\d\d)", text[first.start : second.end])):
        return None
    start, digits = int(match[1]), int(match[2])
    end = start + (digits - start) % 100
    if end != start + 1 and (digits <= 12 or end // 100 != start // 100):
        return None
    return [Found(atom.start, atom.end, [years(year, year)]) for atom, year in ((first, start), (second, end))]


def _bound(interval: Interval, kind: str) -> Interval:
    low, high = interval.low, interval.high
    if kind == "about":
        interval.approximate = True
        interval.tolerance = max(
            interval.tolerance, APPROXIMATION * abs(high - conversion(interval.unit or COUNT).offset)
        )
    elif kind != "exactly":
        interval.tolerance = 0
        interval.low, interval.high = {
            "above": (math.nextafter(high, math.inf), math.inf),
            "at_least": (low, math.inf),
            "below": (-math.inf, math.nextafter(low, -math.inf)),
            "at_most": (-math.inf, high),
        }[kind]
    return interval
