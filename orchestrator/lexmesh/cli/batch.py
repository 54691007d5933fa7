"""`lexmesh batch`."""

from typing import Annotated

import typer

from lexmesh.cli.options import JUDGE_OPTIONS, Overrides, with_settings
from lexmesh.cli.output import printable
from lexmesh.cli.read_options import COLUMN_OPTIONS, with_read_options
from lexmesh.client import Client
from lexmesh.io.fields import ReadOptions
from lexmesh.io.outputs import STDOUT
from lexmesh.jobs.workers import Cluster
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say


@with_settings(*JUDGE_OPTIONS, "four_way")
@with_read_options(*COLUMN_OPTIONS)
def batch(
    overrides: Overrides,
    read_options: ReadOptions,
    file: Annotated[
        str, typer.Argument(help="RTE XML, JSON Lines, JSON, CSV, TSV or xlsx; - for stdin; or rte1-dev to rte3-test.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Where to write. Default: stdout.")
    ] = STDOUT,
    format: Annotated[
        str, typer.Option(metavar="jsonl|csv|xlsx", help="Default: as the output's name ends, or jsonl.")
    ] = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Start afresh, and replace the output.")] = False,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Judge in this many local processes.")] = 1,
    scheduler: Annotated[str, typer.Option(metavar="ADDRESS", help="Judge on this Dask cluster.")] = "",
    tls_ca_file: Annotated[str, typer.Option(metavar="FILE", help="The Dask cluster's certificate authority.")] = "",
    tls_cert: Annotated[str, typer.Option(metavar="FILE", help="Your certificate for the Dask cluster.")] = "",
    tls_key: Annotated[str, typer.Option(metavar="FILE", help="Its private key.")] = "",
) -> None:
    """Judge every pair in a file. A row that cannot be judged gets an error record, and exit status 2.

    CSV and xlsx results have your own columns beside the verdicts.
    If a job with -o is interrupted, the same command without --overwrite resumes it.

    Example: lexmesh batch pairs.csv -o verdicts.jsonl --workers 2
    """
    if scheduler and workers > 1:
        raise InputError("A Dask cluster brings its own workers. Pass either --workers or --scheduler.")
    if not scheduler and (tls_ca_file or tls_cert or tls_key):
        raise InputError("The --tls options are for a Dask cluster. Add --scheduler tls://HOST:PORT.")
    where = Cluster(scheduler, tls_ca_file, tls_cert, tls_key) if scheduler else workers
    with Client(**overrides) as client:
        summary = client.batch_file(
            file, output, reading=read_options, format=format, workers=where, overwrite=overwrite
        )
    counts = [f"{count:,} {label}" for label, count in summary.labels.items()]
    counts.append(f"{summary.errors:,} {'error' if summary.errors == 1 else 'errors'}")
    target = "stdout" if output == STDOUT else printable(output)
    say(f"Wrote {summary.rows:,} {'row' if summary.rows == 1 else 'rows'} to {target}: {', '.join(counts)}")
    raise typer.Exit(2 if summary.errors else 0)
