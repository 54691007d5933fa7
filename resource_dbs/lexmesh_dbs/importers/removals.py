"""A record of the imports that their owner has removed, by which a mesh tells those from the ones that it has lost."""

import hashlib
import time
from pathlib import Path

from lexmesh_core.paths import home_dir, replacing


def record_removal(language: str, name: str, id: str) -> None:
    """Note that the import `name` with that `id` is being removed now."""
    with replacing(_path(home_dir(), language, name, id)) as scratch:
        scratch.write_text(str(time.time_ns() // 10**6))


def removed_at(home: Path, language: str, name: str, id: str) -> int:
    """Return when that import was last removed from `home`, in milliseconds since 1970, or 0 if it never was."""
    try:
        return int(_path(home, language, name, id).read_text())
    except (OSError, ValueError):
        return 0


def _path(home: Path, language: str, name: str, id: str) -> Path:
    return home / "removed" / hashlib.sha256(repr((language, name, id)).encode()).hexdigest()[:32]
