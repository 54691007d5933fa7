"""What a language's services read on this machine: the parser's model, built-in stores and imports."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from lexmesh_core.errors import LexmeshError
from lexmesh_dbs import builders
from lexmesh_dbs.downloads.spacy_models import installed_model, read_meta, spacy_model_folder
from lexmesh_dbs.importers import installed, origin_of, unfinished, why_outdated
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Store
from lexmesh_dbs.store_set import privacy_mark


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
    description: str = ""
    private: bool = False  # True for an import that no other member can use.
    outdated: str = ""  # What importing it again would mend.


def list_resources(pack: Pack) -> Iterator[ResourceInfo]:
    """Yield the parser's model, then the built-in and plug-in resources, then the imports. Nothing is built."""
    if pack.parser.model:
        yield _model(pack)
    for name in _built_in(pack):
        resource = builders.describe(pack, name)
        services = [service for service, names in builders.resources_by_service(pack).items() if name in names]
        kind = "built-in" if name in (*builders.BUILT_IN, builders.lexicon_name(pack)) else "plug-in"
        description = builders.resource_spec(name).description
        if (path := builders.store_path(resource)).exists():
            info = _of_store(Store(path), name, kind, services)
        else:
            info = ResourceInfo(name, kind, "not built", services, resource.version, resource.licence)
        yield dataclasses.replace(info, description=description)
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
    return dataclasses.replace(
        _of_store(store, store.path.stem, kind or "import", list(store.counts), origin),
        description=store.about.description,
        private=privacy_mark(store.path).exists(),
        outdated=why_outdated(store),
    )


def build(pack: Pack, *, again: bool = False) -> None:
    """Download and build whatever is missing or cannot be opened. With `again`, rebuild the stores."""
    installed_model(pack.parser)
    for name in _built_in(pack):
        path = builders.built_store(pack, name, again=again)
        try:
            Store(path)
        except LexmeshError:
            builders.built_store(pack, name, again=True)


def _built_in(pack: Pack) -> list[str]:
    fed = (name for names in builders.resources_by_service(pack).values() for name in names)
    return list(dict.fromkeys(filter(None, [*fed, builders.lexicon_name(pack)])))


def _of_store(store: Store, name: str, kind: str, services: list[str], origin: str = "") -> ResourceInfo:
    resource, entries = store.resource, sum(store.counts.values()) or None
    return ResourceInfo(
        name, kind, "ready", services, resource.version, resource.licence, entries, store.size_bytes, origin
    )


def _model(pack: Pack) -> ResourceInfo:
    name, licence = pack.parser.model, pack.parser.licence
    folder = spacy_model_folder(pack.parser)
    if not folder.exists():
        return ResourceInfo(name, "model", "not built", ["parser"], licence=licence)
    version = read_meta(folder)["version"]
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return ResourceInfo(name, "model", "ready", ["parser"], version, licence, size_bytes=size)
