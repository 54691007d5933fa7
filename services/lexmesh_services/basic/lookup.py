"""The base class of the lookup services, which answer batches of terms from a set of stores."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import ClassVar

from lexmesh_core import limits
from lexmesh_dbs.builders import BUILT_IN, resource_spec
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry, EntrySource, Store
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, LookupResponse
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.service import Service, ServiceConfig

# Taggers call any capitalised noun a proper noun, so "Minister" must find what "minister" does.
_ALSO_TAGGED = {"PROPN": "NOUN"}


def find_in(
    stores: Iterable[EntrySource], service: str, keys: Collection[str], among: Collection[str] = ()
) -> dict[str, list[Entry]]:
    """Return the entries of all `stores`, by key."""
    entries_by_key = defaultdict(list)
    for store in stores:
        for entry in store.find(service, keys, among):
            entries_by_key[entry.term].append(entry)
    return dict(entries_by_key)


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

    def find(self, keys: Collection[str]) -> Mapping[str, list[Entry]]:
        """Return all that is known about each folded term."""
        return find_in(self.provider.stores(), self.name, keys)

    def find_for_queries(self, queries: list[tuple[str, str]], among: Collection[str]) -> Mapping[str, list[Entry]]:
        """Return the entries for `queries` by folded term, as `find` does.

        Override it in a service that needs the terms as they were written, or the wanted values `among`.
        """
        return self.find({fold(term) for term, _ in queries})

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
        entries_by_key = self.find_for_queries(queries, among)
        response = LookupResponse()
        for term, pos in queries:
            entries = entries_by_key.get(fold(term), [])
            if among:
                entries = [entry for entry in entries if fold(entry.value) in among]
            facts = response.results.add().facts
            for entry in _best_first(self.select(term, pos, entries)):
                facts.add(
                    term=term,
                    relation=entry.relation,
                    value=entry.value,
                    score=entry.score,
                    source=entry.source,
                    pattern=entry.pattern,
                    rewrite=entry.rewrite,
                    imported=entry.source not in self._built_in,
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


def _best_first(entries: list[Entry]) -> Iterable[Entry]:
    """Sort by score and keep each link once. Of equals the first stays, so imports outrank built-in data."""
    if len(entries) < 2:
        return entries
    best: dict[tuple[str, ...], Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.score):
        best.setdefault((entry.relation, fold(entry.value), entry.pattern, entry.rewrite), entry)
    return best.values()
