"""Working out what a claim might say of some numbers, to the precision of its own figure."""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CellValue
from lexmesh_services.judges.hybrid.records.columns import (
    COUNT,
    MONEY,
    ORDINAL,
    PERCENT,
    Column,
    Test,
    amount_in,
    written,
)
from lexmesh_services.nlp.document import Cell

MAX_TERMS_SHOWN = 8


class Item(NamedTuple):
    """The value of one cell, or the total of several."""

    name: str
    number: float
    written: str
    cells: Sequence[Cell]
    row: int  # The first.


class Result(NamedTuple):
    """Whether an operation gives what the claim would say, and the working."""

    operation: str  # The key of its sentence in the phrasebook.
    holds: bool
    working: str
    cells: Sequence[Cell]


def value(column: Column, item: Item, figure: CellValue) -> Result | None:
    """Test `figure` against the item itself. A claim may put a negative one into words: "a loss of $5"."""
    if not (test := column.test(figure)):
        is_money = all(each.startswith(MONEY) for each in (column.dimension, _kind(figure)))
        return Result("value", False, f"{item.name} is in another currency", item.cells) if is_money else None
    cell = column.entries[item.row].value
    number = -abs(item.number) if cell.bracketed else item.number
    is_unsigned = number < 0 and test(-number) and not test(number)
    holds = test(number) or is_unsigned
    if not holds and _kind(figure) == COUNT and test(item.number / cell.scale):
        return None  # A caption's "in millions of dollars" need not hold of a row of employees.
    scale = f", in units of {written(cell.scale)}" if cell.scale > 1 else ""
    return Result("negative" if is_unsigned else "value", holds, f"{item.name} is {item.written}{scale}", item.cells)


def of_pair(column: Column, first: Item, second: Item, figure: CellValue) -> Iterator[Result]:
    """Test `figure` as the difference, the sum, the ratio, the growth or the share of two items."""
    cells, kind = [*first.cells, *second.cells], _kind(figure)
    if (test := column.test(figure, is_difference=True)) and (kind != PERCENT or column.dimension == PERCENT):
        low, high = sorted((first, second), key=lambda item: item.number)
        gap, total = first.number - second.number, first.number + second.number
        working = f"{_named(high)} − {_named(low)} = {column.written(abs(gap))}"
        yield Result("higher_by", gap > 0 and test(gap), working, cells)
        yield Result("lower_by", gap < 0 and test(-gap), working, cells)
        yield Result("difference", test(abs(gap)), working, cells)
        yield Result("sum", test(total), f"{_named(first)} + {_named(second)} = {column.written(total)}", cells)
    amount = amount_in(figure)
    if amount and second.number > 0:
        test, ratio, quotient = Test.of(amount), first.number / second.number, f"{_named(first)} ÷ {_named(second)}"
        if kind == PERCENT:
            growth = 100 * (ratio - 1)
            working = f"{quotient} − 1 = {written(growth)}%"
            yield Result("higher_by", growth > 0 and test(growth), working, cells)
            yield Result("lower_by", growth < 0 and test(-growth), working, cells)
            yield Result("share", test(100 * ratio), f"{quotient} = {written(100 * ratio)}%", cells)
        elif kind == COUNT:
            yield Result("ratio", test(ratio), f"{quotient} = {written(ratio)}", cells)


def compared(column: Column, first: Item, second: Item) -> Iterator[Result]:
    """Set one item against another."""
    sign = "=" if first.number == second.number else ">" if first.number > second.number else "<"
    working, cells = f"{_named(first)} {sign} {_named(second)}", [*first.cells, *second.cells]
    yield Result("later" if column.times else "higher", sign == ">", working, cells)
    yield Result("earlier" if column.times else "lower", sign == "<", working, cells)
    yield Result("equal", sign == "=", working, cells)
    if not column.times and math.isclose(first.number, 2 * second.number, rel_tol=0.05):
        yield Result("twice", True, f"{_named(first)} ≈ 2 × {_named(second)}", cells)


def of_series(column: Column, items: Sequence[Item], figure: CellValue) -> Iterator[Result]:
    """Test `figure` as the total, the average, an extreme or a bound of all `items`."""
    if len(items) < 2 or column.times or not (test := column.test(figure)):
        return
    numbers, cells = [item.number for item in items], _cells(items)
    total, middle = math.fsum(numbers), statistics.median(numbers)
    terms = (
        " + ".join(item.written for item in items)
        if len(items) <= MAX_TERMS_SHOWN
        else f"the sum of {len(items)} values"
    )
    low, high = (extreme(items, key=lambda item: item.number) for extreme in (min, max))
    mean = total / len(items)
    if _kind(figure) != PERCENT or column.dimension == PERCENT:
        yield Result("total", test(total), f"{terms} = {column.written(total)}", cells)
    yield Result("mean", test(mean), f"({terms}) ÷ {len(items)} = {column.written(mean)}", cells)
    yield Result("maximum", test(high.number), f"the highest is {_named(high)}", high.cells)
    yield Result("minimum", test(low.number), f"the lowest is {_named(low)}", low.cells)
    yield Result("median", test(middle), f"the median of {len(items)} values is {column.written(middle)}", cells)
    gap = high.number - low.number
    yield Result("range", test(gap), f"{_named(high)} − {_named(low)} = {column.written(gap)}", _cells([high, low]))
    if math.isinf(test.low) or math.isinf(test.high) or all(map(test, numbers)):
        extent = f"the values run from {_named(low)} to {_named(high)}"
        yield Result("every", all(map(test, numbers)), extent, _cells([low, high]))
        yield Result("none", not any(map(test, numbers)), extent, _cells([low, high]))


def among_peers(column: Column, own: Item, peers: Sequence[Item], figure: CellValue) -> Iterator[Result]:
    """Test `figure` as the rank of `own` among `peers`, or as its share of their total."""
    amount, total = amount_in(figure), math.fsum(item.number for item in peers)
    if amount and amount.dimension == ORDINAL:
        yield from ranks(column, own, peers, round(amount.low))
    elif amount and amount.dimension == PERCENT and total > 0 and not column.times:
        share = 100 * own.number / total
        working = f"{_named(own)} ÷ the total of {column.written(total)} = {written(share)}%"
        yield Result("share_of_total", Test.of(amount)(share), working, _cells(peers))


def against_mean(column: Column, own: Item, peers: Sequence[Item]) -> Iterator[Result]:
    """Test on which side of the average of `peers` `own` is."""
    if not column.times:
        mean = statistics.fmean(item.number for item in peers)
        working = f"{_named(own)}, against an average of {column.written(mean)}"
        yield Result("above_mean", own.number > mean, working, _cells(peers))
        yield Result("below_mean", own.number < mean, working, _cells(peers))


def ranks(column: Column, own: Item, peers: Sequence[Item], place: int = 1) -> Iterator[Result]:
    """Test whether `own` has that `place` among `peers`, from either end."""
    for operation, sign in zip(("latest", "earliest") if column.times else ("highest", "lowest"), (-1, 1), strict=True):
        order = sorted(peers, key=lambda item: sign * item.number)
        shown = order[: min(max(place, 2), MAX_TERMS_SHOWN)]
        shown += [] if own in shown else [own]
        holds = 0 < place <= len(order) and order[place - 1].number == own.number
        working = f"{own.name} is number {1 + sum(sign * i.number < sign * own.number for i in order)} of {len(order)}"
        yield Result(
            operation, holds, f"{working} from the {operation}: {', '.join(map(_named, shown))}", _cells(shown)
        )


def trend(column: Column, items: Sequence[Item]) -> Iterator[Result]:
    """Test which way `items` went, from first to last and at every step."""
    if len(items) < 2:
        return
    steps = [after.number - before.number for before, after in itertools.pairwise(items)]
    ends = f"it went from {_named(items[0])} to {_named(items[-1])}"
    for operation, sign in (("rose", 1), ("fell", -1)):
        yield Result(operation, sign * sum(steps) > 0, ends, _cells([items[0], items[-1]]))
        against = next((items[at : at + 2] for at, step in enumerate(steps) if sign * step <= 0), None)
        if against:
            yield Result(
                f"{operation}_always", False, "it went from " + " to ".join(map(_named, against)), _cells(against)
            )
        elif len(steps) > 1:
            yield Result(f"{operation}_always", True, f"{ends}, and {operation} at every step", _cells(items))


def count(names: Sequence[Cell], number: int, test: Test, *, is_filtered: bool) -> Result:
    """Test a figure as the `number` of some records, which have those `names`."""
    listed = f": {', '.join(cell.text for cell in names)}" if 0 < len(names) <= MAX_TERMS_SHOWN else ""
    return Result("count_where" if is_filtered else "count", test(number), f"there are {number}{listed}", names)


def _kind(figure: CellValue) -> str:
    return amount.dimension if (amount := amount_in(figure)) else ""


def _named(item: Item) -> str:
    return f"{item.written} ({item.name})" if item.name else item.written


def _cells(items: Sequence[Item]) -> list[Cell]:
    return [cell for item in items for cell in item.cells]
