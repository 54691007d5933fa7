"""Running one job from start to end, or from where it stopped."""

import hashlib
import itertools
import json
import pickle
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from lexmesh.entailment import EntailmentClient
from lexmesh.io import formats
from lexmesh.io.datasets import input_rows, locate
from lexmesh.io.fields import ReadOptions
from lexmesh.io.outputs import check_output, open_output
from lexmesh.io.result_tables import ResultTable
from lexmesh.io.xlsx import write_workbook
from lexmesh.jobs.identity import Grounds
from lexmesh.jobs.kinds import AnyJobKind
from lexmesh.jobs.workers import Batch, Cluster, judge_on_processes
from lexmesh.results import Failure, Result
from lexmesh_core.disk import temporary_file
from lexmesh_core.errors import InputError
from lexmesh_core.progress import bar, say, track
from lexmesh_dbs.tables import Source

ON_WORKERS = "code, resources or models on the workers"


@dataclass(frozen=True)
class Summary(Result):
    """What the output of a job holds."""

    rows: int
    errors: int
    labels: dict[str, int]
    resumed: int  # The rows that an earlier run had written.
    not_passed: int = 0  # The answers that were checked, and did not pass.
    degraded: int = 0  # The rows whose results list something under `degraded`.

    @classmethod
    def of(cls, counts: Counter[str], resumed: int = 0) -> "Summary":
        """Return the summary of the rows that a job has counted."""
        labels = Counter(label.partition(" ")[0] for label in counts.elements())
        not_passed, degraded = (
            sum(count for label, count in counts.items() if note in label)
            for note in (formats.NOT_PASSED, formats.DEGRADED)
        )
        errors = labels.pop(formats.ERROR, 0)
        return cls(counts.total(), errors, dict(labels.most_common()), resumed, not_passed, degraded)


class _Spool:
    """The whole input, in a nameless temporary file.

    Reading it first finds a broken file before any work is done, and gives the job its size and identity.
    """

    def __init__(self, file: IO[bytes], batches: Iterable[Batch]) -> None:
        self._file, self._batches = file, 0
        self.rows = 0
        digest = hashlib.sha256()
        for batch in batches:
            pickle.dump(batch, file)
            self._batches += 1
            self.rows += len(batch)
            digest.update(json.dumps([row.id if isinstance(row, Failure) else row for row in batch]).encode())
        self.digest = digest.hexdigest()

    def after(self, rows: int) -> Iterator[Batch]:
        """Yield the batches, without their first `rows` rows."""
        self._file.seek(0)
        for _ in range(self._batches):
            batch = pickle.load(self._file)
            if rows < len(batch):
                yield batch[rows:]
            rows = max(rows - len(batch), 0)


def run_job(
    kind: AnyJobKind,
    client: EntailmentClient,
    source: Source,
    output: Source,
    options: ReadOptions | None,
    format: str,
    workers: int | Cluster,
    *,
    overwrite: bool,
) -> Summary:
    """Judge the rows in `source` into `output`, resuming an interrupted run, and return the counts."""
    if isinstance(workers, int) and workers < 1:
        raise InputError("--workers must be at least 1.")
    format, source, settings = formats.format_of(str(output), format), locate(source), client.settings
    check_output(source, output, overwrite=overwrite)
    with temporary_file() as scratch, temporary_file() as cells, ExitStack() as stack:
        table = None if format == formats.JSON_LINES else ResultTable(format, ("id", *kind.columns, "error"), cells)
        spool = _Spool(scratch, kind.batches(_read(kind, source, options or ReadOptions(), table)))
        pairs = (kind.as_pair(row) for batch in spool.after(0) for row in batch if not isinstance(row, Failure))
        grounds = Grounds(client, kind.contract, pairs, is_on_cluster=isinstance(workers, Cluster))
        choices: list[object] = [format, settings.lang, settings.judge, settings.model, settings.four_way]
        choices += [settings.min_support, settings.repair, settings.citations]
        choices += [settings.backend, settings.llm_model, settings.llm_share]
        job = {
            "input": spool.digest + (table.digest if table else ""),
            "settings": json.dumps([*choices, settings.only_imports or [], settings.without_imports]),
            **grounds.identity,
        }
        if isinstance(workers, Cluster):
            from lexmesh.jobs.cluster import ClusterWorkers

            cluster = stack.enter_context(closing(ClusterWorkers(workers, kind, settings, grounds.languages)))
            judge, job[ON_WORKERS] = cluster.judge, cluster.version
        else:
            judge, job[ON_WORKERS] = partial(_judge_here, kind, client, workers), ""
        convert = write_workbook if format == formats.XLSX else None
        with open_output(output, job, overwrite=overwrite, convert=convert) as out:
            if resumed := out.counts.total():
                say(f"Resuming after {resumed:,} of {spool.rows:,} rows")
            elif table:
                out.file.write(table.header(is_file=out.file.seekable() and not out.file.isatty()))
            chunks = judge(spool.after(resumed), format)
            with closing(chunks), bar("Judging", total=spool.rows, unit=kind.schema.noun, done=resumed) as progress:
                for chunk in table.joined(chunks, resumed) if table else chunks:
                    grounds.check_unchanged()
                    out.write(chunk)
                    progress.update(chunk.counts.total())
            grounds.check_unchanged(ask_mesh=True)
    return Summary.of(out.counts, resumed)


def _read(kind: AnyJobKind, source: Source, options: ReadOptions, table: ResultTable | None) -> Iterator[Any]:
    """Yield the rows of `source`, and keep their cells in `table`."""
    repeated = "id" if options.id_column.lower() in ("", "id") else None  # The results start with that column.
    rows = input_rows(source, kind.schema, options)
    first = next(rows)  # What is said about the header would draw the bar before its time.
    for number, row in enumerate(track(itertools.chain([first], rows), "Reading", unit="rows"), 1):
        if table:
            table.add_input({heading: cell for heading, cell in row.cells.items() if heading.lower() != repeated})
        yield kind.read(row, number)


def _judge_here(
    kind: AnyJobKind, client: EntailmentClient, workers: int, batches: Iterable[Batch], format: str
) -> Generator[formats.Chunk, None, None]:
    if workers > 1:
        yield from judge_on_processes(workers, kind, client.settings, batches, format)
    else:
        ahead, behind = itertools.tee(batches)
        results = kind.judge(client, itertools.chain.from_iterable(ahead))
        for batch in behind:
            yield kind.encode(list(itertools.islice(results, len(batch))), format)
