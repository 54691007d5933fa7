"""The deadline of the call that this thread is serving, which the calls that it makes inherit."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from lexmesh_core.errors import DeadlineError

CHECK_INTERVAL_S = 0.1  # How long a thread that waits may go without checking its deadline.


class _Deadline(NamedTuple):
    at: float
    is_wanted: Callable[[], bool]

    def is_over(self) -> bool:
        return time.monotonic() >= self.at or not self.is_wanted()


_NEVER = _Deadline(math.inf, lambda: True)
_current = ContextVar("deadline", default=_NEVER)


@contextmanager
def deadline(seconds: float, is_wanted: Callable[[], bool] | None = None) -> Iterator[None]:
    """Limit the work in the block to `seconds`, and to the time for which `is_wanted` says that its caller waits."""
    outer = _current.get()
    both_want = (lambda: is_wanted() and outer.is_wanted()) if is_wanted else outer.is_wanted
    token = _current.set(_Deadline(min(outer.at, time.monotonic() + seconds), both_want))
    try:
        yield
    finally:
        _current.reset(token)


def seconds_left() -> float:
    """Return the seconds until the current deadline, or infinity if there is none."""
    return _current.get().at - time.monotonic()


def deadline_test() -> Callable[[], bool]:
    """Return a function with which any thread can tell whether `check_deadline` would raise in this one."""
    return _current.get().is_over


def check_deadline() -> None:
    """Raise `DeadlineError` if the deadline has passed or the caller has stopped waiting.

    Call this between pieces of a long job, so that work nobody waits for stops.
    """
    if _current.get().is_over():
        raise DeadlineError("The call ran out of time. Send less at once, or raise --timeout.")


def sleep(seconds: float) -> None:
    """Sleep for `seconds`, or raise as soon as `check_deadline` does."""
    until = time.monotonic() + seconds
    while (remaining := until - time.monotonic()) > 0:
        check_deadline()
        time.sleep(min(remaining, CHECK_INTERVAL_S))
