"""`lexmesh resources mine`."""

from pathlib import Path
from typing import Annotated

import typer

from lexmesh.cli.options import MODEL_OPTIONS, Json, Overrides, with_settings
from lexmesh.cli.output import print_json, printable
from lexmesh.client import Client
from lexmesh.resources.proposals import Thresholds


@with_settings("lang", *MODEL_OPTIONS, "cache")
def mine(
    overrides: Overrides,
    corpus: Annotated[list[Path], typer.Argument(help="UTF-8 text files, folders of them, or Wikipedia dumps.")],
    name: Annotated[str, typer.Option(help="Of the import. Default: mined- and the first path's name.")] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a table, and install nothing.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that import or table.")] = False,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Parsing processes. Default: one a core.")] = None,
    least_score: Annotated[
        float, typer.Option(metavar="SCORE", help="The similarity at which the corpus alone proposes a rule.")
    ] = Thresholds.least_score,
    least_pairs: Annotated[
        int, typer.Option(metavar="N", help="The pairs of nouns that both paths of such a rule must join.")
    ] = Thresholds.least_pairs,
    max_proposals: Annotated[
        int, typer.Option(metavar="N", help="How many of the likeliest rules the model tries.")
    ] = Thresholds.max_proposals,
    least_probability: Annotated[
        float | None, typer.Option(metavar="P", help="How sure the model must be of a rule. Default: by the model.")
    ] = None,
    json: Json = False,
) -> None:
    """Learn entailment rules (DIRT) and acronyms from text, and use them from now on.

    Example: lexmesh resources mine reports/ --name reports
    """
    with Client(**overrides) as client:
        mined = client.mine(
            *corpus,
            name=name,
            output=output,
            replace=replace,
            workers=workers,
            least_score=least_score,
            least_pairs=least_pairs,
            max_proposals=max_proposals,
            least_probability=least_probability,
        )
    if json:
        print_json(mined._asdict())
        return
    place = f"Wrote {output}" if output else f"Installed as “{mined.name}”"
    print(printable(f"{place}. Rules: {mined.rules:,}. Acronyms: {mined.acronyms:,}. Paths read: {mined.paths:,}."))
