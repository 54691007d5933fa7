"""Expanding the terms of hypotheses with what the lookup services know (Iftene, section 3.2).

A hypothesis's "dog" has thousands of hyponyms and its "Romania" thousands of towns, while a
text's "beagle" and "Iași" have a few hypernyms and containers. So links that run from the text
to the hypothesis are looked up from the text's side, and kept as inverse expansions.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lexmesh_core.contracts import ACRONYMS, ANTONYMS, BACKGROUND, PARAPHRASES, SYNONYMS, LookupContract
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.acronyms import is_acronym, is_caseless
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_INDEFINITE
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.nlp.paths import PATH_RULES, apply_rule, is_directed, may_apply
from lexmesh_services.nlp.terms import Term, TermIndex, terms, verb_phrases
from lexmesh_services.nlp.tree import Tree, only

MIN_LINK_SCORE = 0.5  # Below it, a name or the opposite of a word more often means something else.
MIN_PLACE_SHARE = 0.75  # Of the people of all places of a name. Half of the Cambridges are in America.
MAX_PLACES_TRIED = 50  # For one path rule.
DEFINED_HERE = "the text's own definition"

_UPWARD = {Relation.HYPERNYM, Relation.ENTAILS, Relation.IN}
_OTHER_NAMES = {Relation.IS, Relation.STANDS_FOR}
NAMING = {*_OTHER_NAMES, Relation.ABBREVIATED_AS, Relation.SYNONYM}


def _is_nominal(term: Term) -> bool:
    return term.is_name or term.pos in ("NOUN", "PROPN", "")


# Which terms each service is asked about.
_HYPOTHESIS_TERM_FILTERS: dict[LookupContract, Callable[[Term], bool]] = {
    ACRONYMS: _is_nominal,
    BACKGROUND: lambda term: _is_nominal(term) and not term.is_fragment,
    SYNONYMS: lambda term: True,
    PARAPHRASES: lambda term: True,
    ANTONYMS: lambda term: bool(term.pos) and not term.is_name,
}
_TEXT_TERM_FILTERS: dict[LookupContract, Callable[[Term], bool]] = {
    BACKGROUND: lambda term: _is_nominal(term) and not term.is_fragment,
    SYNONYMS: lambda term: True,
    PARAPHRASES: lambda term: term.pos in ("VERB", "NOUN", "PROPN", "ADJ"),
}


class _Alias(NamedTuple):
    """A term of the hypothesis under some name, with the fact that gives it that name if one does."""

    term: Term
    fact: Fact | None = None


@dataclass
class ExpansionJob:
    """One hypothesis, and the text that its expansions must lead to, if there is one."""

    hypothesis: Tree
    text: Tree | None
    mentions: Sequence[Term] = ()  # Those of the hypothesis.
    text_mentions: Sequence[Term] = ()
    expansions: list[Expansion] = field(default_factory=list)
    withdrawn: list[Expansion] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.terms = _with_mentions(terms(self.hypothesis), self.mentions)
        self.text_terms = _with_mentions(terms(self.text), self.text_mentions) if self.text else []
        self.index = TermIndex(self.text, self.text_terms) if self.text else None
        self.aliases: defaultdict[str, list[_Alias]] = defaultdict(list)
        for term in self.terms:
            self.aliases[fold(term.text)].append(_Alias(term))
        hypothesis_definitions = self.hypothesis.definitions
        self.definitions = dict((*(self.text.definitions if self.text else ()), *hypothesis_definitions))
        self._meanings = {fold(acronym): fold(meaning) for acronym, meaning in self.definitions.items()}

    def likeliest_places(self, term: str) -> list[range]:
        """Return the places of `term` in the one sentence that has it and the most words of the hypothesis."""
        places = self.index.places(fold(term)) if self.index else {}
        return places[max(places, key=self._shared_words.__getitem__)][:MAX_PLACES_TRIED] if places else []

    @cached_property
    def _shared_words(self) -> list[int]:
        """For each sentence of the text, how many words of the hypothesis it has."""
        assert self.text
        words, wanted = self.text.words, {self.hypothesis.words[node].key for node in self.hypothesis.nodes}
        return [len(wanted.intersection(words[token].key for token in sentence)) for sentence in self.text.sentences]

    def add(self, tokens: range, fact: Fact, service: LookupContract, *, inverse: bool = False) -> None:
        """Record that `fact`, which `service` gave, expands these `tokens` of the hypothesis.

        Where the pair defines an acronym, no resource has a say about it.
        """
        if fact.source != DEFINED_HERE and not self._agrees_with_definitions(fact):
            return
        self.expansions.append(
            Expansion(start=tokens.start, end=tokens.stop, fact=fact, inverse=inverse, service=service.name)
        )

    def _agrees_with_definitions(self, fact: Fact) -> bool:
        sides = ((fact.term, fact.value), (fact.value, fact.term))
        is_naming = fact.relation in NAMING
        meanings = ((self._meanings.get(fold(short)), long) for short, long in sides if is_acronym(short))
        return all(meaning is None or (is_naming and meaning == fold(long)) for meaning, long in meanings)


def ends_of(link: Expansion) -> tuple[str, str]:
    """Return the text's term of a link, and the hypothesis's."""
    return (link.fact.term, link.fact.value) if link.inverse else (link.fact.value, link.fact.term)


def _with_mentions(parsed: list[Term], mentions: Sequence[Term]) -> list[Term]:
    """Return the terms that the parse gives, and those of `mentions` that it misses."""

    def identity(term: Term) -> tuple[str, range]:
        return term.text if is_acronym(term.text) else fold(term.text), term.tokens

    known = set(map(identity, parsed)) if mentions else set()
    return [*parsed, *dict.fromkeys(term for term in mentions if identity(term) not in known)]


def expand(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Fill in every job's expansions, with a fixed number of calls for them all."""
    for job in jobs:
        _expand_definitions(job)
    in_texts = {fold(term.text) for job in jobs for term in job.text_terms}
    for service, is_wanted in _HYPOTHESIS_TERM_FILTERS.items():
        terms_by_job = [[*filter(is_wanted, job.terms), *_extra_terms(service, job.hypothesis)] for job in jobs]
        among = in_texts if service is SYNONYMS and all(job.text for job in jobs) else None
        facts_by_query = lookups.ask(service, (term.query for job_terms in terms_by_job for term in job_terms), among)
        for job, job_terms in zip(jobs, terms_by_job, strict=True):
            for term in dict.fromkeys(job_terms):
                for fact in facts_by_query.get(term.query, ()):
                    _expand_forward(job, term, fact, service)

    in_hypotheses = {key for job in jobs for key in job.aliases}
    for service, is_wanted in _TEXT_TERM_FILTERS.items():
        terms_by_job = [
            list({(term.query, term.is_mention): term for term in job.text_terms if is_wanted(term)}.values())
            for job in jobs
        ]
        facts_by_query = lookups.ask(
            service, (term.query for job_terms in terms_by_job for term in job_terms), in_hypotheses
        )
        values = {query: [(fold(fact.value), fact) for fact in facts] for query, facts in facts_by_query.items()}
        for job, job_terms in zip(jobs, terms_by_job, strict=True):
            for term in job_terms:
                for value, fact in values.get(term.query, ()):
                    for alias in job.aliases.get(value, ()):
                        _expand_inverse(job, term, fact, alias, service)
    for job in jobs if lookups.is_without(PATH_RULES) else ():
        job.expansions = [expansion for expansion in job.expansions if not expansion.fact.pattern]
    for job in jobs if lookups.withdrawn else ():
        job.withdrawn = list(_withdrawn_links(job, lookups.withdrawn.values()))


def _withdrawn_links(job: ExpansionJob, facts: Iterable[Fact]) -> Iterator[Expansion]:
    """Yield those withdrawn `facts` that would have linked a term of the hypothesis to one of the text."""
    for fact in facts if job.index else ():
        for inverse, claimed, stated in ((True, fact.value, fact.term), (False, fact.term, fact.value)):
            if job.index and job.index.places(fold(stated)):
                for term, _ in job.aliases.get(fold(claimed), ()):
                    yield Expansion(start=term.tokens.start, end=term.tokens.stop, fact=fact, inverse=inverse)


def _extra_terms(service: LookupContract, tree: Tree) -> Iterator[Term]:
    if service in (PARAPHRASES, SYNONYMS):
        yield from verb_phrases(tree)
    elif service is ANTONYMS:
        yield from (Term(word.lemma, "ADP", only(token)) for token, word in enumerate(tree.words) if word.pos == "ADP")


def _expand_definitions(job: ExpansionJob) -> None:
    if not job.definitions:
        return
    index = TermIndex(job.hypothesis, job.terms)
    for acronym, meaning in job.definitions.items():
        for term, relation, value in (
            (acronym, Relation.STANDS_FOR, meaning),
            (meaning, Relation.ABBREVIATED_AS, acronym),
        ):
            fact = Fact(term=term, relation=relation, value=value, score=1, source=DEFINED_HERE)
            for spans in index.places(fold(term)).values():
                for tokens in spans:
                    _expand_forward(job, Term(term, "", tokens, True), fact, ACRONYMS)


def _expand_forward(job: ExpansionJob, term: Term, fact: Fact, service: LookupContract) -> None:
    value = fold(fact.value)
    if term.is_mention and not fact.imported:
        return
    if service in (ACRONYMS, BACKGROUND):
        if not _applies_to_name(job, term, fact):
            return
        if fact.relation in _OTHER_NAMES and not (_may_be_demonym(fact) and _is_counted(job.hypothesis, term.tokens)):
            job.aliases[value].append(_Alias(term, fact))
    if job.text is None or job.index is None:
        job.add(term.tokens, fact, service)
    elif service is ANTONYMS and fact.score < MIN_LINK_SCORE:
        return
    elif term.pos == "ADP":
        if any(edge.role == value for edge in job.text.edges):
            job.add(term.tokens, fact, service)
    elif (places := job.index.places(value)) and fact.relation != Relation.HYPONYM:
        spans = [span for spans in places.values() for span in spans][:MAX_PLACES_TRIED]
        if fact.pattern:
            fits = _rule_fits(job, fact, term, value)
        elif fact.relation == Relation.ABBREVIATED_AS or (service is BACKGROUND and is_acronym(fact.value)):
            # Tonga is TON, and no "ton".
            fits = any(is_acronym(job.text.quote(span)) or job.text.quote(span) == fact.value for span in spans)
            fits |= is_caseless(fact.value)
        else:
            fits = True
        if _may_be_demonym(fact):
            fits &= _is_counted(job.hypothesis, term.tokens) in (_is_counted(job.text, span) for span in spans)
        if fits:
            job.add(term.tokens, fact, service)


def _may_be_demonym(fact: Fact) -> bool:
    is_of_names = fact.relation == Relation.DERIVATION and fact.term.istitle() and fact.value.istitle()
    return (fact.relation == Relation.IS or is_of_names) and not fact.imported


def _is_counted(tree: Tree, tokens: range) -> bool:
    """Tell whether a name stands for one or some of many. "Tongan" is "of Tonga", but "a Tongan" is no country."""
    word = tree.words[head := tree.head_of(tokens)]
    is_inflected_plural = len(tokens) == 1 and word.plural and word.key != fold(word.form)
    return is_inflected_plural or tree.has_cue(head, CUE_INDEFINITE)


def _rule_fits(job: ExpansionJob, rule: Fact, term: Term, key: str) -> bool:
    """Tell whether `rule` links the hypothesis's `term` to one of the places of `key` in the text."""
    if not job.text or not job.index or not may_apply(rule, job.hypothesis, term.tokens.start):
        return False
    spans = itertools.islice(itertools.chain.from_iterable(job.index.places(key).values()), MAX_PLACES_TRIED)
    return any(apply_rule(rule, job.hypothesis, term.tokens.start, job.text, span.start) for span in spans)


def _expand_inverse(job: ExpansionJob, term: Term, fact: Fact, alias: _Alias, service: LookupContract) -> None:
    """Add an inverse expansion for a fact about the text's `term`, unless a forward lookup can have found it."""
    if service is BACKGROUND and not _applies_to_name(job, term, fact):
        return
    if (term.is_mention or alias.term.is_mention) and not (alias.fact or fact).imported:
        return
    if fact.pattern:
        if is_directed(fact) and alias.fact is None and _rule_fits(job, fact, alias.term, fold(fact.term)):
            job.add(alias.term.tokens, fact, service, inverse=True)
    elif service is PARAPHRASES and term.pos != "VERB":
        return
    elif alias.fact is None:
        if fact.relation in _UPWARD or (
            len(term.tokens) > 1 and fact.relation in (Relation.SYNONYM, Relation.HAS_WORD)
        ):
            job.add(alias.term.tokens, fact, service, inverse=True)
    elif _may_be_demonym(fact) and job.text and _is_counted(job.text, term.tokens):
        return
    elif service is BACKGROUND and fold(term.text) != fold(alias.term.text):
        # Chicago is in the United States, for which the hypothesis's "US" stands.
        joined = Fact(
            term=fact.term, relation=fact.relation, value=alias.term.text, score=fact.score * alias.fact.score
        )
        joined.source = " + ".join(dict.fromkeys((fact.source, alias.fact.source)))
        if joined.score >= MIN_LINK_SCORE:
            job.add(alias.term.tokens, joined, service, inverse=True)


def _applies_to_name(job: ExpansionJob, term: Term, fact: Fact) -> bool:
    """Tell whether `fact` is sure enough, and applies to `term` as it is written and defined in the pair.

    Lookups ignore case, but "a nice hotel" is not in France and "us" is no country.
    """
    if fact.score < (MIN_PLACE_SHARE if fact.relation == Relation.IN and not fact.imported else MIN_LINK_SCORE):
        return False
    if fact.relation == Relation.STANDS_FOR:
        is_redefined = term.text in job.definitions and fact.source != DEFINED_HERE
        is_pronounced = term.is_name and len(term.text) > 3  # "Nato", but not "Al".
        return (is_acronym(term.text) or is_pronounced or is_caseless(term.text)) and not is_redefined
    if fact.relation == Relation.ABBREVIATED_AS:
        return fold(job.definitions.get(fact.value, term.text)) == fold(term.text)
    if fact.relation == Relation.IS and not fact.imported and _is_named_after(job, term, fact):
        return False
    is_lab_term = fact.imported and (fact.relation == Relation.HYPERNYM or len(term.tokens) > 1)
    return term.is_name or is_lab_term or fact.value.islower()


def _is_named_after(job: ExpansionJob, term: Term, fact: Fact) -> bool:
    """Tell whether `fact` takes a place for something that bears its name: Cambridge for Cambridge University."""
    short, long = sorted((fold(fact.term), fold(fact.value)), key=len)
    if not job.text or not job.index or f" {short} " not in f" {long} " or not (tokens := job.index.first(short)):
        return False
    entities = job.text.entity_at.get(tokens.start), job.hypothesis.entity_at.get(term.tokens.start)
    return [entity and entity.kind for entity in entities] == ["place", "organisation"]
