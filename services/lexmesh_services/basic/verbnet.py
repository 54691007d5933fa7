"""The verbnet service."""

from lexmesh_core.errors import InputError
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, LookupResponse
from lexmesh_services.basic.lookup import Lookup


class VerbNet(Lookup):
    """Looks up the VerbNet classes and frames of a verb."""

    name = "verbnet"

    def note(self) -> str:
        return "" if self.provider.stores() else f"There is no VerbNet for {load_pack(self.config.language).name}."

    def handle(self, request: LookupRequest) -> LookupResponse:
        """Answer the lookup, or raise `InputError` if the language has no VerbNet.

        An empty answer would pass for verbs that are in no class, and the judge would go on without a warning.
        """
        if note := self.note():
            raise InputError(f"{note} The verbnet judge and lookup need one, so pass another --judge or --lang.")
        return super().handle(request)
