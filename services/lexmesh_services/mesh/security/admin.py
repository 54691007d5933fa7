"""Founding a mesh, and changing who belongs to it."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from lexmesh_core.errors import InputError
from lexmesh_core.paths import home_dir, make_once
from lexmesh_protos.v1.mesh_pb2 import Member, MemberList, SignedList
from lexmesh_services.mesh.security import certificates
from lexmesh_services.mesh.security.invitations import Invitation
from lexmesh_services.mesh.security.membership import (
    AUTHORITY_KEY,
    DEFAULT_MESH,
    INVITED_PEERS,
    MEMBER_KEY,
    Membership,
    check_name,
    create_mesh,
    mesh_folder,
    read_private,
    write_folder,
    write_private,
)

CERTIFICATE_DAYS = 730
RENEWAL_SHARE = 0.5  # Of a certificate's life. The rest is for the admin and the member to come online in.
DAY_S = 24 * 3600


def list_meshes() -> list[str]:
    """Return the names of the meshes that this account has founded or joined."""
    return sorted(folder.name for folder in (home_dir() / "meshes").glob("[!.]*/"))


def init(mesh: str, founder: str, days: float = CERTIFICATE_DAYS) -> Membership:
    """Create `mesh` with `founder` as its admin and only member, and return that membership."""
    check_name(founder, "member")
    folder = _shared_folder(mesh)
    if folder.exists():
        raise InputError(f"The mesh {mesh} is already set up, in {folder}. Choose another name.")

    def make(new: Path) -> None:
        write_private(new / AUTHORITY_KEY, certificates.key_pem(create_mesh(new, mesh, founder, days)))

    return Membership(mesh, make_once(folder, make))


def invite(
    membership: Membership,
    name: str,
    file: Path,
    days: float = CERTIFICATE_DAYS,
    *,
    replace: bool = False,
    temporary: bool = False,
    peers: Sequence[str] = (),
) -> None:
    """Add a member, and write its key to `file`. Any earlier key of that name stops working.

    The certificate of a `temporary` member is never renewed. The member will look for the mesh at `peers`.
    """
    check_name(name, "member")
    if file.exists():
        raise InputError(f"{file} already exists. Delete it, or pass another file to --output.")
    if name == membership.me.name:
        raise InputError(f"{name} is this machine. Invite another name, or run `lexmesh mesh renew`.")
    key = certificates.new_key()
    with _editing_members(membership) as (authority, members):
        for earlier in members.members:
            if earlier.name == name and not earlier.revoked:
                if earlier.expires_at > time.time() and not replace:
                    raise InputError(f"{name} is already a member. Pass --replace to revoke its key and make another.")
                earlier.revoked = True
        members.members.append(certificates.certify(authority, key.public_key(), name, days))
        members.members[-1].temporary = temporary
        # Written before the list is saved, so that a path that cannot be written changes nothing.
        bootstrap = b"" if temporary else certificates.bootstrap_certificate(authority, key.public_key())
        signed = certificates.sign_list(authority, members)
        Invitation(membership.authority, certificates.key_pem(key), signed, bootstrap, peers).write(file)


def join(file: Path, fetch_lists: Callable[[Invitation], Iterable[SignedList]] = lambda _: ()) -> Membership:
    """Install an invitation. Joining again is harmless, and never brings back an older list.

    If the member has expired by the lists that are here, `fetch_lists` asks the mesh whether it was renewed since.
    """
    invitation = Invitation.read(file)
    (authority, key, signed, *_), mesh = invitation, invitation.mesh
    folder = make_once(_shared_folder(mesh), lambda new: write_folder(new, authority, key, signed))
    membership = Membership(mesh, folder)
    if membership.authority != authority:
        raise InputError(f"This account is in another mesh called {mesh}. To leave that one, delete {folder}.")
    membership.adopt(signed)
    if invitation.bootstrap and (membership.expires_at(invitation.member_id) or math.inf) <= time.time():
        for newer in fetch_lists(invitation):
            membership.adopt(newer)
    if membership.key != key:
        if (folder / AUTHORITY_KEY).exists():
            raise InputError(f"This account founded {mesh} and is a member already. Run `join` on the other machine.")
        membership.check(invitation.member_id)
        write_private(folder / MEMBER_KEY, key)
        membership = Membership(mesh, folder)
        membership.export_certificate()
    membership.check(membership.id)
    write_private(folder / INVITED_PEERS, "\n".join(invitation.peers).encode())
    return membership


def revoke(membership: Membership, name: str) -> None:
    """Revoke every key of the member `name` in a new version of the member list."""
    if name == membership.me.name:
        raise InputError(f"{name} holds the mesh's signing key and cannot be revoked. Found a new mesh instead.")
    with _editing_members(membership) as (_, members):
        named = [member for member in members.members if member.name == name]
        if not named:
            names = ", ".join(member.name for member in members.members if not member.revoked)
            raise InputError(f"{membership.mesh} has no member called {name!r}. Its members are: {names}.")
        for member in named:
            member.revoked = True


def renew(membership: Membership, days: float = CERTIFICATE_DAYS) -> None:
    """Certify every permanent member's key afresh. The certificates travel in the list, so no file changes hands."""
    with _editing_members(membership) as (authority, members):
        for member in members.members:
            if not member.revoked and not member.temporary:
                _certify_again(authority, member, days)


def renew_due(membership: Membership) -> list[str]:
    """If this account is the admin, renew the certificates that are due, each for as long again. Return whose."""

    def is_due(member: Member) -> bool:
        # Whoever else has expired is out, until the admin invites them again.
        return is_renewal_due(member) and (member.expires_at > time.time() or member.id == membership.id)

    if not membership.is_admin or not any(map(is_due, membership.list.members)):
        return []
    with _editing_members(membership) as (authority, members):
        due = list(filter(is_due, members.members))
        for member in due:
            _certify_again(authority, member, certificates.lifetime_s(member.certificate) / DAY_S)
    return [member.name for member in due]


def is_renewal_due(member: Member) -> bool:
    """Tell whether the certificate of a permanent member that is not revoked has passed RENEWAL_SHARE of its life."""
    if member.revoked or member.temporary:
        return False
    return member.expires_at - time.time() < (1 - RENEWAL_SHARE) * certificates.lifetime_s(member.certificate)


def _certify_again(authority: certificates.Key, member: Member, days: float) -> None:
    member.CopyFrom(certificates.certify(authority, certificates.public_key(member.certificate), member.name, days))


def check_is_admin(membership: Membership) -> None:
    """Raise unless this account holds the mesh's signing key."""
    if not membership.is_admin:
        raise InputError(
            f"Only the admin of {membership.mesh} can change its members. "
            f"Run this as {membership.list.members[0].name}, where `lexmesh mesh init` was run."
        )


@contextmanager
def _editing_members(membership: Membership) -> Iterator[tuple[certificates.Key, MemberList]]:
    """Yield the next version of the member list to edit. It is signed and saved unless the block raises."""
    check_is_admin(membership)
    authority = certificates.read_key(read_private(membership.folder / AUTHORITY_KEY))
    with FileLock(membership.folder / ".admin.lock"):
        membership.refresh()
        members = MemberList.FromString(membership.signed.content)
        members.serial += 1
        yield authority, members
        membership.adopt(certificates.sign_list(authority, members))


def _shared_folder(mesh: str) -> Path:
    if mesh.lower() == DEFAULT_MESH:
        raise InputError(f"The mesh {DEFAULT_MESH} is always one user's own, on loopback. Choose another name.")
    return mesh_folder(mesh)
