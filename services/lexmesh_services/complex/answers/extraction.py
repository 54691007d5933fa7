"""The phrases of a text that could be an answer."""

import itertools
from collections.abc import Iterator

from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.complex.answers.answer_types import COUNT, NUMERIC
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.tree import Tree

MAX_PHRASE_TOKENS = 8

_BEFORE_A_NOUN = ("amod", "compound", "nummod", "flat", "nmod:poss")
_INSIDE_A_PHRASE = ("compound", "flat", "amod")


def phrases(tree: Tree, expected: str) -> list[range]:
    """Return the phrases that could be an answer of the `expected` type.

    Those are the quantities where a number or a date is expected, and otherwise names and noun phrases too.
    """
    quantities = [tokens for tokens, readings in tree.quantities if expected != COUNT or _may_count(readings[0])]
    if expected in NUMERIC:
        return quantities
    return list(dict.fromkeys([*(tokens for tokens, _ in names(tree)), *_noun_phrases(tree), *quantities]))


def whole_words(tree: Tree, start: int, end: int) -> range:
    """Return the tokens that these characters reach into, without the punctuation at either end."""
    inside = [token for token, word in enumerate(tree.words) if word.start < end and start < word.end]
    words = [token for token in inside if tree.words[token].pos != "PUNCT"]
    if not words:
        return range(0)
    first, last = words[0], words[-1]
    # A bracket or a quotation mark that pairs with one between the words belongs to the answer.
    between = tree.quote(range(first, last + 1))
    unclosed = sum(map(between.count, "([“")) - sum(map(between.count, ")]”"))
    return range(inside[0] if unclosed < 0 else first, (inside[-1] if unclosed > 0 else last) + 1)


def names(tree: Tree) -> Iterator[tuple[range, str]]:
    """Yield each name with its kind, which is empty for proper nouns that the parser did not tag as an entity."""
    yield from tree.entities

    def is_unknown(token: int) -> bool:
        return tree.words[token].pos == "PROPN" and token not in tree.entity_at and token not in tree.quantity_at

    for is_name, run in itertools.groupby(range(len(tree.words)), is_unknown):
        if is_name:
            tokens = list(run)
            yield range(tokens[0], tokens[-1] + 1), ""


def _may_count(reading: Interval) -> bool:
    return reading.dimension not in (*TIMES, "ordinal", "percent")


def _noun_phrases(tree: Tree) -> Iterator[range]:
    for token, word in enumerate(tree.words):
        is_head = word.pos in ("NOUN", "PROPN") and word.relation not in _INSIDE_A_PHRASE
        if is_head and token not in tree.quantity_at and token not in tree.entity_at:
            inside = [token, *(i for child in tree.dependents(token, *_BEFORE_A_NOUN) for i in tree.subtree(child))]
            if max(inside) - min(inside) < MAX_PHRASE_TOKENS:
                yield range(min(inside), max(inside) + 1)
