"""Fetching one file. httpx2 trusts the system's certificate store and follows the proxy variables, SOCKS included."""

import hashlib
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
