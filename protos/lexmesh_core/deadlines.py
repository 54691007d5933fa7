"""The deadline of the call that this thread is serving, which the calls that it makes inherit."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from lexmesh_core.errors import DeadlineError


class _Deadline(NamedTuple):
    at: float
    is_wanted: Callable[[], bool]


_NEVER = _Deadline(math.inf, lambda: True)
_current = ContextVar("deadline", default=_NEVER)


@contextmanager
def deadline(seconds: float, is_wanted: Callable[[], bool] | None = None) -> Iterator[None]:
    """Limit the work in the block to `seconds`, and to the time for which `is_wanted` says that its caller waits."""
    outer = _current.get()
    token = _current.set(_Deadline(min(outer.at, time.monotonic() + seconds), is_wanted or outer.is_wanted))
    try:
        yield
    finally:
        _current.reset(token)


def seconds_left() -> float:
    """Return the seconds until the current deadline, or infinity if there is none."""
    return _current.get().at - time.monotonic()


def check_deadline() -> None:
    """Raise `DeadlineError` if the deadline has passed or the caller has stopped waiting.

    Call this between pieces of a long job, so that work nobody waits for stops.
    """
    if seconds_left() <= 0 or not _current.get().is_wanted():
        raise DeadlineError("The call ran out of time. Send less at once, or raise --timeout.")
