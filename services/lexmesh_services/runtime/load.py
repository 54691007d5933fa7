"""Load metrics and admission control for a service."""

import bisect
import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import OverloadedError
from lexmesh_protos.v1.node_pb2 import Load

MAX_RUNNING = 4
MAX_ADMITTED = 64
LATENCY_BOUNDS_S = (0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, float("inf"))
QUEUE_CHECK_S = 0.5  # How soon a waiting call gives its place up once its caller has gone.


class LoadMeter:
    """The load of one service. Each has its own, so a service that waits for another can never starve it."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._lock = threading.Lock()
        self._load = Load()
        self._latencies = [0] * len(LATENCY_BOUNDS_S)
        self._admitted = threading.Semaphore(MAX_ADMITTED)
        self._slots = threading.Semaphore(MAX_RUNNING)

    @contextmanager
    def admission(self) -> Iterator[None]:
        """Hold a slot for a call from another process.

        MAX_RUNNING calls run, up to MAX_ADMITTED run or wait, and the rest get `OverloadedError`.
        """
        if not self._admitted.acquire(blocking=False):
            self._add(refused=1)
            raise OverloadedError(f"The {self._service} service is busy. Try again soon, or start a replica.")
        try:
            self._wait_for_slot()
            try:
                yield
            finally:
                self._slots.release()
        finally:
            self._admitted.release()

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Count the block as one call, and record its latency and whether it raised."""
        self._add(running=1)
        started = time.perf_counter()
        try:
            yield
        except Exception:
            self._add(errors=1)
            raise
        finally:
            seconds = time.perf_counter() - started
            with self._lock:
                self._load.running -= 1
                self._load.requests += 1
                self._load.total_seconds += seconds
                self._latencies[bisect.bisect_left(LATENCY_BOUNDS_S, seconds)] += 1

    def read(self) -> Load:
        """Return a snapshot of the counters, with a cumulative latency histogram."""
        load = Load()
        with self._lock:
            load.CopyFrom(self._load)
            for seconds, requests in zip(LATENCY_BOUNDS_S, itertools.accumulate(self._latencies), strict=True):
                load.latency.add(seconds=seconds, requests=requests)
        return load

    def _wait_for_slot(self) -> None:
        self._add(queued=1)
        try:
            while not self._slots.acquire(timeout=QUEUE_CHECK_S):
                check_deadline()
        finally:
            self._add(queued=-1)

    def _add(self, **changes: int) -> None:
        with self._lock:
            for field, change in changes.items():
                setattr(self._load, field, getattr(self._load, field) + change)
