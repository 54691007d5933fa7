"""What other installed packages add, by their entry points."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from lexmesh_core.errors import LexmeshError

JUDGE_GROUP, RESOURCE_GROUP = "lexmesh.judges", "lexmesh.resources"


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
