"""A server's side of merged lookups and of `resources pull`."""

import hashlib
import tempfile
import threading
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, cast

from lexmesh_core import limits
from lexmesh_core.contracts import LOOKUPS
from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.copies import write_copy
from lexmesh_dbs.store import Store
from lexmesh_dbs.store_set import OpenImports, StoreSet, imports_dir
from lexmesh_protos.v1.node_pb2 import DescribeResponse
from lexmesh_protos.v1.resources_pb2 import FetchRequest, FetchResponse, ReadRequest, ReadResponse
from lexmesh_services.basic.lookup import Lookup
from lexmesh_services.runtime.node import Node

MAX_BLOCK_BYTES = 2**20


class _Copy(NamedTuple):
    """What members get of an import. Its folder is deleted with it."""

    original: tuple[str, int]  # The import's version and time.
    folder: tempfile.TemporaryDirectory[str]
    path: Path
    sha256: str


class ResourceServicer:
    """Serves entries and file blocks from the node's open stores.

    A caller's names select among them, and build no path.
    """

    def __init__(self, node: Node, shared: Collection[str]) -> None:
        self._node, self._shared = node, set(shared)
        self._copies: dict[Path, _Copy] = {}
        self._copying = threading.Lock()

    def check_imports(self) -> None:
        """Raise if an import is damaged, or a shared name is no import that this node serves."""
        for language in filter(self._store_sets, self._node.languages):
            OpenImports().read(imports_dir(language))
        served = {name: None for language in self._node.languages for name in self._imports(language)}
        if missing := sorted(self._shared - served.keys()):
            raise InputError(
                f"Cannot share {missing[0]!r}: these services read no import of that name, or it is private. "
                f"Their imports are: {', '.join(served) or 'none'}."
            )

    def mark_shared(self, description: DescribeResponse) -> None:
        """Set the `shared` flag of each resource in `description`."""
        for service in description.services:
            for resource in service.resources:
                resource.shared = resource.imported and resource.name in self._shared

    def read(self, request: ReadRequest) -> ReadResponse:
        """Return the stored entries of one resource for the requested keys, or `missing` if it is not here."""
        limits.check_count(len(request.keys), "terms", limits.TERMS_PER_CALL)
        store_sets = [
            store_set for store_set in self._store_sets(request.language) if store_set.service == request.service
        ]
        stores = (
            store
            for store_set in store_sets
            for store in (store_set.imported() if request.imported else store_set.built_in)
        )
        store = next((store for store in stores if store.resource.name == request.name), None)
        if store is None or request.version not in ("", store.resource.version):
            return ReadResponse(missing=True)
        response = ReadResponse()
        if request.rules_to:
            entries = store.rules_to(request.service, set(request.keys))
        else:
            entries = store.find(request.service, request.keys, request.among)
        for _, key, relation, value, score, pos, source, pattern, rewrite, marked in entries:
            response.entries.add(
                key=key,
                relation=relation,
                value=value,
                score=score,
                pos=pos,
                source=source,
                pattern=pattern,
                rewrite=rewrite,
                marked=marked,
            )
        return response

    def fetch(self, request: FetchRequest) -> FetchResponse:
        """Return one block of a shared import's file, with the size and hash of the whole file."""
        store = self._imports(request.language).get(request.name)
        if store is None or request.name not in self._shared:
            raise InputError("This server shares no resource of that name. Its owner can pass it to `serve --share`.")
        copy = self._copy_of(store)
        size = copy.path.stat().st_size
        with copy.path.open("rb") as file:
            file.seek(min(request.offset_bytes, size))
            data = file.read(min(request.length_bytes, MAX_BLOCK_BYTES))
        return FetchResponse(size_bytes=size, sha256=copy.sha256, data=data)

    def close(self) -> None:
        """Delete the copies that were made for members."""
        for copy in self._copies.values():
            copy.folder.cleanup()

    def _copy_of(self, store: Store) -> _Copy:
        original = (store.resource.version, store.resource.created)
        with self._copying:
            if (copy := self._copies.get(store.path)) is None or copy.original != original:
                folder = tempfile.TemporaryDirectory(prefix="lexmesh-shared-")
                write_copy(store, path := Path(folder.name, "store"))
                with path.open("rb") as file:
                    copy = _Copy(original, folder, path, hashlib.file_digest(file, "sha256").hexdigest())
                self._copies[store.path] = copy
            return copy

    def _store_sets(self, language: str) -> list[StoreSet]:
        services = (service for contract, service in self._node.services() if contract in LOOKUPS)
        return [
            store_set for service in services if (store_set := cast(Lookup, service).local_stores).language == language
        ]

    def _imports(self, language: str) -> dict[str, Store]:
        return {
            store.resource.name: store for store_set in self._store_sets(language) for store in store_set.imported()
        }
