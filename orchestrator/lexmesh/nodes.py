"""Putting a node together from settings. The mesh's code is imported only by a node that joins one."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from lexmesh.settings import Settings
from lexmesh_core.contracts import AnyContract
from lexmesh_core.errors import InputError
from lexmesh_core.limits import check_language
from lexmesh_services.judges import DEFAULT_JUDGE, uses_model
from lexmesh_services.mesh.addresses import LOOPBACK
from lexmesh_services.runtime.cache import Cache
from lexmesh_services.runtime.node import Node
from lexmesh_services.runtime.registry import CONTRACTS, contract_named

if TYPE_CHECKING:
    from lexmesh_services.mesh.discovery.peers import Peers
    from lexmesh_services.mesh.remote import Remote
    from lexmesh_services.mesh.server import Server


# The settings that act only in the process that runs a service.
_OF_SERVICE = {"device": "neural", "engine": "neural", "llm_url": "entailment", "llm_share": "entailment"}


def check_in_effect(given: Mapping[str, Any], settings: Settings, local: Collection[AnyContract]) -> None:
    """Raise if an option is `given` that would do nothing, as one for a service that runs elsewhere would."""
    for name, service in _OF_SERVICE.items():
        if given.get(name) and contract_named(service) not in local:
            raise InputError(
                f"--{name.replace('_', '-')} is a setting of the {service} service, which this process does not run. "
                f"Pass it to the `lexmesh serve` that runs {service}."
            )
    if given.get("llm_share") and not settings.llm_url:
        raise InputError("--llm-share needs an LLM to send claims to. Pass --llm-url and --llm-model too.")


def embedded_services(settings: Settings) -> list[AnyContract]:
    """Return the services that a client runs itself: with no mesh or peer, all that `use` does not place."""
    return (
        [] if _is_on_mesh(settings) else [contract for name, contract in CONTRACTS.items() if name not in settings.use]
    )


def served_services(settings: Settings, names: Sequence[str]) -> list[AnyContract]:
    """Return the services that a server runs: those named, or else all that its judge may need."""
    left_out = {*settings.use, *(() if uses_model(settings.judge or DEFAULT_JUDGE) else ("neural",))}
    return [
        contract_named(name) for name in dict.fromkeys(names or [name for name in CONTRACTS if name not in left_out])
    ]


def _is_on_mesh(settings: Settings) -> bool:
    return bool(settings.mesh or settings.peer)


def _peers(settings: Settings, *, explore: bool = True) -> "Peers":
    from lexmesh_services.mesh.discovery.peers import Peers
    from lexmesh_services.mesh.security.membership import DEFAULT_MESH, Membership

    membership = Membership.of(settings.mesh or DEFAULT_MESH)
    membership.check(membership.id)
    seeds = [*settings.peer, *settings.use.values()]
    return Peers(membership, seeds, mdns=explore and settings.mdns, explore=explore)


def _node(
    settings: Settings,
    local: Sequence[AnyContract],
    remote: "Remote | None",
    *,
    federated: bool = False,
    **options: Any,
) -> Node:
    if remote and federated:
        from lexmesh_services.mesh.resources.federation import FederatedStores

        options["federate"] = partial(FederatedStores, remote)
    return Node(
        local,
        remote,
        language=settings.lang,
        judge=settings.judge or DEFAULT_JUDGE,
        model=settings.model,
        wikipedia=(settings.wikipedia_api, settings.wikipedia_contact),
        backend=settings.backend,
        llm=settings.llm,
        cache=Cache(settings.disk_cache_mb) if settings.cache else None,
        **options,
    )


@contextmanager
def client_node(settings: Settings) -> Iterator[Node]:
    """Yield a node that listens on nothing."""
    is_on_mesh, local = _is_on_mesh(settings), embedded_services(settings)
    if not is_on_mesh and not settings.use:
        yield _node(settings, local, None)
        return
    from lexmesh_services.mesh.resources.client_remote import ClientRemote

    with closing(_peers(settings, explore=is_on_mesh)) as peers:
        yield _node(settings, local, ClientRemote(peers, settings.use, settings.timeout))


@contextmanager
def mesh_peers(settings: Settings, node: Node | None = None) -> Iterator["Peers"]:
    """Yield the peers of the mesh in `settings`, or of "local". Those of `node` are reused if it is on that mesh."""
    from lexmesh_services.mesh.remote import Remote

    if node and isinstance(node.remote, Remote) and _is_on_mesh(settings):
        yield node.remote.peers
        return
    with closing(_peers(settings)) as peers:
        yield peers


@contextmanager
def serving(
    settings: Settings,
    services: Sequence[str] = (),
    host: str = LOOPBACK,
    port: int = 0,
    *,
    plaintext: bool = False,
    shared: Collection[str] = (),
    more_languages: Sequence[str] = (),
) -> Iterator["Server"]:
    """Run a server of the named services, or of all, during the block. Those that it lacks, it finds on its mesh."""
    from lexmesh_services.mesh.remote import Remote
    from lexmesh_services.mesh.security.membership import DEFAULT_MESH, Membership
    from lexmesh_services.mesh.server import Server

    local = served_services(settings, services)
    languages = list(dict.fromkeys([settings.lang, *more_languages]))
    for language in languages:
        check_language(language)
    if plaintext and (shared or not Membership.of(settings.mesh or DEFAULT_MESH).is_personal):
        raise InputError("--plaintext would open the mesh to every account here. Leave out --mesh and --share.")
    with ExitStack() as stack:
        peers = stack.enter_context(closing(_peers(settings)))
        settings = dataclasses.replace(settings, disk_cache_mb=0)  # Callers' text stays in memory.
        remote = Remote(peers, settings.use, settings.timeout)
        is_own = peers.membership.is_personal and not plaintext  # Only this account can call it.
        node = _node(settings, local, remote, languages=languages, federated=not plaintext, with_private=is_own)
        server = Server(node, None if plaintext else peers, host, port, shared)
        stack.callback(server.stop)
        server.start(announce=settings.mdns)
        yield server
