"""All that a claim might say of the records that it names, each as a sentence and worked out."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_protos.v1.fitness_pb2 import MATCH_IMPLIES, MATCH_NONE, MATCH_SAME
from lexmesh_protos.v1.parser_pb2 import CUE_SUPERLATIVE, OPERATOR_MOST
from lexmesh_services.judges.hybrid.records import arithmetic
from lexmesh_services.judges.hybrid.records.arithmetic import Item, Result
from lexmesh_services.judges.hybrid.records.columns import COUNT, MONEY, Column, Test
from lexmesh_services.judges.hybrid.records.figures import Figure
from lexmesh_services.judges.hybrid.records.mentions import Mention, Mentions, Subject, by_column, subjects
from lexmesh_services.judges.hybrid.records.sheets import Sheet
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.clauses import SUBJECTS, ancestors
from lexmesh_services.nlp.document import Cell
from lexmesh_services.nlp.document.segments import TRUE
from lexmesh_services.nlp.templates import fill
from lexmesh_services.nlp.tree import Tree

NO_FIGURE = -1
MAX_SUBJECTS = 6


class Reading(NamedTuple):
    """One thing that a claim might say."""

    about: int  # The first token of the figure or the name that it accounts for.
    operation: str
    sentence: str
    holds: bool
    working: str
    cells: Sequence[Cell]
    fit: float  # How well the claim names its field.


class Readings:
    """The readings of one claim on one sheet."""

    def __init__(
        self, claim: Tree, sheet: Sheet, mentions: Mentions, figures: Sequence[Figure], templates: Mapping[str, str]
    ) -> None:
        self._claim, self._sheet, self._mentions, self._templates = claim, sheet, mentions, templates
        self.subjects = sorted(subjects(mentions.records)[:MAX_SUBJECTS], key=self._place)
        self._figures = figures
        self._is_ranking = any(word.cue == CUE_SUPERLATIVE or word.operator == OPERATOR_MOST for word in claim.words)
        naming = {mention.column for mention in mentions.records}
        self._fields = [c for c in sheet.columns if (c.numbers or c.times) and c not in naming and c is not sheet.key]
        named = [column for column in self._fields if mentions.fit(column)]
        is_about_words = any(mentions.fit(column) for column in sheet.columns if column is not sheet.key)
        self._likely = named or ([] if is_about_words and not self._figures else self._fields)

    def __iter__(self) -> Iterator[Reading]:
        """Yield the readings on the fields that the claim names, or else on all. One that is true needs no name."""
        for figure in self._figures:
            is_count = figure.value.readings[0].dimension == COUNT and figure.value.readings[0].low <= self._sheet.size
            fields = [each for each in self._fields if not (is_count and each.dimension.startswith(MONEY))]
            for column in [each for each in self._fields if self._mentions.counts(figure, each)] or fields:
                found = self._of_figure(column, figure)
                yield from (reading for reading in found if reading.holds or column in self._likely)
        if self._is_ranking or len(self._figures) in (0, max(len(self.subjects), 2)):
            for column in self._likely:
                yield from self._of_words(column)
        yield from self._counts()
        yield from self._named_values()

    def _place(self, subject: Subject) -> tuple[bool, list[float]]:
        """Put first what is compared with the others: the claim's grammatical subject, or else the latest."""
        mention, claim = subject.mentions[0], self._claim
        is_subject = any(claim.words[each].relation in SUBJECTS for each in ancestors(claim, mention.tokens.start))
        when = self._sheet.when.get(min(subject.rows), []) if self._is_period(mention) else []
        return not is_subject, [-each for each in when]

    def _is_period(self, mention: Mention) -> bool:
        return bool(mention.column.times) or (self._sheet.is_turned and mention.column is self._sheet.key)

    def _of_figure(self, column: Column, figure: Figure) -> Iterator[Reading]:
        items = list(self._items(column))
        is_one_record = len(self.subjects) == 1 and len(self.subjects[0].rows) == 1
        for item in items:
            result = _time(column, item, figure) or arithmetic.value(column, item, figure.value)
            yield from self._say(column, figure, result, this=item.name)
        compared = [*items, *self._periods_before(column, items)]
        for other in compared[1:] if column.numbers else ():
            results = arithmetic.of_pair(column, compared[0], other, figure.value)
            yield from self._say(column, figure, *results, this=compared[0].name, that=other.name)
        if len(items) == 1:
            yield from self._of_two_fields(column, items[0], figure)
        for rows, field in self._scopes(column):
            results = arithmetic.of_series(column, self._series(column, rows), figure.value)
            yield from (r for r in self._say(column, figure, *results, field=field) if r.holds or not is_one_record)
        for mention, own, peers, field in self._rankings(column):
            results = arithmetic.among_peers(column, own, peers, figure.value)
            yield from self._say(column, figure, *results, record=mention.name, field=field)

    def _of_words(self, column: Column) -> Iterator[Reading]:
        items = list(self._items(column))
        for other in items[1:]:
            results = arithmetic.compared(column, items[0], other)
            yield from self._say(column, None, *results, this=items[0].name, that=other.name)
        if len(items) == 1:
            yield from self._of_two_fields(column, items[0], None)
        for mention, own, peers, field in self._rankings(column):
            this = fill(self._templates["cell"], field=field, record=mention.name)
            yield from self._say(column, None, *arithmetic.ranks(column, own, peers), record=mention.name, field=field)
            if not self._is_ranking:
                yield from self._say(column, None, *arithmetic.against_mean(column, own, peers), this=this)
        if not (column.times or self._is_ranking):
            yield from self._trends(column, items)

    def _trends(self, column: Column, items: Sequence[Item]) -> Iterator[Reading]:
        if items and (before := self._periods_before(column, items)):
            results = arithmetic.trend(column, [*before, *items])
            yield from self._say(column, None, *results, field=self._field(column, self.subjects[0].name))
            return
        when = self._sheet.when
        for rows, field in self._scopes(column):
            series = self._series(column, sorted(when.keys() & rows, key=when.__getitem__))
            yield from self._say(column, None, *arithmetic.trend(column, series), field=field)

    def _periods_before(self, column: Column, items: Sequence[Item]) -> list[Item]:
        """Return the item before the one period that the claim names or, if it names nothing, the last two."""
        named, when, key = self._mentions.records, self._sheet.when, self._sheet.key
        is_one_row = len(named) == len(items) == 1 and len(named[0].rows) == 1 and named[0].column is key
        if not (key.times or self._sheet.is_turned) or (named and not is_one_row):
            return []
        earlier = [row for row in when if not items or when[row] < when.get(items[0].row, [])]
        last = self._series(column, heapq.nlargest(2 - len(items), earlier, key=when.__getitem__))
        field = self._field(column)
        return [item._replace(name=fill(self._templates["cell"], field=field, record=item.name)) for item in last]

    def _of_two_fields(self, column: Column, item: Item, figure: Figure | None) -> Iterator[Reading]:
        """Yield what sets `item` against another field of its record that the claim names as well as any."""
        alike = [each for each in self._likely if each.dimension == column.dimension and not each.is_period]
        best = sorted(filter(self._mentions.fit, alike), key=self._mentions.fit)[-2:]
        if len(best) == 2 and column is best[1]:
            for other in self._items(best[0]):
                pair = (item, other)
                results = (
                    arithmetic.of_pair(column, *pair, figure.value) if figure else arithmetic.compared(column, *pair)
                )
                yield from self._say(column, figure, *results, this=item.name, that=other.name)

    def _counts(self) -> Iterator[Reading]:
        """Yield how many records have the values that the claim names, and perhaps a figure that it gives."""
        sheet, claim = self._sheet, self._claim
        rows, named = self._scope(self._mentions.records)
        conditions = [self._condition(mention.column, mention.name) for mention in self._mentions.records]
        for column in filter(self._mentions.fit, sheet.columns):
            if ticked := {row for row, entry in column.entries.items() if entry.cell.text == TRUE}:
                rows, conditions = rows & ticked, [*conditions, column.name]
        for figure in (
            () if sheet.is_turned or any(len(each.rows) == 1 for each in self.subjects[1:]) else self._figures
        ):
            quantity, reading = claim.quantity_at[figure.tokens.start], figure.value.readings[0]
            noun = intervals.counted(claim, quantity)
            is_of_a_field = any(self._mentions.counts(figure, column) for column in self._fields)
            if (
                is_of_a_field
                or reading.dimension != COUNT
                or min(abs(reading.low), abs(reading.high)) > 2 * sheet.size + 10
            ):
                continue
            things = claim.words[noun].form if noun is not None else self._mentions.things or sheet.key.name
            filters = [(rows, conditions)] if len(self._figures) == 1 or named else []
            filters += [(sheet.rows, [])] if named and figure is not self._figures[0] else []  # "5 of the 8"
            for other, column in itertools.product(self._figures, self._likely):
                if other is not figure and (test := column.test(other.value)):
                    passing = {row for row, number in column.numbers.items() if test(number)}
                    filters.append((rows & passing, [*conditions, self._condition(column, other.wording)]))
            for counted, said in filters:
                cells = [sheet.key.entries[row].cell for row in sorted(counted) if row in sheet.key.entries]
                result = arithmetic.count(cells, len(counted), Test.of(reading), is_filtered=bool(said))
                slots = {"things": things, "condition": self._templates["and"].join(said)}
                yield from (each._replace(fit=math.inf) for each in self._say(sheet.key, figure, result, **slots))

    def _named_values(self) -> Iterator[Reading]:
        """Yield that the one record that the claim names has the other values that it names."""
        if len(self.subjects) != 1 or len((subject := self.subjects[0]).rows) != 1:
            return
        (row,) = subject.rows
        for mention in (each for each in self._mentions.records if each not in subject.mentions):
            if (entry := mention.column.entries.get(row)) and mention.tokens.start not in self._mentions.lead:
                this = fill(self._templates["cell"], field=self._field(mention.column), record=subject.name)
                sentence = self._sentence("value", this=this, figure=mention.name)
                cells, working = [*self._naming_cells(subject), entry.cell], f"{this} is {entry.cell.text}"
                yield Reading(mention.tokens.start, "name", sentence, row in mention.rows, working, cells, 0)

    def _items(self, column: Column) -> Iterator[Item]:
        for subject in self.subjects:
            template = self._templates["cell" if len(subject.rows) == 1 else "group"]
            name = fill(template, field=self._field(column), record=subject.name)
            if item := self._item(column, subject.rows, name):
                yield item._replace(cells=[*self._naming_cells(subject), *item.cells])

    def _item(self, column: Column, rows: Iterable[int], name: str) -> Item | None:
        """Return the value of one row, or the total of several."""
        known = sorted(row for row in rows if row in column.numbers or row in column.times)
        if not known or (column.times and len(known) > 1):
            return None
        number = math.fsum(
            column.numbers.get(row) or column.times[row][0].low if row in column.times else column.numbers[row]
            for row in known
        )
        cells = [column.entries[row].cell for row in known]
        return Item(name, number, cells[0].text if len(cells) == 1 else column.written(number), cells, known[0])

    def _series(self, column: Column, rows: Iterable[int]) -> list[Item]:
        names = self._sheet.key.entries
        return [
            item for row in rows if (item := self._item(column, [row], names[row].cell.text if row in names else ""))
        ]

    def _scope(self, mentions: Iterable[Mention]) -> tuple[frozenset[int], str]:
        """Return the rows that have the values of `mentions`, and their name. Two times take in those between them."""
        rows, names = self._sheet.rows, []
        for group in by_column(mentions):
            named, when = frozenset[int]().union(*(mention.rows for mention in group)), self._sheet.when
            times = {row: [time[0].low] for row, time in group[0].column.times.items()} or when
            if is_span := len(group) == 2 and self._is_period(group[0]) and named <= times.keys():
                first, *_, last = sorted(times[row] for row in named)
                named = frozenset(row for row, time in times.items() if first <= time <= last)
            rows &= named
            names.append(("–" if is_span else self._templates["and"]).join(mention.name for mention in group))
        return rows, ", ".join(names)

    def _scopes(self, column: Column) -> Iterator[tuple[list[int], str]]:
        """Yield the rows that a total or a trend would be over, with the name of the field among them."""
        rows, name = self._scope(self._mentions.records)
        if len(rows) < 2:  # "Ann earns more than the average for Sales."
            rows, name = self._scope(each for each in self._mentions.records if len(each.rows) > 1)
        if len(rows) > 1:
            yield sorted(rows), self._field(column, name, is_of_all=True)

    def _rankings(self, column: Column) -> Iterator[tuple[Mention, Item, list[Item], str]]:
        """Yield each value that is named alone in its field, with its item and those of all the field's values."""
        for mention, *same_field in by_column(self._mentions.records):
            rows, name = self._scope(each for each in self._mentions.records if each.column is not mention.column)
            groups: dict[str, list[int]] = {}
            for row in sorted(rows & mention.column.entries.keys()):
                groups.setdefault(
                    mention.name if row in mention.rows else mention.column.entries[row].cell.text, []
                ).append(row)
            items = {label: item for label, group in groups.items() if (item := self._item(column, group, label))}
            if not same_field and mention.name in items and len(items) > 1:
                field = self._field(column, name, is_of_all=True)
                total = (
                    fill(self._templates["total_of"], field=field)
                    if any(len(g) > 1 for g in groups.values())
                    else field
                )
                yield mention, items[mention.name], list(items.values()), total

    def _naming_cells(self, subject: Subject) -> list[Cell]:
        return [each.column.entries[min(subject.rows)].cell for each in subject.mentions if len(subject.rows) == 1]

    def _field(self, column: Column, scope: str = "", *, is_of_all: bool = False) -> str:
        templates = self._templates
        field = (
            fill(templates["period"], field=column.name) if column.is_period else column.name or templates["unnamed"]
        )
        if is_of_all and self._mentions.things:
            field = fill(templates["across"], field=field, things=self._mentions.things)
        return fill(templates["within"], field=field, record=scope) if scope else field

    def _condition(self, column: Column, value: str) -> str:
        return fill(self._templates["condition"], field=column.name, figure=value).strip()

    def _say(self, column: Column, figure: Figure | None, *results: Result | None, **slots: str) -> Iterator[Reading]:
        about, wording = (figure.tokens.start, figure.wording) if figure else (NO_FIGURE, "")
        for operation, holds, working, cells in filter(None, results):
            sentence = self._sentence(operation, figure=wording, **slots)
            yield Reading(about, operation, sentence, holds, working, cells, self._mentions.fit(column))

    def _sentence(self, operation: str, **slots: str) -> str:
        sentence = " ".join(fill(self._templates[operation], **slots).split())
        return sentence[:1].upper() + sentence[1:]


def _time(column: Column, item: Item, figure: Figure) -> Result | None:
    match = intervals.compare(column.times.get(item.row, ()), figure.value.readings)
    is_same = match in (MATCH_SAME, MATCH_IMPLIES)
    return Result("value", is_same, f"{item.name} is {item.written}", item.cells) if match != MATCH_NONE else None
