"""What other installed packages add, by their entry points."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from lexmesh_dbs.errors import LexmeshError
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry

JUDGE_GROUP, RESOURCE_GROUP = "lexmesh.judges", "lexmesh.resources"


@dataclass(frozen=True)
class ResourcePlugin:
    """A lab's own resource. It is built into a store on first need, as a built-in one is."""

    title: str
    licence: str
    feeds: Mapping[str, Sequence[str]]  # For each language, the lookup services that it has entries for.
    entries: Callable[[Pack], Iterable[Entry]]
    revision: int = 1  # Raise it when the entries change, and the store is rebuilt.


@cache
def plugins(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group=group), key=lambda point: point.name)}


def load_plugin(point: EntryPoint, is_right: Callable[[Any], bool], wanted: str) -> Any:
    where = f"The plug-in {point.name} ({point.value})"
    remedy = f"Mend or uninstall {point.dist.name if point.dist else 'its package'}."
    try:
        loaded = point.load()
    except Exception as error:  # Another package's import may fail in any way.
        raise LexmeshError(f"{where} cannot be loaded: {type(error).__name__}: {error}. {remedy}") from error
    if not is_right(loaded):
        raise LexmeshError(f"{where} is not {wanted}. {remedy}")
    return loaded


@cache
def resource_plugins() -> dict[str, ResourcePlugin]:
    return {
        name: load_plugin(point, lambda one: isinstance(one, ResourcePlugin), "a ResourcePlugin")
        for name, point in plugins(RESOURCE_GROUP).items()
    }
