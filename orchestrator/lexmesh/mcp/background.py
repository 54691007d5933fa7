"""Running work that may outlast a client's patience, such as a first call, which downloads a model."""

import asyncio
import contextvars
import math
import threading
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import Any, Generic, TypeVar, cast

from lexmesh_core.deadlines import deadline
from lexmesh_core.errors import OverloadedError

T = TypeVar("T")

MAX_JOBS = 32


class _Job(Generic[T]):
    """Work on a thread of its own, which stops at its next check of the deadline once it is not `is_wanted`."""

    def __init__(self, work: Callable[[], T]) -> None:
        self.outcome, self.is_wanted, self.callers = futures.Future[T](), True, 0
        self.outcome.set_running_or_notify_cancel()
        threading.Thread(target=contextvars.copy_context().run, args=[self._run, work], daemon=True).start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with deadline(math.inf, lambda: self.is_wanted):
                self.outcome.set_result(work())
        except Exception as error:
            self.outcome.set_exception(error)


class BackgroundJobs:
    """Jobs by their arguments. One that is not done in time goes on, and the same call later takes its result."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._jobs: dict[Hashable, _Job[Any]] = {}
        self._running: set[_Job[Any]] = set()  # With those that were cancelled and have yet to notice.

    def start(self, work: Callable[[], T]) -> _Job[T]:
        """Start `work`, whether or not anybody will wait for it."""
        self._running = {each for each in self._running if not each.outcome.done()} | {job := _Job(work)}
        return job

    async def run(self, key: Hashable, work: Callable[[], T]) -> T | None:
        """Return the result of `work`, or of the earlier job with this `key`. Return None if it is still running."""
        if key not in self._jobs:
            self._make_room()
            self._jobs[key] = self.start(work)
        job = self._jobs[key]
        waited = asyncio.wrap_future(job.outcome)
        job.callers += 1
        try:
            await asyncio.wait([waited], timeout=self._patience_s)
        except asyncio.CancelledError:
            job.is_wanted = job.callers > 1
            raise
        finally:
            job.callers -= 1
            waited.cancel()  # This also keeps asyncio from reporting an error that nobody took.
            if (job.outcome.done() or not job.is_wanted) and self._jobs.get(key) is job:
                del self._jobs[key]
        return cast(T, job.outcome.result()) if job.outcome.done() else None

    def stop(self, grace_s: float) -> bool:
        """Cancel every job, and tell whether all have ended within `grace_s`."""
        for job in self._running:
            job.is_wanted = False
        return not futures.wait([job.outcome for job in self._running], grace_s).not_done

    def _make_room(self) -> None:
        if len(self._jobs) >= MAX_JOBS:
            unclaimed = next((key for key, job in self._jobs.items() if job.outcome.done()), None)
            if unclaimed is None:
                raise OverloadedError(f"{MAX_JOBS} calls are under way. Wait for them, and call again.")
            del self._jobs[unclaimed]
