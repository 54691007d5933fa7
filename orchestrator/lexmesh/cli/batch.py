"""`lexmesh batch`."""

from typing import Annotated

import typer

from lexmesh.cli import jobs
from lexmesh.cli.options import JUDGE_OPTIONS, Overrides, with_settings
from lexmesh.cli.read_options import COLUMN_OPTIONS, with_read_options
from lexmesh.client import Client
from lexmesh.io.fields import ReadOptions
from lexmesh.io.outputs import STDOUT
from lexmesh.jobs.workers import Cluster


@with_settings(*JUDGE_OPTIONS, "four_way")
@with_read_options(*COLUMN_OPTIONS)
def batch(
    overrides: Overrides,
    read_options: ReadOptions,
    file: Annotated[
        str, typer.Argument(help="RTE XML, JSON Lines, JSON, CSV, TSV or xlsx; - for stdin; or rte1-dev to rte3-test.")
    ],
    output: jobs.OutputFile = STDOUT,
    format: jobs.OutputFormat = "",
    overwrite: jobs.Overwrite = False,
    workers: jobs.Workers = 1,
    scheduler: jobs.Scheduler = "",
    tls_ca_file: jobs.TlsCaFile = "",
    tls_cert: jobs.TlsCert = "",
    tls_key: jobs.TlsKey = "",
) -> None:
    """Judge every pair in a file. A row that cannot be judged gets an error record, and exit status 2.

    CSV and xlsx results have your own columns beside the verdicts.
    If a job with -o is interrupted, the same command without --overwrite resumes it.

    Example: lexmesh batch pairs.csv -o verdicts.jsonl --workers 2
    """
    where = jobs.chosen_workers(workers, Cluster(scheduler, tls_ca_file, tls_cert, tls_key))
    with Client(**overrides) as client:
        summary = client.batch_file(
            file, output, reading=read_options, format=format, workers=where, overwrite=overwrite
        )
    jobs.finish(summary, output)
