"""Dropping what the resources say of one Paris where the text speaks of another, such as "Paris, Texas"."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lexmesh_core.contracts import BACKGROUND
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_LOCATIVE
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import MIN_LINK_SCORE, ExpansionJob
from lexmesh_services.nlp.tree import OF_PLACE, Tree

_Qualified = list[tuple[str, str]]  # The folded name of a place, and of one that the text puts it in.


def drop_namesakes(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Drop each link that places another thing of the same name than the one in the text."""
    jobs = [job for job in jobs if any(map(_is_containment, job.expansions))]
    qualified = [_qualified_places(job.text) if job.text else [] for job in jobs]
    for number, place, region in _in_regions(jobs, lookups):
        qualified[number].append((place, region))
    facts_of = _facts_of((name for pairs in qualified for pair in pairs for name in pair), lookups)
    for job, pairs in zip(jobs, qualified, strict=True):
        job.expansions = [
            link for link in job.expansions if not (_is_containment(link) and _is_namesake(link.fact, pairs, facts_of))
        ]


def _in_regions(jobs: Sequence[ExpansionJob], lookups: Lookups) -> Iterator[tuple[int, str, str]]:
    """Yield a job's number with a place, and each region in its text that has a less known place of that name."""
    places = [
        (n, fold(link.fact.term)) for n, job in enumerate(jobs) for link in job.expansions if _is_containment(link)
    ]
    facts_of = _facts_of((place for _, place in places), lookups)
    homes = {place: _homes_of_namesakes(facts_of.get(place, ())) for _, place in places}
    named = [
        (number, place, home)
        for number, place in places
        for home in homes[place]
        if (index := jobs[number].index) and index.places(home)
    ]
    facts_of = _facts_of((home for _, _, home in named), lookups)
    return ((number, place, home) for number, place, home in named if _is_region(facts_of.get(home, ()), homes[place]))


def _facts_of(names: Iterable[str], lookups: Lookups) -> dict[str, Sequence[Fact]]:
    return {name: facts for (name, _), facts in lookups.ask(BACKGROUND, sorted((name, "") for name in names)).items()}


def _is_containment(link: Expansion) -> bool:
    return link.inverse and link.fact.relation == Relation.IN


def _qualified_places(tree: Tree) -> _Qualified:
    """Return each place that is followed by the one it lies in: "Paris, Texas", "Paris (Texas)" or "Paris in Texas"."""
    names = [part for entity in tree.entities if entity.kind == "place" for part in _parts(tree, entity.tokens)]
    return [
        (fold(tree.quote(inner)), fold(tree.quote(outer)))
        for inner, outer in itertools.pairwise(names)
        if outer.start - inner.stop == 1 and _qualifies(tree, inner, outer)
    ]


def _is_namesake(fact: Fact, qualified: _Qualified, facts_of: Mapping[str, Sequence[Fact]]) -> bool:
    name, container = fold(fact.term), fold(fact.value)
    for inner, outer in qualified:
        is_known_pair = outer in _containers(facts_of.get(inner, ()))
        if name == inner and not is_known_pair and container not in _containers(facts_of.get(outer, ())):
            return True  # The Paris that is in France is not in Texas.
        if name == outer and is_known_pair and container not in _containers(facts_of.get(inner, ())):
            return True  # The Georgia that holds Tbilisi is not in America.
    return False


def _homes_of_namesakes(facts: Sequence[Fact]) -> set[str]:
    """Return the folded names of what holds the less known places of the name that `facts` are about."""
    return {fold(fact.value) for fact in facts if fact.relation == Relation.IN} - _containers(facts)


def _is_region(facts: Sequence[Fact], homes: set[str]) -> bool:
    """Tell whether the place that `facts` are about lies in both a country and a continent among `homes`.

    A text that has Athens and Georgia may well mean the one in the other. One with Paris and America seldom does.
    """
    return len(_containers(facts) & homes) > 1


def _containers(facts: Iterable[Fact]) -> set[str]:
    return {fold(fact.value) for fact in facts if fact.relation == Relation.IN and fact.score >= MIN_LINK_SCORE}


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
