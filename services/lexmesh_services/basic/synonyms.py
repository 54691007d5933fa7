"""The synonyms service."""

from collections import defaultdict
from collections.abc import Collection

from lexmesh_core import limits
from lexmesh_core.lookups import Query
from lexmesh_core.progress import printable, say
from lexmesh_dbs.importers import why_outdated
from lexmesh_dbs.lexicon import WordSense
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, LookupResponse
from lexmesh_services.basic.kinds import KindGraph
from lexmesh_services.basic.lookup import Lookup, as_named
from lexmesh_services.basic.sources import Sources
from lexmesh_services.service import ServiceConfig


class Synonyms(Lookup):
    """Looks up the synonyms, hypernyms, hyponyms and derivations of a word."""

    name = "synonyms"
    sense_relations = as_named(
        *(Relation.SYNONYM, Relation.SIMILAR, Relation.HYPERNYM, Relation.DERIVATION, Relation.HYPONYM),
        *(Relation.MERONYM, Relation.HOLONYM, Relation.ATTRIBUTE, Relation.DOMAIN),
    )

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._tables = self.provider_of("background")
        for warning in filter(None, map(why_outdated, self.local_stores.imported())):
            say(printable(warning))

    def shows(self, sense: WordSense, *, has_links: bool) -> bool:
        return True

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the entries, filtered by `among` in the stores: a word has dozens, and a caller wants few."""
        keys = {fold(term) for term, _ in queries}
        nouns = {fold(term) for term, pos in queries if pos in ("", "NOUN", "PROPN")}
        entries_by_key: defaultdict[str, list[Entry]] = defaultdict(list)
        graph = KindGraph(sources, sources, sources.beside(self._tables, "background"))
        for chain in graph.chains(keys, nouns, among):
            entries_by_key[chain.term].append(chain)
        for key, entries in sources.find(keys, among).items():
            entries_by_key[key] += entries
        return entries_by_key

    def handle(self, request: LookupRequest) -> LookupResponse:
        response = super().handle(request)
        if request.usages:
            from lexmesh_services.basic.disambiguation import disambiguate  # NumPy is slow to import.

            limits.check_count(len(request.usages), "usages", limits.TERMS_PER_CALL)
            for usage in request.usages:
                limits.check_string(usage.sentence, "sentence", limits.TEXT_CHARACTERS)
                limits.check_string(usage.term, "term", limits.TERM_CHARACTERS)
            response.readings.extend(disambiguate(self._pack, request.usages))
        return response
