"""Language packs: everything that lexmesh knows about a language, as a folder of data."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from lexmesh_dbs.downloads import Package
from lexmesh_dbs.errors import InputError

BUILT_IN = Path(__file__).parent / "languages"

Table = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Pack:
    """One language's folder. The files of the English pack document each table."""

    language: str
    name: str
    folder: Path
    version: str  # A hash of the folder, so that editing a pack rebuilds what was made from it.
    resources: dict[str, list[str]]  # The built-in resources of each lookup service.
    parser: Table
    words: Table
    quantities: Table

    @property
    def model_package(self) -> Package:
        return Package(**self.parser["package"])

    def table(self, name: str) -> Table:
        """The contents of `name`.toml, or nothing if the pack has no such file."""
        return _read(self.folder / f"{name}.toml")


def languages() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/pack.toml"))


@cache
def load_pack(language: str) -> Pack:
    if language not in languages():
        raise InputError(
            f"There is no language pack for {language!r}. Pass one of these to --lang: {', '.join(languages())}."
        )
    folder = BUILT_IN / language
    settings = _read(folder / "pack.toml")
    contents = b"".join(path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file())
    return Pack(
        language=language,
        name=settings["name"],
        folder=folder,
        version=hashlib.sha256(contents).hexdigest()[:12],
        resources=settings["resources"],
        parser=settings["parser"],
        words=_read(folder / "words.toml"),
        quantities=_read(folder / "quantities.toml"),
    )


def _read(path: Path) -> Table:
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
