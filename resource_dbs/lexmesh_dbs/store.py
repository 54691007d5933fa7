"""A store: one resource in one SQLite file, as links from a term to a value."""

import dataclasses
import hashlib
import json
import sqlite3
import threading
from collections.abc import Collection, Iterable
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lexmesh_core.errors import LexmeshError
from lexmesh_dbs.normalize import fold, marked_key

FORMAT_VERSION = 3  # The newest, kept in the file's `user_version`.
PLAIN_FORMAT_VERSION = 1
# A store has the oldest format that its links allow, since a lexmesh that reads only older ones would misread them.
_LINKS_SINCE = {
    2: "relation IN ('concept', 'withdrawn') OR (relation = 'entails' AND pattern != '')",
    3: "relation = 'related'",
}
PREFIX_MARK = "…"  # No folded term holds it. See `Store.find`.
ANY_MARKS = "*"


class Relation(StrEnum):
    """How a value stands to the term that was looked up. Read each as "term RELATION value"."""

    LEMMA = "lemma"
    SYNONYM = "synonym"
    HYPERNYM = "hypernym"  # The value is more general: beagle, dog.
    HYPONYM = "hyponym"
    DERIVATION = "derivation"
    ANTONYM = "antonym"
    SIMILAR = "similar"
    ENTAILS = "entails"  # snore, sleep
    STANDS_FOR = "stands_for"
    ABBREVIATED_AS = "abbreviated_as"
    IS = "is"
    IN = "in"
    CLASS = "class"  # A verb's VerbNet class.
    HAS_WORD = "has_word"  # The value is some of the term's own words, and no kind of it: peanut butter, butter.
    TRANSLATION = "translation"  # The value is of another language, and shares a synset with the term.
    # These are for people to read, and never reach a verdict.
    RELATED = "related"  # A thesaurus links the two, and nothing shows how.
    ENTAILED_BY = "entailed_by"
    MERONYM = "meronym"  # The value is a part or a member: car, bumper.
    HOLONYM = "holonym"
    ATTRIBUTE = "attribute"  # heavy, weight
    DOMAIN = "domain"  # serve, tennis
    # These are only stored. A lookup follows them, and gives the relations above.
    CONCEPT = "concept"  # From a label to the key of its concept.
    LABEL = "label"  # The reverse. A label that was made from another, such as a singular, has that as its `rewrite`.
    PREFERRED = "preferred"  # From a concept to its preferred label.
    BROADER = "broader"  # From a concept to another.
    WITHDRAWN = "withdrawn"  # No link from the term to the value holds, whichever store has it.


class Entry(NamedTuple):
    """One directed link. A symmetric relation is written once in each direction."""

    service: str
    term: str
    relation: str
    value: str
    score: float = 1.0
    pos: str = ""  # The term's Universal Dependencies tag, or empty for any.
    source: str = ""  # Where in the resource it came from, if finer than the resource's name.
    pattern: str = ""  # For a path rule, the dependency paths around the term and the value.
    rewrite: str = ""
    marked: str = ANY_MARKS  # Once stored, the term's `marked_key`. A store need not have those.

    def is_spelt(self, term: str, letters: str) -> bool:
        """Tell whether it is about `term`, and not about a word that differs in a mark that counts."""
        return self.marked in (ANY_MARKS, marked_key(term, letters))


def both_ways(entry: Entry) -> tuple[Entry, Entry]:
    """Return `entry` and its converse, for a symmetric relation or an acronym."""
    relation = Relation.ABBREVIATED_AS if entry.relation == Relation.STANDS_FOR else entry.relation
    return entry, entry._replace(
        term=entry.value, relation=relation, value=entry.term, pattern=entry.rewrite, rewrite=entry.pattern
    )


@dataclasses.dataclass(frozen=True)
class Resource:
    """The metadata of a store."""

    name: str
    version: str
    language: str
    licence: str
    title: str  # Cited as the source of its entries.
    created: int = 0  # When an import was made, in milliseconds since 1970. It orders its versions.


class EntrySource(Protocol):
    """A store, on this machine or on another."""

    @property
    def name(self) -> str: ...

    def find(self, service: str, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]: ...

    def rules_to(self, service: str, keys: Collection[str]) -> list[Entry]: ...


def write_store(path: Path, resource: Resource, entries: Iterable[Entry], letters: str = "") -> None:
    """Write a new store. Of entries that differ only in score or source, the best scored stays."""
    with closing(StoreWriter(path)) as writer:
        writer.add(entries, letters)
        writer.finish(resource)


class StoreWriter:
    """Fills a store that nobody reads yet. What is added becomes durable at each commit of `connection`."""

    def __init__(self, path: Path) -> None:
        import sqlite_utils

        self._db = sqlite_utils.Database(path)
        self.connection: sqlite3.Connection = self._db.conn
        # Clustered by key, so one lookup reads one run of pages and no index is needed.
        self._db.executescript(f"""
            PRAGMA user_version = {PLAIN_FORMAT_VERSION};
            PRAGMA cache_size = -32000;
            CREATE TABLE IF NOT EXISTS links (
                service TEXT, key TEXT, relation TEXT, value TEXT, score REAL,
                pos TEXT, source TEXT, pattern TEXT, rewrite TEXT, marked TEXT,
                PRIMARY KEY (service, key, pos, relation, value, pattern, rewrite, marked)
            ) WITHOUT ROWID;
        """)

    def add(self, entries: Iterable[Entry], letters: str | None) -> None:
        """Insert `entries` under their folded terms. Of duplicates, the one with the best score stays.

        `letters` are those of the language, or None for entries that have been stored before.
        """

        def row(entry: Entry) -> tuple[object, ...]:
            marked = entry.marked if letters is None else marked_key(entry.term, letters)
            return entry.service, fold(entry.term), entry.relation, " ".join(entry.value.split()), *entry[4:-1], marked

        self.connection.executemany(
            """INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET score = excluded.score, source = excluded.source
               WHERE excluded.score > score""",
            map(row, entries),
        )

    def finish(self, resource: Resource) -> None:
        """Write the metadata and the number of entries for each service, and commit."""
        self.connection.commit()
        for version, condition in _LINKS_SINCE.items():
            if self._db.execute(f"SELECT 1 FROM links WHERE {condition}").fetchone():
                self._db.execute(f"PRAGMA user_version = {version}")
        counts = dict(self._db.execute("SELECT service, count(*) FROM links GROUP BY service"))
        self._db.table("resource").insert_all([{**dataclasses.asdict(resource), "counts": counts}], truncate=True)
        self.connection.commit()

    def close(self) -> None:
        self._db.close()


def read_id(connection: sqlite3.Connection) -> str:
    """Return the id that the versions and copies of an import share.

    A store that has none written in it gets one from its time and content, which a copy keeps.
    """
    if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'identity'").fetchone():
        return str(connection.execute("SELECT max(id) FROM identity").fetchone()[0])
    cursor = connection.execute("SELECT * FROM resource")
    fields = dict(sqlite3.Row(cursor, cursor.fetchone()))
    return hashlib.sha256(f"{fields.get('created', 0)} {fields.get('version')}".encode()).hexdigest()[:16]


def marked_column(connection: sqlite3.Connection) -> str:
    """Return the SQL expression for the `marked` of a store's entries."""
    has_column = connection.execute("SELECT 1 FROM pragma_table_info('links') WHERE name = 'marked'").fetchone()
    return "marked" if has_column else f"'{ANY_MARKS}'"


class About(NamedTuple):
    """What an import says of itself."""

    description: str = ""
    revision: int = 1  # Of the importer that made it.


def read_about(connection: sqlite3.Connection) -> About:
    """Return the row of the table `about`, which a store need not have."""
    has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'about'").fetchone()
    row = connection.execute("SELECT description, revision FROM about").fetchone() if has_table else None
    return About(*row or ())


class Store:
    """A finished store, open for reading from any thread. Its file is replaced, never changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size_bytes = path.stat().st_size
        self._lock = threading.Lock()
        try:
            uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
            self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise LexmeshError(f"{path} was written by a newer lexmesh. Upgrade lexmesh to read it.")
            cursor = self._connection.execute("SELECT * FROM resource")
            fields = dict(sqlite3.Row(cursor, cursor.fetchone()))
            self.id, self.about = read_id(self._connection), read_about(self._connection)
            self._marked = marked_column(self._connection)
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error
        self.counts: dict[str, int] = json.loads(fields.pop("counts"))  # Entries by service.
        self.resource = Resource(**fields)

    @property
    def name(self) -> str:
        return self.resource.name

    def find(self, service: str, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]:
        """Return the entries for the folded terms `keys`. Their `term` is the key, and their `source` is set.

        Given folded values `among`, most entries with other values are left out. SQLite cannot
        fold, so it passes any value that is more than plain letters.

        Keys that end in `PREFIX_MARK`, which cannot be mixed with others, are prefixes. Each gets at most one entry,
        whose value is the first key that starts with it.
        """
        if prefixes := [key[:-1] for key in keys if key.endswith(PREFIX_MARK)]:
            return self._completions(service, prefixes)
        return self._entries(
            service,
            """key IN (SELECT value FROM json_each(?3))
               AND (?4 IS NULL OR lower(value) IN (SELECT value FROM json_each(?4)) OR value GLOB '*[^a-zA-Z ]*')""",
            json.dumps(list(keys)),
            json.dumps(list(among)) if among else None,
        )

    def rules_to(self, service: str, keys: Collection[str]) -> list[Entry]:
        """Return the directed path rules whose folded value is one of `keys`. It reads all the service's links."""
        rules = self._entries(service, "relation = 'entails' AND pattern != ''")
        return [rule for rule in rules if fold(rule.value) in keys]

    def nouns_by_value(self, service: str, keys: Collection[str], min_score: float) -> dict[str, list[str]]:
        """Return, for each synonym or hypernym of some of the nouns `keys`, those that it is such a value of."""
        rows = self.rows(
            """SELECT value, group_concat(key, char(10)) FROM links
               WHERE service = ? AND key IN (SELECT value FROM json_each(?)) AND pos IN ('', 'NOUN', 'PROPN')
                   AND relation != 'hyponym' AND relation != 'derivation' AND score >= ? GROUP BY value""",
            *(service, json.dumps(list(keys)), min_score),
        )
        return {value: nouns.split("\n") for value, nouns in rows}

    def rows(self, query: str, *parameters: object) -> list[Any]:
        """Return the rows of an SQL `query`."""
        with self._lock:
            try:
                return self._connection.execute(query, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                raise self._damaged(error) from error

    def back_up(self, target: sqlite3.Connection) -> None:
        """Copy the whole store into `target`."""
        with self._lock:
            self._connection.backup(target)

    def _entries(self, service: str, condition: str, *parameters: object) -> list[Entry]:
        query = f"""SELECT service, key, relation, value, score, pos, iif(source = '', ?1, source), pattern, rewrite,
                    {self._marked} FROM links WHERE service = ?2 AND {condition}"""
        return list(map(Entry._make, self.rows(query, self.resource.title, service, *parameters)))

    def _completions(self, service: str, prefixes: list[str]) -> list[Entry]:
        rows = self.rows(
            """SELECT prefix.value, (
                   SELECT key FROM links WHERE service = ?1 AND key >= prefix.value ORDER BY key LIMIT 1
               ) FROM json_each(?2) AS prefix""",
            *(service, json.dumps(sorted(prefixes))),
        )
        return [Entry(service, prefix + PREFIX_MARK, "", key) for prefix, key in rows if key and key.startswith(prefix)]

    def _damaged(self, error: Exception) -> LexmeshError:
        return LexmeshError(
            f"{self.path} is damaged ({error}). Delete it, then run `lexmesh resources build` "
            "or, if it was an import, import it again. Then restart any server that reads it."
        )
