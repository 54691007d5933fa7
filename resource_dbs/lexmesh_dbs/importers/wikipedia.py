"""Importing a Wikipedia dump.

Claims gather in a work file, which is what lets an import resume. They become entries only at
the end, when it is known which names belong to more than one article.
"""

import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.progress import say, track
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.importers import Import, check_name_is_free, install, unfinished_path
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, Store, both_ways
from lexmesh_dbs.wikipedia import AMBIGUOUS_SCORE, source_of
from lexmesh_dbs.wikipedia.claims import ClaimExtractor
from lexmesh_dbs.wikipedia.dump import pages

WORK_FORMAT_VERSION = 1
PAGES_PER_COMMIT = 500

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS progress (job TEXT, pages INTEGER);
    -- The article that each title leads to. It is empty for a list or a disambiguation page.
    CREATE TABLE IF NOT EXISTS titles (title TEXT PRIMARY KEY, article TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS claims (
        key TEXT, relation TEXT, article TEXT, name TEXT, PRIMARY KEY (key, relation, article)
    ) WITHOUT ROWID;
"""
# Wikipedia's editors have settled who owns a name that is a title. Any other is ambiguous if two articles claim it.
_CLAIMS = """
    SELECT claim.article, relation, name, coalesce(
        (SELECT article != claim.article FROM titles WHERE title = claim.name),
        EXISTS (SELECT 1 FROM claims WHERE key = claim.key AND relation = claim.relation AND article != claim.article)
    )
    FROM claims AS claim WHERE NOT EXISTS (SELECT 1 FROM titles WHERE title = claim.article AND article != title)
"""
# Lookups tell apart the places whose titles differ by an accent. They cannot see an article that names no container.
_SILENT_ARTICLES = """
    CREATE TEMP TABLE silent (key TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT OR IGNORE INTO silent SELECT fold(title) FROM titles
    WHERE title = article AND title NOT IN (SELECT article FROM claims WHERE relation = 'in');
"""


def import_dump(target: Import, path: Path, pack: Pack) -> Store:
    """Import the dump at `path` as `target` and return its store, resuming an interrupted run on the same file."""
    extractor = ClaimExtractor(pack)
    check_name_is_free(target)
    work = unfinished_path(target.language, target.name)
    work.parent.mkdir(parents=True, exist_ok=True)
    status = path.stat()
    job = f"{WORK_FORMAT_VERSION} {pack.version} {target.origin} {status.st_size} {status.st_mtime_ns}"
    try:
        with FileLock(work.with_name(f".{work.name}.lock"), timeout=0):
            try:
                with writing(work), closing(sqlite3.connect(work)) as db:
                    _extract_claims(db, job, path, extractor)
                    store = install(target, track(_entries(db), "Storing", unit="entries"))
            except InputError:  # The same file would fail again, so there is nothing to resume.
                work.unlink()
                raise
            work.unlink()
    except Timeout:
        raise LexmeshError(f"Another lexmesh is importing {target.name}. Wait for it to finish.") from None
    except sqlite3.DatabaseError as error:
        raise LexmeshError(f"Cannot use {work} ({error}). Delete it, and run the command again.") from error
    return store


def _extract_claims(db: sqlite3.Connection, job: str, path: Path, extractor: ClaimExtractor) -> None:
    db.executescript(_SCHEMA)
    (done,) = db.execute("SELECT pages FROM progress WHERE job = ?", (job,)).fetchone() or (0,)
    if done:
        say(f"Resuming after {done:,} pages")
    else:
        db.executescript("DELETE FROM progress; DELETE FROM titles; DELETE FROM claims;")
        db.execute("INSERT INTO progress VALUES (?, 0)", (job,))
    for count, page in enumerate(itertools.islice(pages(path), done, None), done + 1):
        article = page.redirect or (page.title if extractor.has_subject(page) else "")
        db.execute("INSERT OR REPLACE INTO titles VALUES (?, ?)", (page.title, article))
        claims = ((fold(claim.name), claim.relation, claim.article, claim.name) for claim in extractor.claims(page))
        db.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)", claims)
        db.execute("UPDATE progress SET pages = ?", (count,))
        if count % PAGES_PER_COMMIT == 0:
            db.commit()
    db.commit()


def _entries(db: sqlite3.Connection) -> Iterator[Entry]:
    db.create_function("fold", 1, fold, deterministic=True)
    db.executescript(_SILENT_ARTICLES)
    for article, relation, name, is_shared in db.execute(_CLAIMS):
        source = source_of(article)
        if relation == Relation.IN:
            has_twin = db.execute("SELECT 1 FROM silent WHERE key = ?", (fold(article),)).fetchone()
            yield Entry("background", article, relation, name, AMBIGUOUS_SCORE if has_twin else 1.0, source=source)
            continue
        # "The Revolutionary War" is the American one only to some.
        is_vague = relation == Relation.IS and fold(name) in fold(article)
        score = AMBIGUOUS_SCORE if is_shared or is_vague else 1.0
        if is_acronym(name) == is_acronym(article):
            yield from both_ways(Entry("background", name, Relation.IS, article, score, source=source))
        else:
            short, long = (name, article) if is_acronym(name) else (article, name)
            yield from both_ways(Entry("acronyms", short, Relation.STANDS_FOR, long, score, source=source))
