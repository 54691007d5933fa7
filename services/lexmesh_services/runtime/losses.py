"""Recording the resources that a degraded lookup could not reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_lost: ContextVar[list[str] | None] = ContextVar("lost", default=None)


@contextmanager
def recording_losses(is_allowed: bool) -> Iterator[list[str]]:
    """Yield a list of the resources that cannot be reached inside the block.

    Unless `is_allowed`, they raise instead.
    """
    lost: list[str] = []
    token = _lost.set(lost if is_allowed else None)
    try:
        yield lost
    finally:
        _lost.reset(token)


def current_losses() -> list[str] | None:
    """Return the list to add a lost resource to, or None if the caller must get an error instead."""
    return _lost.get()
