"""`lexmesh lookup`."""

from typing import Annotated

import typer

from lexmesh.cli.options import CALL_OPTIONS, Json, Overrides, with_settings
from lexmesh.cli.output import print_json, print_table, printable
from lexmesh.client import LOOKUP_KINDS, Client
from lexmesh.io.explanation import statement
from lexmesh.results import Fact
from lexmesh_core.progress import say
from lexmesh_dbs.store import Relation


@with_settings(*CALL_OPTIONS, "allow_degraded")
def lookup(
    overrides: Overrides,
    kind: Annotated[str, typer.Argument(help=f"One of {', '.join(LOOKUP_KINDS)}.")],
    term: Annotated[str, typer.Argument(help="A word, a phrase or a name.")],
    pos: Annotated[str, typer.Option(metavar="TAG", help="Only as a NOUN, VERB, ADJ or ADV.")] = "",
    json: Json = False,
) -> None:
    """Ask one basic service about a term.

    Example: lexmesh lookup background Timisoara
    """
    with Client(**overrides) as client:
        facts = client.lookup(kind, term, pos=pos)
    if json:
        print_json([fact.to_json() for fact in facts])
    elif facts:
        print_table(
            ["Relation", "Value", "Score>", "Source"],
            (
                (
                    fact.relation,
                    _value(fact),
                    f"{fact.score:.2f}",
                    fact.source,
                )
                for fact in facts
            ),
        )
    else:
        say(printable(f"No resource has anything for “{term}”."))


def _value(fact: Fact) -> str:
    if fact.relation == Relation.CLASS:
        return f"{fact.value}  {fact.pattern}"
    if fact.via:
        return f"{fact.value}, through {' → '.join(fact.via)}"
    return statement(fact) if fact.pattern else fact.value
