"""Judging batches in other processes. Workers also encode the results, so the parent has only to write them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from lexmesh.entailment import EntailmentClient
from lexmesh.io.formats import Chunk
from lexmesh.jobs.kinds import AnyJobKind
from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_core.errors import LexmeshError
from lexmesh_core.garbage import collect_rarely

# Results are written in order, so this is how far the others can run ahead of a slow worker.
BATCHES_AHEAD_PER_WORKER = 32
CORES_VARIABLE = "LEXMESH_CORES"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")

Batch = list[Any]  # Rows of the job's kind, and failures.

_clients: dict[str, EntailmentClient] = {}  # A worker's, kept from batch to batch with all that it has loaded.
_nodes = ExitStack()  # Open for as long as the worker lives.
_clients_lock = threading.Lock()


@dataclass(frozen=True)
class Cluster:
    """A running Dask scheduler. A file that is not given here is taken from Dask's own configuration."""

    scheduler: str
    tls_ca_file: str = ""
    tls_cert: str = ""
    tls_key: str = ""


def worker_client(settings: Settings) -> EntailmentClient:
    """Return this worker's client for `settings`."""
    with _clients_lock:
        if repr(settings) not in _clients:
            _clients[repr(settings)] = EntailmentClient(_nodes.enter_context(client_node(settings)), settings)
        return _clients[repr(settings)]


def judge_batch(kind: AnyJobKind, settings: Settings, batch: Batch, format: str) -> Chunk:
    """Judge and encode one batch in a worker."""
    return kind.encode(list(kind.judge(worker_client(settings), batch)), format)


def in_order(futures: Iterable["Future[Chunk]"], workers: Callable[[], int]) -> Iterator[Chunk]:
    """Yield the results of `futures` in order. They are drawn, and so submitted, only a bounded way ahead."""
    pending: deque[Future[Chunk]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (pending[0].done() or len(pending) >= BATCHES_AHEAD_PER_WORKER * workers()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def judge_on_processes(
    count: int, kind: AnyJobKind, settings: Settings, batches: Iterable[Batch], format: str
) -> Iterator[Chunk]:
    """Judge `batches` in `count` local processes, and yield their encoded results in order."""
    context = multiprocessing.get_context("spawn")  # Neither gRPC nor BLAS survives a fork.
    worker_end, parent_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start_worker, (count, worker_end))
    try:
        yield from in_order(
            (pool.submit(judge_batch, kind, settings, batch, format) for batch in batches), lambda: count
        )
    except BrokenProcessPool:
        raise LexmeshError(
            "A worker was killed, perhaps for lack of memory. Run the command again to resume, with fewer --workers."
        ) from None
    finally:
        parent_end.close()
        # A worker may end halfway through a result. While this end is open, the pool would wait for the rest for ever.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown()
        worker_end.close()


def _start_worker(workers: int, parent_pipe: Connection) -> None:
    def exit_when_pipe_closes() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv()
        os._exit(0)

    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=exit_when_pipe_closes, daemon=True).start()  # Even if the parent is killed.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))  # spaCy's products are too small to gain from more.
    from joblib import cpu_count

    os.environ[CORES_VARIABLE] = str(max(cpu_count() // workers, 1))
