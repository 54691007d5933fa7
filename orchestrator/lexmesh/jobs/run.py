"""Running one job from start to end, or from where it stopped."""

import hashlib
import itertools
import json
import pickle
import tempfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from lexmesh.jobs import formats
from lexmesh.jobs.outputs import check_output, open_output
from lexmesh.jobs.workers import Batch, Cluster, on_processes
from lexmesh.pairs import Pair
from lexmesh.readers import ReadOptions, Source, locate, read_pairs
from lexmesh.results import Result
from lexmesh.rows import batches_of
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.progress import bar, say, track

if TYPE_CHECKING:
    from lexmesh.client import Client


@dataclass(frozen=True)
class Summary(Result):
    """What the output of a job holds."""

    rows: int
    errors: int
    labels: dict[str, int]
    resumed: int  # The rows that an earlier run had written.


class _Spool:
    """The whole input, in a nameless temporary file.

    Reading it first finds a broken file before any work is done, and gives the job its size and identity.
    """

    def __init__(self, file: IO[bytes], batches: Iterable[Batch]) -> None:
        self._file, self._batches = file, 0
        self.rows = 0
        self.languages: set[str | None] = set()
        digest = hashlib.sha256()
        for batch in batches:
            pickle.dump(batch, file)
            self._batches += 1
            self.rows += len(batch)
            self.languages |= {row.lang for row in batch if isinstance(row, Pair)}
            digest.update(json.dumps([row if isinstance(row, Pair) else row.id for row in batch]).encode())
        self.digest = digest.hexdigest()

    def after(self, rows: int) -> Iterator[Batch]:
        self._file.seek(0)
        for _ in range(self._batches):
            batch = pickle.load(self._file)
            if rows < len(batch):
                yield batch[rows:]
            rows = max(rows - len(batch), 0)


def run_job(
    client: "Client",
    source: Source,
    output: Source,
    options: ReadOptions | None,
    format: str,
    workers: int | Cluster,
    *,
    overwrite: bool,
) -> Summary:
    if isinstance(workers, int) and workers < 1:
        raise InputError("--workers must be at least 1.")
    format, source, settings = formats.format_of(str(output), format), locate(source), client.settings
    check_output(source, output, overwrite=overwrite)
    rows = track(read_pairs(source, options), "Reading", unit="rows")
    with tempfile.TemporaryFile() as scratch:
        spool = _Spool(scratch, batches_of(row._replace(label=None) if isinstance(row, Pair) else row for row in rows))
        languages = {language or settings.lang for language in spool.languages}
        job = {
            "input": spool.digest,
            "settings": json.dumps([format, settings.lang, settings.judge, settings.model, settings.four_way]),
            "resources, models or code": "" if isinstance(workers, Cluster) else client._prepare(languages),
        }
        with open_output(output, job, overwrite=overwrite) as out:
            if resumed := out.counts.total():
                say(f"Resuming after {resumed:,} of {spool.rows:,} rows")
            else:
                out.file.write(formats.header(format))
            chunks = _judged(client, spool.after(resumed), format, workers)
            with closing(chunks), bar("Judging", total=spool.rows, unit="pairs", done=resumed) as progress:
                for chunk in chunks:
                    out.write(chunk)
                    progress.update(chunk.counts.total())
    labels = Counter(out.counts)
    return Summary(spool.rows, labels.pop(formats.ERROR, 0), dict(labels.most_common()), resumed)


def _judged(
    client: "Client", batches: Iterator[Batch], format: str, workers: int | Cluster
) -> Generator[formats.Chunk, None, None]:
    if isinstance(workers, Cluster):
        from lexmesh.jobs.cluster import on_cluster

        yield from on_cluster(workers, client.settings, batches, format)
    elif workers > 1:
        yield from on_processes(workers, client.settings, batches, format)
    else:
        ahead, behind = itertools.tee(batches)
        results = client.batch(itertools.chain.from_iterable(ahead))
        for batch in behind:
            yield formats.encode(list(itertools.islice(results, len(batch))), format)
