"""What a language's services read on this machine: the parser's model, built-in stores and imports."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from lexmesh_core.errors import LexmeshError
from lexmesh_dbs import builders
from lexmesh_dbs.downloads.spacy_models import spacy_model, spacy_model_folder
from lexmesh_dbs.importers import installed, origin_of, unfinished
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Store


@dataclass(frozen=True)
class ResourceInfo:
    """One model, store or import, as `lexmesh resources` lists it."""

    name: str
    kind: str  # "model", "built-in", "plug-in", or the kind of an import.
    state: str  # "ready", "not built", "unfinished" or "unreadable".
    services: list[str]
    version: str = ""
    licence: str = ""
    entries: int | None = None
    size_bytes: int | None = None
    origin: str = ""  # The file that an import was read from.


def list_resources(pack: Pack) -> Iterator[ResourceInfo]:
    """Yield the parser's model, then the built-in and plug-in resources, then the imports. Nothing is built."""
    yield _model(pack)
    for name in _built_in(pack):
        resource = builders.describe(pack, name)
        services = [service for service, names in builders.resources_by_service(pack).items() if name in names]
        kind = "built-in" if name in builders.BUILT_IN else "plug-in"
        if (path := builders.store_path(resource)).exists():
            yield _of_store(Store(path), name, kind, services)
        else:
            yield ResourceInfo(name, kind, "not built", services, resource.version, resource.licence)
    for path in installed(pack.language):
        try:
            yield of_import(Store(path))
        except LexmeshError:  # Listed all the same, since its name is what removes it.
            yield ResourceInfo(path.stem, "import", "unreadable", [], size_bytes=path.stat().st_size)
    for path in unfinished(pack.language):
        yield ResourceInfo(path.stem, "wikipedia", "unfinished", [], size_bytes=path.stat().st_size)


def of_import(store: Store) -> ResourceInfo:
    """Return the description of an imported store."""
    kind, origin = origin_of(store.path)
    return _of_store(store, store.path.stem, kind or "import", list(store.counts), origin)


def build(pack: Pack, *, again: bool = False) -> None:
    """Download and build whatever is missing. With `again`, rebuild the stores."""
    spacy_model(pack.parser.model, pack.parser.package)
    for name in _built_in(pack):
        builders.built_store(pack, name, again=again)


def _built_in(pack: Pack) -> list[str]:
    return list(dict.fromkeys(name for names in builders.resources_by_service(pack).values() for name in names))


def _of_store(store: Store, name: str, kind: str, services: list[str], origin: str = "") -> ResourceInfo:
    resource, entries = store.resource, sum(store.counts.values())
    return ResourceInfo(
        name, kind, "ready", services, resource.version, resource.licence, entries, store.size_bytes, origin
    )


def _model(pack: Pack) -> ResourceInfo:
    name, licence = pack.parser.model, pack.parser.licence
    folder = spacy_model_folder(name, pack.parser.package)
    if not folder.exists():
        return ResourceInfo(name, "model", "not built", ["parser"], licence=licence)
    version = json.loads((folder / "meta.json").read_bytes())["version"]
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return ResourceInfo(name, "model", "ready", ["parser"], version, licence, size_bytes=size)
