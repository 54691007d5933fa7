"""A private full-text index of a user's documents, in SQLite FTS5.

FTS5 knows no language but English and cannot split Chinese, so it is given terms that are ready made:
folded lemmas, and each Chinese character alone. A Chinese word is then looked for as a phrase.
"""

import hashlib
import itertools
import json
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lexmesh.answers import index_file
from lexmesh.answers.passages import ROW, SUFFIXES, IndexedPassage, Table, is_structured, is_wiki_dump, read_contents
from lexmesh.io.documents import DOCUMENT_SUFFIXES, EXTRACTION_VERSION, UnreadableDocumentError, is_document
from lexmesh.io.documents.transcript import missing_from
from lexmesh.results import Result
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_core.paths import home_dir
from lexmesh_core.progress import printable, say, track
from lexmesh_dbs.dirt.corpus import text_files
from lexmesh_dbs.normalize import HAN, fold

PASSAGES_PER_BATCH = 500
BATCH_CHARACTERS = 500_000
MAX_TABLE_CHARACTERS = 100_000  # A larger table is kept only row by row.
CHANGED_TEXT = "the current text"  # What is missing of a file that has changed.

_TERM = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_LEFT_OUT = (
    "SELECT id FROM passages WHERE file IN (SELECT id FROM files WHERE path IN (SELECT value FROM json_each(:paths)))"
)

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
    degraded: list[str] = field(default_factory=list)  # What could not be read of the files that were named.


def default_path(language: str) -> Path:
    return home_dir() / "indexes" / f"{language}.sqlite"


@contextmanager
def open_index(path: Path, language: str, lemmatize: Lemmatize, *, create: bool = False) -> Iterator["DocumentIndex"]:
    """Open the index at `path`, which must be of `language`. With `create`, make it if it is missing."""
    with index_file.connected(path, language, create=create) as db:
        yield DocumentIndex(db, path, language, lemmatize)


class _File(NamedTuple):
    """What the index knows of a file. The fields with defaults came with format 3."""

    id: int
    path: str
    digest: bytes
    stamp: str = ""  # Its size and times when it was last found to have that digest.
    reader: int = 0  # The `EXTRACTION_VERSION` that read it.
    unread: str = "[]"

    @property
    def is_outdated(self) -> bool:
        """True if this version of lexmesh would read the same bytes otherwise."""
        return self.reader < EXTRACTION_VERSION and is_structured(Path(self.path))


class DocumentIndex:
    """An open index, which can be updated from files and searched."""

    def __init__(self, db: sqlite3.Connection, path: Path, language: str, lemmatize: Lemmatize) -> None:
        self._db, self._path, self._language, self._lemmatize = db, path, language, lemmatize
        self._is_scanned = False
        self._vetted: set[str] = set()
        self.left_out: list[str] = []  # The files that searches found deleted, or changed and unreadable.

    def update(self, sources: Sequence[Path]) -> Indexed:
        """Index the files that `sources` name, each whole or not at all, and drop those gone from under them."""
        index_file.upgrade(self._db)
        known = [Path(path) for (path,) in self._db.execute("SELECT path FROM files")]
        named = {source.resolve() for source in sources}
        # A source that was indexed before may since have been deleted, or emptied.
        files = dict.fromkeys(
            file.resolve()
            for source in sources
            for file in text_files(
                source, suffixes=SUFFIXES, required=not any(path.is_relative_to(source.resolve()) for path in known)
            )
        )
        # People delete a dump once it is indexed, and hours of work must not go with it unless they name it.
        under = (path for path in known if path in named or not (is_wiki_dump(path) or named.isdisjoint(path.parents)))
        gone = [path for path in under if not path.is_file()]
        counts = dict.fromkeys(("added", "updated", "unchanged", "skipped"), 0)
        degraded = []
        for path in gone:
            with self._db:
                self._remove(path)
        for path in track(files, "Indexing", unit="files", total=len(files)):
            try:
                with self._db:
                    counts[self._add(path)] += 1
                degraded += missing_from(path, self.unread(str(path)))
            except UnreadableDocumentError as error:
                say(f"Left out: {printable(str(error))}")
                counts["skipped"] += 1
                degraded += missing_from(printable(str(path)), ["the text"])
                with self._db:
                    self._remove(path)
        self._erase_removed()
        (total,) = self._db.execute("SELECT count(*) FROM passages").fetchone()
        return Indexed(index=str(self._path), removed=len(gone), passages=total, degraded=degraded, **counts)

    def search(self, words: Iterable[str], limit: int) -> list[IndexedPassage]:
        """Return up to `limit` passages that best match `words`, by BM25, as their files now have them.

        Only letters and digits reach the query, and in quotes.
        """
        phrases = dict.fromkeys(part for terms in self._terms(list(words)) for part in _bigrams(terms))
        if not phrases:
            return []
        query = f"""FROM (SELECT rowid, rank FROM search WHERE search MATCH :terms AND +rowid NOT IN ({_LEFT_OUT})
                          ORDER BY rank LIMIT :limit) AS found
                    JOIN passages ON passages.id = found.rowid JOIN files ON files.id = file ORDER BY found.rank"""
        return self._current(query, terms=" OR ".join(f'"{phrase}"' for phrase in phrases), limit=limit)

    def first_passages(self, limit: int) -> list[IndexedPassage]:
        """Return up to `limit` passages, whatever they say."""
        query = f"""FROM passages JOIN files ON files.id = file WHERE passages.id NOT IN ({_LEFT_OUT})
                    ORDER BY passages.id LIMIT :limit"""
        return self._current(query, limit=limit)

    def with_whole_table(self, passage: IndexedPassage) -> IndexedPassage:
        """Return the table of which `passage` is a row, since totals and ranks take every row. Or else `passage`."""
        query = "SELECT text, page FROM tables WHERE id = ? AND text != ''"
        table = passage.table and self._db.execute(query, (passage.table,)).fetchone()
        return passage._replace(text=table[0], page=table[1]) if table else passage

    def unread(self, path: str) -> tuple[str, ...]:
        """Return what an indexed file shows and its passages lack."""
        if (file := self._file(path)) is None:
            return ()
        if is_wiki_dump(Path(path)):  # Reading one again takes hours, so that waits for `update`.
            now, then = (stamp.split()[:2] for stamp in (_stamp(Path(path)), file.stamp))
            return (CHANGED_TEXT,) if now and then and now != then else ()
        if file.is_outdated and Path(path).suffix.lower() in DOCUMENT_SUFFIXES:  # It is gone, or it had been renewed.
            return ("a new reading",)
        return tuple(json.loads(file.unread))

    def whole_text(self, path: Path, max_bytes: int) -> str:
        """Return an indexed text file, or "" for another kind, or one that is over `max_bytes`, gone or changed."""
        try:
            is_text = path.is_file() and not is_wiki_dump(path) and not is_document(path)
            content = path.read_bytes() if is_text and path.stat().st_size <= max_bytes else b""
        except OSError:
            return ""
        file = self._file(str(path))
        return content.decode("utf-8-sig") if file and file.digest == hashlib.sha256(content).digest() else ""

    def _current(self, query: str, **values: object) -> list[IndexedPassage]:
        """Run the query that follows SELECT, again and again until none of the files that it finds has changed."""
        if not self._is_scanned:  # A changed file may match by its new words alone.
            self._is_scanned = True
            files = (_File(*row) for row in self._db.execute("SELECT * FROM files").fetchall())
            self._renew(file.path for file in files if file.stamp and _stamp(Path(file.path)) not in ("", file.stamp))
        while True:
            columns = index_file.PASSAGE_COLUMNS[index_file.format_of(self._db)]
            rows = self._db.execute(f"SELECT {columns} {query}", {**values, "paths": json.dumps(self.left_out)})
            found = list(itertools.starmap(IndexedPassage, rows))
            if not self._renew(passage.source for passage in found):
                return found

    def _renew(self, paths: Iterable[str]) -> bool:
        """Read again, or else leave out, each file that is not as it was indexed. Tell whether there was any."""
        unvetted = [path for path in dict.fromkeys(paths) if path not in self._vetted]
        self._vetted.update(unvetted)
        self.left_out += (deleted := [path for path in unvetted if _is_deleted(Path(path))])
        stale = list(filter(self._is_stale, unvetted))
        for path in stale:
            try:
                index_file.upgrade(self._db)
                with self._db:
                    self._add(Path(path))
            except (InputError, OSError, sqlite3.OperationalError) as error:
                say(printable(f"Left out, as it must be read again and cannot be: {path}. {error}"))
                self.left_out.append(path)
        if any(path not in self.left_out for path in stale):
            self._erase_removed()
        return bool(stale or deleted)

    def _is_stale(self, path: str) -> bool:
        """Tell whether a file has changed, or was read by an earlier reader. One that is absent has not."""
        file, stamp = self._file(path), _stamp(Path(path))
        if not file or not stamp or is_wiki_dump(Path(path)) or (stamp == file.stamp and not file.is_outdated):
            return False
        try:
            return file.is_outdated or _digest(Path(path)) != file.digest
        except OSError:
            return True

    def _file(self, path: str) -> _File | None:
        row = self._db.execute("SELECT * FROM files WHERE path = ?", (path,)).fetchone()
        return _File(*row) if row else None

    def _add(self, path: Path) -> str:
        """Index one file unless it is unchanged, and return "added", "updated" or "unchanged"."""
        if not limits.is_unicode(str(path)):
            raise UnreadableDocumentError(f"The name {str(path)!r} is not UTF-8. Rename the file.")
        old, stamp, digest = self._file(str(path)), _stamp(path), _digest(path)
        if old and digest == old.digest and not old.is_outdated:
            self._db.execute("UPDATE files SET stamp = ? WHERE id = ? AND stamp != ?", (stamp, old.id, stamp))
            return "unchanged"
        parts, unread = read_contents(path, self._language)
        self._remove(path)
        values = (str(path), digest, stamp, EXTRACTION_VERSION, json.dumps(unread))
        file_id = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        found = self._with_tables_stored(parts, file_id)
        for batch in limits.batches(found, lambda passage: len(passage.text), BATCH_CHARACTERS, PASSAGES_PER_BATCH):
            for passage, terms in zip(batch, self._terms([passage.titled for passage in batch]), strict=True):
                row = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", (file_id, *passage[1:]))
                self._db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (row.lastrowid, " ".join(terms)))
        return "updated" if old else "added"

    def _with_tables_stored(
        self, parts: Iterable[IndexedPassage | Table], file: int | None
    ) -> Iterator[IndexedPassage]:
        table = None
        for part in parts:
            if isinstance(part, Table):
                text = part.text if len(part.text) <= MAX_TABLE_CHARACTERS else ""
                table = self._db.execute("INSERT INTO tables VALUES (NULL, ?, ?, ?)", (file, text, part.page)).lastrowid
            else:
                yield part._replace(table=table) if part.table == ROW else part

    def _remove(self, path: Path) -> None:
        if limits.is_unicode(str(path)) and (file := self._file(str(path))):
            self._db.execute("DELETE FROM search WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (file.id,))
            self._db.execute("DELETE FROM passages WHERE file = ?", (file.id,))
            self._db.execute("DELETE FROM tables WHERE file = ?", (file.id,))
            self._db.execute("DELETE FROM files WHERE id = ?", (file.id,))
            self._db.execute("UPDATE about SET has_removed = 1")

    def _erase_removed(self) -> None:
        """Overwrite the words of removed files. FTS5 only marks them as deleted, until its segments are merged."""
        if self._db.execute("SELECT has_removed FROM about").fetchone()[0]:
            with self._db:
                self._db.execute("INSERT INTO search (search) VALUES ('optimize')")
                self._db.execute("UPDATE about SET has_removed = 0")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _terms(self, texts: Sequence[str]) -> list[list[str]]:
        split = [[term for chunk in text.split() for term in _TERM.findall(fold(chunk))] for text in texts]
        lemmas = self._lemmatize({term for terms in split for term in terms if len(term) > 1 and term.isalpha()})
        return [
            ["".join(_TERM.findall(fold(lemmas[term]))) if term in lemmas else term for term in terms]
            for terms in split
        ]


def _stamp(path: Path) -> str:
    """Return what any change to a file changes, or "" if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _is_deleted(path: Path) -> bool:
    """Tell whether a file is gone from a folder that is still there. A dump is meant to be, once it is indexed."""
    try:
        return not path.exists() and path.parent.is_dir() and not is_wiki_dump(path)
    except OSError:
        return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _bigrams(terms: list[str]) -> list[str]:
    """Split `terms` into phrases of at most two, since a text may word or segment a longer one otherwise."""
    return [" ".join(terms[at : at + 2]) for at in range(max(len(terms) - 1, bool(terms)))]
