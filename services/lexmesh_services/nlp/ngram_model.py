"""py3langid's character model, unpacked once into the cache and mapped from there."""

from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lexmesh_core.paths import derived

_ARRAYS = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


@cache
def identifier() -> Any:
    """Return a `LanguageIdentifier`. Unpacking the library's own takes half a second and 70 MB in every process."""
    import numpy as np
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    def unpack(folder: Path) -> None:
        packed = LanguageIdentifier.from_model_file(MODEL_FILE)
        folder.mkdir()
        for name in _ARRAYS:
            np.save(folder / name, getattr(packed, name))

    with derived("py3langid", metadata.version("py3langid"), unpack) as folder:
        features, priors, classes, *automaton = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS
        )
    moves, outputs, rows = (array.data for array in automaton)  # Read item by item, which arrays are slow at.
    return LanguageIdentifier(features, priors, classes.tolist(), moves, outputs, tk_row=rows)
