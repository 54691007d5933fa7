"""What an account remembers of a mesh between runs: its servers and its holdings."""

from pathlib import Path

from filelock import FileLock
from google.protobuf.message import DecodeError

from lexmesh_core.errors import LexmeshError
from lexmesh_protos.v1.mesh_pb2 import SavedView
from lexmesh_services.mesh.discovery.holdings import Holdings
from lexmesh_services.mesh.discovery.view import View
from lexmesh_services.mesh.security.membership import MEMBER_LIST, Membership, write_private

FORMAT_VERSION = 1
LOCK_TIMEOUT_S = 2.0  # Its holder may be frozen.


def load_view(membership: Membership) -> SavedView:
    """Return what was saved of the mesh, which is empty if nothing was."""
    path = _path(membership)
    try:
        saved = SavedView.FromString(path.read_bytes())
    except FileNotFoundError:
        return SavedView()
    except DecodeError:
        saved = SavedView()
    if saved.format > FORMAT_VERSION:
        raise LexmeshError(f"{path} was written by a newer lexmesh. Upgrade lexmesh to read it.")
    if not saved.format:
        raise LexmeshError(f"{path} is damaged. Delete it, and lexmesh learns the mesh again from its other servers.")
    return saved


def save_view(membership: Membership, news: SavedView) -> None:
    """Merge `news` into the file, which the account's other processes write too. Raise `OSError` if that fails."""
    if not (membership.folder / MEMBER_LIST).exists():  # The account has left the mesh.
        return
    path, view, holdings = _path(membership), View(), Holdings()
    with FileLock(path.with_suffix(".lock"), timeout=LOCK_TIMEOUT_S):
        for saved in (load_view(membership), news):
            view.tombstone(saved.gone)
            holdings.merge(saved.holdings)
            for node in saved.nodes:
                view.learn(node, node.addresses, first_hand=False)
        merged = SavedView(
            format=FORMAT_VERSION, nodes=view.nodes.values(), gone=view.gone, holdings=holdings.records()
        )
        write_private(path, merged.SerializeToString())


def _path(membership: Membership) -> Path:
    return membership.folder / f"{membership.mesh}.view"  # Personal meshes share one folder.
