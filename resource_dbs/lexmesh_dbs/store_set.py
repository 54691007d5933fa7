"""The stores of one language on this machine: the built-in ones and the user's imports."""

import dataclasses
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from lexmesh_core.errors import LexmeshError
from lexmesh_core.paths import home_dir
from lexmesh_dbs.builders import built_store, resources_by_service
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import EntrySource, Store


def imports_dir(language: str, home: Path | None = None) -> Path:
    """Return the folder in which every `*.db` file is an imported store of `language`.

    It is not in the cache, so no rebuild touches it.
    """
    return (home or home_dir()).joinpath("imports", language)


def import_names(home: Path | None = None) -> list[str]:
    """Return the names of this account's imports in all languages."""
    return [path.stem for path in imports_dir("", home).glob("*/*.db")]


def privacy_mark(store: Path) -> Path:
    """Return the file whose presence keeps the import at `store` from other members."""
    return store.with_suffix(".private")


def _open_import(path: Path) -> Store:
    """Open an import and name it after its file, which is unique even if the file was copied here by hand."""
    store = Store(path)
    store.resource = dataclasses.replace(store.resource, name=path.stem)
    return store


class OpenImports:
    """Keeps the imports of one folder open, for any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._opened: dict[tuple[Path, int, int], Store] = {}

    def read(self, folder: Path, *, skip_damaged: bool = False) -> list[Store]:
        """Return the imports that are in `folder` now, opening only those that are new."""
        with self._lock:
            opened = {}
            for path in sorted(folder.glob("*.db")):
                try:
                    status = path.stat()
                    identity = (path, status.st_ino, status.st_mtime_ns)
                    opened[identity] = self._opened.get(identity) or _open_import(path)
                except FileNotFoundError:  # Removed since the listing.
                    continue
                except LexmeshError:
                    if not skip_damaged:
                        raise
            self._opened = opened
        return list(opened.values())


class HeldImport(NamedTuple):
    """An import, and the members of a mesh who hold it."""

    store: EntrySource
    members: Sequence[str] = ()


class StoreProvider(Protocol):
    """What a lookup service reads: the local `StoreSet`, or on a mesh the stores of every lab."""

    @property
    def built_in(self) -> Sequence[EntrySource]: ...

    def held_imports(self) -> Sequence[HeldImport]: ...

    def stores(self) -> Sequence[EntrySource]: ...


class StoreSet:
    """The stores that feed one lookup service."""

    def __init__(self, pack: Pack, service: str, with_private: bool = True) -> None:
        self.service, self.language, self._with_private = service, pack.language, with_private
        self._imports = OpenImports()
        self.skips_damaged = False  # Only for an owner that would miss such an import.
        self.built_in = [Store(built_store(pack, name)) for name in resources_by_service(pack).get(service, [])]

    def folder(self) -> Path:
        """Return the folder of the imports."""
        return imports_dir(self.language)

    def imported(self) -> list[Store]:
        """Return the service's imports as they are now, so that a running server follows additions and removals."""
        opened = self._imports.read(self.folder(), skip_damaged=self.skips_damaged)
        stores = (store for store in opened if self.service in store.counts)
        return [store for store in stores if self._with_private or not privacy_mark(store.path).exists()]

    def held_imports(self) -> list[HeldImport]:
        return list(map(HeldImport, self.imported()))

    def stores(self) -> list[Store]:
        """Return the imports and then the built-in stores, which is their order of precedence."""
        return [*self.imported(), *self.built_in]
