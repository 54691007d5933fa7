"""What a claim names in a table: its records, its fields, and the figures that are left to be worked out."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lexmesh_protos.v1.fitness_pb2 import MATCH_IMPLIES, MATCH_SAME
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.records.columns import Column, is_time
from lexmesh_services.judges.hybrid.records.figures import Figure
from lexmesh_services.judges.hybrid.records.sheets import MAX_NAME_WORDS, Sheet
from lexmesh_services.judges.selection.index import MIN_STEM_LETTERS, words_of
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.pronouns import leaning_pronouns
from lexmesh_services.nlp.tree import only

MIN_ID_DIGITS = 3  # A shorter number names a row only after its field's name: "week 3".


class Mention(NamedTuple):
    """Words of a claim that are the value of one field in some rows."""

    tokens: range
    column: Column
    rows: frozenset[int]
    name: str


class Mentions:
    """What one claim names in one sheet."""

    def __init__(self, case: Case, topic: str, lead: range, sheet: Sheet, figures: Sequence[Figure]) -> None:
        """`topic` is what its first pronoun stands for, if that is known. `lead` is any heading or label before it."""
        self._claim, self._sheet, self.lead = case.hypothesis, sheet, lead
        self._pronouns = leaning_pronouns(self._claim, range(len(self._claim.words)))[: bool(topic)]
        forms = (topic if token in self._pronouns else each.form for token, each in enumerate(self._claim.words))
        self._words = [(word, token) for token, form in enumerate(forms) for word in words_of(form)]
        found = _apart([*self._times(figures), *self._whole_names()])
        self.records = sorted(_apart([*found, *self._partial_names(found)]), key=lambda each: each.tokens.start)
        taken = {token for mention in self.records for token in mention.tokens}
        # The alignment knows that "Losses" is what was "lost".
        spoken = {word: token for word, token in self._words if token not in taken}
        for mapped in (mapped for mapped in case.mapped if mapped.is_supported and mapped.node not in taken):
            spoken = dict.fromkeys(words_of(mapped.message.text.text), mapped.node) | spoken
        self._naming = {column: self._tokens_naming(column, spoken) for column in sheet.columns}
        fields = {token for tokens in self._naming.values() for token in tokens}
        free = (each for each in figures if taken.isdisjoint(each.tokens) and not fields.issuperset(each.tokens))
        self.figures = [each for each in free if each.value.readings]
        # What the claim calls the records, which a table seldom says.
        taken |= {token for column, tokens in self._naming.items() if column is not sheet.key for token in tokens}
        self.needs_lead = not (taken | fields).isdisjoint(lead)
        taken.update(lead)
        plurals = (token for token, word in enumerate(self._claim.words) if word.plural and token not in taken)
        self.things = next((self._claim.words[t].form for t in plurals if t not in self._claim.quantity_at), "")

    def fit(self, column: Column) -> float:
        """Return how much of the name of `column` the claim has: a word counts 1, and the whole of it 1 more."""
        named = len(self._naming[column])
        return named + named / max(len(column.words), 1) if named == len(column.words) or not column.is_period else 0

    def counts(self, figure: Figure, column: Column) -> bool:
        """Tell whether the noun that `figure` counts is in the name of `column`, as in "five points"."""
        return intervals.counted(self._claim, self._claim.quantity_at[figure.tokens.start]) in self._naming[column]

    def _tokens_naming(self, column: Column, spoken: dict[str, int]) -> list[int]:
        def is_form(word: str, other: str) -> bool:
            size = max(min(len(word), len(other)) - 1, MIN_STEM_LETTERS)
            return word == other or (word.isalpha() and word[:size] == other[:size]) or word[:-1] == other

        found = (next((token for other, token in spoken.items() if is_form(word, other)), -1) for word in column.words)
        tokens = [t for t in found if t >= 0 and (not self._claim.words[t].stop or t in self._claim.quantity_at)]
        has_figures_only = all(token in self._claim.quantity_at for token in tokens)
        return [] if has_figures_only and len(tokens) < len(column.words) else tokens

    def _times(self, figures: Iterable[Figure]) -> Iterator[Mention]:
        for (tokens, wording, value), column in itertools.product(figures, self._sheet.columns):
            times = column.times.items() if is_time(value) else ()
            rows = [
                row for row, time in times if intervals.compare(time, value.readings) in (MATCH_SAME, MATCH_IMPLIES)
            ]
            yield from [Mention(tokens, column, frozenset(rows), wording)] if rows else ()

    def _whole_names(self) -> Iterator[Mention]:
        words = self._words
        for start, size in itertools.product(range(len(words)), range(MAX_NAME_WORDS, 0, -1)):
            *first, last = (word for word, _ in words[start : start + size])
            tokens = range(words[start][1], words[start + len(first)][1] + 1)
            for ending in (last, self._claim.words[tokens[-1]].key):
                for column, rows in self._sheet.names.get((*first, ending), {}).items():
                    if self._is_name(tokens, column):
                        yield self._mention(tokens, column, rows)

    def _is_name(self, tokens: range, column: Column) -> bool:
        claim = self._claim
        if not column.unit or column.times:
            is_capital = tokens.start > 0 and claim.words[tokens.start].form.isupper()
            return is_capital or tokens.start in self._pronouns or not all(claim.words[token].stop for token in tokens)
        return self._follows_its_field(tokens, column) or len(claim.wording(tokens)) >= MIN_ID_DIGITS

    def _follows_its_field(self, tokens: range, column: Column) -> bool:
        return any(word in column.words for word, token in self._words if tokens.start - 2 <= token < tokens.start)

    def _partial_names(self, whole: Collection[Mention]) -> Iterator[Mention]:
        """Yield the cells of which the claim has a word that no other has, as "Redcliff" for "Redcliff United"."""
        taken, sheet, claim = {token for mention in whole for token in mention.tokens}, self._sheet, self._claim
        fields = {word for column in sheet.columns for word in column.words}
        seen = {(mention.column, mention.rows) for mention in whole}
        for word, token in self._words:
            own = claim.words[token]
            is_taken = token in taken or (token - 1 in taken and own.pos != "VERB")  # It may go on with that name.
            is_free = not (is_taken or own.stop or word in fields or token in claim.quantity_at) and len(word) > 2
            names = sheet.parts_of_names.get(word) or sheet.parts_of_names.get(own.key, [])
            for column, rows in sheet.names[names[0]].items() if is_free and len(names) == 1 else ():
                if (column, frozenset(rows)) not in seen:
                    seen.add((column, frozenset(rows)))
                    mention = self._mention(only(token), column, rows)
                    # A claim about "the keyboard" states nothing of a "Mechanical Keyboard".
                    yield mention if claim.is_name(token) or len(rows) > 1 else mention._replace(name=own.form)

    def _mention(self, tokens: range, column: Column, rows: Collection[int]) -> Mention:
        name = column.entries[min(rows)].cell.text
        is_number = column.unit and not column.times
        return Mention(tokens, column, frozenset(rows), f"{column.name} {name}".strip() if is_number else name)


def _apart(mentions: Iterable[Mention]) -> list[Mention]:
    """Return the mentions that overlap no longer one, and of those that name the same rows the first."""
    kept, taken = dict[tuple[Column, frozenset[int]], Mention](), set[int]()
    for mention in sorted(mentions, key=lambda each: -len(each.tokens)):
        if taken.isdisjoint(mention.tokens):
            taken.update(mention.tokens)
            kept.setdefault((mention.column, mention.rows), mention)
    return list(kept.values())


class Subject(NamedTuple):
    """One record that a claim speaks of, or a group of them."""

    rows: frozenset[int]
    name: str
    mentions: tuple[Mention, ...]  # Those that pick it out.


def subjects(mentions: Sequence[Mention]) -> list[Subject]:
    """Return what the claim speaks of: each value that it names in one field, narrowed by those of the others."""
    if not (groups := by_column(mentions)):
        return []
    named, *others = sorted(groups, key=lambda group: (-len(group), len(group[0].rows), group[0].tokens.start))
    found = []
    for place, mention in enumerate(named):
        rows, picking = mention.rows, [mention]
        for other in (group[place] if len(group) == len(named) else group[0] for group in others):
            if len(rows) > 1 and rows & other.rows:
                rows, picking = rows & other.rows, [*picking, other]
        found.append(Subject(rows, ", ".join(each.name for each in picking), tuple(picking)))
    return found


def by_column(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group `mentions` by their fields."""
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.column].append(mention)
    return list(groups.values())
