"""Copying a shared resource in blocks, as the thesis's transfer protocol does."""

import dataclasses
import hashlib
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from lexmesh_core.contracts import FETCH
from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError, LexmeshError, UnavailableError
from lexmesh_core.paths import cache_dir
from lexmesh_core.progress import bar, say
from lexmesh_dbs.importers import PULLED, Import, check_name_is_free
from lexmesh_dbs.importers.copies import install_copy
from lexmesh_dbs.store import Store
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_protos.v1.resources_pb2 import FetchRequest, FetchResponse
from lexmesh_services.mesh.discovery.catalogue import version_order
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.remote import NoAnswerError, Remote
from lexmesh_services.mesh.rpc.links import Link

BLOCK_BYTES = 256 * 2**10
BLOCKS_PER_SECOND = 4  # Under a rate limit blocks shrink, so that the traffic is even.
BLOCK_TIMEOUT_S = 600.0  # The first call waits while the server hashes the file.

Fetch = Callable[[int, int], FetchResponse]  # Takes an offset and a length.


def pull(peers: Peers, language: str, name: str, bytes_per_second: float = 0, *, replace: bool = False) -> Store:
    """Install the newest shared version of `name`, or of MEMBER/NAME.

    Until the very end, what is in service stays untouched.
    """
    member, _, name = name.rpartition("/")
    target = Import(language, name, PULLED, f"the mesh {peers.membership.mesh}", title="", replace=replace)
    resource, source = _newest_offer(peers, language, name, member)
    check_name_is_free(dataclasses.replace(target, id=resource.id))
    fetch = _fetcher(peers, language, name, source)
    folder = cache_dir() / "pulls" / hashlib.sha256(bytes(target.path)).hexdigest()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(folder.with_suffix(".lock"), timeout=0):
            copy = _download(fetch, folder, name, bytes_per_second)
            try:
                store = install_copy(target, copy)
            except InputError:  # Fetching the same bytes again could not help.
                copy.unlink()
                raise
            shutil.rmtree(folder)
            return store
    except Timeout:
        raise LexmeshError(f"Another lexmesh is pulling {name}. Wait for it to finish.") from None


def _newest_offer(peers: Peers, language: str, name: str, member: str) -> tuple[ResourceDescription, Peer]:
    """Return the newest shared version of `name`, which `member` shares if one is given, and a server of it."""
    offers = [
        (resource, peer)
        for peer in peers.all()
        for service in peer.node.services
        for resource in service.resources
        if resource.shared
        and service.language == language
        and member in ("", peers.membership.name_of(peer.node.member))
    ]
    named = [(resource, peer) for resource, peer in offers if resource.name == name]
    if not named:
        peers.check_reached()
        shared = ", ".join(sorted({resource.name for resource, _ in offers})) or "nothing"
        called = f" called {member}" if member else ""
        raise InputError(
            f"No member of {peers.membership.mesh}{called} shares {name!r}; what they share is: {shared}. "
            "Its owner can pass it to `lexmesh serve --share`."
        )
    if len({resource.id for resource, _ in named}) > 1:
        choices = sorted({f"{peers.membership.name_of(peer.node.member)}/{name}" for _, peer in named})
        raise InputError(f"Different resources are shared as {name!r}. Pull one of these: {', '.join(choices)}.")
    return max(named, key=lambda offer: (version_order(offer[0]), offer[1].link is not None, offer[1].address))


def _fetcher(peers: Peers, language: str, name: str, source: Peer) -> Fetch:
    """Return a function that fetches blocks from `source` alone, since two copies need not be the same bytes."""
    remote = Remote(peers, {}, BLOCK_TIMEOUT_S)

    def find() -> list[Link]:
        return [peer.link for peer in peers.all() if peer.link and source.address in peer.node.addresses]

    def fetch(offset: int, length: int) -> FetchResponse:
        request = FetchRequest(language=language, name=name, offset_bytes=offset, length_bytes=length)
        try:
            return remote.call_any(find, FETCH, request, "pull")
        except NoAnswerError:
            raise UnavailableError(
                f"{source.address}, which shares {name}, does not answer. Run this again once it does, to resume."
            ) from None

    return fetch


def _download(fetch: Fetch, folder: Path, name: str, bytes_per_second: float) -> Path:
    """Download the file, check it against its hash, and return its path. A partial download is resumed."""
    header = fetch(0, 0)
    if not re.fullmatch(r"[0-9a-f]{64}", header.sha256):
        raise LexmeshError(f"The server of {name} gave no valid hash. Tell its owner.")
    path = folder / header.sha256
    for outdated in set(folder.iterdir()) - {path}:
        outdated.unlink()
    block_bytes = max(1, min(BLOCK_BYTES, int(bytes_per_second / BLOCKS_PER_SECOND) or BLOCK_BYTES))
    with writing(folder), path.open("ab") as file, bar(f"Pulling {name}", total=header.size_bytes) as progress:
        if header.size_bytes - file.tell() > shutil.disk_usage(folder).free:
            raise LexmeshError(f"{name} takes {header.size_bytes:,} bytes, more than {folder} has free. Make room.")
        if file.tell():
            say(f"Resuming after {file.tell():,} of {header.size_bytes:,} bytes")
            progress.update(file.tell())
        while remaining := max(0, header.size_bytes - file.tell()):
            began = time.monotonic()
            block = fetch(file.tell(), min(remaining, block_bytes))
            if block.sha256 != header.sha256 or not block.data:
                raise LexmeshError(f"{name} was replaced while it was being pulled. Run this again for the new one.")
            progress.update(file.write(block.data))
            file.flush()
            if bytes_per_second:
                time.sleep(max(0.0, began + len(block.data) / bytes_per_second - time.monotonic()))
    with path.open("rb") as copy:
        is_intact = hashlib.file_digest(copy, "sha256").hexdigest() == header.sha256
    if not is_intact:
        path.unlink()
        raise LexmeshError(f"The copy of {name} does not match its hash, so nothing was installed. Run this again.")
    return path
