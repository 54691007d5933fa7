"""`lexmesh batch`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from lexmesh.cli.options import JUDGING, Given, with_settings
from lexmesh.client import Client
from lexmesh.readers import locate, read_pairs
from lexmesh.results import Verdict
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.paths import replacing
from lexmesh_dbs.progress import say, track


@with_settings(*JUDGING)
def batch(
    given: Given,
    file: Annotated[str, typer.Argument(help="RTE XML or JSON Lines, or one of rte1-dev to rte3-test.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write JSON Lines.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
) -> None:
    """Judge every pair in a file. A row that cannot be judged gets an error record, and exit status 2.

    Example: lexmesh batch pairs.jsonl -o verdicts.jsonl
    """
    if output.exists() and output.samefile(locate(file)):
        raise InputError(f"{output} is the input. Pass another file to -o.")
    if output.exists() and not overwrite:
        raise InputError(f"{output} exists. Pass another file to -o, or add --overwrite.")
    counts: Counter[str] = Counter()
    with Client(**given) as client, replacing(output) as path, path.open("w", encoding="utf-8") as lines:
        for result in track(client.batch(read_pairs(file)), "Judging", unit="pairs"):
            counts[result.label if isinstance(result, Verdict) else "errors"] += 1
            print(json.dumps(result.to_json()), file=lines)
    say(f"Wrote {counts.total()} rows to {output}: {', '.join(f'{n} {kind}' for kind, n in counts.most_common())}")
    raise typer.Exit(2 if counts["errors"] else 0)
