"""Letting the longest known term speak for its head: a teddy bear is no animal, and South America no United States."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_core.contracts import BACKGROUND, SYNONYMS
from lexmesh_core.lookups import Lookups, Query
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import ExpansionJob, ends_of
from lexmesh_services.nlp.terms import Term
from lexmesh_services.nlp.tree import Tree

_RENAMING_OR_WIDENING = (Relation.SYNONYM, Relation.HYPERNYM, Relation.IS)


class _Compound(NamedTuple):
    """A term whose head is one end of a link."""

    tree: Tree
    term: Term
    head: str
    other_end: str


_End = list[list[_Compound]]  # For each place of one end of a link, the compounds that it heads there.


def drop_links_of_heads(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Drop each link of a word that only stands as the head of a longer term, of which the link does not hold."""
    found = [(job, list(_links_with_ends(job))) for job in jobs if job.text]
    ends = [end for _, links in found for _, both in links for end in both]
    terms = [compound.term for end in ends for place in end for compound in place]
    known = {query: list(facts) for query, facts in lookups.ask(SYNONYMS, (term.query for term in terms)).items()}
    for query, facts in lookups.ask(BACKGROUND, (term.query for term in terms if term.is_name)).items():
        known.setdefault(query, []).extend(facts)

    def is_shadowed(link: Expansion, end: _End) -> bool:
        return bool(end) and all(any(_is_another_thing(each, link, known) for each in place) for place in end)

    for job, links in found:
        job.expansions = [link for link, both in links if not any(is_shadowed(link, end) for end in both)]


def _links_with_ends(job: ExpansionJob) -> Iterator[tuple[Expansion, list[_End]]]:
    assert job.text
    text, hypothesis = job.text, job.hypothesis
    in_text, in_hypothesis = _Phrases(text, job.text_terms), _Phrases(hypothesis, job.terms)
    wanted = {hypothesis.words[node].key for node in hypothesis.nodes}
    for link in job.expansions:
        stated, claimed = ends_of(link)
        # A bear in another sentence does not make an animal of the teddy bear that the hypothesis is about.
        if link.fact.relation not in _RENAMING_OR_WIDENING or not (places := job.likeliest_places(stated)):
            yield link, []
            continue
        keys = {text.words[token].key for token in text.sentences[text.sentence_of(places[0].start)]}
        text_end = [in_text.around(place, wanted, stated, claimed) for place in places]
        yield link, [text_end, [in_hypothesis.around(range(link.start, link.end), keys, claimed, stated)]]


class _Phrases:
    """The terms of several words in one tree, by their heads."""

    def __init__(self, tree: Tree, terms: Sequence[Term]) -> None:
        self._tree, self._by_head = tree, defaultdict[int, list[Term]](list)
        for term in terms:
            if len(term.tokens) > 1:
                self._by_head[tree.head_of(term.tokens)].append(term)

    def around(self, tokens: range, other_side: Collection[str], head: str, other_end: str) -> list[_Compound]:
        """Return the longer terms that `tokens` head, unless the other side has the rest of their words too."""
        words = self._tree.words
        return [
            _Compound(self._tree, term, head, other_end)
            for term in self._by_head.get(self._tree.head_of(tokens), ())
            if len(term.tokens) > len(tokens)
            if any(
                not (token in tokens or words[token].stop or words[token].key in other_side) for token in term.tokens
            )
        ]


def _is_another_thing(compound: _Compound, link: Expansion, known: Mapping[Query, Sequence[Fact]]) -> bool:
    tree, term, head, other_end = compound
    facts = [fact for fact in known.get(term.query, ()) if not fact.imported]
    if any(fold(fact.value) == fold(other_end) and fact.relation != Relation.HAS_WORD for fact in facts):
        return False
    if any(fact.relation == Relation.HAS_WORD and fold(fact.value) == fold(head) for fact in facts):
        return True
    if link.fact.imported:  # The wordnet cannot be expected to have a lab's link for the compound.
        return False
    if term.is_name:  # Nothing that is known of a Newton or a baker holds of Ann Newton or Bob Baker.
        entity = tree.entity_at.get(term.tokens[-1])
        return bool(facts) or (entity is not None and entity.kind == "person" and link.fact.relation != Relation.IS)
    # An adjective may also just describe its noun: a white horse is seldom a wave.
    return bool(facts) and all(tree.words[token].pos != "ADJ" for token in term.tokens)
