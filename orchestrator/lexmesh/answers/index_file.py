"""The file that holds an index: its formats, and opening it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError, LexmeshError

FORMAT_VERSION = 3  # Kept in the file's `user_version`. An earlier format is read as it is, until it is written to.
APPLICATION_ID = int.from_bytes(b"lxQA")  # Tells an index from any other SQLite file that a user may name.
BUSY_TIMEOUT_S = 10

# What each format has of a passage and its file.
PASSAGE_COLUMNS = {1: "path, title, text", 2: "path, title, text, page", 3: "path, title, text, page, in_table"}

_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = 1;
    CREATE TABLE IF NOT EXISTS about (language TEXT UNIQUE);
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, digest BLOB);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file INTEGER, title TEXT, text TEXT);
    CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(terms, tokenize = 'ascii');
"""
# From each format to the next. A new index starts at the first.
_UPGRADES = {
    1: ["ALTER TABLE passages ADD COLUMN page INTEGER"],
    2: [
        "ALTER TABLE passages ADD COLUMN in_table INTEGER",
        "ALTER TABLE files ADD COLUMN stamp TEXT DEFAULT ''",
        "ALTER TABLE files ADD COLUMN reader INTEGER DEFAULT 0",
        "ALTER TABLE files ADD COLUMN unread TEXT DEFAULT '[]'",
        "ALTER TABLE about ADD COLUMN has_removed INTEGER DEFAULT 1",
        "CREATE TABLE tables (id INTEGER PRIMARY KEY, file INTEGER, text TEXT, page INTEGER)",
        "CREATE INDEX tables_by_file ON tables (file)",
    ],
}


@contextmanager
def connected(path: Path, language: str, *, create: bool) -> Iterator[sqlite3.Connection]:
    """Connect to the index at `path`. An error of SQLite in the block becomes one that names a remedy."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Pass a file to --index.")
    is_new = not path.exists() or not path.stat().st_size
    if is_new and not create:
        raise InputError(
            f"There is no index at {path}. Make one with `lexmesh index PATH`, or check --lang and --index."
        )
    if is_new:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)  # SQLite gives its journal the same mode.
    try:
        with writing(path), closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as db:
            if is_new:
                db.executescript(_SCHEMA)
                db.execute("INSERT OR IGNORE INTO about (language) VALUES (?)", (language,))
                db.commit()
            _check_index(db, path, language)
            db.execute("PRAGMA secure_delete = ON")
            yield db
    except sqlite3.OperationalError as error:
        raise LexmeshError(
            f"Cannot use {path}: {error}. Check the disk, and that no other `lexmesh index` runs."
        ) from error
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{path} is not a sound lexmesh index. Pass another file to --index or, if it was one, "
            "delete it and index again."
        ) from error


def upgrade(db: sqlite3.Connection) -> None:
    """Bring an index to the current format, all at once or not at all."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for version in range(format_of(db), FORMAT_VERSION):
            for statement in (*_UPGRADES[version], f"PRAGMA user_version = {version + 1}"):
                db.execute(statement)


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _check_index(db: sqlite3.Connection, path: Path, language: str) -> None:
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise sqlite3.DatabaseError
    if not 1 <= format_of(db) <= FORMAT_VERSION:
        raise InputError(f"{path} was made by another version of lexmesh. Upgrade, or delete it and index again.")
    if (index_language := db.execute("SELECT language FROM about").fetchone()[0]) != language:
        raise InputError(
            f"{path} holds documents in {index_language!r}. Pass --lang {index_language}, or another file to --index."
        )
