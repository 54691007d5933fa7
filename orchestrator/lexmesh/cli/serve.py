"""`lexmesh serve` and `lexmesh services`."""

import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from json import dumps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from lexmesh import nodes
from lexmesh.cli.options import CALL_OPTIONS, DISCOVERY_OPTIONS, Json, Overrides, with_settings
from lexmesh.cli.output import console, make_table, print_json, printable
from lexmesh.settings import Settings
from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_core.progress import say
from lexmesh_services.mesh.addresses import LOOPBACK, is_loopback
from lexmesh_services.mesh.discovery.listing import ServiceStatus, list_services
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.security.membership import DEFAULT_MESH, Membership, iso_date
from lexmesh_services.mesh.server import Server
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.registry import CONTRACTS

WATCH_INTERVAL_S = 1.0
SIGNAL_POLL_S = 0.1
EXPIRY_NOTICE_S = 30 * 24 * 3600
_COLUMNS = ["Service", "Lang", "Health", "Busy>", "Calls>", "ms>", "Resources"]
_NO_SERVICES = "No service is announced on this mesh. Start some with `lexmesh serve`."


@with_settings(*CALL_OPTIONS, "judge", "model")
def serve(
    overrides: Overrides,
    services: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(CONTRACTS)}. Default: all.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 for all.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")] = 0,
    share: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Let members pull this import. Repeatable.")
    ] = None,
    plaintext: Annotated[
        bool, typer.Option("--plaintext", help="For tools such as grpcurl. Loopback only, and not announced.")
    ] = False,
    http_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Also serve the web console and the HTTP API on this port.")
    ] = None,
    http_host: Annotated[
        str, typer.Option(metavar="HOST", help="Their address. Any but loopback needs TLS and a token.")
    ] = LOOPBACK,
    http_token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the token that HTTP callers must show.")
    ] = None,
    http_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain, for HTTPS.")] = None,
    http_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    log_level: Annotated[
        Literal["info", "warning", "error"] | None,
        typer.Option(help="Of the JSON log on stdout. Default: info, or warning on a terminal."),
    ] = None,
) -> None:
    """Run services and announce them on a mesh, until Ctrl-C or SIGTERM. --lang may list several: en,ro,zh.

    Example: lexmesh serve parser lemmatizer --mesh lab --host 0.0.0.0
    """
    require_full_install("Serving")
    first, *more = map(str.strip, (overrides["lang"] or "").split(","))
    settings = Settings.load(**overrides | {"lang": first or None})
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # While loading, there is nothing to drain.
    with ExitStack() as stack:
        website = None
        if http_port is not None:
            from lexmesh.web.site import Site

            if not http_token_file and not Membership.of(settings.mesh or DEFAULT_MESH).is_personal:
                raise InputError(
                    "Without a token, every account here could call the other labs as you. Pass --http-token-file."
                )
            website = stack.enter_context(closing(Site(http_host, http_port, http_token_file, http_cert, http_key)))
        elif http_host != LOOPBACK or http_token_file or http_cert or http_key:
            raise InputError("The other --http options need --http-port. Pass that too.")
        level = log_level or ("warning" if sys.stdout.isatty() else "info")
        stack.enter_context(logs.logging_to(sys.stdout.fileno(), level))
        server = stack.enter_context(
            nodes.serving(
                settings, services or (), host, port, plaintext=plaintext, shared=share or (), more_languages=more
            )
        )
        if website:
            stack.enter_context(website.serving(server, settings))
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        names = ", ".join(services or ["every service"])
        where = f"in the mesh {server.peers.membership.mesh}" if server.peers else "in plaintext and unannounced"
        say(f"Serving {names} ({', '.join(server.node.languages)}) at {' and '.join(server.addresses)}, {where}")
        if website:
            who = "whoever has the token" if website.token else "every account on this machine"
            say(f"The console and the HTTP API are at {website.url}, open to {who}")
        if server.peers:
            _print_warnings(server, server.peers)
        # A signal that lands on one of gRPC's threads is handled only when this one next wakes.
        while not stop.is_set():
            time.sleep(SIGNAL_POLL_S)
        say("Finishing the calls that are under way")


def _print_warnings(server: Server, peers: Peers) -> None:
    """Warn of unreachable peers, of a server that only this machine can reach, and of a certificate near expiry."""
    membership = peers.membership
    for problem in peers.problems(peers.seeds):
        say(printable(f"{problem} It will be tried again."))
    if not membership.is_personal and is_loopback(server.address):
        say("Only this machine can reach it. For the other members, pass --host 0.0.0.0.")
    if membership.me.expires_at < time.time() + EXPIRY_NOTICE_S:
        say(
            f"Its certificate expires on {iso_date(membership.me.expires_at)}. Have the admin run `lexmesh mesh renew`."
        )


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
            console().print(_tables(statuses))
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
                shown = _tables(statuses) if statuses else Text(note)
                if json:
                    print(dumps([status._asdict() for status in statuses]), flush=True)
                elif screen.is_terminal:
                    live.update(shown, refresh=True)
                else:
                    screen.print(shown, "")
                time.sleep(WATCH_INTERVAL_S)
        except KeyboardInterrupt:
            return


def _tables(statuses: list[ServiceStatus]) -> RenderableType:
    """Return a heading and a table for each server. That fits 80 columns, where one table of everything would not."""
    servers = defaultdict(list)
    for status in statuses:
        servers[status.member, status.host, status.address, status.round_trip_ms].append(status)
    parts: list[RenderableType] = []
    for (member, host, address, round_trip_ms), offered in servers.items():
        state = "does not answer" if round_trip_ms is None else f"{round_trip_ms:.0f} ms away"
        heading = Text(printable(f"{address}  {member} on {host}, {state}"), "bold")
        parts += ["", heading, make_table(_COLUMNS, map(_row, offered))]
    return Group(*parts[1:])


def _row(status: ServiceStatus) -> list[object]:
    return [
        status.service,
        status.language,
        Text("healthy", "green") if status.healthy else Text("DEAD", "bold red"),
        status.running + status.queued if status.healthy else "",
        f"{status.requests:,}",
        "" if status.latency_ms is None else f"{status.latency_ms:,.0f}",
        ". ".join(filter(None, [", ".join(map(_resource, status.resources)), status.note])),
    ]


def _resource(resource: dict[str, Any]) -> str:
    notes = " (shared)" * resource["shared"] + " (superseded)" * (not resource["in_use"])
    return f"{resource['name']} {resource['version'][:8]}{notes}"
