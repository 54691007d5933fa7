"""The synonyms service."""

from collections import defaultdict
from collections.abc import Collection

from lexmesh_core.lookups import Query
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry
from lexmesh_dbs.store_set import StoreSet
from lexmesh_services.basic.kinds import KindGraph
from lexmesh_services.basic.lookup import Lookup
from lexmesh_services.basic.sources import Sources
from lexmesh_services.service import ServiceConfig


class Synonyms(Lookup):
    """Looks up the synonyms, hypernyms, hyponyms and derivations of a word."""

    name = "synonyms"

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._tables = config.federate(StoreSet(load_pack(config.language), "background"))

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the entries, filtered by `among` in the stores: a word has dozens, and a caller wants few."""
        keys = {fold(term) for term, _ in queries}
        nouns = {fold(term) for term, pos in queries if pos in ("", "NOUN", "PROPN")}
        entries_by_key: defaultdict[str, list[Entry]] = defaultdict(list)
        graph = KindGraph(sources, sources, Sources(self._tables, "background", sources.without))
        for chain in graph.chains(keys, nouns, among):
            entries_by_key[chain.term].append(chain)
        for key, entries in sources.find(keys, among).items():
            entries_by_key[key] += entries
        return entries_by_key
