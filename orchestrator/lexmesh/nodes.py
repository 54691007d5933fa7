"""Putting a node together from settings."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from lexmesh.settings import Settings
from lexmesh_services.judges import DEFAULT_JUDGE, NEURAL_JUDGES
from lexmesh_services.mesh.discovery import DEFAULT_MESH, Directory, check_mesh_name
from lexmesh_services.mesh.node import AnyContract, Node
from lexmesh_services.mesh.remote import Remote, Sighting, check_loopback
from lexmesh_services.mesh.server import Server
from lexmesh_services.registry import CONTRACTS, contract_named


def _remote(settings: Settings, mesh: str) -> Remote:
    for address in settings.use.values():
        check_loopback(address.rpartition(":")[0])
    if mesh:
        check_mesh_name(mesh)
    return Remote(Directory(mesh) if mesh else None, settings.use, settings.timeout)


def _node(settings: Settings, local: Sequence[AnyContract], remote: Remote, *, fixed_language: bool = False) -> Node:
    return Node(
        local,
        remote,
        language=settings.lang,
        judge=settings.judge or DEFAULT_JUDGE,
        model=settings.model,
        wikipedia=(settings.wikipedia_api, settings.wikipedia_contact),
        fixed_language=fixed_language,
    )


@contextmanager
def client_node(settings: Settings) -> Iterator[Node]:
    """A node that listens on nothing. With no mesh, it runs every service that `use` does not place."""
    local = [] if settings.mesh else [contract for name, contract in CONTRACTS.items() if name not in settings.use]
    with closing(_remote(settings, settings.mesh)) as remote:
        yield _node(settings, local, remote)


@contextmanager
def serving(
    settings: Settings,
    services: Sequence[str] = (),
    host: str = "127.0.0.1",
    port: int = 0,
    *,
    announce: bool = True,
) -> Iterator[Server]:
    """A running server of the named services, or of all. Those that it lacks, it finds on its mesh."""
    judge = settings.judge or DEFAULT_JUDGE
    left_out = {*settings.use, *(() if judge in NEURAL_JUDGES else ("neural",))}
    names = services or [name for name in CONTRACTS if name not in left_out]
    local = [contract_named(name) for name in dict.fromkeys(names)]
    mesh = settings.mesh or DEFAULT_MESH
    with ExitStack() as stack:
        remote = stack.enter_context(closing(_remote(settings, mesh)))
        node = _node(settings, local, remote, fixed_language=True)
        server = Server(node, mesh, host, port)
        stack.callback(server.stop)
        server.start(announce=announce)
        yield server


def survey(settings: Settings) -> list[Sighting]:
    with closing(_remote(settings, settings.mesh or DEFAULT_MESH)) as remote:
        return remote.survey(CONTRACTS)
