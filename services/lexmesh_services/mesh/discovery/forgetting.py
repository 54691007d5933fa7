"""Giving up lost servers and resources, so that calls go on without them."""

from contextlib import closing, suppress

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_services.mesh.discovery.holdings import holding_key, offered_by
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.saved_view import load_view
from lexmesh_services.mesh.security import admin
from lexmesh_services.mesh.security.membership import Membership


def forget(peers: Peers, what: str) -> list[Holding]:
    """Give up what is lost under an address, a member's name, or an import's NAME or MEMBER/NAME.

    Return the holdings that were given up. Only their owner and the admin may, since verdicts change.
    """
    peers.sync()
    membership, servers = peers.membership, peers.known()
    served = {
        holding_key(holding)
        for peer in servers
        if peer.link
        for holding in offered_by(membership.name_of(peer.node.member), peer.node)
    }
    ended = [(peer, membership.name_of(peer.node.member)) for peer in servers if not peer.link]
    unserved = [holding for holding in peers.holdings() if holding_key(holding) not in served]
    nodes = [(peer.node, member) for peer, member in ended if what in (member, *peer.node.addresses)]
    # A server may be known by a host name, and its holdings only by its own addresses.
    of_nodes = {holding_key(holding) for node, member in nodes for holding in offered_by(member, node)}
    holdings = [
        holding
        for holding in unserved
        if what
        in (holding.member, holding.resource.name, f"{holding.member}/{holding.resource.name}", *holding.addresses)
        or holding_key(holding) in of_nodes
    ]
    owners = {member for _, member in nodes} | {holding.member for holding in holdings}
    if not owners:
        lost = [
            *(peer.address for peer, _ in ended if not peer.node.stopped),
            *(f"{holding.member}/{holding.resource.name}" for holding in unserved if holding.resource.imported),
        ]
        raise InputError(
            f"No dead server or lost import is {what!r}. Those are: {', '.join(dict.fromkeys(lost)) or 'none'}."
        )
    if len(owners) > 1 and all(holding.resource.name == what for holding in holdings) and not nodes:
        raise InputError(f"{' and '.join(sorted(owners))} each had a {what!r}. Name one, as in {min(owners)}/{what}.")
    if not membership.is_admin and owners != {membership.me.name}:
        raise InputError(
            f"That belongs to {' and '.join(sorted(owners))}, and giving it up changes everyone's verdicts. "
            f"Ask its owner or the admin, {membership.list.members[0].name}, or pass --allow-degraded to your calls."
        )
    peers.forget([node.id for node, _ in nodes], holdings)
    return holdings


def announce_removal(language: str, name: str) -> None:
    """Tell each mesh that this account gave the import `name` to, even if no server of the account runs.

    A mesh that cannot be reached hears of it from the account's next call.
    """
    for mesh in admin.list_meshes():
        with suppress(LexmeshError):
            membership = Membership.of(mesh)
            given = (membership.me.name, language, name, False)
            if any(
                (holding.member, holding.language, holding.resource.name, holding.withdrawn) == given
                for holding in load_view(membership).holdings
            ):
                with closing(Peers(membership, (), mdns=False)) as peers:
                    peers.sync()
