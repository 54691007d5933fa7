"""The built-in resources. Each is built into a store in the cache the first time that it is needed."""

import hashlib
import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lexmesh_core.paths import cache_dir, make_once
from lexmesh_core.plugins import RESOURCE_GROUP, load_plugin, plugins
from lexmesh_core.progress import say, track
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import FORMAT_VERSION, Entry, Resource, write_store


@dataclass(frozen=True)
class BuiltIn:
    """A resource whose module, named after it, has a function `entries(pack)`."""

    title: str
    licence: str  # Empty if it differs by language, and the pack gives it.
    revision: int = 1  # Raise it when the module's output changes, and users' stores are rebuilt.
    reads: tuple[str, ...] = ()  # The files of the pack that its entries depend on.


BUILT_IN = {
    "wordnet": BuiltIn("WordNet", "WordNet 3.0 licence", reads=("inflections.toml",)),
    "lin": BuiltIn("Lin's thesaurus", "Distributed by NLTK with Dekang Lin's permission"),
    "dirt": BuiltIn("DIRT", "CC BY-SA 4.0", reads=("dirt.tsv",)),
    "verbnet": BuiltIn("VerbNet", "Distributed by NLTK with Karin Kipper-Schuler's permission"),
    "geonames": BuiltIn("GeoNames", "CC BY 4.0"),
    "countries": BuiltIn("ISO 3166", "LGPL 2.1 (Debian's iso-codes)"),
    "omw": BuiltIn("Open Multilingual Wordnet", "", reads=("sources.toml", "*.tab")),
    "simplemma": BuiltIn("Simplemma", "MIT, with word lists under ODbL and CC BY-SA"),
    "places": BuiltIn("GeoNames and CLDR", "CC BY 4.0, Unicode licence, LGPL 2.1", reads=("sources.toml",)),
    "cedict": BuiltIn("CC-CEDICT", "CC BY-SA 4.0"),
    "grammar": BuiltIn("language pack", "MIT", reads=("words.toml",)),
}


@dataclass(frozen=True)
class ResourcePlugin:
    """A lab's own resource. It is built into a store on first need, as a built-in one is."""

    title: str
    licence: str
    feeds: Mapping[str, Sequence[str]]  # For each language, the lookup services that it has entries for.
    entries: Callable[[Pack], Iterable[Entry]]
    revision: int = 1  # Raise it when the entries change, and the store is rebuilt.


@cache
def resource_plugins() -> dict[str, ResourcePlugin]:
    return {
        name: load_plugin(point, lambda one: isinstance(one, ResourcePlugin), "a ResourcePlugin")
        for name, point in plugins(RESOURCE_GROUP).items()
    }


def recipe(name: str) -> BuiltIn:
    """Of a built-in resource or, if there is none of that name, a plug-in."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    plugin = resource_plugins()[name]
    return BuiltIn(plugin.title, plugin.licence, plugin.revision)


def feeding(pack: Pack) -> dict[str, list[str]]:
    """The resources of each lookup service. Plug-ins come first, so that theirs are the links that stay."""
    names = {service: list(listed) for service, listed in pack.resources.items()}
    for service, listed in names.items():
        if unknown := [name for name in listed if name not in BUILT_IN]:
            problem = f"there is no resource {unknown[0]!r}, only {', '.join(BUILT_IN)}"
            raise pack.error("pack", f"resources.{service}", problem)
    for name, plugin in resource_plugins().items():
        for service in () if name in BUILT_IN else plugin.feeds.get(pack.language, ()):
            names.setdefault(service, []).insert(0, name)
    return names


def describe(pack: Pack, name: str) -> Resource:
    built_in = recipe(name)
    digest = hashlib.sha256(f"{name} {FORMAT_VERSION} {built_in.revision}".encode())
    for pattern in built_in.reads:
        for file in sorted(pack.folder.glob(pattern)):
            digest.update(file.read_bytes())
    licence = built_in.licence or (pack.sources.omw.licence if pack.sources.omw else "")
    return Resource(name, digest.hexdigest()[:12], pack.language, licence, built_in.title)


def store_path(resource: Resource) -> Path:
    return cache_dir() / "stores" / resource.language / f"{resource.name}-{resource.version}.db"


def built_store(pack: Pack, name: str, *, again: bool = False) -> Path:
    """The store of the resource `name`, built first if need be."""
    resource = describe(pack, name)
    path = store_path(resource)

    def build(target: Path) -> None:
        maker = importlib.import_module(f"{__name__}.{name}") if name in BUILT_IN else resource_plugins()[name]
        entries = maker.entries(pack)
        say(f"Building the {pack.name} store of {resource.title}, once")
        write_store(target, resource, track(entries, resource.title, unit="entries"))
        # Another version of lexmesh may share this cache, so its stores go only when a rebuild is asked for.
        for outdated in set(path.parent.glob(f"{name}-*.db")) - {path} if again else ():
            outdated.unlink()

    return make_once(path, build, again=again)
