"""The synonyms service."""

from collections.abc import Collection

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry
from lexmesh_services.basic.lookup import Lookup, find_in


class Synonyms(Lookup):
    """Looks up the synonyms, hypernyms, hyponyms and derivations of a word."""

    name = "synonyms"

    def find_for_queries(self, queries: list[tuple[str, str]], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the entries, filtered by `among` in the stores: a word has dozens, and a caller wants few."""
        return find_in(self.provider.stores(), self.name, {fold(term) for term, _ in queries}, among)
