"""`lexmesh serve` and `lexmesh services`."""

import signal
import threading
from typing import Annotated

import typer

from lexmesh import nodes
from lexmesh.cli.options import CALLING, Given, Json, with_settings
from lexmesh.cli.output import print_json, print_table
from lexmesh.settings import Settings
from lexmesh_dbs.progress import say
from lexmesh_services.mesh.discovery import DEFAULT_MESH
from lexmesh_services.registry import CONTRACTS


@with_settings(*CALLING, "judge", "model")
def serve(
    given: Given,
    services: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(CONTRACTS)}. Default: all.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")] = 0,
    plaintext: Annotated[bool, typer.Option("--plaintext", help="For tools such as grpcurl. Not announced.")] = False,
) -> None:
    """Run services and announce them on a mesh, until Ctrl-C or SIGTERM.

    Example: lexmesh serve parser lemmatizer --mesh lab
    """
    settings = Settings.load(**given)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # While loading, there is nothing to drain.
    with nodes.serving(settings, services or (), host, port, announce=not plaintext) as server:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        names = ", ".join(services or ["every service"])
        say(f"Serving {names} ({settings.lang}) at {server.address}, in the mesh {settings.mesh or DEFAULT_MESH}")
        stop.wait()
        say("Finishing the calls that are under way")


@with_settings("mesh")
def services(given: Given, json: Json = False) -> None:
    """List the services announced on a mesh, by default the mesh "local".

    Example: lexmesh services --mesh lab
    """
    sightings = nodes.survey(Settings.load(**given))
    if json:
        print_json([sighting._asdict() for sighting in sightings])
    elif sightings:
        print_table(
            ["Service", "Language", "Address", "Health"],
            ((s.service, s.language, s.address, "healthy" if s.healthy else "DEAD") for s in sightings),
        )
    else:
        say("No service is announced on this mesh. Start some with `lexmesh serve`.")
