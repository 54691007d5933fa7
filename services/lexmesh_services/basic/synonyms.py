"""The synonyms service."""

from lexmesh_services.basic.lookup import Lookup


class Synonyms(Lookup):
    name = "synonyms"
