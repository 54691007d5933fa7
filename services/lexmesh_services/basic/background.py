"""The background knowledge service."""

from collections.abc import Collection

from lexmesh_core.deadlines import check_deadline
from lexmesh_core.lookups import Query
from lexmesh_dbs.lexicon import WordSense
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_services.basic.dictionary import is_name
from lexmesh_services.basic.kinds import KindGraph
from lexmesh_services.basic.lookup import Lookup, as_named
from lexmesh_services.basic.places import add_containers, of_one_article
from lexmesh_services.basic.sources import Sources
from lexmesh_services.service import ServiceConfig


class Background(Lookup):
    """Looks up the other names of an entity, its kinds, and the places that contain it."""

    name = "background"
    is_of_names = True
    sense_relations = as_named(Relation.HYPERNYM, Relation.HOLONYM, synonym=Relation.IS)
    senses_replace_wordnet = False

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._synonyms = self.provider_of("synonyms")
        self._wikipedia = None
        if all(config.wikipedia):
            from lexmesh_dbs.wikipedia.api import WikipediaApi

            self._wikipedia = WikipediaApi(load_pack(config.language), *config.wikipedia)

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the stored entries and their chains. Wikipedia, if configured, is asked about names with none."""
        entries_by_key = sources.find({fold(term) for term, _ in queries})
        if api := self._wikipedia:
            unknown = {term for term, pos in queries if fold(term) not in entries_by_key and api.is_name(term, pos)}
            for entry in api.find(unknown, check_deadline):
                entries_by_key.setdefault(entry.term, []).append(entry)
        if sources.imported or self._wikipedia:
            add_containers(entries_by_key, sources, self.is_imported)
        starts = {
            key
            for key, entries in entries_by_key.items()
            if any(entry.relation in (Relation.HYPERNYM, Relation.IS) and self.is_imported(entry) for entry in entries)
        }
        if starts:
            graph = KindGraph(sources, sources.beside(self._synonyms, "synonyms"), sources)
            for chain in graph.chains(starts, (), among):
                entries_by_key[chain.term].append(chain)
        return entries_by_key

    def for_display(self, term: str, entries: list[Entry]) -> list[Entry]:
        """The plural of an acronym is no place, though a town is called Ngo."""
        return list(filter(self.is_imported, entries)) if self._dictionary.singular_of_acronym(term) else entries

    def shows(self, sense: WordSense, *, has_links: bool) -> bool:
        return is_name(sense)

    def select(self, term: str, pos: str, entries: list[Entry]) -> list[Entry]:
        return of_one_article(term, super().select(term, pos, entries))
