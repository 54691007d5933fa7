"""Installing, listing and removing a user's own resources. Each is one named store, written atomically."""

import hashlib
import os
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_dbs.importers.removals import record_removal, record_return
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import ANY_MARKS, Entry, Resource, Store, StoreWriter
from lexmesh_dbs.store_set import imports_dir, privacy_mark

MAX_NAME_BYTES = 200  # File systems allow 255, and scratch files add to the name.
NO_LICENCE = "Not stated"
PULLED = "pulled"  # The kind of a copy of another member's import.
MAX_DESCRIPTION_CHARACTERS = 300  # It travels with every round of gossip.
REVISION = 3  # Of the importers. Raise it when one of them is mended, and say in `_MENDED` what users gain.
_MENDED = {
    2: {
        "skos": "only the links that are borne out prove something",
        "obo": "synonyms in other languages are left out, and escapes are read",
        "lmf": "antonyms between synsets are taken, and links of low confidence are left out",
    },
    3: {"skos": "labels that differ in an unrelated word are no synonyms"},
}


@dataclass(frozen=True)
class Import:
    """What is to be installed, and under which name."""

    language: str
    name: str
    kind: str
    origin: str  # The absolute path of what was read, or empty for a stream.
    title: str  # Cited as the source of entries that name none.
    licence: str = NO_LICENCE
    replace: bool = False  # Whether it may take the name from another file or kind.
    created: int = 0  # For a copy, the time of the original. Otherwise the time of installing is used.
    id: str = ""  # For a copy, the id of the original.
    description: str = ""
    private: bool = False  # If False, it stays as private as the import that it replaces.

    @property
    def path(self) -> Path:
        return _path(self.language, self.name)


def install(target: Import, entries: Iterable[Entry]) -> Store:
    """Write `entries` as the import `target`. If they raise, nothing changes."""
    check_name_is_free(target)
    if len(target.description) > MAX_DESCRIPTION_CHARACTERS:
        raise InputError(f"A description has at most {MAX_DESCRIPTION_CHARACTERS} characters. Shorten it.")
    with _scratch(target.path.parent) as scratch:
        with closing(StoreWriter(scratch)) as writer:
            writer.add(entries, None if target.kind == PULLED else load_pack(target.language).letters)
            _finish(target, writer)
        with FileLock(target.path.with_name(".lock")):
            check_name_is_free(target)
            replaced_id, replaced_services = _identity(target.path)
            if target.private:  # First, so that no server ever sees it.
                privacy_mark(target.path).touch()
            scratch.replace(target.path)
            store = Store(target.path)
            kept = store.counts if store.id == replaced_id and not target.private else ()
            record_removal(target.language, target.name, replaced_id, replaced_services.difference(kept))
            if not privacy_mark(target.path).exists():
                record_return(target.language, target.name, store.id, store.counts)
            return store


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Yield a hidden path in `folder` to write a store to, having removed those that a killed import left."""
    folder.mkdir(parents=True, exist_ok=True)
    for left in list(folder.glob(".*/store")):
        with suppress(Timeout, OSError), FileLock(left.with_name("lock"), timeout=0):
            shutil.rmtree(left.parent)
    with writing(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".") as work, FileLock(Path(work, "lock")):
        yield Path(work, "store")


def _finish(target: Import, writer: StoreWriter) -> None:
    connection = writer.connection
    if not connection.execute("SELECT 1 FROM links").fetchone():
        raise InputError(
            f"{target.origin or target.name} gave no {target.kind} entries, so nothing was imported. "
            "Check the file, the kind and --lang."
        )
    digest = hashlib.sha256(target.title.encode())
    for *link, marked in connection.execute("SELECT * FROM links"):  # In the order of their keys.
        digest.update(f"{tuple(link)!r}{marked.strip(ANY_MARKS)}".encode())
    connection.execute("CREATE TABLE origin AS SELECT ? AS kind, ? AS path", (target.kind, target.origin))
    # A new version of one's own import keeps its id. What replaces a copy is not its owner's next version.
    earlier_id = "" if origin_of(target.path)[0] == PULLED else _identity(target.path)[0]
    id = target.id or earlier_id or secrets.token_hex(8)
    connection.execute("CREATE TABLE identity AS SELECT ? AS id", (id,))
    connection.execute("CREATE TABLE about AS SELECT ? AS description, ? AS revision", (target.description, REVISION))
    version, created = digest.hexdigest()[:12], target.created or time.time_ns() // 10**6
    writer.finish(Resource(target.name, version, target.language, target.licence, target.title, created))


def _identity(path: Path) -> tuple[str, set[str]]:
    """Return the id of an import and the services that it feeds. Both are empty if it is missing or unreadable."""
    try:
        store = Store(path)
    except (OSError, LexmeshError):
        return "", set()
    return store.id, set(store.counts)


def check_name_is_free(target: Import) -> None:
    """Raise `InputError` if another import has the name of `target`.

    Without `replace`, only the same file, imported as the same kind, replaces an import, and only a copy of the same
    resource replaces a copy.
    """
    if target.path.exists() and not target.replace:
        kind, origin = origin_of(target.path)
        if (
            not origin
            or (kind, origin) != (target.kind, target.origin)
            or target.id not in ("", _identity(target.path)[0])
        ):
            raise InputError(
                f"There is already an import called {target.name!r} ({kind or 'a store'} from "
                f"{origin or 'elsewhere'}). Pass --name to keep both, or --replace to overwrite it."
            )


def origin_of(store: Path) -> tuple[str, str]:
    """Return the kind and the path of the file that an import was made from, or empty strings if it does not say."""
    try:
        with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            kind, path = connection.execute("SELECT kind, path FROM origin").fetchone()
    except sqlite3.DatabaseError:
        return "", ""
    return kind, path


def why_outdated(store: Store) -> str:
    """Say what importing the file of `store` again would mend, if anything."""
    kind, _ = origin_of(store.path)
    gains = [by_kind[kind] for since, by_kind in _MENDED.items() if since > store.about.revision and kind in by_kind]
    if not gains:
        return ""
    return f"The import {store.path.stem} is from an older lexmesh. Import it again, so that {' and '.join(gains)}."


def set_private(language: str, name: str, is_private: bool) -> None:
    """Keep the import `name` from other members, or let them use it."""
    if not (path := _path(language, name)).exists():
        raise _unknown_import_error(language, name)
    if is_private:
        privacy_mark(path).touch()
        record_removal(language, name, *_identity(path))
    else:
        privacy_mark(path).unlink(missing_ok=True)
        record_return(language, name, *_identity(path))


def installed(language: str) -> list[Path]:
    """Return the paths of the imported stores of `language`."""
    return sorted(imports_dir(language).glob("*.db"))


def unfinished(language: str) -> list[Path]:
    """Return the work files of the imports of `language` that have not finished."""
    return sorted(imports_dir(language).glob("*.unfinished"))


def unfinished_path(language: str, name: str) -> Path:
    """Return the path of the work file from which an interrupted import resumes."""
    return _path(language, name).with_suffix(".unfinished")


def remove(language: str, name: str) -> None:
    """Delete the import `name`, and any unfinished work under that name."""
    paths = [path for path in (_path(language, name), unfinished_path(language, name)) if path.exists()]
    if not paths:
        raise _unknown_import_error(language, name)
    record_removal(language, name, *_identity(_path(language, name)))
    for path in paths:
        path.unlink()
    privacy_mark(_path(language, name)).unlink(missing_ok=True)


def _unknown_import_error(language: str, name: str) -> InputError:
    names = ", ".join(path.stem for path in installed(language)) or "none"
    return InputError(f"There is no import called {name!r}. Only imports can be changed, and they are: {names}.")


def _path(language: str, name: str) -> Path:
    if not name.strip() or not name.isprintable() or {*name} & {*"/\\:"} or len(os.fsencode(name)) > MAX_NAME_BYTES:
        raise InputError(f"{name!r} cannot name an import. Give a short name with no slash or colon (--name).")
    return imports_dir(language) / f"{name}.db"
