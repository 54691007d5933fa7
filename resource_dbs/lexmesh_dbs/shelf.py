"""The stores of one language on this machine: the built-in ones and the user's imports."""

import threading
from pathlib import Path

from lexmesh_dbs.builders import built_store
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.paths import home_dir
from lexmesh_dbs.store import Store


def imports_dir(language: str) -> Path:
    """Every `*.db` file here is an imported store. They are not in the cache, so no rebuild touches them."""
    return home_dir() / "imports" / language


class Shelf:
    """The stores that feed one lookup service."""

    def __init__(self, pack: Pack, service: str) -> None:
        self._service = service
        self._language = pack.language
        self._lock = threading.Lock()
        self._opened: dict[tuple[Path, int, int], Store] = {}
        self.built_in = [Store(built_store(pack, name)) for name in pack.resources.get(service, [])]

    def imported(self) -> list[Store]:
        """The imports as they are now, so that a running server follows additions and removals."""
        with self._lock:
            opened = {}
            for path in sorted(imports_dir(self._language).glob("*.db")):
                try:
                    status = path.stat()
                    identity = (path, status.st_ino, status.st_mtime_ns)
                    opened[identity] = self._opened.get(identity) or Store(path)
                except FileNotFoundError:  # Removed since the listing.
                    continue
            self._opened = opened
        return [store for store in opened.values() if self._service in store.counts]

    def stores(self) -> list[Store]:
        return [*self.imported(), *self.built_in]
