"""The triple database and the formulas of Lin and Pantel (2001), as in Iftene's section 3.2.1.

The counts live in SQLite, which sorts on disk, so memory does not grow with the corpus.
"""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lexmesh_dbs.patterns import Pattern, read_pattern

X, Y = 0, 1  # The slots.

# Two nouns that more paths than this join say nothing about any of them, and would cost their square.
MAX_PATHS_PER_PAIR = 200
SLOTS_IN_MEMORY = 256


class Triple(NamedTuple):
    """One occurrence of a path, with its two fillers."""

    pattern: Pattern
    x: str
    y: str
    sentence: int  # A hash, by which a sentence is kept from being its own second witness.


class Similarity(NamedTuple):
    """The similarity of two paths or two slots, with the number of fillers that it rests on."""

    score: float
    shared_fillers: int  # In the slot that shares fewer.


class Counts:
    """The triple database. Call `add` any number of times, then `finish`, then the methods that query it."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            PRAGMA cache_size = -4000;  -- Each sort and window in a query takes this much again.
            CREATE TABLE triples (path TEXT, head TEXT, x TEXT, y TEXT, sentence INTEGER);
            CREATE TABLE acronyms (acronym TEXT, meaning TEXT, PRIMARY KEY (acronym, meaning)) WITHOUT ROWID;
        """)
        self._db.create_function("ln", 1, math.log, deterministic=True)  # Not every SQLite has its own.
        self.mutual_information = lru_cache(SLOTS_IN_MEMORY)(self._mutual_information)
        self.total = 0  # |*, Slot, *|, which is the same for both slots.

    def add(self, triples: Iterable[Triple], acronyms: Iterable[tuple[str, str]] = ()) -> None:
        """Record occurrences of paths, and (acronym, meaning) pairs."""
        rows = ((pattern.write(), pattern.head, *rest) for pattern, *rest in triples)
        self.total += self._db.executemany("INSERT INTO triples VALUES (?, ?, ?, ?, ?)", rows).rowcount
        self._db.executemany("INSERT OR IGNORE INTO acronyms VALUES (?, ?)", acronyms)

    def finish(self) -> None:
        """Aggregate the triples into the tables that the queries read. Nothing can be added afterwards."""
        self._db.executescript(f"""
            CREATE TABLE paths AS
                SELECT path, head, count(*) AS n, 1.0 * count(*) / sum(count(*)) OVER (PARTITION BY head) AS share
                FROM triples GROUP BY path;
            CREATE INDEX paths_by_head ON paths (head);

            CREATE TABLE fillers (path, slot, word, mi, PRIMARY KEY (path, slot, word)) WITHOUT ROWID;
            INSERT INTO fillers
                SELECT path, slot, word, ln(
                    1.0 * n * {self.total}
                    / sum(n) OVER (PARTITION BY path, slot) / sum(n) OVER (PARTITION BY slot, word)
                ) FROM (
                    SELECT path, {X} AS slot, x AS word, count(*) AS n FROM triples GROUP BY path, x
                    UNION ALL SELECT path, {Y}, y, count(*) FROM triples GROUP BY path, y
                ) ORDER BY 1, 2, 3;

            -- Each pair of nouns in one order, so that a path also meets the reverse of another.
            CREATE TABLE pairs AS SELECT * FROM (
                SELECT *, count(*) OVER (PARTITION BY one, other) AS paths FROM (
                    SELECT min(x, y) AS one, max(x, y) AS other, x > y AS reversed, path,
                           min(sentence) AS first, max(sentence) AS last
                    FROM triples WHERE x != y GROUP BY 1, 2, 3, 4
                )
            ) WHERE paths BETWEEN 2 AND {MAX_PATHS_PER_PAIR};
            CREATE INDEX pairs_by_nouns ON pairs (one, other);
            DROP TABLE triples;
        """)

    def _mutual_information(self, pattern: Pattern, slot: int) -> dict[str, float]:
        """Return mi(p, Slot, w) = log(|p, Slot, w| × |*, Slot, *| / (|p, Slot, *| × |*, Slot, w|)), by w."""
        return dict(
            self._db.execute("SELECT word, mi FROM fillers WHERE path = ? AND slot = ?", (pattern.write(), slot))
        )

    def similarity(self, first: Pattern, second: Pattern, *, swapped: bool = False) -> Similarity:
        """Return the geometric mean of the two slots' similarities. With `swapped`, `second` is read in reverse."""
        x, y = (
            slot_similarity(self.mutual_information(first, slot), self.mutual_information(second, slot ^ swapped))
            for slot in (X, Y)
        )
        return Similarity(math.sqrt(x.score * y.score), min(x.shared_fillers, y.shared_fillers))

    def sharing_pairs(self, min_pairs: int) -> Iterator[tuple[Pattern, Pattern, bool]]:
        """Yield each two paths that share at least `min_pairs` pairs of nouns, and whether one is reversed.

        Each shared pair must have nouns and sentences of its own, or a single list would be proof enough.
        """
        rows = self._db.execute(
            """SELECT a.path, b.path, a.reversed != b.reversed
               FROM pairs a JOIN pairs b USING (one, other)
               WHERE a.path < b.path AND a.first != b.first AND a.last != b.last
               GROUP BY 1, 2, 3
               HAVING min(count(DISTINCT iif(a.reversed, other, one)), count(DISTINCT iif(a.reversed, one, other)),
                          count(DISTINCT a.first), count(DISTINCT b.first)) >= ?""",
            (min_pairs,),
        )
        return ((read_pattern(first)[0], read_pattern(second)[0], bool(swapped)) for first, second, swapped in rows)

    def heads(self, min_count: int) -> Iterator[str]:
        """Yield the head words of the paths that occur at least `min_count` times."""
        return (head for (head,) in self._db.execute("SELECT DISTINCT head FROM paths WHERE n >= ?", (min_count,)))

    def paths_of(self, head: str, min_count: int) -> dict[Pattern, float]:
        """Return the paths around the word `head`, each with its share of that word's occurrences."""
        rows = self._db.execute("SELECT path, share FROM paths WHERE head = ? AND n >= ?", (head, min_count))
        return {read_pattern(path)[0]: share for path, share in rows}

    def acronyms(self) -> Iterator[tuple[str, str]]:
        """Return the distinct (acronym, meaning) pairs that were added."""
        return self._db.execute("SELECT * FROM acronyms")

    def close(self) -> None:
        self._db.close()


def slot_similarity(first: dict[str, float], second: dict[str, float]) -> Similarity:
    """Return the share of two slots' mutual information that lies in their common fillers.

    Mutual information can be negative, so the quotient is held between 0 and 1.
    """
    shared = first.keys() & second.keys()
    common = math.fsum(first[word] + second[word] for word in shared)
    whole = math.fsum(first.values()) + math.fsum(second.values())
    return Similarity(min(common / whole, 1) if common > 0 and whole > 0 else 0, len(shared))
