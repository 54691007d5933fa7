"""Dynamic batching: the sequences of all callers share one device, in batches of like length."""

import threading
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from lexmesh_core.errors import LexmeshError

MAX_PADDING = 0.25  # The share of a batch's tokens that may be padding.

Item = TypeVar("Item", bound=Sized)
Output = TypeVar("Output")


@dataclass(eq=False)
class _Job(Generic[Item, Output]):
    item: Item
    output: Future[Output] = field(default_factory=Future)

    def __len__(self) -> int:
        return len(self.item)


class Batcher(Generic[Item, Output]):
    """Runs one batch at a time through `forward`, which raises `MemoryError` if the batch is too large.

    Callers take turns to lead a batch with their longest sequence, so a small call never waits out a large one. The
    batch is filled with the next longest of anyone's, up to `max_tokens` with its padding. Nothing waits for a batch
    to fill: sequences gather while the one before is running.
    """

    def __init__(self, forward: Callable[[Sequence[Item]], Sequence[Output]], max_tokens: int) -> None:
        self._forward, self._max_tokens = forward, max_tokens
        self._lock = threading.Lock()
        self._waiting: list[_Job[Item, Output]] = []  # The longest first.
        self._device = ThreadPoolExecutor(1, thread_name_prefix="batches")

    def run(self, items: Sequence[Item], check: Callable[[], None]) -> list[Output]:
        """Return the output for each item. `check` is called before each turn, and what it raises ends the call."""
        jobs = [_Job[Item, Output](item) for item in items]
        with self._lock:
            self._waiting = sorted([*self._waiting, *jobs], key=len, reverse=True)
        try:
            for job in sorted(jobs, key=len, reverse=True):
                if not job.output.done():
                    check()
                    self._device.submit(self._lead, job)
                job.output.result()
            return [job.output.result() for job in jobs]
        finally:
            own = set(jobs)
            with self._lock:
                self._waiting = [job for job in self._waiting if job not in own]

    def _lead(self, leader: _Job[Item, Output]) -> None:
        with self._lock:
            if leader not in self._waiting:  # It has run in another's batch.
                return
            batch, tokens = {leader: None}, len(leader)
            for job in (job for job in self._waiting if job is not leader and len(job) <= len(leader)):
                tokens, padded = tokens + len(job), (len(batch) + 1) * len(leader)
                if padded > self._max_tokens or padded - tokens > MAX_PADDING * padded:
                    break
                batch[job] = None
            self._waiting = [job for job in self._waiting if job not in batch]
        self._run(list(batch))

    def _run(self, batch: Sequence[_Job[Item, Output]]) -> None:
        try:
            with suppress(MemoryError):  # The halves run after this block, since its traceback holds the memory.
                outputs = list(zip(batch, self._forward([job.item for job in batch]), strict=True))
                for job, output in outputs:
                    job.output.set_result(output)
                return
            if len(batch) == 1:
                raise LexmeshError(
                    f"The device has no memory for even one pair of {len(batch[0]):,} tokens. "
                    "Free some, or choose a smaller model."
                )
        except Exception as error:  # It is raised again in each caller's thread.
            for job in batch:
                job.output.set_exception(error)
            return
        self._run(batch[: len(batch) // 2])
        self._run(batch[len(batch) // 2 :])
