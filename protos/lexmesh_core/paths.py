"""Where lexmesh keeps its files, and helpers that write them atomically."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from lexmesh_core.disk import writing
from lexmesh_core.progress import say

_HOME_FOLDERS = ("imports", "indexes", "judges", "languages", "meshes", "removed")


def cache_dir() -> Path:
    """Return the folder for what can be downloaded or rebuilt."""
    return Path(os.environ.get("LEXMESH_CACHE") or platformdirs.user_cache_dir("lexmesh")).expanduser()


def wikipedia_replies_dir() -> Path:
    """Return the folder of the Wikipedia API's replies, which hold the names that were asked about."""
    return cache_dir() / "wikipedia-api"


def home_dir() -> Path:
    """Return the folder for what cannot be made again: imports, trained judges, credentials.

    It is created if need be, and closed to other accounts.
    """
    home = _home_path(os.environ.get("LEXMESH_HOME"), os.environ.get("XDG_DATA_HOME"), os.environ.get("HOME"))
    if not _make_private(home):  # Such as /tmp, or a volume that belongs to root.
        for name in _HOME_FOLDERS:
            _make_private(home / name)
    return home


@cache
def _home_path(chosen: str | None, *_: str | None) -> Path:
    """Find the home, which every lookup asks for. The other arguments are the variables that the default depends on."""
    return Path(chosen or platformdirs.user_data_dir("lexmesh")).expanduser()


def _make_private(folder: Path) -> bool:
    """Create `folder` or take other accounts' access to it away, unless it is theirs too. Tell whether that worked."""
    with suppress(OSError):  # Whatever needs to write there will report it.
        if not folder.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if os.name != "posix" or not status.st_mode & 0o077:
            return True
        if folder.is_dir() and status.st_uid == os.getuid() and not status.st_mode & stat.S_ISVTX:
            folder.chmod(stat.S_IMODE(status.st_mode) & ~0o077)
            return True
    return False


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path to write, which atomically replaces `target` unless the block raises."""
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            yield Path(folder, target.name)
            Path(folder, target.name).replace(target)


def make_once(target: Path, make: Callable[[Path], object], *, again: bool = False) -> Path:
    """Return `target`, a file or folder, having `make` write it first if it is missing.

    `make` writes to a scratch path that is renamed at the end, under a lock. An interrupted
    run therefore leaves nothing that looks finished, and of two runs at once only one works.
    With `again`, a file that exists is replaced.
    """
    if target.exists() and not again:
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another lexmesh to finish {target.name}")
        lock.acquire()
    scratch = target.with_name(f".{target.name}.partial")
    try:
        if again or not target.exists():
            shutil.rmtree(scratch, ignore_errors=True)
            with writing(target):
                scratch.mkdir()
                make(scratch / target.name)
            (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
    return target


@contextmanager
def derived(name: str, sources: object, make: Callable[[Path], object]) -> Iterator[Path]:
    """Yield a file or folder that `make` writes, kept in the cache for as long as `repr(sources)` stays the same.

    It only saves time, so where the cache cannot be written it is made for this block alone.
    """
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()[:12]
    with ExitStack() as stack:
        try:
            path = make_once(cache_dir() / "derived" / f"{name}-{digest}", make)
        except OSError:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), name)
            with writing(path):
                make(path)
        yield path
