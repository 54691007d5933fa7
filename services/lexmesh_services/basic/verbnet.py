"""The verbnet service."""

from lexmesh_core.errors import InputError
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, LookupResponse
from lexmesh_services.basic.lookup import Lookup


class VerbNet(Lookup):
    name = "verbnet"

    def note(self) -> str:
        return "" if self.shelf.stores() else f"There is no VerbNet for {load_pack(self.config.language).name}."

    def handle(self, request: LookupRequest) -> LookupResponse:
        """An empty answer would pass for verbs that are in no class, and the judge would go on without a word."""
        if lack := self.note():
            raise InputError(f"{lack} The verbnet judge and lookup need one, so pass another --judge or --lang.")
        return super().handle(request)
