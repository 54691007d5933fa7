"""The client's side of the lookup services: terms in, senses out."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lexmesh.results import DIGITS, Link, Sense
from lexmesh.settings import Settings
from lexmesh_core import contracts, limits
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import lookup_pb2 as pb

TERMS_PER_CALL = 500  # A common word has a hundred senses and thousands of links, and a reply must fit in a message.
TRANSLATIONS = "translations"

# Each service answers to its own name, and two of them to a shorter one.
LOOKUP_KINDS = {
    "lemma": contracts.LEMMATIZER,
    "acronym": contracts.ACRONYMS,
    **{contract.name: contract for contract in contracts.LOOKUPS},
    TRANSLATIONS: contracts.SYNONYMS,
}
_RELATIONS = {
    "lemmatizer": "lemma",
    "synonyms": "synonym similar hypernym derivation hyponym meronym holonym attribute domain related",
    "antonyms": "antonym",
    "paraphrases": "synonym entails entailed_by similar",
    "acronyms": "stands_for abbreviated_as",
    "background": "is in hypernym holonym",
    "verbnet": "class",
}
_WORDNET_TAGS = {"N": "NOUN", "V": "VERB", "A": "ADJ", "S": "ADJ", "R": "ADV", "ADJECTIVE": "ADJ", "ADVERB": "ADV"}
_PENN_TAGS = {
    "NOUN": "NN NNS",
    "PROPN": "NNP NNPS",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "ADJ": "JJ JJR JJS AFX",
    "ADV": "RB RBR RBS WRB",
    "ADP": "IN RP",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "EX PRP PRP$ WP WP$",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP",
    "SYM": "# $",
    "X": "ADD FW LS XX",
}
_OTHER_TAG_SETS = _WORDNET_TAGS | {penn: tag for tag, listed in _PENN_TAGS.items() for penn in listed.split()}
_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_OTHER_TAGS = ("ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "PUNCT", "SCONJ", "SYM", "X")

Term = str | tuple[str, str]  # Perhaps with its own part of speech.


def tag_of(pos: str, known: Sequence[str] = (*_CONTENT_TAGS, *_OTHER_TAGS)) -> str:
    """Return the Universal Dependencies tag for `pos`, which may be WordNet's or Penn's, if it is `known`."""
    tag = _OTHER_TAG_SETS.get(pos.strip().upper(), pos.strip().upper())
    if tag and tag not in known:
        raise InputError(f"{pos!r} is no part of speech to look up. Give NOUN, VERB, ADJ or ADV, or n, v, a or r.")
    return tag


@dataclass(frozen=True)
class Question:
    """What to look up, and which part of the answer is wanted."""

    kind: str
    pos: str = ""
    relation: str = ""
    sense: str = ""
    to: str = ""  # The language of translations.

    def __post_init__(self) -> None:
        if self.kind not in LOOKUP_KINDS:
            raise InputError(f"There is no lookup called {self.kind!r}. The lookups are: {', '.join(LOOKUP_KINDS)}.")
        tag_of(self.pos, _CONTENT_TAGS)  # A tagged list may hold any tag, but as a filter the others find nothing.
        if (self.kind == TRANSLATIONS) != bool(self.to):
            raise InputError("Only translations take a second language, and they need it. Pass it as in --to ro.")
        if self.to:
            limits.check_language(self.to, "to --to")
        spelt, known = self.relation.lower().replace("-", "_").replace(" ", "_"), self.relations
        object.__setattr__(self, "relation", spelt if spelt in known else spelt.removesuffix("s"))
        if spelt and self.relation not in known:
            raise InputError(f"The lookup {self.kind} has no relation {spelt!r}. It has: {', '.join(known)}.")

    @property
    def relations(self) -> list[str]:
        """Those that this kind of lookup gives."""
        return [Relation.TRANSLATION] if self.to else _RELATIONS[LOOKUP_KINDS[self.kind].name].split()


class LookupClient:
    """Looks terms up through `mesh`, a batch at a time."""

    def __init__(self, mesh: contracts.Caller, settings: Settings) -> None:
        self._mesh, self._settings = mesh, settings
        self._degraded: set[str] = set()

    def senses(self, question: Question, terms: Iterable[Term]) -> Iterator[list[Sense]]:
        """Yield the senses of each term: what imports say, the wordnet's by frequency, and then the rest."""
        queries = (_query(term, question.pos) for term in terms)
        while batch := list(itertools.islice(queries, TERMS_PER_CALL)):
            results = self._ask(LOOKUP_KINDS[question.kind], self._settings.lang, batch)
            answers = self._translated(results, question.to) if question.to else map(read_senses, results)
            yield from (_chosen(senses, question) for senses in answers)

    def _ask(self, service: contracts.LookupContract, language: str, queries: list[pb.Query]) -> Sequence[pb.Facts]:
        settings = self._settings
        request = pb.LookupRequest(
            language=language, queries=queries, by_sense=True, allow_degraded=settings.allow_degraded
        )
        if language == settings.lang:  # Imports belong to one language, and give no translations.
            request.only_imports[:], request.without[:] = settings.only_imports or (), settings.without_imports
        response = self._mesh.call(service, request)
        if lost := set(response.degraded) - self._degraded:
            say(f"Answered without {', '.join(map(repr, sorted(lost)))}, which cannot be reached")
            self._degraded |= lost
        return response.results

    def _translated(self, results: Sequence[pb.Facts], language: str) -> Iterator[list[Sense]]:
        """Yield the senses of each result that `language` has words for, with those words."""
        ids = sorted({sense.id for result in results for sense in result.senses})
        words: dict[str, tuple[list[str], str]] = {}  # With their source.
        for start in range(0, max(len(ids), 1), limits.TERMS_PER_CALL // 2):  # With no id, it checks the language.
            queries = [pb.Query(sense=id) for id in ids[start : start + limits.TERMS_PER_CALL // 2]]
            for result in self._ask(contracts.SYNONYMS, language, queries):
                words |= {sense.id: (list(sense.links[0].values), sense.source) for sense in result.senses}
        for result in results:
            known = [sense for sense in result.senses if sense.id in words]
            links = (Link(Relation.TRANSLATION, words[s.id][0], s.score, words[s.id][1]) for s in known)
            yield [_sense(sense, [link]) for sense, link in zip(known, links, strict=True)]


def read_senses(result: pb.Facts) -> list[Sense]:
    """Return the answer for one term. Facts that belong to no sense are grouped, the imported ones first."""
    senses = []
    for sense in result.senses:
        score, source = sense.score, sense.source
        senses.append(_sense(sense, [Link(link.relation, link.values[:], score, source) for link in sense.links]))
    if not result.facts:
        return senses
    imported, built_in = ([fact for fact in result.facts if fact.imported is value] for value in (True, False))
    return [*_grouped(imported), *senses, *_grouped(built_in)]


def _query(term: Term, pos: str) -> pb.Query:
    text, own_pos = (term, "") if isinstance(term, str) else term
    limits.check_string(text, "term", limits.TERM_CHARACTERS)
    return pb.Query(term=text, pos=tag_of(own_pos or pos))


def _sense(sense: pb.Sense, links: list[Link]) -> Sense:
    return Sense(sense.lemma, links, sense.id, sense.pos, sense.gloss, sense.example)


def _grouped(facts: list[pb.Fact]) -> Iterator[Sense]:
    """Yield a group for each lemma. Its synonyms come first, and otherwise the best scored."""
    for term, group in itertools.groupby(facts, lambda fact: fact.term):
        links: list[Link] = []
        for fact in sorted(group, key=lambda fact: fact.relation != Relation.SYNONYM):
            details = (fact.source, fact.imports[:], fact.pattern, fact.rewrite, fact.via[:])
            link = Link(fact.relation, [], round(fact.score, DIGITS), *details)
            if not links or dataclasses.replace(links[-1], values=[]) != link:
                links.append(link)
            links[-1].values.append(fact.value)
        yield Sense(term, links)


def _chosen(senses: list[Sense], question: Question) -> list[Sense]:
    if question.sense:
        senses = [sense for sense in senses if sense.id == question.sense]
    if question.relation:
        for sense in senses:
            sense.links = [link for link in sense.links if link.relation == question.relation]
        senses = [sense for sense in senses if sense.links]
    return senses
