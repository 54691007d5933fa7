"""The synonyms service."""

from collections.abc import Collection

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry
from lexmesh_services.basic.lookup import Lookup, find_in


class Synonyms(Lookup):
    name = "synonyms"

    def gather(self, queries: list[tuple[str, str]], among: Collection[str]) -> dict[str, list[Entry]]:
        """A word has dozens of links and a caller wants one or two, so the rest are never read out."""
        return find_in(self.shelf.stores(), self.name, {fold(term) for term, _ in queries}, among)
