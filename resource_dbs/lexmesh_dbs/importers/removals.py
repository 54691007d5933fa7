"""A record of the imports that their owner has removed, by which a mesh tells those from the ones that it has lost."""

import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

from lexmesh_core.paths import home_dir, replacing


def record_removal(language: str, name: str, id: str, services: Iterable[str]) -> None:
    """Note that from now on the import `name` with that `id` feeds none of `services`."""
    for service in services:
        with replacing(_path(home_dir(), language, name, id, service)) as scratch:
            scratch.write_text(str(time.time_ns() // 10**6))


def record_return(language: str, name: str, id: str, services: Iterable[str]) -> None:
    """Note that the import feeds `services`, so that no earlier removal hides its loss."""
    for service in services:
        _path(home_dir(), language, name, id, service).unlink(missing_ok=True)


def removed_at(home: Path, language: str, name: str, id: str, service: str) -> int:
    """Return when that import last stopped feeding `service`, in milliseconds since 1970, or 0 if it has not."""
    try:
        return int(_path(home, language, name, id, service).read_text())
    except (OSError, ValueError):
        return 0


def _path(home: Path, *key: str) -> Path:
    return home / "removed" / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
