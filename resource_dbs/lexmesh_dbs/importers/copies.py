"""Copying an import between machines.

A file that came from another machine is never put into service. Its rows are checked one by one and written to a new
store, so no view, trigger, index or stray page of the original reaches a server.
"""

import dataclasses
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError
from lexmesh_dbs.importers import Import, install
from lexmesh_dbs.store import FORMAT_VERSION, Entry, Relation, Store, marked_column, read_about, read_id

MAX_ROW_BYTES = 2**20
_RELATIONS = frozenset(Relation)
_COLUMNS = "service, key, relation, value, score, pos, source, pattern, rewrite"


def write_copy(store: Store, file: Path) -> None:
    """Write the copy of `store` that others may have. It does not say where on this machine it was read from."""
    with writing(file), closing(sqlite3.connect(file)) as copy:
        store.back_up(copy)
        copy.executescript("DROP TABLE IF EXISTS origin; VACUUM;")


def install_copy(target: Import, file: Path) -> Store:
    """Install the entries of `file` as `target`, keeping the original's id, title, licence and time."""
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            _check_structure(connection)
            return install(_with_metadata(target, connection), _entries(connection))
    except (sqlite3.DatabaseError, ValueError) as error:
        raise InputError(
            f"The copy of {target.name} is not a sound store ({error}), so nothing was installed. "
            "Ask its owner to import it again."
        ) from None


def _check_structure(connection: sqlite3.Connection) -> None:
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_ROW_BYTES)
    connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON;")
    if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
        raise InputError("That resource was written by a newer lexmesh. Upgrade lexmesh to pull it.")
    # A view, a virtual table or a generated column could compute without end.
    tables = connection.execute("SELECT name, type = 'table' AND rootpage > 0 FROM sqlite_master").fetchall()
    for name, is_plain in tables:
        if not is_plain or connection.execute("SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden", [name]).fetchone():
            raise ValueError("it holds more than plain tables")
    connection.execute("PRAGMA ignore_check_constraints = ON")
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise ValueError("its pages are damaged")


def _with_metadata(target: Import, connection: sqlite3.Connection) -> Import:
    match (
        connection.execute("SELECT language, title, licence, created FROM resource").fetchone(),
        read_about(connection),
    ):
        case (target.language, str(title), str(licence), int(created)), (str(description), _) if created >= 0:
            kept = {"title": title, "licence": licence, "description": description, "id": read_id(connection)}
            return dataclasses.replace(target, created=created, **kept)  # type: ignore[arg-type]
    raise ValueError("its description is malformed or of another language")


def _entries(connection: sqlite3.Connection) -> Iterator[Entry]:
    for entry in map(Entry._make, connection.execute(f"SELECT {_COLUMNS}, {marked_column(connection)} FROM links")):
        are_words = all(isinstance(field, str) for field in entry._replace(score=""))  # type: ignore[arg-type]
        if not (
            are_words and entry.relation in _RELATIONS and isinstance(entry.score, float) and 0 <= entry.score <= 1
        ):
            raise ValueError("an entry is malformed")
        yield entry
