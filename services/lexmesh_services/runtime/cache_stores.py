"""Where cached results are kept: in memory, or in the user's own file."""

import os
import sqlite3
import stat
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cachetools import TTLCache

from lexmesh_core.paths import cache_dir, wikipedia_replies_dir
from lexmesh_core.progress import say

FORMAT_VERSION = 2  # In the file's name, so that two versions of lexmesh can share a folder.
KEPT_S = 7 * 24 * 3600  # Results hold users' text.
ENTRY_OVERHEAD_BYTES = 350  # What Python spends on an entry besides its value.
BUSY_TIMEOUT_S = 5.0
EVICTED_SHARE = 0.1
_CORRUPTION_CODES = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SIZE_PRAGMAS = ("page_count", "freelist_count", "page_size")
_USER = os.getuid() if hasattr(os, "getuid") else 0  # As Windows reports the owner of every file.


class MemoryStore:
    """A least-recently-used store in memory, whose entries expire."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: TTLCache[bytes, bytes] = TTLCache(
            max_bytes, KEPT_S, getsizeof=lambda value: len(value) + ENTRY_OVERHEAD_BYTES
        )
        self._lock = threading.Lock()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._lock:
            self._entries.expire()
            return {key: value for key in keys if (value := self._entries.get(key)) is not None}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._lock, suppress(ValueError):  # A value larger than the whole store.
            self._entries.update(entries)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


def results_dir() -> Path:
    """Return the folder of this user's cached results.

    Each user has a folder, since a lab may share one LEXMESH_CACHE for the sake of the models.
    """
    return Path(os.environ.get("LEXMESH_RESULTS") or cache_dir()).expanduser() / f"results-{_USER}"


def clear_disk() -> int:
    """Delete the user's cached results and Wikipedia's replies, and return how many bytes they took."""
    folders = (folder for folder in (results_dir(), wikipedia_replies_dir()) if os.access(folder, os.W_OK))
    return sum(_erase(path) for folder in folders for path in folder.glob("*.db*"))


def _erase(path: Path) -> int:
    """Delete a file and return its size. It is emptied first, since a process or a hard link may still hold it."""
    try:
        size = path.stat().st_size
        if not path.is_symlink():
            os.truncate(path, 0)
        path.unlink()
    except FileNotFoundError:
        return 0
    return size


class DiskStore:
    """One SQLite file for any number of processes. Entries expire, and when it is full the oldest go.

    Trouble with the file never fails a call. It is opened anew for each batch, so it may be deleted at any time.
    """

    def __init__(self, max_bytes: int) -> None:
        self.path = results_dir() / f"v{FORMAT_VERSION}.db"
        self._max_bytes = max_bytes
        self._has_warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        entries = {}
        with self._suppressing_errors(), closing(self._open()) as db:
            query = f"SELECT key, value FROM results WHERE key IN ({','.join('?' * len(keys))})"
            for key, packed in db.execute(query, keys):
                # zlib's checksum and the copy of the key catch the damage that SQLite does not notice.
                with suppress(zlib.error, TypeError):
                    if (value := zlib.decompress(packed)).startswith(key):
                        entries[key] = value.removeprefix(key)
        return entries

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [(key, time.time(), zlib.compress(key + value, 1)) for key, value in entries.items()]
        with self._suppressing_errors(), closing(self._open()) as db, db:
            db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
            while _used_bytes(db) > self._max_bytes and _evict(db):
                pass

    def _open(self) -> sqlite3.Connection:
        folder = self.path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != _USER or not stat.S_ISDIR(status.st_mode):
            raise PermissionError(f"{folder} is not a folder of your own")
        if status.st_mode & 0o077:
            folder.chmod(0o700)
        with suppress(FileExistsError):  # Closing a file that exists would drop the locks of other threads.
            self.path.touch(0o600, exist_ok=False)
        db = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S, isolation_level="IMMEDIATE")
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA secure_delete = ON")
        db.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, written REAL, value BLOB)")
        self._expire(db)
        return db

    def _expire(self, db: sqlite3.Connection) -> None:
        """Delete the entries that are too old, and the file of any other version that has none but those."""
        oldest_kept = time.time() - KEPT_S
        (written,) = db.execute("SELECT written FROM results ORDER BY rowid").fetchone() or (oldest_kept,)
        if not isinstance(written, float) or written < oldest_kept:
            with db:
                db.execute("DELETE FROM results WHERE written < ? OR typeof(written) != 'real'", (oldest_kept,))
        for path in set(self.path.parent.glob("v*.db")) - {self.path}:
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < oldest_kept:
                    _erase(path)

    @contextmanager
    def _suppressing_errors(self) -> Iterator[None]:
        """Suppress errors of the cache file: delete it if it is corrupt, and otherwise warn once unless it is busy."""
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
            if not isinstance(error, OSError) and code in _CORRUPTION_CODES:
                with suppress(OSError):
                    self.path.unlink()
            elif code != sqlite3.SQLITE_BUSY and not self._has_warned:
                self._has_warned = True
                say(f"Going on without the cache in {self.path.parent}: {error}")


def _used_bytes(db: sqlite3.Connection) -> int:
    pages, free, size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in _SIZE_PRAGMAS)
    return int((pages - free) * size)


def _evict(db: sqlite3.Connection) -> int:
    """Delete the oldest share of the entries, and return how many went."""
    oldest = "SELECT rowid FROM results ORDER BY rowid LIMIT (SELECT 1 + CAST(count(*) * ? AS INT) FROM results)"
    return db.execute(f"DELETE FROM results WHERE rowid IN ({oldest})", (EVICTED_SHARE,)).rowcount
