"""Telling the user which disk is full, since neither a failed write nor SQLite names its file."""

import errno
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from lexmesh_core.errors import DiskFullError, LexmeshError

_REASONS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)  # A quota gives the second.


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Raise `DiskFullError`, naming `place`, if the block fails for want of space. The innermost block wins."""
    try:
        yield
    except Exception as error:
        for cause in _causes(error):
            if isinstance(cause, DiskFullError):
                raise cause from cause.__cause__
        for cause in _causes(error):
            if reason := _lack_of_space(cause):
                where = getattr(cause, "filename2", None) or getattr(cause, "filename", None) or place
                message = f"Cannot write to {where}: {reason}. Free some space there, and try again."
                raise DiskFullError(message) from error
        raise


@contextmanager
def temporary_file() -> Iterator[IO[bytes]]:
    """Yield a file with no name in the system's temporary folder."""
    with writing(tempfile.gettempdir()), tempfile.TemporaryFile() as file:
        yield file


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield `error` and those that led to it. A failed rollback or close often hides the first."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _lack_of_space(error: BaseException) -> str:
    """Return the system's reason. Libraries in Rust and child processes pass on its words, and not its number."""
    if getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES:
        return str(error)
    if isinstance(error, LexmeshError):  # It may quote a user, or a server with a disk of its own.
        return ""
    return next((reason for reason in _REASONS if reason in str(error)), "")
