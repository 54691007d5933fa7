"""Judging batches on a Dask cluster, which does the scheduling and repeats the work of a lost worker."""

import dataclasses
import hashlib
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from lexmesh.io.formats import Chunk
from lexmesh.jobs.kinds import AnyJobKind
from lexmesh.jobs.versions import Versions, first_difference, installed_versions, loaded_versions
from lexmesh.jobs.workers import CORES_VARIABLE, Batch, Cluster, in_order, judge_batch, worker_client
from lexmesh.settings import Settings
from lexmesh_core.errors import InputError, LexmeshError, UnavailableError
from lexmesh_core.progress import say
from lexmesh_services.mesh.addresses import is_loopback
from lexmesh_services.runtime.registry import CONTRACTS

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask. Install it with: pip install 'lexmesh[cluster]'") from None

CONNECT_TIMEOUT_S = 10


@dataclasses.dataclass(frozen=True, repr=False)  # Dask logs the arguments of a task that fails.
class _Job:
    kind: AnyJobKind
    settings: Settings
    languages: Sequence[str]
    installed: Versions  # On the machine that runs the job.
    loaded: Versions  # By the first worker, since that machine loads no model.


@dataclasses.dataclass(repr=False)
class _Task:
    job: _Job
    batch: Batch
    format: str


class ClusterWorkers:
    """The workers of a cluster, of which only those may judge that have the same code, packs, resources and models."""

    def __init__(self, cluster: Cluster, kind: AnyJobKind, settings: Settings, languages: Sequence[str]) -> None:
        """Connect, and wait for one worker to load what the job needs."""
        settings = dataclasses.replace(settings, disk_cache_mb=0)  # Like a server, a worker keeps text in memory only.
        job = _Job(kind, settings, languages, installed_versions(settings, languages), {})
        self._scheduler, self._dask = cluster.scheduler, _connect(cluster)
        with ExitStack() as stack, self._wording_failures():
            stack.callback(self.close)
            if not self._dask.nthreads():
                say(f"Waiting for a worker to join {cluster.scheduler}")
            self._job = dataclasses.replace(job, loaded=self._dask.submit(_load, job, pure=False).result())
            stack.pop_all()

    @property
    def version(self) -> str:
        """A hash of what the workers judge with, which a resumed job must find again."""
        return hashlib.sha256(repr(sorted((self._job.installed | self._job.loaded).items())).encode()).hexdigest()

    def judge(self, batches: Iterable[Batch], format: str) -> Generator[Chunk, None, None]:
        """Yield the encoded results of `batches`, in order."""
        futures = (self._dask.submit(_judge, _Task(self._job, batch, format), pure=False) for batch in batches)
        with self._wording_failures():
            yield from in_order(futures, lambda: sum(self._dask.nthreads().values()) or 1)

    def close(self) -> None:
        self._dask.close()

    @contextmanager
    def _wording_failures(self) -> Iterator[None]:
        try:
            yield
        except LexmeshError:
            raise
        except (CancelledError, Exception) as error:  # Dask passes on whatever a scheduler or a worker raised.
            raise UnavailableError(
                f"The cluster at {self._scheduler} failed ({type(error).__name__}: {error}). Check that it runs, "
                "with this version of lexmesh on the scheduler and every worker. Then run the command again to resume."
            ) from error


def _load(job: _Job) -> Versions:
    """Load what `job` needs in this worker, if it has what the job's own machine has, and return its versions."""
    _check_alike(installed_versions(job.settings, job.languages), job.installed, "this machine")
    os.environ.setdefault(CORES_VARIABLE, str(distributed.get_worker().state.nthreads))
    contract = CONTRACTS[job.kind.contract.name]  # The job has a copy, and `reachable` goes by identity.
    return loaded_versions(worker_client(job.settings).node, contract, job.settings, job.languages)


def _judge(task: _Task) -> Chunk:
    _check_alike(_load(task.job), task.job.loaded, "another worker")
    return judge_batch(task.job.kind, task.job.settings, task.batch, task.format)


def _check_alike(found: Versions, expected: Versions, other: str) -> None:
    if difference := first_difference(found, expected):
        raise LexmeshError(
            f"The worker at {distributed.get_worker().address} would give other verdicts than {other}: there, "
            f"{difference}. Make the two alike, or have the workers call one mesh with --mesh."
        )


def _connect(cluster: Cluster) -> Any:
    files = {"tls_ca_file": cluster.tls_ca_file, "tls_client_cert": cluster.tls_cert, "tls_client_key": cluster.tls_key}
    tls_files = {name: path for name, path in files.items() if path}
    security = distributed.Security(**tls_files)
    has_tls = bool(security.tls_ca_file and security.tls_client_cert)
    address = cluster.scheduler
    if "://" not in address:
        address = f"{'tls' if has_tls or tls_files else 'tcp'}://{address}"
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise InputError(f"{cluster.scheduler!r} is not an address. Write --scheduler tls://HOST:PORT.") from None
    if parts.scheme == "tcp" and (tls_files or not is_loopback(parts.hostname)):
        raise InputError(
            f"{address} would get your text unencrypted, and Dask runs whatever code a peer sends. "
            "Use a tls:// address, with --tls-ca-file, --tls-cert and --tls-key."
        )
    if parts.scheme == "tls" and not has_tls:
        raise InputError("A tls:// scheduler needs your certificate. Pass --tls-ca-file, --tls-cert and --tls-key.")
    try:
        return distributed.Client(address, security=security, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, RuntimeError) as error:
        raise UnavailableError(
            f"Cannot connect to the Dask scheduler at {address}: {error.__cause__ or error}. "
            "Check that it runs, and the address and certificates."
        ) from error
