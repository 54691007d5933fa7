"""Linking whole terms of a pair through a lab's imports, so that each is one node of the alignment."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from lexmesh_core.contracts import SYNONYMS
from lexmesh_dbs.acronyms import is_written_as
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.direction import carries_over
from lexmesh_services.align.expansion import MAX_PLACES_TRIED, MIN_LINK_SCORE, NAMING, ExpansionJob
from lexmesh_services.nlp.regrouping import Regrouping
from lexmesh_services.nlp.scope import is_downward
from lexmesh_services.nlp.terms import is_bare
from lexmesh_services.nlp.tree import Tree

KNOWN_TERM = "an imported term"

_START = attrgetter("start")


class _Link(NamedTuple):
    """An expansion, with one place in the text that it leads to."""

    expansion: Expansion
    place: range
    supports: bool


def link_terms(job: ExpansionJob) -> tuple[Regrouping, Regrouping] | None:
    """Pin the job's imported links to the longest terms that they join, and drop those that another outranks.

    Return the regroupings of the text and the hypothesis, or None if no link is pinned.
    """
    if job.text is None or not (job.mentions or job.text_mentions):
        return None
    by_term: defaultdict[range, list[Expansion]] = defaultdict(list)
    rest = []
    for expansion in job.expansions:
        if _is_terminological(expansion.fact):
            by_term[range(expansion.start, expansion.end)].append(expansion)
        else:
            rest.append(expansion)
    pinned: dict[range, list[_Link]] = {}
    places: set[range] = set()
    phrases = (term.tokens for term in job.mentions if len(term.tokens) > 1)
    for term in sorted({*by_term, *phrases}, key=lambda term: (-len(term), term.start)):
        if any(_overlap(term, longer) for longer in pinned):
            continue
        links = [*_links(job, term, by_term[term]), *_respellings(job, term)]
        if _is_in_text(job, term, links) or _is_part_of_a_name(job.hypothesis, term):
            rest += {id(link.expansion): link.expansion for link in links if link.supports}.values()
            continue
        if any(link.supports for link in links):
            links = [link for link in links if link.supports]
        elif _is_spelt_out(job, term, links):
            continue
        links = links or list(_own_words(job, term))
        for link in sorted(links, key=lambda link: (-len(link.place), -link.expansion.fact.score)):
            if _is_used_apart(job, term, link.place) or any(_overlap(link.place, p) for p in places - {link.place}):
                rest += [link.expansion] if link.supports and link.expansion not in rest else []
            elif link.place not in [earlier.place for earlier in pinned.get(term, ())]:
                pinned.setdefault(term, []).append(link)
                places.add(link.place)

    inner = {token for term in pinned if len(term) > 1 for token in term}
    job.expansions = [expansion for expansion in rest if inner.isdisjoint(range(expansion.start, expansion.end))]
    for link in (link for links in pinned.values() for link in links):
        job.expansions.append(expansion := Expansion(text_start=link.place.start, text_end=link.place.stop))
        expansion.MergeFrom(link.expansion)
    return _regroupings(job.text, job.hypothesis, pinned) if pinned else None


def _is_terminological(fact: Fact) -> bool:
    is_used = fact.relation in NAMING or fact.relation == Relation.HYPERNYM
    return fact.imported and is_used and not fact.pattern and fact.score >= MIN_LINK_SCORE


def _links(job: ExpansionJob, term: range, expansions: Iterable[Expansion]) -> list[_Link]:
    """Return the links of `term` to the longest terms of the text, those that quote the pair best first."""
    assert job.text and job.index
    text, wording, links = job.text, job.hypothesis.wording(term), []
    for expansion in expansions:
        fact = expansion.fact
        for place in _places(job, fold(fact.term if expansion.inverse else fact.value)):
            written = (text.wording(place), wording) if expansion.inverse else (wording, text.wording(place))
            is_plural = fold(fact.value) != fold(written[1])
            if _is_something_else(text, place) or _is_something_else(job.hypothesis, term):
                continue
            if is_written_as(fact.value, written[1][: len(fact.value)] if is_plural else written[1]):
                supports = fact.relation in NAMING or carries_over(expansion, text, text.head_of(place), job.hypothesis)
                links.append(((fold(fact.term) != fold(written[0])) + is_plural, _Link(expansion, place, supports)))
    linked = {link.place for _, link in links}
    longest = (link for _, link in sorted(links, key=lambda item: item[0]))
    return [link for link in longest if not any(_is_inside(link.place, place) for place in linked)]


def _is_something_else(tree: Tree, tokens: range) -> bool:
    """Tell whether words only look like a term: "hepatitis a year ago", "pre-T2DM", "HAS A COLD"."""
    first, last = tree.words[tokens.start], tree.words[tokens[-1]]
    before = tree.words[max(tokens.start - 2, 0) : tokens.start]
    after = tree.words[tokens.stop : tokens.stop + 2]
    ends_in_article = len(tokens) > 1 and last.pos == "DET" and last.form.islower()
    is_prefixed = len(before) == 2 and before[-1].form == "-" and all(word.joined for word in before)
    neighbours = [word.form for word in (*before, *after) if word.form.isalpha()]
    is_shouted = len(tokens) == 1 and len(neighbours) > 1 and all(map(str.isupper, (first.form, *neighbours)))
    return ends_in_article or is_prefixed or is_shouted


def _respellings(job: ExpansionJob, term: range) -> Iterator[_Link]:
    """Yield a link to each place where the text has `term` with other hyphens or spaces, which parse otherwise."""
    assert job.text
    wording = job.hypothesis.wording(term)
    for place in _places(job, fold(wording)):
        if len(place) != len(term) and fold(value := job.text.wording(place)) == fold(wording):
            fact = Fact(term=wording, relation=Relation.SYNONYM, value=value, score=1, source=KNOWN_TERM, imported=True)
            expansion = Expansion(start=term.start, end=term.stop, fact=fact, service=SYNONYMS.name)
            yield _Link(expansion, place, True)


def _places(job: ExpansionJob, key: str) -> list[range]:
    """Return where the text has the folded term `key`, which no full stop may cut: "the hill. Fort Varn"."""
    assert job.text and job.index
    passages = job.text.passages
    found = [span for spans in job.index.places(key).values() for span in spans][:MAX_PLACES_TRIED]
    return [span for span in found if span[-1] in passages[bisect.bisect(passages, span.start, key=_START) - 1]]


def _is_in_text(job: ExpansionJob, term: range, links: Sequence[_Link]) -> bool:
    """Tell whether the text has the very term, other than as a part of one that is linked to it."""
    keys = {fold(known.text) for known in job.terms if known.tokens == term}
    places = (place for key in keys for place in _places(job, key))
    return any(not any(_is_inside(place, link.place) or _is_respelt(link, place) for link in links) for place in places)


def _is_respelt(link: _Link, place: range) -> bool:
    return link.place == place and link.expansion.fact.source == KNOWN_TERM


def _is_part_of_a_name(tree: Tree, term: range) -> bool:
    entity = tree.entity_at.get(term.start)
    if entity is None or not _is_inside(term, entity.tokens) or len(term) > 1:
        return False
    return tree.is_name(term.start) and any(tree.is_name(token) for token in entity.tokens if token not in term)


def _is_spelt_out(job: ExpansionJob, term: range, links: Sequence[_Link]) -> bool:
    """Tell whether the text implies each word of `term`, as "cancer of the lung" does those of "lung cancer".

    The words of a broader term do not do so by themselves.
    """
    broader = {token for link in links for token in link.place}
    sentences = {job.text.sentence_of(token) for token in broader} if job.text else set()
    support = [
        [place for place in _support(job, term, token) if not links or job.text.sentence_of(place.start) in sentences]
        for token in term
        if not job.hypothesis.words[token].stop and job.text
    ]
    return all(support) and any(place.start not in broader for places in support for place in places)


def _support(job: ExpansionJob, term: range, token: int) -> Iterator[range]:
    """Yield the places of the text that have or imply `token`, a word of `term`."""
    yield from _places(job, job.hypothesis.words[token].key)
    for expansion in job.expansions:
        fact, tokens = expansion.fact, range(expansion.start, expansion.end)
        implies = expansion.inverse or fact.relation in (*NAMING, Relation.DERIVATION)
        if token in tokens and implies and (tokens != term or not fact.imported) and fact.score >= MIN_LINK_SCORE:
            yield from _places(job, fold(fact.term if expansion.inverse else fact.value))


def _own_words(job: ExpansionJob, term: range) -> Iterator[_Link]:
    """Yield a link to each place where the text has only a part of `term`, and nothing that could say the rest."""
    assert job.text
    text, hypothesis = job.text, job.hypothesis
    words = [token for token in term if not hypothesis.words[token].stop]
    found = [token for token in words if any(_support(job, term, token))]
    if not found or found == words or found != words[words.index(found[0]) :][: len(found)]:
        return
    part = range(found[0], found[-1] + 1)
    for place in _places(job, hypothesis.words[part.start].key if len(part) == 1 else fold(hypothesis.wording(part))):
        # A name is often shortened, and what is denied of forts is denied of hill forts.
        if is_bare(text, place) and not all(map(text.is_name, place)) and not is_downward(text, text.head_of(place)):
            term_wording, value = hypothesis.wording(term), text.wording(place)
            fact = Fact(
                term=term_wording, relation=Relation.HAS_WORD, value=value, score=1, source=KNOWN_TERM, imported=True
            )
            yield _Link(Expansion(start=term.start, end=term.stop, fact=fact, service=SYNONYMS.name), place, False)


def _is_used_apart(job: ExpansionJob, term: range, place: range) -> bool:
    """Tell whether the rest of the hypothesis needs a word of the text's term, as "size of the cell" of "cell size"."""
    assert job.text
    if len(place) == 1:
        return False
    keys = {job.text.words[token].key for token in place if not job.text.words[token].stop}
    for node in (node for node in job.hypothesis.nodes if node not in term):
        key = job.hypothesis.words[node].key
        is_only_there = key in keys and all(span.start in place for span in _places(job, key))
        if is_only_there and not any(e.start <= node < e.end and _is_terminological(e.fact) for e in job.expansions):
            return True
    return False


def _regroupings(text: Tree, hypothesis: Tree, pinned: dict[range, list[_Link]]) -> tuple[Regrouping, Regrouping]:
    """Hide each term from the parser, unless it is a verb or a word that was parsed as its counterpart was."""
    masked_terms, masked_places = set(), set()
    for term, links in pinned.items():
        for place in (link.place for link in links):
            sides = ((hypothesis, term), (text, place))
            is_alike = len(term) == len(place) == 1 and _parse_of(hypothesis, term.start) == _parse_of(
                text, place.start
            )
            if not is_alike and not all(_is_predicate(*side) for side in sides):
                masked_terms |= set() if _is_transitive_verb(hypothesis, term) else {term}
                masked_places |= set() if _is_transitive_verb(text, place) else {place}
    places = {link.place for links in pinned.values() for link in links}
    return Regrouping(text, sorted(places, key=min), masked_places), Regrouping(hypothesis, pinned, masked_terms)


def _parse_of(tree: Tree, token: int) -> object:
    """Return how a word was parsed, as far as that can be compared with another sentence."""
    word, around = tree.words[token], tree.words[max(token - 1, 0)]
    return word.pos, word.relation, tree.words[word.head].key if word.head != token else "", around.stop


def _is_transitive_verb(tree: Tree, tokens: range) -> bool:
    return len(tokens) == 1 and _is_predicate(tree, tokens) and bool(tree.dependents(tokens.start, "obj"))


def _is_predicate(tree: Tree, tokens: range) -> bool:
    """Tell whether `tokens` are headed by an active verb whose subject is outside them."""
    head = tree.head_of(tokens)
    subjects = [subject for subject in tree.dependents(head, "nsubj") if subject not in tokens]
    return tree.words[head].pos == "VERB" and bool(subjects) and not tree.dependents(head, "aux:pass", "cop")


def _overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def _is_inside(inner: range, outer: range) -> bool:
    return inner != outer and outer.start <= inner.start and inner.stop <= outer.stop
