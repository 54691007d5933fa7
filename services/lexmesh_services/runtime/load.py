"""Load metrics and admission control for a service."""

import bisect
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from lexmesh_core.deadlines import deadline_test
from lexmesh_core.errors import OverloadedError
from lexmesh_protos.v1.node_pb2 import Load
from lexmesh_services.runtime.slots import Slots

MAX_RUNNING = 4
MAX_ADMITTED = 64
LATENCY_BOUNDS_S = (0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, float("inf"))
STALL_S = 30.0  # A call that has run for this long counts as holding its worker up.


class LoadMeter:
    """The load of one service. Each has its own, so a service that waits for another can never starve it."""

    def __init__(self, service: str, max_running: int = MAX_RUNNING) -> None:
        self._service, self._max_running = service, max_running
        self._lock = threading.Lock()
        self._load = Load()
        self._latencies = [0] * len(LATENCY_BOUNDS_S)
        self._admitted = threading.Semaphore(MAX_ADMITTED)
        self._slots = Slots(max_running)
        self._running: dict[
            object, tuple[float, Callable[[], bool]]
        ] = {}  # Each call's start, and test of its deadline.

    @property
    def running(self) -> int:
        """The number of calls that are being answered."""
        return len(self._running)

    @contextmanager
    def admission(self) -> Iterator[None]:
        """Hold a slot for a call from another process.

        `max_running` calls run, up to MAX_ADMITTED run or wait, and the rest get `OverloadedError`.
        """
        if not self._admitted.acquire(blocking=False):
            self._add(refused=1)
            raise OverloadedError(f"The {self._service} service is busy. Try again soon, or start a replica.")
        try:
            with self._slots.holding():
                yield
        finally:
            self._admitted.release()

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Count the block as one call, and record its latency and whether it raised."""
        call, started = object(), time.perf_counter()
        with self._lock:
            self._running[call] = started, deadline_test()
        try:
            yield
        except Exception:
            self._add(errors=1)
            raise
        finally:
            seconds = time.perf_counter() - started
            with self._lock:
                del self._running[call]
                self._load.requests += 1
                self._load.total_seconds += seconds
                self._latencies[bisect.bisect_left(LATENCY_BOUNDS_S, seconds)] += 1

    def count_claims(self, by_status: Mapping[str, int]) -> None:
        """Add to the numbers of claims that were checked."""
        with self._lock:
            for status, count in by_status.items():
                self._load.claims[status] += count

    def read(self) -> Load:
        """Return a snapshot of the counters, with a cumulative latency histogram."""
        load = Load()
        with self._lock:
            load.CopyFrom(self._load)
            load.running, load.queued, now = len(self._running), self._slots.waiting, time.perf_counter()
            held_up = sum(now - started > STALL_S or is_over() for started, is_over in self._running.values())
            load.stalled = held_up >= self._max_running
            for seconds, requests in zip(LATENCY_BOUNDS_S, itertools.accumulate(self._latencies), strict=True):
                load.latency.add(seconds=seconds, requests=requests)
        return load

    def _add(self, **changes: int) -> None:
        with self._lock:
            for field, change in changes.items():
                setattr(self._load, field, getattr(self._load, field) + change)
