"""Caching batch calls item by item, so that only the items that miss reach the service."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from lexmesh_core import limits
from lexmesh_core.contracts import ENTAILMENT, LOOKUPS, NEURAL, PARSER, AnyContract
from lexmesh_services.runtime.cache_stores import DiskStore, MemoryStore
from lexmesh_services.service import CacheStore

MEGABYTE = 10**6
MEMORY_BYTES = 128 * MEGABYTE
LOOKUP_BYTES = 16 * MEGABYTE
KEY_BYTES = 16
BYPASS_HEADER = ("cache-control", "no-store")  # Carries `bypassing` to a server, and from there to those it calls.

_is_bypassed = ContextVar("is_bypassed", default=False)


class _BatchShape(NamedTuple):
    items: str  # The request's repeated field.
    results: str  # The response's, which has one result for each item.
    check: Callable[[Any], None]  # The limits hold for the whole call, however little of it reaches the service.


def _check_terms(queries: Sized) -> None:
    limits.check_count(len(queries), "terms", limits.TERMS_PER_CALL)


_BATCH_SHAPES: dict[AnyContract, _BatchShape] = {
    ENTAILMENT: _BatchShape("pairs", "verdicts", limits.check_pairs),
    PARSER: _BatchShape("texts", "trees", limits.check_texts),
    NEURAL: _BatchShape("pairs", "scores", limits.check_pairs),
    **dict.fromkeys(LOOKUPS, _BatchShape("queries", "results", _check_terms)),
}
_EMBEDDINGS = _BatchShape("texts", "embeddings", _check_terms)  # The neural service's, when it is sent no pair.
# With `among`, the answer for one term depends on the rest of the batch. `sourced` adds results of its own, and
# `by_sense` names the members who hold each import, which no version follows.
_UNCACHED = ("among", "sourced", "by_sense")


@contextmanager
def bypassing(is_enabled: bool = True) -> Iterator[None]:
    """Make calls inside the block neither read nor fill any cache, here or on a server."""
    token = _is_bypassed.set(is_enabled or _is_bypassed.get())
    try:
        yield
    finally:
        _is_bypassed.reset(token)


def is_bypassed() -> bool:
    return _is_bypassed.get()


class Cache:
    """Caches results on disk, or in memory if `disk_megabytes` is 0.

    Lookups are always cached in memory, since their stores are as fast as a file.
    """

    def __init__(self, disk_megabytes: int = 0) -> None:
        self._lookups, self._memory = MemoryStore(LOOKUP_BYTES), MemoryStore(MEMORY_BYTES)
        self._results: CacheStore = DiskStore(disk_megabytes * MEGABYTE) if disk_megabytes else self._memory
        self._lock = threading.Lock()
        self.hits = 0  # Of verdicts, parses and scores.

    def clear_memory(self) -> None:
        """Empty the part that is in memory."""
        self._lookups.clear()
        self._memory.clear()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return those of a service's own entries that are kept."""
        return {} if is_bypassed() else self._results.get(keys)

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Keep a service's own entries beside the results."""
        if not is_bypassed():
            self._results.put(entries)

    def answer(
        self, contract: AnyContract, request: Any, version: Callable[[], str | None], handle: Callable[[Any], Any]
    ) -> Any:
        """Return the response to `request`, calling `handle` only for the items that are not cached.

        `version` changes whenever the results may, and returns None if that cannot be told.
        """
        shape = _EMBEDDINGS if contract is NEURAL and not request.pairs else _BATCH_SHAPES.get(contract)
        if shape is None or is_bypassed() or any(getattr(request, field, None) for field in _UNCACHED):
            return handle(request)
        items = getattr(request, shape.items)
        shape.check(items)
        if not items or (version_before := version()) is None:
            return handle(request)

        store = self._lookups if contract in LOOKUPS else self._results
        miss_request = _without(request, shape.items)
        frame_key = _key(
            f"{contract.name} {version_before} ".encode() + miss_request.SerializeToString(deterministic=True)
        )
        keys = [
            _key(frame_key + (item.encode() if isinstance(item, str) else item.SerializeToString())) for item in items
        ]
        cached = store.get([frame_key, *keys])
        if frame_key not in cached:  # It holds what a response says once, such as the name of the model.
            cached = {}
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in cached}
        if contract not in LOOKUPS:
            with self._lock:
                self.hits += sum(key in cached for key in keys)

        if missing:
            getattr(miss_request, shape.items).extend(missing.values())
            response = handle(miss_request)
            results = getattr(response, shape.results)
            fresh = {key: result.SerializeToString() for key, result in zip(missing, results, strict=True)}
            fresh[frame_key] = _without(response, shape.results).SerializeToString()
            is_degraded = any(getattr(message, "degraded", None) for message in (response, *results))
            if not is_degraded and version() == version_before:  # An import may have landed meanwhile.
                failed = {key for key, result in zip(missing, results, strict=True) if getattr(result, "error", "")}
                store.put({key: value for key, value in fresh.items() if key not in failed})
            if len(missing) == len(keys):
                return response
            cached |= fresh

        response = contract.response.FromString(cached[frame_key])
        results = getattr(response, shape.results)
        for key in keys:
            results.add().MergeFromString(cached[key])
        return response


def _key(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:KEY_BYTES]


def _without(message: Any, name: str) -> Any:
    """Return a copy of `message` without the field `name`."""
    return type(message)(**{field.name: value for field, value in message.ListFields() if field.name != name})
