"""Choosing the part of a text that the model reads for one claim, and writing it out."""

import bisect
import itertools
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Coverage
from lexmesh_services.nlp.claims import MAX_SENTENCES_BACK, STOPS, is_clause, model_names
from lexmesh_services.nlp.clauses import COLONS
from lexmesh_services.nlp.pronouns import leaning_pronouns
from lexmesh_services.nlp.tree import Tree

# In tokens of the parser. Models read 512 of their own, but overlook more the more they are given.
WHOLE_TEXT_TOKENS = 200
NARROW_TOKENS, WIDE_TOKENS = 90, 300  # Of the first reading of a longer one, and of the second.
AROUND_TOKENS = 150  # Of a quotation with its surroundings.
MIN_LATER_COVERAGE = 0.6  # Of a claim, for a sentence to tell of what an earlier one denied.
MAX_TITLE_TOKENS = 10
MAX_COLUMNS, MAX_ROW_TOKENS = 50, 60
NEARBY_SENTENCES = 3
MIN_SURE_WEIGHT = 0.95
MIN_GAIN = 0.75  # In words that are surely the same, for a sentence to count as evidence.
MIN_FIRST_GAIN = 0.8  # For the first. That it has some number of the same kind is not enough.
REPEAT_FACTOR = 0.3  # What a word of the claim is still worth after a chosen sentence has covered it.
GAP = "[…]"

_CELLS = (pb.BLOCK_HEADER_CELL, pb.BLOCK_FIRST_CELL, pb.BLOCK_CELL)
_CLOSERS = "\"'”’)]」』） "


class Outline:
    """A text's sentences, each with those that it cannot be understood without."""

    def __init__(self, text: Tree) -> None:
        self.text = text
        self.is_short = len(text.words) <= WHOLE_TEXT_TOKENS

    def context(self, sentence: int) -> set[int]:
        """Return its headings, its lead-in or its row, and the sentences that its pronouns lean on."""
        text = self.text
        number = text.block_of[sentence]
        block = text.blocks[number]
        context = set(self._titles[number])
        title = text.block_of[min(context)] if context else -1
        while title >= 0 and text.blocks[title].kind == pb.BLOCK_HEADING and (title := text.blocks[title].lead) >= 0:
            context.update(text.sentences_in(text.blocks[title].tokens))
        context.update(self.row(sentence))
        if block.kind == pb.BLOCK_ITEM and block.lead >= 0:
            context.update(text.sentences_in(text.blocks[block.lead].tokens)[-1:])
        anchor, earliest = sentence, max(sentence - MAX_SENTENCES_BACK, self._document_start(sentence))
        while anchor > earliest and leaning_pronouns(text, text.sentences[anchor]):
            anchor -= 1
        return (context | {anchor, max(anchor, sentence - 1)}) - {sentence}

    def row(self, sentence: int) -> set[int]:
        """Return `sentence` with, if it is in a table, its row and the headers. Of a long row, the first cell will do.

        Given loose cells, a model takes one row's price for another's.
        """
        text, number = self.text, self.text.block_of[sentence]
        if text.blocks[number].kind not in _CELLS[1:]:
            return {sentence}
        before = reversed(text.blocks[max(number - MAX_COLUMNS, 0) : number + 1])
        first = number - sum(1 for _ in itertools.takewhile(lambda cell: cell.kind == pb.BLOCK_CELL, before))
        rest = text.blocks[first + 1 : number + MAX_COLUMNS]
        cells = [text.blocks[first], *itertools.takewhile(lambda cell: cell.kind == pb.BLOCK_CELL, rest)]
        if sum(len(cell.tokens) for cell in cells) > MAX_ROW_TOKENS:
            cells = [text.blocks[first], text.blocks[number]]
        blocks = (*cells, *(text.blocks[cell.lead] for cell in cells))
        return {sentence, *(part for block in blocks for part in text.sentences_in(block.tokens))}

    def around(self, tokens: range) -> list[int]:
        """Return the sentences of `tokens` with their context, and those nearby that might take them back."""
        inside = self.text.sentences_in(tokens)
        near = range(
            max(inside.start - NEARBY_SENTENCES, 0), min(inside.stop + NEARBY_SENTENCES, len(self.text.sentences))
        )
        chosen = {*inside, *self.context(inside.start)}
        for sentence in sorted(near, key=lambda sentence: abs(sentence - inside.start)):
            if (
                self._document_start(sentence) == self._document_start(inside.start)
                and self.size({*chosen, sentence}) <= AROUND_TOKENS
            ):
                chosen.add(sentence)
        return sorted(chosen)

    def about(self, models: Collection[str], sentences: Sequence[int]) -> list[int]:
        """Return `sentences` without those under a heading that names only other models or versions than `models`."""

        def is_about_another(sentence: int) -> bool:
            text = self.text
            titles = (number for number in (sentence, *self.context(sentence)) if self._is_title(text.block_of[number]))
            named = {name for title in titles for name in model_names(text, text.sentences[title])}
            return bool(named) and {*named, *model_names(text, text.sentences[sentence])}.isdisjoint(models)

        kept = [sentence for sentence in sentences if not (models and is_about_another(sentence))]
        return kept or list(sentences)

    def wording(self, sentences: Collection[int]) -> str:
        """Write out `sentences` in order, with a mark wherever some are left out."""
        text, parts, last = self.text, list[str](), None
        for sentence in sorted(sentences):
            block = text.blocks[text.block_of[sentence]]
            if block.kind == pb.BLOCK_HEADER_CELL and self._has_rows:
                continue
            is_apart = last is not None and (sentence > last + 1 or sentence == self._document_start(sentence))
            if is_apart and block.kind not in _CELLS:
                parts.append(GAP)
            tokens = text.sentences[sentence]
            if (
                block.kind in _CELLS[1:]
                and tokens.start == block.tokens.start
                and (header := text.blocks[block.lead].tokens)
            ):
                parts.append(f"{text.wording(header)}:")
            wording = text.wording(tokens)
            is_open = wording.rstrip(_CLOSERS)[-1:] not in STOPS | COLONS
            is_last = tokens.stop == block.tokens.stop and tokens.stop < len(text.words)
            parts.append(wording + self._closing_mark(text.block_of[sentence]) if is_last and is_open else wording)
            last = sentence
        return " ".join(parts)

    def size(self, sentences: Iterable[int]) -> int:
        """Count the tokens of `sentences`."""
        return sum(len(self.text.sentences[sentence]) for sentence in sentences)

    def _document_start(self, sentence: int) -> int:
        return self._document_starts[bisect.bisect_right(self._document_starts, sentence) - 1]

    @cached_property
    def _document_starts(self) -> list[int]:
        """The first sentence of the text, and each that follows a break."""
        text = self.text
        breaks = list(itertools.accumulate(block.kind == pb.BLOCK_BREAK for block in text.blocks))
        documents = [breaks[block] for block in text.block_of]
        return [0, *(number for number in range(1, len(documents)) if documents[number] != documents[number - 1])]

    def _closing_mark(self, number: int) -> str:
        """Return the punctuation that a line break stood for."""
        block, following = self.text.blocks[number], self.text.blocks[min(number + 1, len(self.text.blocks) - 1)]
        if self._is_title(number) or (following.lead == number and following.kind == pb.BLOCK_ITEM):
            return ":"
        is_in_list = block.kind == following.kind == pb.BLOCK_ITEM and block.lead == following.lead
        return (
            "," if following.kind == pb.BLOCK_CELL or (is_in_list and not is_clause(self.text, block.tokens)) else "."
        )

    def _is_title(self, number: int) -> bool:
        """Tell whether a block is a heading, in Markdown or as a short line of plain text with no full stop."""
        tokens, kind, _ = self.text.blocks[number]
        if kind != pb.BLOCK_PARAGRAPH or not 0 < len(tokens) <= MAX_TITLE_TOKENS:
            return kind == pb.BLOCK_HEADING
        return self.text.wording(tokens).rstrip(_CLOSERS)[-1:] not in STOPS and not is_clause(self.text, tokens)

    @cached_property
    def _has_rows(self) -> bool:
        return any(block.kind == pb.BLOCK_FIRST_CELL for block in self.text.blocks)

    @cached_property
    def _titles(self) -> list[range]:
        """For each block, the sentences of the nearest heading above it."""
        titles, current = [], range(0)
        for number, block in enumerate(self.text.blocks):
            if block.kind == pb.BLOCK_BREAK or self._is_title(number):
                current = self.text.sentences_in(block.tokens)
            titles.append(current)
        return titles


class Search:
    """One claim's view of a text: how well each sentence speaks of each of its words."""

    def __init__(self, outline: Outline, coverage: Coverage) -> None:
        self._outline = outline
        self._weights = {found.sentence: list(found.weights) for found in coverage.sentences}
        self._refuting = {found.sentence for found in coverage.sentences if found.may_refute}
        columns = list(zip(*self._weights.values(), strict=True))
        # A word that many sentences have says little about which of them to read.
        self._rarity = [max(sum(map(bool, column)), 1) ** -0.25 for column in columns]

    def passage(self, max_tokens: int) -> list[int]:
        """Return the sentences that best speak of the claim, with their context."""
        outline = self._outline
        count = len(outline.text.sentences)
        if outline.is_short:
            return list(range(count))
        groups = {sentence: {sentence, *outline.context(sentence)} for sentence in self._weights}
        weights = {sentence: self._covered(group) for sentence, group in groups.items()}
        worth, chosen, cores = list(self._rarity), set[int](), []

        def gain(sentence: int) -> float:
            """What the sentence says of the claim that is still wanted, with half of what only its context says."""
            both = zip(worth, self._weights[sentence], weights[sentence], strict=True)
            return sum(value * (alone + with_context) / 2 for value, alone, with_context in both)

        while groups:
            best = max(groups, key=gain)
            group = groups.pop(best)
            if not chosen or outline.size(chosen | group) <= max_tokens:
                chosen |= group
                cores.append(best)
                covered = zip(worth, weights[best], strict=True)
                worth = [value * (1 - weight * (1 - REPEAT_FACTOR)) for value, weight in covered]
        # A paraphrase shares no word with the claim, and often stands beside a sentence that does.
        for near in (sentence + step for sentence in cores for step in (1, -1)) if cores else range(count):
            if 0 <= near < count and outline.size(wider := chosen | outline.row(near)) <= max_tokens:
                chosen = wider
        return sorted(chosen or outline.row(0))  # No sentence speaks of the claim, and none is short enough.

    def after_denials(self, passage: Collection[int]) -> list[int]:
        """Return the sentence, with its context, that tells of the claim after the last of `passage` that denies it."""
        denials = self._refuting.intersection(passage)
        later = [
            sentence
            for sentence in self._weights
            if denials and sentence > max(denials) and sentence not in self._refuting
        ]
        groups = [{sentence, *self._outline.context(sentence)} - denials for sentence in later]
        best = max(groups, key=self.coverage, default=set())
        return sorted(best) if self.coverage(best) >= MIN_LATER_COVERAGE else []

    def most_in_one_place(self, passage: Collection[int]) -> int:
        """Count the most words of the claim that one sentence of `passage`, with its context, surely has."""
        groups = ({sentence, *self._outline.context(sentence)} for sentence in passage if sentence in self._weights)
        sure = (sum(weight >= MIN_SURE_WEIGHT for weight in self._covered(group)) for group in groups)
        return max(sure, default=0)

    def evidence(self, passage: Collection[int], *, refutes: bool) -> list[int]:
        """Return the fewest sentences of `passage` that speak of all that it has of the claim."""
        rest = [sentence for sentence in self._weights if sentence in passage]
        rest.sort(key=lambda sentence: (sentence in self._refuting) != refutes)
        chosen: list[int] = []

        def merit(sentence: int) -> tuple[float, float]:
            """A cell or an item says little without its row or its heading, so they count towards choosing it."""
            alone = self._total(*chosen, sentence)
            is_new = alone - self._total(*chosen) >= MIN_GAIN
            return round(is_new * self._total(*chosen, sentence, *self._outline.context(sentence)), 3), round(alone, 3)

        while rest:
            best = max(rest, key=merit)
            if self._total(*chosen, best) - self._total(*chosen) < (MIN_GAIN if chosen else MIN_FIRST_GAIN):
                break
            chosen.append(best)
            rest.remove(best)
        return sorted(chosen)

    def _total(self, *sentences: int) -> float:
        return sum(self._covered(sentences))

    def coverage(self, sentences: Iterable[int]) -> float:
        """Return the share of the claim's words that `sentences` speak of."""
        return sum(self._covered(sentences)) / max(len(self._rarity), 1)

    def _covered(self, sentences: Iterable[int]) -> Sequence[float]:
        rows = [self._weights[sentence] for sentence in sentences if sentence in self._weights]
        return list(map(max, zip(*rows, strict=True))) or [0.0] * len(self._rarity)
