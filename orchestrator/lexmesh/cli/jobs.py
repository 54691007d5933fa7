"""What the commands that run a job on a file share."""

import logging
from typing import Annotated, NoReturn

import typer

from lexmesh.cli.output import printable
from lexmesh.io.outputs import STDOUT
from lexmesh.jobs.run import Summary
from lexmesh.jobs.workers import Cluster
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say

NOT_PASSED_STATUS = 3

OutputFile = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="Where to write. Default: stdout.")]
OutputFormat = Annotated[str, typer.Option(metavar="jsonl|csv|xlsx", help="Default: as -o ends, or jsonl.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Start afresh, and replace the output.")]
Workers = Annotated[int, typer.Option(min=1, metavar="N", help="Work on the file in this many local processes.")]
Scheduler = Annotated[str, typer.Option(metavar="ADDRESS", help="Judge on this Dask cluster.")]
TlsCaFile = Annotated[str, typer.Option(metavar="FILE", help="The Dask cluster's certificate authority.")]
TlsCert = Annotated[str, typer.Option(metavar="FILE", help="Your certificate for the Dask cluster.")]
TlsKey = Annotated[str, typer.Option(metavar="FILE", help="Its private key.")]


def chosen_workers(count: int, cluster: Cluster) -> int | Cluster:
    """Return `cluster` if the options name its scheduler, and otherwise the number of local workers."""
    if cluster.scheduler and count > 1:
        raise InputError("A Dask cluster brings its own workers. Pass either --workers or --scheduler.")
    if not cluster.scheduler and cluster != Cluster(""):
        raise InputError("The --tls options are for a Dask cluster. Add --scheduler tls://HOST:PORT.")
    logging.getLogger("distributed.client").disabled = True  # It logs tracebacks for what the job itself will report.
    return cluster if cluster.scheduler else count


def finish(summary: Summary, output: str, *, is_strict: bool = False) -> NoReturn:
    """Say what a job wrote, and exit with status 2 if any row is an error, or strictly with 3 if any did not pass."""
    counts = [f"{count:,} {label}" for label, count in summary.labels.items()]
    counts.append(f"{summary.errors:,} {'error' if summary.errors == 1 else 'errors'}")
    target = "stdout" if output == STDOUT else printable(output)
    say(f"Wrote {summary.rows:,} {'row' if summary.rows == 1 else 'rows'} to {target}: {', '.join(counts)}")
    if summary.degraded:
        say(f"{summary.degraded:,} of them went without something, which each lists under `degraded`.")
    if is_strict and (failed := summary.not_passed + summary.errors):
        say(f"{failed:,} of them did not pass.")
        raise typer.Exit(NOT_PASSED_STATUS)
    raise typer.Exit(2 if summary.errors else 0)
