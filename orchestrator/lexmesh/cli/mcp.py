"""`lexmesh mcp`."""

from importlib.util import find_spec

from lexmesh.cli.options import JUDGE_OPTIONS, Overrides, with_settings
from lexmesh.client import Client
from lexmesh_core.distribution import IS_CLIENT_ONLY
from lexmesh_core.errors import InputError


@with_settings(*JUDGE_OPTIONS)
def mcp(overrides: Overrides) -> None:
    """Offer check, entail and lookup to an AI agent, by the Model Context Protocol over stdio.

    The agent's host starts this command, so put it in the host's list of MCP servers.

    Example: lexmesh mcp --model base
    """
    if not find_spec("mcp"):
        package = "./client" if IS_CLIENT_ONLY else "."
        raise InputError(f"This needs the MCP SDK. Run `pip install '{package}[mcp]'` in lexmesh's repository.")
    from lexmesh.mcp.server import serve

    with Client(**overrides, disk_cache_mb=0) as client:  # Its tools promise to change nothing.
        serve(client)
