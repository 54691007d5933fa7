"""Fetching single packages from conda-forge, with no conda installed."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from lexmesh_core.errors import UnavailableError
from lexmesh_core.progress import say
from lexmesh_dbs.downloads.http import DownloadError, download
from lexmesh_dbs.packs.schema import CondaPackage


@contextmanager
def downloaded(package: CondaPackage, folder: Path) -> Iterator[Path]:
    """Fetch `package` into a temporary file under `folder`, and check its hash."""
    from rattler import Channel

    name = PurePosixPath(package.path).name
    url = Channel(os.environ.get("LEXMESH_CHANNEL") or "conda-forge").base_url + package.path
    say(f"Downloading {name} ({package.megabytes} MB), once")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        archive = Path(scratch, name)
        try:
            sha256 = download(url, archive, package.megabytes * 1e6)
        except DownloadError as error:
            raise UnavailableError(
                f"Could not download {name}: {error}. Check the connection and any proxy, and run the command again, "
                "or set LEXMESH_CHANNEL to a mirror of conda-forge."
            ) from error
        if sha256 != package.sha256:
            raise UnavailableError(
                f"The download of {name} was damaged (its SHA-256 is wrong) and has been discarded. "
                "Run the command again."
            )
        yield archive
