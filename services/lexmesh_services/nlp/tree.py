"""A parsed text as an immutable value, with the views of it that alignment and the rules need."""

import bisect
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cachetools import LRUCache, cached

from lexmesh_core.errors import InputError
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span

NOUNS = frozenset({"NOUN", "PROPN"})
_SENTENCE_ENDS = frozenset('.!?…。！？।؟"”')
FAR = 6  # In edges. Words further apart than this have nothing to do with each other.

# Services in one process read the same batch of trees in turn, and so share them with their views.
SHARED_WORDS = 40_000
MIN_SHARED_WORDS = 80  # What a smaller tree counts for.
MAX_SHARED_BYTES = 30_000  # A passage takes up to half of that.

# The roles of edges, beside which any preposition is a role.
SUBJECT, OBJECT, INDIRECT_OBJECT = "subj", "obj", "iobj"
IS, MODIFIER, POSSESSOR, CLAUSE, AND = "is", "mod", "poss", "clause", "and"
IN_ROW = "row"  # From a table's cell to the first of its row.

OF_PLACE = (pb.CUE_LOCATIVE, pb.CUE_SOURCE)  # The cues of prepositions.


class Word(NamedTuple):
    """A token of a parsed text. `start` and `end` are character offsets, and `head` is a token index."""

    start: int
    end: int
    form: str
    lemma: str
    key: str  # The lemma, folded.
    pos: str
    head: int
    relation: str
    stop: bool
    cue: pb.Cue
    plural: bool
    participle: bool
    negated: bool
    uncertain: bool
    joined: bool
    aside: bool
    lexicalised: bool
    past: bool
    operator: pb.Operator
    person: int

    @property
    def keeps_its_capital(self) -> bool:
        """True for a word that has one in the middle of a sentence too: a name, a German noun, or the English "I"."""
        return self.pos == "PROPN" or self.lemma[:1].isupper()


class Entity(NamedTuple):
    """A named entity."""

    tokens: range
    kind: str


class Quantity(NamedTuple):
    """A number, amount or date, with each interval that it can be read as."""

    tokens: range
    readings: tuple[pb.Interval, ...]


class Block(NamedTuple):
    """A paragraph, a heading, a list item or a table cell."""

    tokens: range
    kind: pb.BlockKind
    lead: int  # The index of the block that brings it in, or -1.


class Edge(NamedTuple):
    """A semantic role between two nodes."""

    head: int
    role: str
    dependent: int


@dataclass(frozen=True, eq=False)
class Tree:
    """The dependency trees of a text's sentences, with its entities, quantities and role edges."""

    text: str
    words: tuple[Word, ...]
    sentence_starts: tuple[int, ...]
    entities: tuple[Entity, ...]
    quantities: tuple[Quantity, ...]
    edges: tuple[Edge, ...]
    definitions: tuple[tuple[str, str], ...]
    blocks: tuple[Block, ...]
    language: str = ""
    letters: str = ""
    possessive: str = ""

    @classmethod
    def read(cls, message: pb.Tree) -> "Tree":
        """Convert a protobuf tree, or raise `InputError` if it is malformed. Small trees are cached."""
        wire = message.SerializeToString()
        return _read_shared(wire) if len(wire) <= MAX_SHARED_BYTES else cls._from_message(message)

    @classmethod
    def _from_message(cls, message: pb.Tree) -> "Tree":
        text = message.text
        words = tuple(
            Word(
                start := token.start,
                end := token.end,
                token.form or text[start:end],
                lemma := token.lemma,
                fold(lemma),
                token.pos,
                token.head,
                token.relation,
                token.stop,
                token.cue,
                token.plural,
                token.participle,
                token.negated,
                token.uncertain,
                token.joined,
                token.aside,
                token.lexicalised,
                token.past,
                token.operator,
                token.person,
            )
            for token in message.tokens
        )
        tree = cls(
            text,
            words,
            tuple(message.sentence_starts),
            tuple(Entity(range(entity.start, entity.end), entity.kind) for entity in message.entities),
            tuple(
                Quantity(range(quantity.start, quantity.end), tuple(quantity.readings))
                for quantity in message.quantities
            ),
            tuple(Edge(edge.head, edge.role, edge.dependent) for edge in message.edges),
            tuple((definition.acronym, definition.meaning) for definition in message.definitions),
            tuple(Block(range(block.start, block.end), block.kind, block.lead) for block in message.blocks)
            or (Block(range(len(words)), pb.BLOCK_PARAGRAPH, -1),),
            message.language,
            message.letters,
            message.possessive,
        )
        if not tree._is_well_formed():
            raise InputError("A tree's indices do not fit its tokens. Send trees as the services gave them.")
        return tree

    def _is_well_formed(self) -> bool:
        count = len(self.words)
        starts = {*self.sentence_starts, count}
        spans = [part.tokens for parts in (self.entities, self.quantities) for part in parts]
        return (
            all(0 <= word.head < count for word in self.words)
            and all(0 <= span.start < span.stop <= count for span in spans)
            and all(0 <= head < count and 0 <= dependent < count for head, _, dependent in self.edges)
            and all(quantity.readings for quantity in self.quantities)
            and self.sentence_starts[:1] == ((0,) if count else ())
            and all(self.sentences)
            and all(block.lead < number and block.tokens.stop <= count for number, block in enumerate(self.blocks))
            and all(
                block.tokens.start in starts and block.tokens.stop in starts for block in self.blocks if block.tokens
            )
            and len(self.top_down) == count
        )

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.words]
        for index, word in enumerate(self.words):
            if word.head != index:
                children[word.head].append(index)
        return children

    @cached_property
    def top_down(self) -> list[int]:
        """Every token, each after its head."""
        order = [index for index, word in enumerate(self.words) if word.head == index]
        for index in order:
            order += self.children[index]
        return order

    @cached_property
    def sentences(self) -> list[range]:
        return list(map(range, self.sentence_starts, (*self.sentence_starts[1:], len(self.words))))

    @cached_property
    def passages(self) -> list[range]:
        """The sentences, joined again where the parser split them with no punctuation, or at one that ends none."""
        edges, words = {block.tokens.start for block in self.blocks}, self.words
        starts = [
            start
            for start in self.sentence_starts
            if not start
            or start in edges
            or (_parts_sentences(words[start - 1].form, words[start].form) and not self._is_in_a_quantity(start))
        ]
        return list(map(range, starts, (*starts[1:], len(self.words))))

    def _is_in_a_quantity(self, token: int) -> bool:
        return token in self.quantity_at and self.quantity_at[token].tokens.start < token

    @property
    def possessive_roles(self) -> tuple[str, str]:
        """The roles that say the same: "Acme's founder" is "the founder of Acme"."""
        return POSSESSOR, self.possessive or POSSESSOR

    @cached_property
    def has_diacritics(self) -> bool:
        """True unless the text was typed without any. A name may have them even then."""
        common = "" if self.text.isascii() else "".join(word.form for word in self.words if word.pos != "PROPN")
        return any(map(unicodedata.combining, unicodedata.normalize("NFD", common)))

    @cached_property
    def block_of(self) -> list[int]:
        """For each sentence, the index of its block."""
        blocks = [0] * len(self.sentences)
        for number, (tokens, _, _) in enumerate(self.blocks):
            for sentence in self.sentences_in(tokens):
                blocks[sentence] = number
        return blocks

    def sentences_in(self, tokens: range) -> range:
        """Return the sentences that `tokens` reach into."""
        return range(self.sentence_of(tokens.start), self.sentence_of(tokens.stop - 1) + 1) if tokens else range(0)

    def tokens_between(self, start: int, end: int) -> range:
        """Return the tokens that start within those characters of the text."""
        return range(*(bisect.bisect_left(self.words, edge, key=lambda word: word.start) for edge in (start, end)))

    def sentence_of(self, token: int) -> int:
        """Return the index of the sentence that holds `token`."""
        return bisect.bisect_right(self.sentence_starts, token) - 1

    def quantities_in(self, sentence: int) -> tuple[Quantity, ...]:
        """Return the quantities that start in `sentence`."""
        tokens = self.sentences[sentence]
        first, stop = (
            bisect.bisect_left(self.quantities, edge, key=lambda quantity: quantity.tokens.start)
            for edge in (tokens.start, tokens.stop)
        )
        return self.quantities[first:stop]

    @cached_property
    def entity_at(self) -> dict[int, Entity]:
        return {token: entity for entity in self.entities for token in entity.tokens}

    @cached_property
    def quantity_at(self) -> dict[int, Quantity]:
        return {token: quantity for quantity in self.quantities for token in quantity.tokens}

    @cached_property
    def node_of(self) -> list[int | None]:
        """For each token, the node of the tree that it counts as. A quantity is one node, a stop word none."""
        nodes = [None if word.stop else index for index, word in enumerate(self.words)]
        for quantity in self.quantities:
            nodes[quantity.tokens.start : quantity.tokens.stop] = [self.head_of(quantity.tokens)] * len(quantity.tokens)
        return nodes

    @cached_property
    def nodes(self) -> list[int]:
        return [index for index, node in enumerate(self.node_of) if node == index]

    @cached_property
    def arguments(self) -> dict[int, list[Edge]]:
        """The edges by their head."""
        edges = defaultdict(list)
        for edge in self.edges:
            edges[edge.head].append(edge)
        return dict(edges)

    @cached_property
    def neighbours(self) -> dict[int, dict[int, list[Edge]]]:
        """The edges between two nodes, in either direction."""
        edges: defaultdict[int, dict[int, list[Edge]]] = defaultdict(dict)
        for edge in self.edges:
            edges[edge.head].setdefault(edge.dependent, []).append(edge)
            edges[edge.dependent].setdefault(edge.head, []).append(edge)
        return dict(edges)

    def edges_between(self, first: int, second: int) -> list[Edge]:
        """Return the edges between two nodes, in either direction."""
        return self.neighbours.get(first, {}).get(second, [])

    def distance(self, first: int, second: int) -> int:
        """Return the number of edges between two nodes, but no more than FAR."""
        if first not in self._distances:
            distances = self._distances[first] = {first: 0}
            level = {first}
            for distance in range(1, FAR):
                level = {near for node in level for near in self.neighbours.get(node, ()) if near not in distances}
                distances.update(dict.fromkeys(level, distance))
        return self._distances[first].get(second, FAR)

    @cached_property
    def _distances(self) -> dict[int, dict[int, int]]:
        return {}

    def fillers(self, head: int, role: str) -> list[int]:
        """Return the nodes that fill `role` for `head`."""
        return [edge.dependent for edge in self.arguments.get(head, ()) if edge.role == role]

    def dependents(self, head: int, *relations: str) -> list[int]:
        """Return the children of `head` that have one of the dependency `relations`."""
        return [child for child in self.children[head] if self.words[child].relation in relations]

    def has_cue(self, head: int, *cues: pb.Cue) -> bool:
        """Tell whether one of the dependents of `head` is such a cue."""
        return any(self.words[child].cue in cues for child in self.children[head])

    def subtree(self, head: int) -> list[int]:
        """Return `head` and all its descendants, in the order of the text."""
        tokens = [head]
        for token in tokens:
            tokens += self.children[token]
        return sorted(tokens)

    def head_of(self, tokens: range) -> int:
        """Return the head of a phrase: the token that attaches it to the rest of its sentence."""
        if len(tokens) == 1:
            return tokens.start
        tops = [token for token in tokens if (head := self.words[token].head) == token or head not in tokens]
        return max(tops, key=lambda token: (not self.words[token].stop, token))

    def is_name(self, token: int) -> bool:
        """Tell whether `token` is a proper noun or in an entity, and is neither in lower case nor in a quantity."""
        word = self.words[token]
        is_capitalised = word.form != word.form.lower() or word.form == word.form.upper()
        return token not in self.quantity_at and is_capitalised and (word.pos == "PROPN" or token in self.entity_at)

    def quote(self, tokens: range) -> str:
        """Return the part of the text that `tokens` cover."""
        return self.text[self.words[tokens.start].start : self.words[tokens.stop - 1].end]

    def wording(self, tokens: Iterable[int]) -> str:
        """Return the tokens as they read: on one line, and without Markdown's marks or citation marks."""
        words = (self.words[token] for token in tokens)
        return "".join(word.form if word.joined else f"{word.form} " for word in words).strip()

    def span(self, tokens: range) -> Span:
        """Return the character offsets and the text of `tokens`."""
        return Span(start=self.words[tokens.start].start, end=self.words[tokens.stop - 1].end, text=self.quote(tokens))


@cached(LRUCache(SHARED_WORDS, lambda tree: max(len(tree.words), MIN_SHARED_WORDS)), lock=threading.Lock())
def _read_shared(wire: bytes) -> Tree:
    return Tree._from_message(pb.Tree.FromString(wire))


def only(token: int) -> range:
    """Return the range that holds just `token`."""
    return range(token, token + 1)


def _parts_sentences(last: str, first: str) -> bool:
    """Tell whether `last` ends a sentence before `first`. It does not in "Minibar? no", "Temp.: 30" or "ca. 30"."""
    is_abbreviation = first in ",:;" or (len(last) > 1 and last.endswith(".") and not first[0].isupper())
    return last[-1:] in _SENTENCE_ENDS and not is_abbreviation and not (last == "?" and first.islower())
