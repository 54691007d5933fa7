"""This user's credentials for a mesh: a key, and the signed list of its members."""

import datetime
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from google.protobuf.message import DecodeError

from lexmesh_core.errors import InputError, LexmeshError, MembershipError
from lexmesh_core.paths import home_dir, make_once, replacing
from lexmesh_protos.v1.mesh_pb2 import Member, MemberList, SignedList
from lexmesh_services.mesh.addresses import is_loopback
from lexmesh_services.mesh.security import certificates

DEFAULT_MESH = "local"
FORMAT_VERSION = 1  # Of the member list, the folder around it, and invitations.

AUTHORITY_KEY = "authority.key"  # Only where the mesh was founded.
AUTHORITY_CERTIFICATE = "authority.crt"
MEMBER_KEY = "member.key"
MEMBER_CERTIFICATE = "member.crt"  # A copy from the list, for tools such as grpcurl.
MEMBER_LIST = "members.list"
INVITED_PEERS = "invitation.peers"  # The addresses that the invitation gave, one a line.
_PERSONAL = ".personal"  # The folder behind every mesh that nobody set up. No mesh can have this name.


def check_name(name: str, kind: str) -> None:
    """Raise unless `name` is a valid name. `kind` is "mesh" or "member", for the message."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name, re.IGNORECASE | re.ASCII):
        raise InputError(f"{name!r} cannot name a {kind}. Use up to 40 letters, digits, hyphens and underscores.")


def mesh_folder(mesh: str) -> Path:
    check_name(mesh, "mesh")
    return home_dir() / "meshes" / mesh


def write_private(path: Path, content: bytes) -> None:
    """Replace `path` atomically. Nobody else can read it at any moment, since the scratch folder is private too."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        scratch.chmod(0o600)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read_private(path: Path) -> bytes:
    """Return the content of a key file. Raise if other accounts have access to it."""
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise MembershipError(f"Other accounts can read the key {path}. Run `chmod 600` on it.")
    return path.read_bytes()


def write_folder(folder: Path, authority: bytes, key: bytes, signed: SignedList) -> None:
    """Write a member's credentials to `folder`."""
    folder.mkdir(mode=0o700, exist_ok=True)
    write_private(folder / AUTHORITY_CERTIFICATE, authority)
    write_private(folder / MEMBER_LIST, signed.SerializeToString())
    write_private(folder / MEMBER_KEY, key)
    Membership(folder.name, folder).export_certificate()


def create_mesh(folder: Path, mesh: str, founder: str, days: float) -> certificates.Key:
    """Fill `folder` with a new mesh of one member, and return the key of its authority."""
    authority, key = certificates.new_key(), certificates.new_key()
    member = certificates.certify(authority, key.public_key(), founder, days)
    members = MemberList(format=FORMAT_VERSION, mesh=mesh, serial=1, members=[member])
    signed = certificates.sign_list(authority, members)
    write_folder(folder, certificates.authority_certificate(authority), certificates.key_pem(key), signed)
    return authority


def iso_date(timestamp: float) -> str:
    """Return the UTC date of `timestamp` as YYYY-MM-DD."""
    return datetime.datetime.fromtimestamp(timestamp, datetime.UTC).date().isoformat()


class Membership:
    """The credentials in one folder. The list only ever moves forward, in memory and on disk."""

    def __init__(self, mesh: str, folder: Path) -> None:
        self.mesh, self.folder = mesh, folder
        self.home = folder.parent.parent
        self.is_personal = folder.name == _PERSONAL
        self._lock = threading.Lock()
        self.signed, self.list = SignedList(), MemberList()
        self._by_id: dict[str, Member] = {}
        try:
            self.authority = (folder / AUTHORITY_CERTIFICATE).read_bytes()
            self._authority_key = certificates.public_key(self.authority)
            self.key = read_private(folder / MEMBER_KEY)
            self.id = certificates.id_of(certificates.read_key(self.key).public_key())
        except (ValueError, FileNotFoundError):
            raise self._damaged_error() from None
        self.fingerprint = certificates.id_of(self._authority_key)
        self.refresh()
        if self.id not in self._by_id:
            raise self._damaged_error()

    @classmethod
    def of(cls, mesh: str) -> "Membership":
        """Return the credentials for `mesh`. If nobody set it up, they are personal ones, created on first use."""
        folder = mesh_folder(mesh)
        if not folder.exists():
            # The authority's key is thrown away, so nobody can ever be invited.
            folder = make_once(
                folder.with_name(_PERSONAL), lambda new: create_mesh(new, "", "me", certificates.NO_EXPIRY_DAYS)
            )
        return cls(mesh, folder)

    @property
    def me(self) -> Member:
        """This user's entry in the member list."""
        return self._by_id[self.id]

    @property
    def is_admin(self) -> bool:
        """Whether this account holds the mesh's signing key."""
        return (self.folder / AUTHORITY_KEY).exists()

    @property
    def others(self) -> set[str]:
        """The names of all other members, past and present."""
        return {member.name for member in self.list.members} - {self.me.name}

    @property
    def invited_peers(self) -> list[str]:
        """Where the other members served when this one was invited."""
        file = self.folder / INVITED_PEERS
        return file.read_text(errors="replace").split() if file.exists() else []

    def lapse_of(self, name: str) -> str:
        """Say why the member `name` is out of the mesh, or return "" if it is not."""
        member = next((member for member in reversed(self.list.members) if member.name == name), None)
        if member and member.revoked:
            return "it was revoked"
        if member and member.expires_at <= time.time():
            return f"its certificate expired on {iso_date(member.expires_at)}"
        return ""

    def expires_at(self, member_id: str) -> int | None:
        """Return when the member's certificate expires, or None on a personal mesh, where it never does."""
        return None if self.is_personal or member_id not in self._by_id else self._by_id[member_id].expires_at

    def name_of(self, member_id: str) -> str:
        """Return the member's name, or "" if the id is not on the list."""
        return self._by_id[member_id].name if member_id in self._by_id else ""

    def is_revoked(self, member_id: str) -> bool:
        return member_id in self._by_id and self._by_id[member_id].revoked

    def check(self, member_id: str) -> None:
        """Raise unless `member_id` may send and receive text now."""
        member = self._by_id.get(member_id)
        if member is None:
            raise MembershipError(f"That certificate is not on the member list of {self.mesh}. Ask for an invitation.")
        if member.revoked:
            raise MembershipError(
                f"{member.name} was revoked from the mesh {self.mesh}. To return, ask its admin for a new invitation."
            )
        if member.expires_at <= time.time():
            is_admin = member_id == self.id and self.is_admin
            remedy = (
                f"run `lexmesh mesh renew --mesh {self.mesh}`"
                if is_admin
                else f"have the admin run `lexmesh mesh invite {member.name} --replace --mesh {self.mesh}`, "
                "and pass the new file to `lexmesh mesh join`"
            )
            raise MembershipError(
                f"The certificate of {member.name} expired on {iso_date(member.expires_at)}. To renew it, {remedy}."
            )

    def allows(self, address: str) -> bool:
        """Tell whether this mesh may use `address`. A personal mesh stays on loopback."""
        return not self.is_personal or is_loopback(address)

    def check_address(self, address: str) -> None:
        """Raise unless this mesh may use `address`."""
        if not self.allows(address):
            raise InputError(
                f"Nobody has set up the mesh {self.mesh} here, so it stays on loopback and {address!r} is refused. "
                "Use 127.0.0.1, or run `lexmesh mesh init` or `lexmesh mesh join` and pass --mesh."
            )

    def refresh(self) -> None:
        """Reload the member list, in case another process of this user has saved a newer one."""
        try:
            self._apply_list(SignedList.FromString((self.folder / MEMBER_LIST).read_bytes()))
        except (OSError, DecodeError):
            return  # The list in memory stands.

    def adopt(self, signed: SignedList) -> None:
        """Use and save `signed` if the authority made it and it is newer than any seen here."""
        if not self._apply_list(signed):
            return
        with FileLock(self.folder / ".lock"):
            self.refresh()
            write_private(self.folder / MEMBER_LIST, self.signed.SerializeToString())
            self.export_certificate()

    def accept(self, signed: SignedList) -> None:
        """Adopt a list from a peer even if it cannot be saved: a full or read-only disk must not delay a revocation."""
        with suppress(OSError):
            self.adopt(signed)

    def export_certificate(self) -> None:
        """Write this member's certificate to a file of its own, for tools such as grpcurl."""
        write_private(self.folder / MEMBER_CERTIFICATE, self.me.certificate)

    def _apply_list(self, signed: SignedList) -> bool:
        """Use `signed` in memory if it is authentic and newer, and tell whether it was."""
        with self._lock:
            if not signed.content or signed == self.signed:
                return False
            members = certificates.verified_list(self._authority_key, signed)
            if members is None or members.serial <= self.list.serial:
                return False
            if members.format > FORMAT_VERSION:
                raise LexmeshError(f"The member list of {self.mesh} was made by a newer lexmesh. Upgrade lexmesh.")
            by_id = {member.id: member for member in members.members}
            # A list signed from an old backup has a later serial, and must still not undo what came between.
            if any(id not in by_id or (old.revoked and not by_id[id].revoked) for id, old in self._by_id.items()):
                return False
            self.signed, self.list, self._by_id = signed, members, by_id
            return True

    def _damaged_error(self) -> MembershipError:
        if self.is_admin:
            remedy = (
                f"Keep {AUTHORITY_KEY}, without which nobody can be invited. Restore the rest from a backup, or copy "
                f"{MEMBER_LIST} and {AUTHORITY_CERTIFICATE} from another member."
            )
        else:
            remedy = "Delete that folder" + ("." if self.is_personal else " and join again, or restore a backup.")
        return MembershipError(f"The credentials in {self.folder} are damaged. {remedy}")
