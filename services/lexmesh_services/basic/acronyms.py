"""The acronyms service."""

from lexmesh_services.basic.lookup import Lookup


class Acronyms(Lookup):
    name = "acronyms"
