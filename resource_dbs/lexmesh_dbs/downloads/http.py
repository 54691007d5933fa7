"""Fetching one file. httpx2 trusts the system's certificate store and follows the proxy variables, SOCKS included."""

import hashlib
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from lexmesh_core.errors import UnavailableError
from lexmesh_core.progress import bar

STALL_TIMEOUT_S = 120.0


class DownloadError(UnavailableError):
    """A file could not be fetched. The message gives only the cause, and the caller adds the remedy."""


def download(url: str, target: Path, size_bytes: float | None = None, timeout_s: float = STALL_TIMEOUT_S) -> str:
    """Write the body of `url` to `target`, and return its SHA-256."""
    import httpx2

    digest = hashlib.sha256()
    try:
        with (
            httpx2.stream("GET", url, follow_redirects=True, timeout=timeout_s) as reply,
            target.open("wb") as file,
            bar("Downloading", total=size_bytes) as progress,
        ):
            if reply.is_error:
                raise DownloadError(f"HTTP status {reply.status_code}")
            for chunk in reply.iter_bytes():
                digest.update(chunk)
                progress.update(file.write(chunk))
            progress.total = progress.n
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:  # The last is for a malformed proxy address.
        raise DownloadError(str(error).rstrip(".") or type(error).__name__) from error
    return digest.hexdigest()


def retry_after_s(headers: Mapping[str, str], default: float) -> float:
    """Return the pause that `Retry-After` asks for, in seconds or as a date by the server's clock."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return int(asked)
    until, now = parsedate_tz(asked), parsedate_tz(headers.get("Date", ""))
    return mktime_tz(until) - (mktime_tz(now) if now else time.time()) if until else default
