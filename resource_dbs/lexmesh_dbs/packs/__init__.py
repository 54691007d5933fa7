"""Language packs: everything that lexmesh knows about a language, as a folder of data."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf import json_format
from pydantic import BaseModel, ValidationError

from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_core.languages import READABLE, UNDETERMINED, language_name
from lexmesh_core.paths import home_dir
from lexmesh_dbs.dictionaries import stop_words
from lexmesh_dbs.packs import catalogue, cldr, schema
from lexmesh_protos.v1.parser_pb2 import Phrasebook

BUILT_IN = Path(__file__).parents[1] / "languages"

Model = TypeVar("Model", bound=BaseModel)

_PROBLEMS = {"missing": "it is missing", "extra_forbidden": "there is no such key"}


@dataclass(frozen=True, eq=False)
class Pack:
    """One language's folder, read and validated."""

    language: str
    name: str
    head_first: bool  # Whether a noun stands before the words that say which kind of it is meant.
    letters: str  # The Latin letters whose marks nobody leaves out, since they make another word: "ñ".
    model: str  # The NLI model that reads it, if not the usual one.
    folder: Path  # It need not exist.
    version: str  # A hash of the folder, so that editing a pack rebuilds what was made from it.
    resources: Mapping[str, Sequence[str]]  # The built-in resources of each lookup service.
    notes: Mapping[str, str]  # What each service lacks in this language.
    parser: schema.ParserSettings
    words: schema.WordLists
    quantities: schema.QuantitySettings
    sources: schema.Sources
    inflections: schema.Inflections
    paths: schema.PathWording
    wikipedia: schema.WikipediaSettings | None
    phrasebook: Phrasebook

    @property
    def base_language(self) -> str:
        """The language code without its region."""
        return self.language.partition("-")[0]

    def stop_words(self) -> set[str]:
        """Return the language's commonest words."""
        return stop_words(self.base_language)

    def error(self, name: str, key: str, problem: str) -> InputError:
        """Make the error for a bad value of `key` in the pack's file `name`.toml."""
        return _error(self.folder / f"{name}.toml", key, problem)


def user_packs_dir() -> Path:
    """Return the folder that holds the user's own packs."""
    return home_dir() / "languages"


def languages() -> list[str]:
    """List the codes of all packs."""
    return sorted(_folders())


def load_pack(language: str) -> Pack:
    """Return the pack of `language`, read once in a process.

    A user's pack takes the place of a built-in one. With neither, it is made from what the catalogue lists.
    """
    require_full_install("Using a language's resources on this machine")
    if folder := _folders().get(language):
        return read_pack(folder, is_trusted=folder.parent == BUILT_IN)  # A test gives those the slow checks.
    if language in READABLE or language == UNDETERMINED:
        return _catalogued_pack(language)
    base = language.partition("-")[0]
    if base in READABLE or base in _folders():
        raise InputError(f"There is no language pack for {language!r}. Give the language alone, as {base}.")
    if language_name(language) == language:
        raise InputError(
            f"There is no language pack for {language!r}. Pass --lang one of the codes that `lexmesh languages` lists."
        )
    raise InputError(
        f"The model does not read {language_name(language)} ({language!r}), and there is no language pack for it. "
        f"`lexmesh languages` lists those that it reads, and `lexmesh languages new {language}` starts a pack."
    )


@cache
def read_pack(folder: Path, *, is_trusted: bool = False) -> Pack:
    """Read the pack in `folder`. An error names the file and the key at fault."""
    if not (folder / "pack.toml").is_file():
        raise InputError(f"{folder} has no pack.toml. Write one as in docs/adding-a-language.md.")
    # No store or cached result is made from that file, so editing it rebuilds nothing.
    hashed = [path for path in sorted(folder.iterdir()) if path.is_file() and path.name != "questions.toml"]
    files = {path.stem: _read_toml(path) for path in sorted(folder.glob("[!.]*.toml"))}
    return _pack(folder, files, b"".join(path.read_bytes() for path in hashed), is_trusted=is_trusted)


@cache
def _catalogued_pack(language: str) -> Pack:
    files = catalogue.pack_files(language)
    return _pack(BUILT_IN / language, files, repr(files).encode(), is_trusted=True)


def _pack(folder: Path, files: catalogue.PackFiles, content: bytes, *, is_trusted: bool) -> Pack:
    def read(name: str, model: type[Model]) -> Model:
        return _validated(folder / f"{name}.toml", files.get(name, {}), model, schema.TRUSTED if is_trusted else None)

    manifest = read("pack", schema.Manifest)
    if locale := files.get("quantities", {}).get("locale"):
        try:
            files["quantities"] = cldr.with_locale_data(files["quantities"], in_words=bool(manifest.parser.model))
        except LookupError:
            raise _error(folder / "quantities.toml", "locale", f"CLDR has no locale {locale!r}") from None
    return Pack(
        language=folder.name,
        name=manifest.name,
        head_first=manifest.head_first,
        letters=manifest.letters,
        model=manifest.model,
        folder=folder,
        version=hashlib.sha256(content).hexdigest()[:12],
        resources=dict(manifest.resources.items()),
        notes=dict(manifest.notes.items()),
        parser=manifest.parser,
        words=read("words", schema.WordLists),
        quantities=read("quantities", schema.QuantitySettings),
        sources=read("sources", schema.Sources),
        inflections=read("inflections", schema.Inflections),
        paths=read("paths", schema.PathWording),
        wikipedia=read("wikipedia", schema.WikipediaSettings) if "wikipedia" in files else None,
        phrasebook=_read_phrasebook(folder, files),
    )


def _folders() -> dict[str, Path]:
    return {path.name: path for root in (BUILT_IN, user_packs_dir()) for path in root.glob("[!.]*") if path.is_dir()}


def _validated(path: Path, content: object, model: type[Model], context: str | None) -> Model:
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        message = first["msg"].removeprefix("Value error, ")
        raise _error(path, key, _PROBLEMS.get(first["type"], message[:1].lower() + message[1:])) from None


def _read_phrasebook(folder: Path, files: catalogue.PackFiles) -> Phrasebook:
    """Read phrasebook.toml and questions.toml, whose schema is the parser's contract."""
    phrasebook = Phrasebook()
    grammar = phrasebook.questions
    for path, message in ((folder / "phrasebook.toml", phrasebook), (folder / "questions.toml", grammar)):
        for key, value in files.get(path.stem, {}).items():
            try:
                json_format.ParseDict({key: value}, message)
                for regex in (grammar.yes, grammar.no, *(pattern.match for pattern in grammar.patterns)):
                    re.compile(regex)
            except (json_format.ParseError, re.error) as error:
                raise _error(path, key, str(error).splitlines()[0].rstrip(".")) from error
    if phrasebook.records and (differing := _record_keys() ^ set(phrasebook.records)):
        key = min(differing)
        problem = _PROBLEMS["extra_forbidden" if key in phrasebook.records else "missing"]
        raise _error(folder / "phrasebook.toml", f"records.{key}", problem)
    return phrasebook


@cache
def _record_keys() -> frozenset[str]:
    """Return the keys that a pack's `[records]` must have, which are those of the English pack."""
    return frozenset(_read_toml(BUILT_IN / "en" / "phrasebook.toml")["records"])


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. It must be TOML in UTF-8.") from error


def _error(path: Path, key: str, problem: str) -> InputError:
    return InputError(f"{path}, key {key}: {problem}. Mend it as in docs/adding-a-language.md.")
