"""Checking a caller's choice of imports against the names that a mesh has."""

from collections.abc import Collection

from lexmesh_core.lookups import NO_IMPORT, ImportChoice, names_of_import
from lexmesh_services.mesh.discovery.catalogue import holders
from lexmesh_services.mesh.discovery.peers import Peers


def check_choice(choice: ImportChoice, peers: Peers, own_imports: Collection[str] = ()) -> None:
    """Raise `InputError` if `choice` has a name that is neither the mesh's nor one of the caller's `own_imports`."""
    membership = peers.membership

    def known() -> set[str]:
        held = holders(peers.all(), peers.holdings(), membership)
        return {member.name for member in membership.list.members}.union(
            *(names_of_import(key.name, members) for key, members in held.items()),
            *(names_of_import(name, [membership.me.name]) for name in own_imports),
        )

    if not known() >= {*choice.only, *choice.without} - {NO_IMPORT}:
        peers.sync()  # It may have been imported a moment ago.
        peers.check_reached()
        choice.check(known(), f"of the mesh {membership.mesh}")
