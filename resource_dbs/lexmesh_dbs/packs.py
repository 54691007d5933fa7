"""Language packs: everything that lexmesh knows about a language, as a folder of data."""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from lexmesh_dbs.downloads import Package
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.paths import home_dir

BUILT_IN = Path(__file__).parent / "languages"

Table = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Pack:
    """One language's folder. `pack_schema` lists its files and their keys."""

    language: str
    name: str
    folder: Path
    version: str  # A hash of the folder, so that editing a pack rebuilds what was made from it.
    resources: dict[str, list[str]]  # The built-in resources of each lookup service.
    notes: dict[str, str]  # What each service lacks in this language.
    parser: Table
    words: Table
    quantities: Table

    @property
    def base_language(self) -> str:
        return self.language.partition("-")[0]

    @property
    def model_package(self) -> Package | None:
        return Package(**self.parser["package"]) if "package" in self.parser else None

    def table(self, name: str) -> Table:
        """The contents of `name`.toml, or nothing if the pack has no such file."""
        return _read(self.folder / f"{name}.toml")

    def source(self, resource: str) -> Table:
        """How the pack sets up one of its resources."""
        table: Table = self.table("sources").get(resource, {})
        return table

    def fault(self, name: str, key: str, problem: str) -> InputError:
        return fault(self.folder / f"{name}.toml", key, problem)


def fault(path: Path, key: str, problem: str) -> InputError:
    return InputError(f"{path}, key {key}: {problem}. Mend it as in docs/adding-a-language.md.")


def check_code(language: object) -> None:
    if not isinstance(language, str) or not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?", language):
        raise InputError(f"{language!r} is not a language code. Give one such as en to --lang, or as a pair's lang.")


def own_packs_dir() -> Path:
    return home_dir() / "languages"


def _folders() -> dict[str, Path]:
    """By language. A user's pack takes the place of a built-in one."""
    roots = (BUILT_IN, own_packs_dir())
    return {path.name: path for root in roots for path in root.glob("[!.]*") if path.is_dir()}


def languages() -> list[str]:
    return sorted(_folders())


def load_pack(language: str) -> Pack:
    if not (folder := _folders().get(language)):
        raise InputError(
            f"There is no language pack for {language!r}. Pass one of these to --lang: {', '.join(languages())}. "
            f"Or write a pack in {own_packs_dir()}."
        )
    return _load(folder)


@cache
def _load(folder: Path) -> Pack:
    if folder.parent != BUILT_IN:  # Those are checked by a test, which spares every run the time.
        check_pack(folder)
    settings = _read(folder / "pack.toml")
    # No store or cached result is made from the question patterns, so editing them rebuilds nothing.
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and path.name != "questions.toml"]
    contents = b"".join(path.read_bytes() for path in files)
    return Pack(
        language=folder.name,
        name=settings["name"],
        folder=folder,
        version=hashlib.sha256(contents).hexdigest()[:12],
        resources=settings.get("resources", {}),
        notes=settings.get("notes", {}),
        parser=settings["parser"],
        words=_read(folder / "words.toml"),
        quantities=_read(folder / "quantities.toml"),
    )


def check_pack(folder: Path) -> None:
    from lexmesh_dbs.pack_schema import FILES, first_problem

    if not (folder / "pack.toml").is_file():
        raise InputError(f"{folder} has no pack.toml. Write one as in docs/adding-a-language.md.")
    for name, schema in FILES.items():
        if problem := first_problem(schema, _read(folder / name)):
            raise fault(folder / name, *problem)


def _read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. It must be TOML in UTF-8.") from error
