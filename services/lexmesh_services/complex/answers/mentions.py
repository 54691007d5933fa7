"""Where a text has an answer, how near that is to the question's words, and which sentences speak of both."""

import bisect
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lexmesh_dbs.normalize import HAN
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.complex.answers.questions import plain
from lexmesh_services.nlp.pronouns import PRONOUNS
from lexmesh_services.nlp.tree import Tree, Word

STEM_LETTERS = 5  # So that "discovery" finds "discovered", and a wrong lemma does little harm.
HALF_DISTANCE = 10  # In tokens. A word so far from the answer counts half.
OTHER_SENTENCE = 0.4  # What is left of that if it stands in another sentence.
WHOLE_TEXT_TOKENS = 60  # A text so short is judged whole.
MAX_MENTIONS = 200


@dataclass(frozen=True)
class Mention:
    """An answer as some tokens of a tree: of its supporting text, or of the answer parsed alone."""

    wording: str
    tree: Tree
    tokens: range

    @property
    def words(self) -> Sequence[Word]:
        return self.tree.words[self.tokens.start : self.tokens.stop]

    @property
    def readings(self) -> Sequence[pb.Interval]:
        """The readings of its first quantity."""
        quantities = self.tree.quantity_at
        return next((quantities[token].readings for token in self.tokens if token in quantities), ())

    @property
    def article(self) -> str:
        """The article that its text gives it, which was left behind when it was cut out."""
        before = self.tree.words[self.tokens.start - 1] if self.tokens.start else None
        is_article = before and before.pos == "DET" and before.head in self.tokens and not before.cue
        return before.form.lower() if before and is_article else ""

    @property
    def preposition(self) -> str:
        """The word that its text has before it and its article."""
        token = self.tokens.start - 1 - bool(self.article)
        return self.tree.words[token].key if token >= 0 else ""

    @property
    def is_bounded(self) -> bool:
        """True if its first word belongs to an amount: "over half"."""
        return self.tokens.start in self.tree.quantity_at and self.readings[0].dimension not in ("date", "clock")


def stems(word: Word) -> set[str]:
    """Return the stems by which `word` is compared: its first letters, or each of its Han characters.

    Chinese is segmented too unreliably to compare whole words.
    """
    return set(re.findall(f"[{HAN}]", word.key)) or {word.key[:STEM_LETTERS]}


class SupportingText:
    """A supporting text, parsed once for all the candidates that cite it."""

    def __init__(self, message: pb.Tree) -> None:
        self.message, self.tree = message, Tree.read(message)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The tokens of each stem."""
        places = defaultdict(list)
        for token, word in enumerate(self.tree.words):
            for stem in () if word.stop else stems(word):
                places[stem].append(token)
        return dict(places)

    @cached_property
    def _plain(self) -> str:
        return plain(self.tree.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [word.start for word in self.tree.words]

    def find(self, answer: str) -> Iterator[range]:
        """Yield the tokens of each place where the text has `answer` as whole words, however it is spaced."""
        letter = rf"[^\W{HAN}]"
        body = r"\s*".join(map(re.escape, plain(answer).split()))
        for number, match in enumerate(re.finditer(rf"(?<!{letter})(?<!\d[.,]){body}(?!{letter}|[.,]\d)", self._plain)):
            first = max(bisect.bisect_right(self._starts, match.start()) - 1, 0)
            if number < MAX_MENTIONS and (tokens := range(first, bisect.bisect_left(self._starts, match.end()))):
                yield tokens

    def weights(self, keywords: Iterable[str]) -> dict[str, float]:
        """Return a weight for each stem in `keywords`. The weights sum to 1.

        A stem that the text has all over says little about where the answer is, and so weighs less.
        """
        rarity = {stem: 1 / math.sqrt(len(self.places.get(stem, ())) or 1) for stem in sorted(keywords)}
        return {stem: weight / sum(rarity.values()) for stem, weight in rarity.items()}

    def nearness(self, tokens: range, weights: dict[str, float]) -> float:
        """Return how closely the question's words surround `tokens`, from 0 to 1."""
        sentence = self.tree.sentences[self.tree.sentence_of(tokens.start)]

        def proximity(place: int) -> float:
            distance = max(tokens.start - place, place - tokens.stop + 1) - 1
            return (1 if place in sentence else OTHER_SENTENCE) * HALF_DISTANCE / (HALF_DISTANCE + distance)

        total = 0.0
        for stem, weight in weights.items():
            places = self.places.get(stem, [])
            before, after = bisect.bisect_left(places, tokens.start), bisect.bisect_left(places, tokens.stop)
            is_unit = any(self.tree.words[i].pos == "NOUN" and i in self.tree.quantity_at for i in places[before:after])
            nearest = places[max(before - 1, 0) : before] + places[after : after + 1]
            total += weight * (1 if is_unit else max(map(proximity, nearest), default=0))
        return total

    def sentences_for(self, tokens: range, weights: dict[str, float]) -> list[int]:
        """Return the sentences to judge for the answer at `tokens`, which in a short text are all.

        They are those that hold `tokens`, the one before if they have a subject pronoun, and the one that adds most
        of the question.
        """
        tree = self.tree
        if len(tree.words) <= WHOLE_TEXT_TOKENS:
            return list(range(len(tree.sentences)))
        first = tree.sentence_of(tokens.start)
        chosen = set(range(first, tree.sentence_of(tokens.stop - 1) + 1))
        if first and any(
            tree.words[i].cue in PRONOUNS and tree.words[i].relation.startswith("nsubj") for i in tree.sentences[first]
        ):
            chosen.add(first - 1)
        gains: defaultdict[int, float] = defaultdict(float)
        for stem, weight in weights.items():
            holders = set(map(tree.sentence_of, self.places.get(stem, ())))
            for sentence in holders if chosen.isdisjoint(holders) else ():
                gains[sentence] += weight
        if gains:
            chosen.add(max(gains, key=lambda sentence: (gains[sentence], -abs(sentence - first + 0.5))))
        return sorted(chosen)

    def excerpt(self, sentences: Sequence[int]) -> pb.Tree:
        """Return the tree that these sentences would have as a text of their own."""
        tree, whole = self.tree, self.message
        if len(sentences) == len(tree.sentences):
            return whole
        part = pb.Tree(
            definitions=whole.definitions, language=whole.language, letters=whole.letters, possessive=whole.possessive
        )
        moved = {old: new for new, old in enumerate(token for number in sentences for token in tree.sentences[number])}
        for tokens in (tree.sentences[number] for number in sentences):
            part.text += " " if part.text else ""
            shift = len(part.text) - tree.words[tokens.start].start
            part.text += tree.quote(tokens)
            part.sentence_starts.append(moved[tokens.start])
            for old in tokens:
                part.tokens.append(whole.tokens[old])
                token = part.tokens[-1]
                token.start, token.end, token.head = token.start + shift, token.end + shift, moved[token.head]
        for span, kind in tree.entities:
            if all(token in moved for token in span):
                part.entities.add(start=moved[span.start], end=moved[span[-1]] + 1, kind=kind)
        for span, readings in tree.quantities:
            if all(token in moved for token in span):
                part.quantities.add(start=moved[span.start], end=moved[span[-1]] + 1, readings=readings)
        for head, role, dependent in (edge for old in moved for edge in tree.arguments.get(old, ())):
            if dependent in moved:
                part.edges.add(head=moved[head], role=role, dependent=moved[dependent])
        return part
