"""Judging batches on a Dask cluster, which does the scheduling and repeats the work of a lost worker."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any
from urllib.parse import urlsplit

from lexmesh.io.formats import Chunk
from lexmesh.jobs.kinds import AnyJobKind
from lexmesh.jobs.workers import CORES_VARIABLE, Batch, Cluster, in_order, judge_batch
from lexmesh.settings import Settings
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import InputError, LexmeshError, UnavailableError
from lexmesh_core.paths import home_dir
from lexmesh_core.progress import say
from lexmesh_dbs.store import Store
from lexmesh_services.mesh.addresses import is_loopback

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask. Install it with: pip install 'lexmesh[cluster]'") from None

CONNECT_TIMEOUT_S = 10


@dataclasses.dataclass(repr=False)  # Dask logs the arguments of a task that fails.
class _Task:
    kind: AnyJobKind
    settings: Settings
    batch: Batch
    format: str
    versions: list[str]


def judge_on_cluster(
    cluster: Cluster, kind: AnyJobKind, settings: Settings, batches: Iterable[Batch], format: str
) -> Iterator[Chunk]:
    """Judge `batches` on a Dask cluster, and yield their encoded results in order."""
    settings = dataclasses.replace(settings, disk_cache_mb=0)  # Like any server, a worker keeps text in memory only.
    versions = _local_versions(settings)
    with _connect(cluster) as dask:
        try:
            if not dask.nthreads():
                say(f"Waiting for a worker to join {cluster.scheduler}")
            tasks = (_Task(kind, settings, batch, format, versions) for batch in batches)
            futures = (dask.submit(_judge, task, pure=False) for task in tasks)
            yield from in_order(futures, lambda: sum(dask.nthreads().values()) or 1)
        except LexmeshError:
            raise
        except (CancelledError, Exception) as error:  # Dask passes on whatever a scheduler or a worker raised.
            raise UnavailableError(
                f"The cluster at {cluster.scheduler} failed ({type(error).__name__}: {error}). Check that it runs, "
                "with this version of lexmesh on the scheduler and every worker. Then run the command again to resume."
            ) from error


def _judge(task: _Task) -> Chunk:
    worker = distributed.get_worker()
    if different := set(task.versions).symmetric_difference(_local_versions(task.settings)):
        raise LexmeshError(
            f"The worker at {worker.address} would give other verdicts than this machine: only one of them has "
            f"{min(different)}. Make the two alike, or have the workers call one mesh with --mesh."
        )
    os.environ.setdefault(CORES_VARIABLE, str(worker.state.nthreads))
    return judge_batch(task.kind, task.settings, task.batch, task.format)


def _local_versions(settings: Settings) -> list[str]:
    """Describe what verdicts depend on and two machines may not share: the version, imports and trained judges."""
    versions = [f"lexmesh {VERSION}"]
    if not settings.mesh and not settings.peer:
        for path in home_dir().glob("imports/*/*.db"):
            versions.append(f"the import {path.stem} (version {Store(path).resource.version})")
        for path in home_dir().glob("judges/*.json"):
            versions.append(
                f"the trained judge {path.stem} (version {hashlib.sha256(path.read_bytes()).hexdigest()[:12]})"
            )
    return versions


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
