"""What one claim has to do with the tables in its passage: the records that it names, and its possible readings."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from lexmesh_protos.v1.fitness_pb2 import MATCH_SAME, Span
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.records.columns import PERCENT, amount_in, is_time
from lexmesh_services.judges.hybrid.records.figures import Figure, figure_tokens
from lexmesh_services.judges.hybrid.records.mentions import Mentions, Subject
from lexmesh_services.judges.hybrid.records.readings import NO_FIGURE, Reading, Readings
from lexmesh_services.judges.hybrid.records.sheets import Sheet, Sheets
from lexmesh_services.judges.selection.index import words_of
from lexmesh_services.judges.trials import Trial
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.document import Place

MAX_READINGS = 12  # Of one figure, and twice as many in words alone. Each is a short question to the model.
MAX_FIGURES = 4
MAX_CELLS = 200  # Of one reading, shown as evidence.
MAX_ROWS = 3  # A name that has more is that of a group.


class Found(NamedTuple):
    """A reading, with its table's caption and its cells in their source."""

    reading: Reading
    caption: str
    cells: list[Span]


class Survey:
    """All that can be known without the model."""

    def __init__(self, case: Case, trial: Trial, sheets: Sheets, templates: Mapping[str, str]) -> None:
        self._case, self._excerpt = case, trial.passage.excerpt
        claim, tables, found = case.hypothesis, sheets.of(self._excerpt), dict[str, Found]()
        wordings = ((tokens, claim.wording(tokens)) for tokens in (figure_tokens(claim) if tables else ()))
        self.figures = [Figure(tokens, wording, sheets.value(wording)) for tokens, wording in wordings]
        self.named, self.unnamed = set[Place](), set[Place]()  # The segments of a table of which it names records.
        self._most_rows = max((sheet.size for _, sheet in tables), default=0)
        lead = claim.tokens_between(0, trial.statement.lead_length)
        self.needs_lead = any(token in claim.quantity_at and token not in case.target_of for token in lead)
        for source, sheet in tables:
            mentions = Mentions(case, trial.statement.topic, lead, sheet, self.figures)
            self.needs_lead |= mentions.needs_lead
            figures = [each for each in mentions.figures if not self._is_stated(each, outside=sheet)]
            readings = Readings(claim, sheet, mentions, figures[:MAX_FIGURES], templates)
            for reading in readings:
                places = (cell.characters for cell in reading.cells[:MAX_CELLS] if cell.characters)
                cells = [self._excerpt.documents[source].span(source, each) for each in places]
                found.setdefault(reading.sentence, Found(reading, sheet.caption, cells))
            self._note_records(source, sheet, readings.subjects)
        # By the figure that they account for. One that gives it would seldom do so by chance, so those come first.
        self.readings: dict[int, list[Found]] = {}
        for each in sorted(found.values(), key=_promise, reverse=True):
            rivals = self.readings.setdefault(each.reading.about, [])
            if len(rivals) < MAX_READINGS * (2 if each.reading.about == NO_FIGURE else 1):
                rivals.append(each)

    @cached_property
    def derived(self) -> list[Figure]:
        """The exact amounts that the passage lacks, so that only arithmetic can give them.

        A small one may count something that no reading does, such as the games that were won.
        """
        derived = []
        for figure in (each for each in self.figures if each.tokens.start in self.readings):
            if is_time(figure.value) or not (amount := amount_in(figure.value)):
                continue
            may_count = amount.dimension != PERCENT and amount.low / figure.value.unit_size in range(
                self._most_rows + 1
            )
            derived += [figure] if amount.low == amount.high and not (may_count or self._is_stated(figure)) else []
        return derived

    def unfounded(self) -> list[Figure]:
        """Return those of them that were tried in every way in vain."""
        return [each for each in self.derived if not any(f.reading.holds for f in self.readings[each.tokens.start])]

    def is_beyond_passage(self, cells: Iterable[Span]) -> bool:
        """Tell whether some of `cells` are in records that the model does not read."""
        read = self._excerpt.starts.keys() - self.unnamed
        records = ((source, record) for source, table in self._excerpt.tables() for record in table.records)
        shown = ((source, record) for source, record in records if any((source, at) in read for at in record.segments))
        seen = {(source, cell.characters.start) for source, record in shown for cell in record.cells.values()}
        return any((cell.source, cell.start) not in seen for cell in cells)

    def _note_records(self, source: int, sheet: Sheet, subjects: list[Subject]) -> None:
        rows = {row for subject in subjects for row in subject.rows}
        if not sheet.is_turned and 0 < len(rows) <= MAX_ROWS * len(subjects):
            for row, record in enumerate(sheet.table.records):
                places = {Place(source, each) for each in record.segments} & self._excerpt.starts.keys()
                (self.named if row in rows else self.unnamed).update(places)

    def _is_stated(self, figure: Figure, outside: Sheet | None = None) -> bool:
        """Tell whether the passage has `figure`, if only unread as in "12d", or has it `outside` a table."""
        text = self._case.text
        return any(
            not outside or self._excerpt.table_at(text.words[tokens.start].start) is not outside.table
            for tokens, readings in text.quantities
            if text.wording(tokens).lstrip("-−") == figure.wording
            or (
                readings[0].dimension == intervals.OPAQUE
                and words_of(figure.wording)[0] in words_of(text.wording(tokens))
            )
            or intervals.compare(readings, figure.value.readings) == MATCH_SAME
        )


def _promise(found: Found) -> tuple[bool, float]:
    return found.reading.holds and found.reading.about != NO_FIGURE, found.reading.fit
