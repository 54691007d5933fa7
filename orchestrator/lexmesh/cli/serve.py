"""`lexmesh serve`."""

import logging
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from lexmesh import nodes
from lexmesh.cli.options import CALL_OPTIONS, LLM_OPTIONS, MODEL_OPTIONS, Overrides, with_settings
from lexmesh.cli.output import printable
from lexmesh.settings import Settings
from lexmesh_core.contracts import LOOKUPS
from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_services.mesh.addresses import LOOPBACK, is_loopback
from lexmesh_services.mesh.discovery.listing import service_statuses
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.problems import expiry_warnings, server_warnings
from lexmesh_services.mesh.security.admin import DAY_S
from lexmesh_services.mesh.server import DRAIN_S, GRACE_S, Server
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.registry import CONTRACTS
from lexmesh_services.runtime.watchdog import watchdog

SIGNAL_POLL_S = 0.1
CLOSING_S = 5.0  # For leaving the mesh and writing the log, once the last reply is out.


@with_settings(*CALL_OPTIONS, "judge", *MODEL_OPTIONS, *LLM_OPTIONS)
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
        Path | None,
        typer.Option(metavar="FILE", help="The token of HTTP callers. Default: http-token in LEXMESH_HOME."),
    ] = None,
    http_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain, for HTTPS.")] = None,
    http_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    grace: Annotated[
        float,
        typer.Option(min=0, max=3600, metavar="SECONDS", help="How long calls may go on once it is told to stop."),
    ] = GRACE_S,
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
    nodes.check_in_effect(overrides, settings, nodes.served_services(settings, services or ()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # While loading, there is nothing to drain.
    with ExitStack() as stack:
        stack.enter_context(watchdog(grace + DRAIN_S + CLOSING_S))
        website = None
        if http_port is not None:
            from lexmesh.web import tokens
            from lexmesh.web.site import Site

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
            say(f"The console and the HTTP API are at {website.url}, with the token in {website.token_file}")
            # Only a terminal is shown the token, since anything else may be a log.
            if sys.stderr.isatty():
                say(f"To sign in, open {tokens.sign_in_url(website.url, website.token)}")
            else:
                say(f"To sign in, open {stack.enter_context(tokens.sign_in_page(website.url, website.token)).as_uri()}")
        if server.peers:
            _print_warnings(server, server.peers)
        # A signal that lands on one of gRPC's threads is handled only when this one next wakes.
        warned_at = time.monotonic()
        while not stop.is_set():
            time.sleep(SIGNAL_POLL_S)
            if server.peers and time.monotonic() - warned_at > DAY_S:
                warned_at = time.monotonic()
                for warning in expiry_warnings(server.peers.membership):
                    logs.event(logging.WARNING, "certificate expiring", warning=warning)
        server.stop_working(grace)
        say("Finishing the calls that are under way")


def _print_warnings(server: Server, peers: Peers) -> None:
    """Warn of unreachable peers, of a server that only this machine can reach or that is passed over, and of expiry."""
    membership = peers.membership
    for problem in peers.problems(peers.seeds):
        say(printable(f"{problem} It will be tried again."))
    if peers.unreached() and set(LOOKUPS) & set(server.node.local):
        say("Until then its lookups fail, since it cannot tell which imports the mesh has.")
    if not membership.is_personal and is_loopback(server.address):
        say("Only this machine can reach it. For the other members, pass --host 0.0.0.0.")
    statuses = service_statuses([*peers.local(), *peers.known()], peers, peers.local())
    if differing := [status for status in statuses if status.differences]:
        how = "; ".join(dict.fromkeys(difference for status in differing for difference in status.differences))
        names = ", ".join(dict.fromkeys(status.service for status in differing))
        say(printable(f"Calls to {names} go to an earlier server, from which this one differs in {how}."))
    for warning in server_warnings(peers):
        say(warning)
