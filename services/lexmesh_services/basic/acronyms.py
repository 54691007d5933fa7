"""The acronyms service."""

from collections.abc import Collection

from lexmesh_core.lookups import Query
from lexmesh_services.basic.lookup import Lookup


class Acronyms(Lookup):
    """Looks up what an acronym stands for, and how a name is abbreviated."""

    name = "acronyms"
    is_of_names = True

    def lemmas(self, queries: Collection[Query]) -> dict[Query, list[Query]]:
        """Only the case of its ending shows that an acronym is inflected: "NGOs" is, and "AIDS" is not."""
        singulars = {(term, pos): self._dictionary.singular_of_acronym(term) for term, pos in queries}
        return {query: [(singular, query[1]), query] if singular else [query] for query, singular in singulars.items()}
