"""A table's column as typed values, and a claim's figure as a test of one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CellValue, Interval
from lexmesh_services.judges.selection.index import words_of
from lexmesh_services.nlp.document import Cell
from lexmesh_services.nlp.document.segments import NULL
from lexmesh_services.nlp.intervals import TIMES

COUNT, MONEY, ORDINAL, PERCENT = "count", "money", "ordinal", "percent"
MIN_TYPED_SHARE = 2 / 3  # Of a column's cells. The others, such as "n/a", are passed over.


class Entry(NamedTuple):
    """A cell, with what the parser read in it."""

    cell: Cell
    value: CellValue


def amount_in(value: CellValue) -> Interval | None:
    """Return the reading of `value` that is not a time."""
    return next((reading for reading in value.readings if reading.dimension not in TIMES), None)


def is_time(value: CellValue) -> bool:
    """Tell whether `value` is likeliest a date, a year or a time of day."""
    return bool(value.readings) and value.readings[0].dimension in TIMES


@dataclass(frozen=True, eq=False)
class Column:
    """The cells of one field, by their rows."""

    name: str
    entries: dict[int, Entry]
    is_period: bool = False  # Its name says when, as "2019" does, and not what.

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.name)

    @cached_property
    def unit(self) -> CellValue | None:
        """A value of the commonest kind, in whose unit the numbers are. None if too few cells are amounts."""
        amounts = [(value, amount) for _, value in self.entries.values() if (amount := amount_in(value))]
        kinds = Counter(amount.dimension for _, amount in amounts if amount.dimension != COUNT)
        kind = max(kinds, key=kinds.__getitem__, default=COUNT)
        is_typed = self._has_enough([value for value, amount in amounts if amount.dimension in (kind, COUNT)])
        return next(value for value, amount in amounts if amount.dimension == kind) if is_typed else None

    @cached_property
    def dimension(self) -> str:
        return amount.dimension if self.unit and (amount := amount_in(self.unit)) else ""

    @cached_property
    def numbers(self) -> dict[int, float]:
        """The amounts by row. Brackets make one negative, unless all have them, as a row of costs does."""
        numbers, is_cost = {}, all(value.bracketed for _, value in self.entries.values() if value.readings)
        for row, (_, value) in self.entries.items() if self.unit else ():
            amount = amount_in(value)
            if amount and amount.low == amount.high and (number := self._number(value, amount.low)) is not None:
                numbers[row] = -number if value.bracketed and not is_cost else number
        return numbers

    @cached_property
    def times(self) -> Mapping[int, Sequence[Interval]]:
        """The readings by row, if it is a column of dates, years or times of day."""
        times = {row: value.readings for row, (_, value) in self.entries.items() if is_time(value)}
        is_amount = any(value.readings and not is_time(value) for _, value in self.entries.values())
        return times if self._has_enough(times) and not (is_amount or self.dimension.startswith(MONEY)) else {}

    def test(self, figure: CellValue, *, is_difference: bool = False) -> "Test | None":
        """Return the test of a number in this column's unit against `figure`, or None if their kinds differ."""
        amounts = [reading for reading in figure.readings if reading.dimension not in TIMES]
        same = next((reading for reading in amounts if reading.dimension == self.dimension != COUNT), None)
        if same and self.unit:
            return Test.of(same, self.unit.unit_size, figure.unit_zero if is_difference else self.unit.unit_zero)
        if amounts and self.unit and COUNT in (self.dimension, amounts[0].dimension):
            if amounts[0].dimension == PERCENT and self.unit.scale > 1:
                return None
            is_fraction = amounts[0].dimension == PERCENT and all(abs(each) <= 1 for each in self.numbers.values())
            return Test.of(amounts[0], 100 if is_fraction else figure.unit_size, figure.unit_zero)
        return None

    def written(self, number: float) -> str:
        """Return `number` in the scale of the cells."""
        return written(number / (self.unit.scale if self.unit else 1))

    def _number(self, value: CellValue, amount: float) -> float | None:
        reading = amount_in(value)
        if not self.unit or not reading or reading.dimension not in (self.dimension, COUNT):
            return None
        return amount if reading.dimension == COUNT else (amount - self.unit.unit_zero) / self.unit.unit_size

    def _has_enough(self, typed: Sized) -> bool:
        return len(typed) >= max(MIN_TYPED_SHARE * sum(each.cell.text != NULL for each in self.entries.values()), 1)


@dataclass(frozen=True)
class Test:
    """The numbers that a figure is true of, to the precision that it is written with."""

    low: float
    high: float

    @classmethod
    def of(cls, figure: Interval, size: float = 1, zero: float = 0) -> "Test":
        """Return the test for numbers in a unit of that size and zero."""
        return cls((figure.low - figure.tolerance - zero) / size, (figure.high + figure.tolerance - zero) / size)

    def __call__(self, number: float) -> bool:
        is_bound = math.isinf(self.low) or math.isinf(self.high)
        noise = 0 if is_bound else 1e-9 * abs(number)
        return self.low - noise <= number <= self.high + noise


def written(number: float) -> str:
    """Return `number` as a reason shows it."""
    return f"{number:,.{2 if abs(number) >= 1 else 4}f}".rstrip("0").rstrip(".").replace("-", "−")
