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
PAST, PARTICIPLE = "past", "participle"

# Two nouns that more paths than this join say nothing about any of them, and would cost their square.
MAX_PATHS_PER_PAIR = 200
MAX_EXAMPLES = 50  # Of one path.
SLOTS_IN_MEMORY = 2_048


class Triple(NamedTuple):
    """One occurrence of a path, with its two fillers."""

    pattern: Pattern
    x: str
    y: str
    sentence: int  # A hash, by which a sentence is kept from being its own second witness.
    # The words with which to write the path out again. A pronoun has none.
    x_phrase: str = ""
    y_phrase: str = ""
    head_phrase: str = ""  # For a head that is no verb: "a solution", "bigger".


class VerbForm(NamedTuple):
    """One occurrence of a verb, as it is written."""

    verb: str
    tense: str  # PAST, PARTICIPLE or empty.
    form: str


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
            CREATE TABLE triples (path, head, x, y, sentence, x_phrase, y_phrase, head_phrase);
            CREATE TABLE forms (verb, tense, form, n, PRIMARY KEY (verb, tense, form)) WITHOUT ROWID;
            CREATE TABLE acronyms (acronym TEXT, meaning TEXT, PRIMARY KEY (acronym, meaning)) WITHOUT ROWID;
        """)
        self._db.create_function("ln", 1, math.log, deterministic=True)  # Not every SQLite has its own.
        self.mutual_information = lru_cache(SLOTS_IN_MEMORY)(self._mutual_information)
        self.total = 0  # |*, Slot, *|, which is the same for both slots.

    def add(
        self, triples: Iterable[Triple], forms: Iterable[VerbForm] = (), acronyms: Iterable[tuple[str, str]] = ()
    ) -> None:
        """Record occurrences of paths and of verbs, and (acronym, meaning) pairs."""
        rows = ((pattern.write(), pattern.head, *rest) for pattern, *rest in triples)
        self.total += self._db.executemany("INSERT INTO triples VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows).rowcount
        self._db.executemany("INSERT INTO forms VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1", forms)
        self._db.executemany("INSERT OR IGNORE INTO acronyms VALUES (?, ?)", acronyms)

    def finish(self) -> None:
        """Aggregate the triples into the tables that the queries read. Nothing can be added afterwards."""
        self._db.executescript(f"""
            CREATE TABLE paths AS
                SELECT path, head, count(DISTINCT sentence) AS n FROM triples GROUP BY path;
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

            -- The pairs of a path, those of its commonest fillers first.
            CREATE TABLE examples AS SELECT * FROM (
                SELECT path, x_phrase, y_phrase, row_number() OVER (
                    PARTITION BY path ORDER BY weight DESC, length(x_phrase || y_phrase), x_phrase, y_phrase
                ) AS rank FROM (
                    SELECT path, x_phrase, y_phrase,
                           count(*) OVER (PARTITION BY path, x_phrase) * count(*) OVER (PARTITION BY path, y_phrase)
                           AS weight
                    FROM triples WHERE x_phrase != '' AND y_phrase != '' AND x != y GROUP BY 1, 2, 3
                )
            ) WHERE rank <= {MAX_EXAMPLES};
            CREATE INDEX examples_by_path ON examples (path, rank);
            CREATE TABLE head_phrases (path, phrase, n, PRIMARY KEY (path, phrase)) WITHOUT ROWID;
            INSERT INTO head_phrases
                SELECT path, head_phrase, count(*) FROM triples WHERE head_phrase != '' GROUP BY 1, 2;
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

    def paths_of(self, head: str, min_count: int) -> dict[Pattern, int]:
        """Return the paths around the word `head`, the commonest first, with the number of sentences that have each."""
        rows = self._db.execute(
            "SELECT path, n FROM paths WHERE head = ? AND n >= ? ORDER BY n DESC, path", (head, min_count)
        )
        return {read_pattern(path)[0]: count for path, count in rows}

    def examples(self, pattern: Pattern) -> list[tuple[str, str]]:
        """Return phrases that fill the two slots of `pattern` together, the most typical first."""
        query = "SELECT x_phrase, y_phrase FROM examples WHERE path = ? ORDER BY rank"
        return self._db.execute(query, (pattern.write(),)).fetchall()

    def head_phrase(self, pattern: Pattern) -> str:
        """Return the commonest wording of the head of `pattern`, which is no verb."""
        query = "SELECT phrase FROM head_phrases WHERE path = ? ORDER BY n DESC, phrase"
        return str(next(self._db.execute(query, (pattern.write(),)), [pattern.head])[0])

    def verb_form(self, verb: str, tense: str) -> str:
        """Return the commonest form of `verb` in `tense`, or else the nearest that the corpus has."""
        query = "SELECT form FROM forms WHERE verb = ? ORDER BY tense = ? DESC, tense != '' DESC, n DESC, form"
        return str(next(self._db.execute(query, (verb, tense)), [verb])[0])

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
