"""The resources that one lookup had to do without."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_lost: ContextVar[list[str] | None] = ContextVar("lost", default=None)


@contextmanager
def noting_losses(is_allowed: bool) -> Iterator[list[str]]:
    """If `is_allowed`, a resource that cannot be reached inside the block is listed instead of raising."""
    lost: list[str] = []
    token = _lost.set(lost if is_allowed else None)
    try:
        yield lost
    finally:
        _lost.reset(token)


def current_losses() -> list[str] | None:
    """Return the list to add a lost resource to, or None if the caller must get an error instead."""
    return _lost.get()
