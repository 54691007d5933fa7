"""The background knowledge service."""

from collections.abc import Collection, Sequence

from lexmesh_core.deadlines import check_deadline
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Entry, EntrySource, Relation
from lexmesh_services.basic.lookup import Lookup, find_in
from lexmesh_services.service import ServiceConfig

MAX_STEPS = 4
MIN_SCORE = 0.5  # Below it a name more often means another place, and a chain through it would mislead.

_FOLLOWING = {(Relation.IN, Relation.IN), (Relation.IN, Relation.IS), (Relation.IS, Relation.IN)}


class Background(Lookup):
    """Looks up the other names of an entity, and the places that contain it."""

    name = "background"

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._wikipedia = None
        if all(config.wikipedia):
            from lexmesh_dbs.wikipedia.api import WikipediaApi

            self._wikipedia = WikipediaApi(load_pack(config.language), *config.wikipedia)

    def find_for_queries(self, queries: list[tuple[str, str]], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the stored entries, and ask Wikipedia, if it is configured, about names that have none."""
        entries_by_key = self.find({fold(term) for term, _ in queries})
        if api := self._wikipedia:
            unknown = {term for term, pos in queries if fold(term) not in entries_by_key and api.is_name(term, pos)}
            entries_by_key |= self.find((), api.find(unknown, check_deadline))
        return entries_by_key

    def find(self, keys: Collection[str], fetched: Sequence[Entry] = ()) -> dict[str, list[Entry]]:
        """Return the entries for `keys`, with those that follow from chains of links.

        If a lab says that Velmora is in Portugal, it is also in Europe. Built-in stores hold their own chains, made
        when it was still known which Georgia was meant. So one built-in link never follows another. Chains also
        start from the links `fetched` from Wikipedia.
        """
        imported, built_in = self.provider.imported(), self.provider.built_in
        entries_by_key = find_in([*imported, *built_in], self.name, keys)
        for entry in fetched:
            entries_by_key.setdefault(entry.term, []).append(entry)
        if not imported and not fetched:
            return entries_by_key
        known = {(key, fold(entry.value)) for key, entries in entries_by_key.items() for entry in entries}
        after_import, after_built_in = [*self._links(imported, keys), *fetched], self._links(built_in, keys)
        for _ in range(MAX_STEPS - 1):
            after_import, after_built_in = (
                self._extend([*after_import, *after_built_in], imported, known),
                self._extend(after_import, built_in, known),
            )
            # A container's other names lead further, and are no news themselves: "Alabama in American".
            for chain in (*after_import, *after_built_in):
                if chain.relation == Relation.IN:
                    entries_by_key[chain.term].append(chain)
        return entries_by_key

    def _links(self, stores: Sequence[EntrySource], keys: Collection[str]) -> list[Entry]:
        return [entry for store in stores for entry in store.find(self.name, keys)]

    def _extend(self, chains: list[Entry], stores: Sequence[EntrySource], known: set[tuple[str, str]]) -> list[Entry]:
        """Return `chains` made one link longer, where that reaches something not in `known`."""
        following = find_in(stores, self.name, {fold(chain.value) for chain in chains})
        longer = []
        for chain in chains:
            for link in following.get(fold(chain.value), ()):
                reached = (chain.term, fold(link.value))
                score = round(chain.score * link.score, 2)
                # Two names for a third need not be each other's: that is what makes a name ambiguous.
                follows = (chain.relation, link.relation) in _FOLLOWING
                if follows and score >= MIN_SCORE and reached not in known and reached[1] != chain.term:
                    known.add(reached)
                    source = chain.source if link.source in chain.source else f"{chain.source} + {link.source}"
                    longer.append(link._replace(term=chain.term, score=score, source=source))
        return longer
