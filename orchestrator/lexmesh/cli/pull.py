"""`lexmesh resources pull`."""

import re
from typing import Annotated

import typer

from lexmesh.cli.options import DISCOVERY_OPTIONS, Overrides, with_settings
from lexmesh.cli.output import printable
from lexmesh.client import Client
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}


@with_settings("lang", *DISCOVERY_OPTIONS)
def pull(
    overrides: Overrides,
    name: Annotated[str, typer.Argument(help="A resource that `lexmesh services` shows as shared, or MEMBER/NAME.")],
    limit_rate: Annotated[str, typer.Option(metavar="RATE", help="Bytes a second, such as 500k or 2M.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite your own import of the same name.")] = False,
) -> None:
    """Copy a resource from a member that shares it. If it is cut off, the same command resumes it.

    Example: lexmesh resources pull ours.tsv --mesh lab --limit-rate 2M
    """
    rate = _bytes_per_second(limit_rate) if limit_rate else 0
    with Client(**overrides) as client:
        pulled = client.pull_resource(name, bytes_per_second=rate, replace=replace)
    say(printable(f"Pulled {pulled.name} {pulled.version}: {pulled.entries:,} entries. Licence: {pulled.licence}."))


def _bytes_per_second(rate: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmg]?)(?:b(?:/s)?)?", rate.lower())
    if not match or (value := float(match[1]) * _UNITS[match[2]]) < _UNITS["k"]:
        raise InputError(f"{rate!r} is not a rate of at least 1k. Pass one such as 500k or 2M to --limit-rate.")
    return value
