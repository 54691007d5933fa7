"""`lexmesh services`."""

import time
from collections import defaultdict
from json import dumps
from typing import Annotated, Any

import typer
from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from lexmesh import nodes
from lexmesh.cli.options import DISCOVERY_OPTIONS, Json, Overrides, with_settings
from lexmesh.cli.output import console, make_table, print_json, printable
from lexmesh.settings import Settings
from lexmesh_core.errors import UnavailableError
from lexmesh_core.progress import say
from lexmesh_services.mesh.discovery.listing import ServiceStatus, list_services
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.problems import expiry_warnings, find_problems

WATCH_INTERVAL_S = 1.0
_COLUMNS = ["Service", "Lang", "Health", "Busy>", "Calls>", "ms>", "Resources"]
_NO_SERVICES = "No service is announced on this mesh. Start some with `lexmesh serve`."


@with_settings(*DISCOVERY_OPTIONS)
def services(
    overrides: Overrides,
    json: Json = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep it up to date, until Ctrl-C.")] = False,
) -> None:
    """List the services of a mesh, by default the mesh "local", with their health and load.

    Example: lexmesh services --mesh lab --watch
    """
    with nodes.mesh_peers(Settings.load(**overrides)) as peers:
        if watch:
            _watch(peers, json=json)
        elif json:
            print_json([status._asdict() for status in list_services(peers)])
        elif statuses := list_services(peers):
            console().print(_tables(statuses, peers))
        else:
            say(_NO_SERVICES)


def _watch(peers: Peers, *, json: bool) -> None:
    """Redraw the list of services until Ctrl-C. Into a pipe, write a table, or one line of JSON, at every turn."""
    screen = console()
    with Live(console=screen, auto_refresh=False, vertical_overflow="visible", redirect_stdout=False) as live:
        try:
            while True:
                try:
                    statuses, note = list_services(peers), _NO_SERVICES
                except UnavailableError as error:
                    statuses, note = [], printable(str(error))
                shown = _tables(statuses, peers) if statuses else Text(note)
                if json:
                    print(dumps([status._asdict() for status in statuses]), flush=True)
                elif screen.is_terminal:
                    live.update(shown, refresh=True)
                else:
                    screen.print(shown, "")
                time.sleep(WATCH_INTERVAL_S)
        except KeyboardInterrupt:
            return


def _tables(statuses: list[ServiceStatus], peers: Peers) -> RenderableType:
    """Return a heading and a table for each server, and then what is wrong with the mesh.

    That fits 80 columns, where one table of everything would not.
    """
    servers = defaultdict(list)
    for status in statuses:
        servers[status.member, status.host, status.address, status.round_trip_ms].append(status)
    parts: list[RenderableType] = []
    for (member, host, address, round_trip_ms), offered in servers.items():
        state = "does not answer" if round_trip_ms is None else f"{round_trip_ms:.0f} ms away"
        expires = offered[0].certificate_expires
        standing = peers.membership.lapse_of(member) or (f"certificate until {expires}" if expires else "")
        heading = ", ".join(filter(None, [f"{address}  {member} on {host}", state, standing]))
        parts += ["", Text(printable(heading), "bold"), make_table(_COLUMNS, map(_row, offered))]
    for problem in find_problems(peers.known(), peers):
        parts += ["", Text(printable(problem.text()), "red")]
    for warning in expiry_warnings(peers.membership):
        parts += ["", Text(warning, "yellow")]
    return Group(*parts[1:])


def _row(status: ServiceStatus) -> list[object]:
    differs = f"Passed over, since it differs in {'; '.join(status.differences)}" if status.differences else ""
    return [
        status.service,
        status.language,
        _health(status),
        status.running + status.queued if status.healthy else "",
        f"{status.requests:,}",
        "" if status.latency_ms is None else f"{status.latency_ms:,.0f}",
        ". ".join(filter(None, [", ".join(map(_resource, status.resources)), status.note, differs])),
    ]


def _health(status: ServiceStatus) -> Text:
    if not status.healthy:
        return Text("DEAD", "bold red")
    if status.problems:
        return Text("BROKEN", "bold red")
    return Text("differs", "yellow") if status.differences else Text("healthy", "green")


def _resource(resource: dict[str, Any]) -> str:
    notes = " (shared)" * resource["shared"] + " (superseded)" * (not resource["in_use"])
    return f"{resource['name']} {resource['version'][:8]}{notes}"
