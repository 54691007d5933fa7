"""The base class of the lookup services, which answer batches of terms from a set of stores."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from lexmesh_core import limits
from lexmesh_core.lookups import ImportChoice, Query
from lexmesh_dbs.acronyms import is_written_as
from lexmesh_dbs.builders import BUILT_IN, LEXICON_OF, resource_spec
from lexmesh_dbs.lexicon import WordSense
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry, Relation, Store
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_protos.v1.lookup_pb2 import Fact, Facts, LookupRequest, LookupResponse
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.basic.dictionary import add_sense, dictionary_of
from lexmesh_services.basic.kinds import STORED_ONLY, Chain
from lexmesh_services.basic.mentions import find_mentions
from lexmesh_services.basic.sources import Credits, Sources, in_force, withdrawal_of
from lexmesh_services.service import Service, ServiceConfig

# Taggers call any capitalised noun a proper noun, so "Minister" must find what "minister" does.
_ALSO_TAGGED = {"PROPN": "NOUN"}


def as_named(*relations: str, **renamed: str) -> Mapping[str, str]:
    """Return the `sense_relations` of a service that gives those `renamed` first, and `relations` under their names."""
    return renamed | {relation: relation for relation in relations}


class Lookup(Service):
    """A lookup service. A subclass gives its `name`, and overrides `find` or `select` if it must."""

    name: ClassVar[str]
    # The lexicon's relations that it gives by sense, in their order, each with the name that it has here.
    sense_relations: ClassVar[Mapping[str, str]] = {}
    senses_replace_wordnet: ClassVar[bool] = True  # False if the wordnet's store has facts that its senses lack.
    is_of_names: ClassVar[bool] = False  # A name may lose any of its marks.

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._pack = load_pack(config.language)
        self._dictionary = dictionary_of(self._pack)
        self.local_stores = StoreSet(self._pack, self.name, config.with_private)
        self.provider: StoreProvider = config.federate(self.local_stores)
        self._built_in = {
            store.resource.title for store in self.local_stores.built_in if store.resource.name in BUILT_IN
        }

    def provider_of(self, service: str) -> StoreProvider:
        """Open the stores of another lookup service."""
        return self.config.federate(StoreSet(self._pack, service, self.config.with_private))

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> Mapping[str, list[Entry]]:
        """Return the entries for `queries` by folded term. Those whose value is not `among` the wanted may be there."""
        return sources.find({fold(term) for term, _ in queries})

    def find_for_display(self, sources: Sources, queries: list[Query]) -> Mapping[str, list[Entry]]:
        """Return what `find` does, and any entries that only a person would want."""
        return self.find(sources, queries, ())

    def lemmas(self, queries: Collection[Query]) -> Mapping[Query, Sequence[Query]]:
        """Return the terms under which a person's queries are looked up."""
        return self._dictionary.lemmas(queries)

    def for_display(self, term: str, entries: list[Entry]) -> list[Entry]:
        """Return the entries found for the `term` that a person typed, as that person should see them."""
        return entries

    def is_imported(self, entry: Entry) -> bool:
        """Tell whether `entry` rests on anything but the resources that come with lexmesh."""
        return entry.source not in self._built_in

    def select(self, term: str, pos: str, entries: list[Entry]) -> list[Entry]:
        """Return the entries that answer one query."""
        tags = ("", pos, _ALSO_TAGGED.get(pos))
        return [entry for entry in entries if entry.pos in tags] if pos not in ("", "X") else entries

    def shows(self, sense: WordSense, *, has_links: bool) -> bool:
        """Tell whether `sense` is a part of this service's answer."""
        return has_links

    def handle(self, request: LookupRequest) -> LookupResponse:
        limits.check_count(len(request.queries), "terms", limits.TERMS_PER_CALL)
        for query in request.queries:
            limits.check_string(query.term or query.sense, "term", limits.TERM_CHARACTERS)
        limits.check_count(sum(len(passage.forms) for passage in request.passages), "words", limits.WORDS_PER_SCAN)
        credits = Credits() if request.by_sense else None
        sources = Sources(self.provider, self.name, ImportChoice.of(request), credits)
        response = LookupResponse(mentions=find_mentions(sources, request.passages))
        if request.with_imports:
            response.imports.extend(store.name for store in sources.imported)
        if credits:
            self._add_senses(request, sources, credits, response)
        elif request.queries:
            self._add_facts(request, sources, response)
        return response

    def _add_facts(self, request: LookupRequest, sources: Sources, response: LookupResponse) -> None:
        """Answer as verdicts need it: with the scored links of each term as it is given."""
        queries, among = [(query.term, query.pos) for query in request.queries], set(map(fold, request.among))
        entries_by_key = self.find(sources, queries, among)
        for term, pos in queries:
            result, stored = response.results.add(), entries_by_key.get(fold(term), [])
            entries = self.in_force_for(sources, term, pos, stored)
            for entry in _best_first([entry for entry in entries if fold(entry.value) in among] if among else entries):
                if entry.relation != Relation.RELATED:
                    self._add_fact(result, term, entry)
            if sources.imported:
                result.withdrawn.extend(_withdrawn(term, stored, entries))

    def _add_senses(self, request: LookupRequest, sources: Sources, credits: Credits, response: LookupResponse) -> None:
        """Answer as a dictionary does."""
        dictionary, queries = self._dictionary, {(query.term, query.pos) for query in request.queries if query.term}
        lemmas = self.lemmas(queries)
        senses, by_id, title = {}, {}, ""
        if self.sense_relations and dictionary.lexicon:
            senses, title = dictionary.senses(lemmas), dictionary.lexicon.resource.title
            by_id = dictionary.senses_by_id([query.sense for query in request.queries if query.sense])
            if self.senses_replace_wordnet:
                sources.stores = [*sources.imported, *(s for s in sources.built_in if s.name not in LEXICON_OF)]
        entries_by_key = self.find_for_display(sources, [lemma for each in lemmas.values() for lemma in each])

        for query in request.queries:
            result, asked = response.results.add(), (query.term, query.pos)
            for sense in by_id.get(query.sense) or senses.get(asked, []):
                message = add_sense(result, sense, self.sense_relations, entries_by_key.get(fold(sense.lemma), ()))
                message.source = title
                if not self.shows(sense, has_links=bool(message.links)):
                    del result.senses[-1]
            for lemma, pos in lemmas.get(asked, ()):
                stored = entries_by_key.get(fold(lemma), [])
                entries = self.for_display(query.term, self.in_force_for(sources, lemma, pos, stored))
                for entry in _best_first(entries):
                    self._add_fact(result, lemma, entry).imports.extend(credits.of(entry))

    def in_force_for(self, sources: Sources, term: str, pos: str, stored: list[Entry]) -> list[Entry]:
        """Return those of the `stored` entries of a key that are facts about the query, and are not withdrawn."""
        if not self.is_of_names and (self._pack.letters or not term.isascii()):
            stored = [entry for entry in stored if entry.is_spelt(term, self._pack.letters)]
        if sources.imported:
            stored = [entry for entry in in_force(stored) if _is_about(entry, term) and not _broken_by(entry)]
        return self.select(term, pos, stored)

    def _add_fact(self, result: Facts, term: str, entry: Entry) -> Fact:
        return result.facts.add(
            term=term,
            relation=entry.relation,
            value=entry.value,
            score=entry.score,
            source=entry.source,
            pattern=entry.pattern,
            rewrite=entry.rewrite,
            imported=self.is_imported(entry),
            via=entry.via if isinstance(entry, Chain) else None,
        )

    def lexicon(self) -> ResourceDescription | None:
        lexicon = self._dictionary.lexicon if self.sense_relations else None
        return describe_store(lexicon, self.name, imported=False) if lexicon else None

    def note(self) -> str:
        pack = self._pack
        if self.local_stores.built_in or not self.local_stores.imported():
            lack = f"No data for {pack.name}. Add some with `lexmesh resources import`."
            return pack.notes.get(self.name, "" if self.local_stores.built_in else lack)
        return f"No data for {pack.name} but what was imported."

    def resources(self) -> list[ResourceDescription]:
        return [
            *(describe_store(store, self.name, imported=True) for store in self.local_stores.imported()),
            *(describe_store(store, self.name, imported=False) for store in self.local_stores.built_in),
        ]


def describe_store(store: Store, service: str, *, imported: bool) -> ResourceDescription:
    """Return the description of `store` that a node reports for `service`."""
    resource = store.resource
    return ResourceDescription(
        name=resource.name,
        version=resource.version,
        licence=resource.licence,
        size_bytes=store.size_bytes,
        entries=store.counts.get(service, 0),
        serial=resource.created if imported else resource_spec(resource.name).revision,
        imported=imported,
        id=store.id if imported else "",
        description=store.about.description if imported else resource_spec(resource.name).description,
    )


def _is_about(entry: Entry, term: str) -> bool:
    """Tell whether `entry` is a fact about `term` as it is written. A terminology's "ALL" is not the word "all"."""
    return is_written_as(entry.spelling, term) if isinstance(entry, Chain) else entry.relation not in STORED_ONLY


def _broken_by(entry: Entry) -> Entry | None:
    return entry.withdrawal if isinstance(entry, Chain) else None


def _withdrawn(term: str, stored: Sequence[Entry], holding: Iterable[Entry]) -> Iterator[Fact]:
    """Yield the links of `term` that are withdrawn and that nothing else gives, each citing what withdrew it."""
    zeros, seen = [entry for entry in stored if not entry.score], {fold(entry.value) for entry in holding}
    for entry in stored if zeros or any(map(_broken_by, stored)) else ():
        zero = _broken_by(entry) or withdrawal_of(zeros, entry.relation, entry.value, entry.pattern)
        if zero and entry.score and _is_about(entry, term) and fold(entry.value) not in seen:
            seen.add(fold(entry.value))
            yield Fact(term=term, relation=entry.relation, value=entry.value, source=zero.source, imported=True)


def _best_first(entries: list[Entry]) -> Iterable[Entry]:
    """Sort by score and keep each link once. Of equals the first stays, so imports outrank built-in data."""
    if len(entries) < 2:
        return entries
    best: dict[tuple[str, ...], Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.score):
        best.setdefault((entry.relation, fold(entry.value), entry.pattern, entry.rewrite), entry)
    return best.values()
