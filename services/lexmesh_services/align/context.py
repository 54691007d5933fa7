"""Whether a looked-up fact about a name holds of that name as the pair uses it."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.fuzz import token_set_ratio

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact, Sense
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


def has_rival_meanings(facts: Sequence[Fact]) -> bool:
    """Tell whether even the likeliest meaning of the acronym that `facts` are about is ambiguous."""
    meanings = (fact for fact in facts if fact.relation == Relation.STANDS_FOR)
    best = max(meanings, key=lambda fact: (fact.imported, fact.score), default=None)
    return best is not None and is_ambiguous(best.value, facts)


def has_several_senses(senses: Iterable[Sense]) -> bool:
    """Tell whether a word has more than one of `senses` that is no name."""
    return sum(sense.lemma.islower() for sense in senses) > 1


def has_everyday_meaning(link: Fact, facts: Sequence[Fact]) -> bool:
    """Tell whether a dictionary gives the acronym that `facts` are about another meaning than a lab's `link` does."""
    meanings = [fact for fact in facts if fact.relation == Relation.STANDS_FOR]
    of_labs = [link.term, link.value, *link.via, *(fact.value for fact in meanings if fact.imported)]
    return any(not any(_is_same(fact.value, each) for each in of_labs) for fact in meanings)


def _is_same(meaning: str, other: str) -> bool:
    return token_set_ratio(fold(meaning), fold(other)) >= MIN_SAME_MEANING


def qualified_places(tree: Tree) -> list[tuple[range, range]]:
    """Return each place that is followed by the one it lies in: "Paris, Texas", "Paris (Texas)" or "Paris in Texas"."""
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
    name, container = fold(fact.term), fold(fact.value)
    for inner, outer in qualified:
        is_known_pair = outer in _containers(facts_of.get(inner, ()))
        if name == inner and not is_known_pair and container not in _containers(facts_of.get(outer, ())):
            return True  # The Paris that is in France is not in Texas.
        if name == outer and is_known_pair and container not in _containers(facts_of.get(inner, ())):
            return True  # The Georgia that holds Tbilisi is not in America.
    return False


def homes_of_namesakes(facts: Sequence[Fact]) -> set[str]:
    """Return the folded names of what holds the less known places of the name that `facts` are about."""
    return {fold(fact.value) for fact in facts if fact.relation == Relation.IN} - _containers(facts)


def is_region(facts: Sequence[Fact], homes: set[str]) -> bool:
    """Tell whether the place that `facts` are about lies in both a country and a continent among `homes`.

    A text that has Athens and Georgia may well mean the one in the other. One with Paris and America seldom does.
    """
    return len(_containers(facts) & homes) > 1


def _containers(facts: Iterable[Fact]) -> set[str]:
    return {fold(fact.value) for fact in facts if fact.relation == Relation.IN and fact.score >= MIN_CONTAINER_SCORE}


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
    return between.form in ("(", "（") or (between.form in (",", "，") and not is_listed)
