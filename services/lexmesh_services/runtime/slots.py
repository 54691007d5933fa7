"""A bound on how many threads do something at once."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from lexmesh_core.deadlines import check_deadline

QUEUE_CHECK_S = 0.5  # How soon a waiting call gives its place up once its caller has gone.


class Slots:
    """A semaphore that serves threads in the order of their arrival, so none starves, and that obeys deadlines."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._lock = threading.Lock()
        self._waiting: deque[threading.Event] = deque()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Wait for a slot, and hold it during the block."""
        turn = threading.Event()
        with self._lock:
            self._waiting.append(turn)
            self._hand_out()
        try:
            while not turn.wait(QUEUE_CHECK_S):
                check_deadline()
            yield
        finally:
            with self._lock:
                if turn.is_set():
                    self._free += 1
                    self._hand_out()
                else:
                    self._waiting.remove(turn)

    def _hand_out(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            self._waiting.popleft().set()
