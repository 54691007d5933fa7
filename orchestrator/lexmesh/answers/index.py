"""A private full-text index of a user's documents, in SQLite FTS5.

FTS5 knows no language but English and cannot split Chinese, so it is given terms that are ready made:
folded lemmas, and each Chinese character alone. A Chinese word is then looked for as a phrase.
"""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lexmesh.answers.passages import SUFFIXES, IndexedPassage, is_wiki_dump, passages
from lexmesh.io.documents import UnreadableDocumentError, is_document
from lexmesh.results import Result
from lexmesh_core import limits
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import home_dir
from lexmesh_core.progress import printable, say, track
from lexmesh_dbs.dirt.corpus import text_files
from lexmesh_dbs.normalize import HAN, fold

FORMAT_VERSION = 2  # Kept in the file's `user_version`. Format 1 has no pages, and is upgraded when next written to.
APPLICATION_ID = int.from_bytes(b"lxQA")  # Tells an index from any other SQLite file that a user may name.
PASSAGES_PER_BATCH = 500
BATCH_CHARACTERS = 500_000
BUSY_TIMEOUT_S = 10

_TERM = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE IF NOT EXISTS about (language TEXT UNIQUE);
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, digest BLOB);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file INTEGER, title TEXT, text TEXT, page INTEGER);
    CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(terms, tokenize = 'ascii');
"""

Lemmatize = Callable[[Collection[str]], Mapping[str, str]]


@dataclass(frozen=True)
class Indexed(Result):
    """What a run changed, in files, and what the index holds after it."""

    index: str
    added: int
    updated: int
    removed: int
    unchanged: int
    skipped: int  # Unreadable: scanned, encrypted, broken or not UTF-8.
    passages: int


def default_path(language: str) -> Path:
    return home_dir() / "indexes" / f"{language}.sqlite"


@contextmanager
def open_index(path: Path, language: str, lemmatize: Lemmatize, *, create: bool = False) -> Iterator["DocumentIndex"]:
    """Open the index at `path`, which must be of `language`. With `create`, make it if it is missing."""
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
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as db:
            if is_new:
                db.executescript(_SCHEMA)
                db.execute("INSERT OR IGNORE INTO about VALUES (?)", (language,))
                db.commit()
            _check_index(db, path, language)
            yield DocumentIndex(db, path, language, lemmatize)
    except sqlite3.OperationalError as error:
        raise LexmeshError(
            f"Cannot use {path}: {error}. Check the disk, and that no other `lexmesh index` runs."
        ) from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is not a sound lexmesh index. Pass another file to --index.") from error


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _check_index(db: sqlite3.Connection, path: Path, language: str) -> None:
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise sqlite3.DatabaseError
    if not 1 <= _format_of(db) <= FORMAT_VERSION:
        raise InputError(f"{path} was made by another version of lexmesh. Upgrade, or delete it and index again.")
    if (index_language := db.execute("SELECT language FROM about").fetchone()[0]) != language:
        raise InputError(
            f"{path} holds documents in {index_language!r}. Pass --lang {index_language}, or another file to --index."
        )


class DocumentIndex:
    """An open index, which can be updated from files and searched."""

    def __init__(self, db: sqlite3.Connection, path: Path, language: str, lemmatize: Lemmatize) -> None:
        self._db, self._path, self._language, self._lemmatize = db, path, language, lemmatize

    def update(self, sources: Sequence[Path]) -> Indexed:
        """Index the files that `sources` name, and drop any that is gone. Each file changes whole or not at all."""
        self._db.execute("PRAGMA secure_delete = ON")
        self._upgrade()
        known = {Path(path): digest for path, digest in self._db.execute("SELECT path, digest FROM files")}
        # A source that was indexed before may since have been deleted, or emptied.
        files = dict.fromkeys(
            file.resolve()
            for source in sources
            for file in text_files(
                source, suffixes=SUFFIXES, required=not any(path.is_relative_to(source.resolve()) for path in known)
            )
        )
        # People delete a dump once it is indexed, and hours of work must not go with it unless they name it.
        named = {source.resolve() for source in sources}
        gone = [path for path in known if not path.is_file() and (path in named or not is_wiki_dump(path))]
        counts = dict.fromkeys(("added", "updated", "unchanged", "skipped"), 0)
        for path in gone:
            with self._db:
                self._remove(path)
        for path in track(files, "Indexing", unit="files", total=len(files)):
            with self._db:
                counts[self._index_file(path, known.get(path))] += 1
        (total,) = self._db.execute("SELECT count(*) FROM passages").fetchone()
        return Indexed(index=str(self._path), removed=len(gone), passages=total, **counts)

    def search(self, words: Iterable[str], limit: int) -> list[IndexedPassage]:
        """Return up to `limit` passages that best match `words`, by BM25.

        Only letters and digits reach the query, and in quotes.
        """
        phrases = dict.fromkeys(part for terms in self._terms(list(words)) for part in _bigrams(terms))
        if not phrases:
            return []
        rows = self._db.execute(
            f"""SELECT {self._columns}
               FROM (SELECT rowid, rank FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?) AS found
               JOIN passages ON passages.id = found.rowid JOIN files ON files.id = file ORDER BY found.rank""",
            (" OR ".join(f'"{phrase}"' for phrase in phrases), limit),
        )
        return list(map(IndexedPassage._make, rows))

    def first_passages(self, limit: int) -> list[IndexedPassage]:
        """Return up to `limit` passages, whatever they say."""
        query = f"SELECT {self._columns} FROM passages JOIN files ON files.id = file ORDER BY passages.id LIMIT ?"
        return list(map(IndexedPassage._make, self._db.execute(query, (limit,))))

    def whole_text(self, path: Path, max_bytes: int) -> str:
        """Return an indexed text file, or "" for another kind, or one over `max_bytes` or changed since."""
        try:
            is_text = path.is_file() and not is_wiki_dump(path) and not is_document(path)
            content = path.read_bytes() if is_text and path.stat().st_size <= max_bytes else b""
        except OSError:
            return ""
        query = "SELECT 1 FROM files WHERE path = ? AND digest = ?"
        is_as_indexed = self._db.execute(query, (str(path), hashlib.sha256(content).digest())).fetchone()
        return content.decode("utf-8-sig") if is_as_indexed else ""

    @property
    def _columns(self) -> str:
        return "path, title, text, page" if _format_of(self._db) > 1 else "path, title, text, NULL"

    def _upgrade(self) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if _format_of(self._db) == 1:
                self._db.execute("ALTER TABLE passages ADD COLUMN page INTEGER")
                # Web pages went in as text, tags and all, so they count as changed.
                self._db.execute("UPDATE files SET digest = x'' WHERE path LIKE '%.htm' OR path LIKE '%html'")
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _index_file(self, path: Path, old_digest: bytes | None) -> str:
        """Index one file unless it is unchanged, and return "added", "updated", "unchanged" or "skipped"."""
        if not limits.is_unicode(str(path)):
            say(f"Left out, as its name is not UTF-8: {str(path)!r}")
            return "skipped"
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        if digest == old_digest:
            return "unchanged"
        self._remove(path)
        try:
            found = passages(path, self._language)
        except UnreadableDocumentError as error:
            say(f"Left out: {printable(str(error))}")
            return "skipped"
        file_id = self._db.execute("INSERT INTO files (path, digest) VALUES (?, ?)", (str(path), digest)).lastrowid
        for batch in limits.batches(found, lambda passage: len(passage.text), BATCH_CHARACTERS, PASSAGES_PER_BATCH):
            for passage, terms in zip(batch, self._terms([passage.titled for passage in batch]), strict=True):
                values = (file_id, passage.title, passage.text, passage.page)
                row = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                self._db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (row, " ".join(terms)))
        return "added" if old_digest is None else "updated"

    def _remove(self, path: Path) -> None:
        of_file = "file = (SELECT id FROM files WHERE path = ?)"
        self._db.execute(f"DELETE FROM search WHERE rowid IN (SELECT id FROM passages WHERE {of_file})", (str(path),))
        self._db.execute(f"DELETE FROM passages WHERE {of_file}", (str(path),))
        self._db.execute("DELETE FROM files WHERE path = ?", (str(path),))

    def _terms(self, texts: Sequence[str]) -> list[list[str]]:
        split = [[term for chunk in text.split() for term in _TERM.findall(fold(chunk))] for text in texts]
        lemmas = self._lemmatize({term for terms in split for term in terms if len(term) > 1 and term.isalpha()})
        return [
            ["".join(_TERM.findall(fold(lemmas[term]))) if term in lemmas else term for term in terms]
            for terms in split
        ]


def _bigrams(terms: list[str]) -> list[str]:
    """Split `terms` into phrases of at most two, since a text may word or segment a longer one otherwise."""
    return [" ".join(terms[at : at + 2]) for at in range(max(len(terms) - 1, bool(terms)))]
