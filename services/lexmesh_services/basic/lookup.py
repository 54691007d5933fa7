"""The base class of the lookup services, which answer batches of terms from a set of stores."""

from collections.abc import Collection, Iterable, Mapping
from typing import ClassVar

from lexmesh_core import limits
from lexmesh_core.lookups import Query
from lexmesh_dbs.acronyms import is_written_as
from lexmesh_dbs.builders import BUILT_IN, resource_spec
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry, Store
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, LookupResponse
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.basic.kinds import STORED_ONLY, Chain
from lexmesh_services.basic.mentions import find_mentions
from lexmesh_services.basic.sources import Sources, in_force
from lexmesh_services.service import Service, ServiceConfig

# Taggers call any capitalised noun a proper noun, so "Minister" must find what "minister" does.
_ALSO_TAGGED = {"PROPN": "NOUN"}


class Lookup(Service):
    """A lookup service. A subclass gives its `name`, and overrides `find` or `select` if it must."""

    name: ClassVar[str]

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self.local_stores = StoreSet(load_pack(config.language), self.name)
        self.provider: StoreProvider = config.federate(self.local_stores)
        self._built_in = {
            store.resource.title for store in self.local_stores.built_in if store.resource.name in BUILT_IN
        }

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> Mapping[str, list[Entry]]:
        """Return the entries for `queries` by folded term. Those whose value is not `among` the wanted may be there."""
        return sources.find({fold(term) for term, _ in queries})

    def is_imported(self, entry: Entry) -> bool:
        """Tell whether `entry` rests on anything but the resources that come with lexmesh."""
        return entry.source not in self._built_in

    def select(self, term: str, pos: str, entries: list[Entry]) -> list[Entry]:
        """Return the entries that answer one query."""
        tags = ("", pos, _ALSO_TAGGED.get(pos))
        return [entry for entry in entries if entry.pos in tags] if pos else entries

    def handle(self, request: LookupRequest) -> LookupResponse:
        limits.check_count(len(request.queries), "terms", limits.TERMS_PER_CALL)
        queries = [(query.term, query.pos) for query in request.queries]
        for term, _ in queries:
            limits.check_string(term, "term", limits.TERM_CHARACTERS)
        among = set(map(fold, request.among))
        limits.check_count(sum(len(passage.forms) for passage in request.passages), "words", limits.WORDS_PER_SCAN)
        sources = Sources(self.provider, self.name, request.without)
        entries_by_key = self.find(sources, queries, among) if queries else {}
        response = LookupResponse(mentions=find_mentions(sources, request.passages))
        if request.with_imports:
            response.imports.extend(store.name for store in sources.imported)
        for term, pos in queries:
            entries = entries_by_key.get(fold(term), [])
            if sources.imported:
                entries = [entry for entry in in_force(entries) if _is_about(entry, term)]
            entries = self.select(term, pos, entries)
            facts = response.results.add().facts
            for entry in _best_first([entry for entry in entries if fold(entry.value) in among] if among else entries):
                facts.add(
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
        return response

    def note(self) -> str:
        pack = load_pack(self.config.language)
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
    )


def _is_about(entry: Entry, term: str) -> bool:
    """Tell whether `entry` is a fact about `term` as it is written. A terminology's "ALL" is not the word "all"."""
    return is_written_as(entry.spelling, term) if isinstance(entry, Chain) else entry.relation not in STORED_ONLY


def _best_first(entries: list[Entry]) -> Iterable[Entry]:
    """Sort by score and keep each link once. Of equals the first stays, so imports outrank built-in data."""
    if len(entries) < 2:
        return entries
    best: dict[tuple[str, ...], Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.score):
        best.setdefault((entry.relation, fold(entry.value), entry.pattern, entry.rewrite), entry)
    return best.values()
