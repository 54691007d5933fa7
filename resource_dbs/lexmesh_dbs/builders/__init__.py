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
from lexmesh_dbs.lexicon import Lexicon, write_lexicon
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import PLAIN_FORMAT_VERSION, Entry, Resource, write_store


@dataclass(frozen=True)
class BuiltIn:
    """A resource whose module, named after it, has a function `entries(pack)`."""

    title: str
    description: str
    licence: str  # A "{}" stands for that of the pack's wordnet.
    revision: int = 1  # Raise it when the module's output changes, and users' stores are rebuilt.
    reads: tuple[str, ...] = ()  # The files of the pack that its entries depend on.


BUILT_IN = {
    "wordnet": BuiltIn("WordNet", "Links between words and names", "WordNet 3.0 licence", 4, ("inflections.toml",)),
    "lin": BuiltIn("Lin's thesaurus", "Verbs that are used alike", "Distributed by NLTK with Dekang Lin's permission"),
    "dirt": BuiltIn("DIRT", "Mined path rules and acronyms", "CC BY-SA 4.0", reads=("dirt.tsv",)),
    "verbnet": BuiltIn("VerbNet", "Verb classes", "Distributed by NLTK with Karin Kipper-Schuler's permission"),
    "geonames": BuiltIn("GeoNames", "Where towns and countries lie", "CC BY 4.0", 4),
    "countries": BuiltIn("ISO 3166", "Codes and names of countries", "LGPL 2.1 (Debian's iso-codes)"),
    "omw": BuiltIn("Open Multilingual Wordnet", "Links between words and names", "{}", 3, ("sources.toml", "*.tab")),
    "simplemma": BuiltIn(
        "Simplemma", "Inflected forms", "MIT, with word lists under ODbL and CC BY-SA", reads=("inflections.toml",)
    ),
    "places": BuiltIn(
        "GeoNames and CLDR", "Where places lie", "CC BY 4.0, Unicode licence, LGPL 2.1", 3, ("sources.toml",)
    ),
    "cedict": BuiltIn("CC-CEDICT", "Abbreviations", "CC BY-SA 4.0"),
    "grammar": BuiltIn("language pack", "Opposite function words", "MIT", reads=("words.toml",)),
}
# The lexicon that goes with each wordnet. Verdicts seldom need one, so it is no resource of a service.
LEXICON_OF = {"wordnet": "senses", "omw": "omw-senses"}
_LEXICONS = {
    "senses": BuiltIn("Open English WordNet", "Senses and glosses, of 2021", "CC BY 4.0, WordNet 3.0 licence", 2),
    "omw-senses": BuiltIn(
        "Open Multilingual Wordnet", "Senses, with English glosses", "{}, CC BY 4.0", reads=("sources.toml", "*.tab")
    ),
}


@dataclass(frozen=True)
class ResourcePlugin:
    """A lab's own resource. It is built into a store on first need, as a built-in one is."""

    title: str
    licence: str
    feeds: Mapping[str, Sequence[str]]  # For each language, the lookup services that it has entries for.
    entries: Callable[[Pack], Iterable[Entry]]
    revision: int = 1  # Raise it when the entries change, and the store is rebuilt.
    description: str = ""  # For the catalogue. Without one, the title stands there.


@cache
def resource_plugins() -> dict[str, ResourcePlugin]:
    """Load the installed resource plug-ins and return them by name."""
    return {
        name: load_plugin(point, lambda plugin: isinstance(plugin, ResourcePlugin), "a ResourcePlugin")
        for name, point in plugins(RESOURCE_GROUP).items()
    }


def resource_spec(name: str) -> BuiltIn:
    """Return the specification of the built-in resource `name` or, if there is none, of the plug-in of that name."""
    if spec := BUILT_IN.get(name) or _LEXICONS.get(name):
        return spec
    plugin = resource_plugins()[name]
    return BuiltIn(plugin.title, plugin.description or plugin.title, plugin.licence, plugin.revision)


def resources_by_service(pack: Pack) -> dict[str, list[str]]:
    """Return the names of each lookup service's resources. Plug-ins come first, so that their links win ties."""
    names = {service: list(listed) for service, listed in pack.resources.items()}
    for service, listed in names.items():
        if unknown := [name for name in listed if name not in BUILT_IN]:
            problem = f"there is no resource {unknown[0]!r}, only {', '.join(BUILT_IN)}"
            raise pack.error("pack", f"resources.{service}", problem)
    for name, plugin in resource_plugins().items():
        for service in () if name in BUILT_IN else plugin.feeds.get(pack.language, ()):
            names.setdefault(service, []).insert(0, name)
    return names


def lexicon_name(pack: Pack) -> str:
    """Return the name of the pack's lexicon, or "" if it has no wordnet."""
    return next((LEXICON_OF[name] for name in pack.resources.get("synonyms", ()) if name in LEXICON_OF), "")


def open_lexicon(pack: Pack) -> Lexicon | None:
    """Return the pack's lexicon, if it has one, building it if need be."""
    return Lexicon(built_store(pack, name)) if (name := lexicon_name(pack)) else None


def describe(pack: Pack, name: str) -> Resource:
    """Return the metadata of the resource `name`. Its version is a hash of its revision and of the files it reads."""
    spec = resource_spec(name)
    digest = hashlib.sha256(f"{name} {PLAIN_FORMAT_VERSION} {spec.revision}".encode())
    digest.update(pack.letters.encode())
    for pattern in spec.reads:
        for file in sorted(pack.folder.glob(pattern)):
            digest.update(file.read_bytes())
    licence = spec.licence.replace("{}", pack.sources.omw.licence if pack.sources.omw else "")
    return Resource(name, digest.hexdigest()[:12], pack.language, licence, spec.title)


def store_path(resource: Resource) -> Path:
    """Return the path of a built-in or plug-in resource's store in the cache, whether or not it is built."""
    return cache_dir() / "stores" / resource.language / f"{resource.name}-{resource.version}.db"


def built_store(pack: Pack, name: str, *, again: bool = False) -> Path:
    """Return the path of the store of the resource `name`, building it if it is missing or `again` is set."""
    resource = describe(pack, name)
    path = store_path(resource)

    def build(target: Path) -> None:
        if name in _LEXICONS:
            say(f"Building the {pack.name} lexicon of senses, once")
            senses = importlib.import_module(f"{__name__}.lexicon").senses(pack)
            write_lexicon(target, resource, track(senses, resource.title, unit="senses"))
        else:
            builder = importlib.import_module(f"{__name__}.{name}") if name in BUILT_IN else resource_plugins()[name]
            entries = builder.entries(pack)
            say(f"Building the {pack.name} store of {resource.title}, once")
            write_store(target, resource, track(entries, resource.title, unit="entries"), pack.letters)
        # Another version of lexmesh may share this cache, so its stores go only when a rebuild is asked for.
        for outdated in set(path.parent.glob(f"{name}-{'?' * len(resource.version)}.db")) - {path} if again else ():
            outdated.unlink()

    return make_once(path, build, again=again)
