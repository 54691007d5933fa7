"""Discovery and loading of the plug-ins that other installed packages declare as entry points."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from lexmesh_core.errors import LexmeshError

JUDGE_GROUP, RESOURCE_GROUP = "lexmesh.judges", "lexmesh.resources"


@cache
def plugins(group: str) -> dict[str, EntryPoint]:
    """Return the entry points of `group` by name, in alphabetical order."""
    return {point.name: point for point in sorted(entry_points(group=group), key=lambda point: point.name)}


def load_plugin(point: EntryPoint, is_valid: Callable[[Any], bool], expected: str) -> Any:
    """Load an entry point and return its object, or raise `LexmeshError` if that fails or `is_valid` rejects it.

    `expected` describes a valid object for the message, such as "a ResourcePlugin".
    """
    where = f"The plug-in {point.name} ({point.value})"
    remedy = f"Mend or uninstall {point.dist.name if point.dist else 'its package'}."
    try:
        loaded = point.load()
    except Exception as error:  # Another package's import may fail in any way.
        raise LexmeshError(f"{where} cannot be loaded: {type(error).__name__}: {error}. {remedy}") from error
    if not is_valid(loaded):
        raise LexmeshError(f"{where} is not {expected}. {remedy}")
    return loaded
