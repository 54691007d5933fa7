"""Whether a looked-up fact about a name holds of that name as the pair uses it."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.fuzz import token_set_ratio

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_LOCATIVE
from lexmesh_services.nlp.tree import OF_PLACE, Tree

MIN_CONTAINER_SCORE = 0.5
MIN_SAME_MEANING = 88  # In percent of letters, for "Organisation" and "Organization".
RIVAL_SHARE = 0.85  # Of a meaning's score, for another to compete with it.


def is_ambiguous(meaning: str, facts: Iterable[Fact]) -> bool:
    """Tell whether the acronym that `facts` are about has another meaning that is as likely as `meaning`.

    A lab's own meanings go before a dictionary's.
    """
    meanings = [fact for fact in facts if fact.relation == Relation.STANDS_FOR]
    meanings = [fact for fact in meanings if fact.imported] or meanings
    same = [fact for fact in meanings if _is_same(fact.value, meaning)]
    best = max((fact.score for fact in same), default=0)
    return any(fact.score >= RIVAL_SHARE * best for fact in meanings if fact not in same)


def has_everyday_meaning(link: Fact, facts: Sequence[Fact]) -> bool:
    """Tell whether a dictionary gives the acronym that `facts` are about another meaning than a lab's `link` does."""
    meanings = [fact for fact in facts if fact.relation == Relation.STANDS_FOR]
    of_labs = [link.term, link.value, *link.via, *(fact.value for fact in meanings if fact.imported)]
    return any(not any(_is_same(fact.value, each) for each in of_labs) for fact in meanings)


def _is_same(meaning: str, other: str) -> bool:
    return token_set_ratio(fold(meaning), fold(other)) >= MIN_SAME_MEANING


def qualified_places(tree: Tree) -> list[tuple[range, range]]:
    """Return each place that is followed by the one it lies in, as in "Paris, Texas" or "Paris in Texas"."""
    names = [part for entity in tree.entities if entity.kind == "place" for part in _parts(tree, entity.tokens)]
    return [
        (inner, outer)
        for inner, outer in itertools.pairwise(names)
        if outer.start - inner.stop == 1 and _qualifies(tree, inner, outer)
    ]


def is_namesake(fact: Fact, qualified: Sequence[tuple[str, str]], facts_of: Mapping[str, Sequence[Fact]]) -> bool:
    """Tell whether `fact` places another thing of the same name than the one in the text.

    `qualified` has the folded names of the text's `qualified_places`, and `facts_of` the facts about each.
    """

    def containers(name: str) -> set[str]:
        facts = facts_of.get(name, ())
        return {
            fold(link.value) for link in facts if link.relation == Relation.IN and link.score >= MIN_CONTAINER_SCORE
        }

    name, container = fold(fact.term), fold(fact.value)
    for inner, outer in qualified:
        is_known_pair = outer in containers(inner)
        if name == inner and not is_known_pair and container not in containers(outer):
            return True  # The Paris that is in France is not in Texas.
        if name == outer and is_known_pair and container not in containers(inner):
            return True  # The Georgia that holds Tbilisi is not in America.
    return False


def _parts(tree: Tree, tokens: range) -> list[range]:
    """Split an entity such as "Paris, Texas" at its commas."""
    commas = [token for token in tokens if tree.words[token].form in (",", "，")]
    starts, stops = [tokens.start, *(comma + 1 for comma in commas)], [*commas, tokens.stop]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _qualifies(tree: Tree, inner: range, outer: range) -> bool:
    """Tell "Paris, Texas" from the list "Paris, London and Rome"."""
    between, head = tree.words[inner.stop], tree.head_of(outer)
    if between.cue == CUE_LOCATIVE:  # But not "from Paris to Rome".
        return tree.words[head].head in inner and not any(
            tree.words[token].cue in OF_PLACE and tree.words[token].key != between.key
            for token in tree.children[tree.head_of(inner)]
        )
    is_listed = tree.words[head].relation == "conj" and tree.dependents(head, "cc", "conj")
    return between.form in (",", "，") and not is_listed
