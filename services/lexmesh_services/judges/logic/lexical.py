"""How a phrase of the claim stands to the one that it replaces: by a looked-up fact, by arithmetic or by its number."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.pipeline import Analysis
from lexmesh_services.judges.logic.edit import Change
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.scope import is_landmark
from lexmesh_services.nlp.spelling import marked
from lexmesh_services.nlp.tree import NOUNS, OF_PLACE, Tree, only

MIN_EDIT_SCORE = 0.5  # Of a synonym or a place. A wider word in the same position is seldom an accident.
MIN_FIRST_SENSE_SCORE = 0.85  # No link of a word's second sense scores more than 0.84.
MAX_TERM_TOKENS = 4
MAX_UNLINKED_WORDS = 3

_EQUIVALENCES = (Relation.SYNONYM, Relation.STANDS_FOR, Relation.ABBREVIATED_AS)
_IMPLYING = (fitness_pb2.MATCH_SAME, fitness_pb2.MATCH_IMPLIES)


class Link(NamedTuple):
    """A phrase of the text, and the claim's in its place."""

    stated: range
    claimed: range
    change: Change | None  # None if nothing is known of the two.
    fact: Fact | None = None
    is_whole_phrase: bool = False  # True for a name or a quantity, which no determiner restricts.

    @property
    def is_guessed(self) -> bool:
        """True if the claim's word is a kind of the text's only in a rarer sense, as a crane is a bird."""
        fact = self.fact
        if not fact or fact.imported or fact.relation != Relation.HYPERNYM:
            return False
        return self.change == Change.NARROWER and fact.score < MIN_FIRST_SENSE_SCORE


def links(analysis: Analysis, stated: Sequence[int], claimed: Sequence[int]) -> list[Link]:
    """Pair the words `stated` with the words `claimed` that stand in their place. No word is in two links."""
    found: list[Link] = []

    def is_free(link: Link) -> bool:
        return all({*link.stated}.isdisjoint(old.stated) and {*link.claimed}.isdisjoint(old.claimed) for old in found)

    for old, new in itertools.product(reversed(stated), reversed(claimed)):
        known = _quantities(analysis, old, new) or _inflection(analysis, old, new) or _best_fact(analysis, old, new)
        if known and is_free(known):
            found.append(known)
    old_rest = [token for token in stated if not any(token in link.stated for link in found)]
    new_rest = [token for token in claimed if not any(token in link.claimed for link in found)]
    unknown = _unlinked(analysis, old_rest, new_rest) if old_rest and new_rest else None
    return [*found, unknown] if unknown and is_free(unknown) else found


def _quantities(analysis: Analysis, old: int, new: int) -> Link | None:
    """Link two quantities if one holds the other: "under 10" is wider than "under 5"."""
    stated, claimed = analysis.text.quantity_at.get(old), analysis.hypothesis.quantity_at.get(new)
    if not stated or not claimed:
        return None
    is_wider = intervals.compare(stated.readings, claimed.readings) in _IMPLYING
    is_narrower = intervals.compare(claimed.readings, stated.readings) in _IMPLYING
    if not (is_wider or is_narrower):
        return None
    return Link(stated.tokens, claimed.tokens, Change(is_wider - is_narrower), is_whole_phrase=True)


def _inflection(analysis: Analysis, old: int, new: int) -> Link | None:
    """Link the singular and the plural of a noun: who has dogs has a dog, and who has no dog has no dogs."""
    stated, claimed = analysis.text.words[old], analysis.hypothesis.words[new]
    is_one_noun = (marked(stated.lemma), stated.relation) == (marked(claimed.lemma), claimed.relation)
    if not is_one_noun or stated.plural == claimed.plural or stated.lexicalised or claimed.lexicalised:
        return None
    return Link(only(old), only(new), Change.WIDER if stated.plural else Change.NARROWER)


def _best_fact(analysis: Analysis, old: int, new: int) -> Link | None:
    """Link the terms that end at two words, by the longest and then the surest fact about them."""
    return max(
        _facts(analysis, old, new),
        key=lambda link: (len(link.stated) + len(link.claimed), link.fact.score if link.fact else 0),
        default=None,
    )


def _facts(analysis: Analysis, old: int, new: int) -> Iterator[Link]:
    text, hypothesis = analysis.text, analysis.hypothesis
    spans = _terms_ending_at(text, old)
    for expansion in analysis.expanded.expansions:
        fact, claimed = expansion.fact, range(expansion.start, expansion.end)
        if new not in claimed or hypothesis.head_of(claimed) != new or fact.pattern:
            continue
        pinned = range(expansion.text_start, expansion.text_end)
        stated = pinned or spans.get(fold(fact.term if expansion.inverse else fact.value))
        if not stated or old not in stated or text.words[old].past != hypothesis.words[new].past:
            continue
        change = Change.WIDER if expansion.inverse else Change.NARROWER
        if fact.relation in _EQUIVALENCES and fact.score >= MIN_EDIT_SCORE:
            yield Link(stated, claimed, Change.SAME, fact)
        elif fact.relation == Relation.IN and fact.score >= MIN_EDIT_SCORE and text.has_cue(old, *OF_PLACE):
            yield Link(stated, claimed, None if is_landmark(text, old) else change, fact, is_whole_phrase=True)
        elif fact.relation == Relation.HYPERNYM and not hypothesis.is_name(new):
            yield Link(stated, claimed, change, fact)


def _terms_ending_at(tree: Tree, token: int) -> dict[str, range]:
    starts = range(max(token - MAX_TERM_TOKENS + 1, 0), token + 1)
    lasts = (tree.words[token].lemma, tree.words[token].form)
    return {
        fold(f"{tree.wording(range(start, token))} {last}".strip()): range(start, token + 1)
        for start in starts
        for last in lasts
    }


def _unlinked(analysis: Analysis, stated: Sequence[int], claimed: Sequence[int]) -> Link | None:
    """Link two short phrases of ordinary words that fill the same place, though no fact relates them."""
    text, hypothesis = analysis.text, analysis.hypothesis
    old, new = range(stated[0], stated[-1] + 1), range(claimed[0], claimed[-1] + 1)
    heads = text.words[text.head_of(old)], hypothesis.words[hypothesis.head_of(new)]
    is_same_place = (heads[0].relation, heads[0].past) == (heads[1].relation, heads[1].past)
    if not (is_same_place and _is_ordinary(text, old) and _is_ordinary(hypothesis, new)):
        return None
    return Link(old, new, None)


def _is_ordinary(tree: Tree, tokens: range) -> bool:
    words = [tree.words[token] for token in tokens if tree.words[token].pos != "PUNCT"]
    has_operator = any(word.operator or word.cue in (pb.CUE_NEGATION, pb.CUE_UNIVERSAL) for word in words)
    is_open_class = all(word.pos in (*NOUNS, "ADJ", "VERB", "ADV") for word in words)
    return (
        len(words) <= MAX_UNLINKED_WORDS and is_open_class and not has_operator and not tree.quantity_at.keys() & tokens
    )
