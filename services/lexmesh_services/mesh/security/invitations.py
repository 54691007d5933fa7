"""The file with which a member joins."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from google.protobuf.message import DecodeError

from lexmesh_core.errors import InputError
from lexmesh_protos.v1.mesh_pb2 import MemberList, SignedList
from lexmesh_services.mesh.addresses import is_address
from lexmesh_services.mesh.security import certificates
from lexmesh_services.mesh.security.membership import FORMAT_VERSION, write_private

MAX_INVITATION_BYTES = 16 * 2**20


class Invitation(NamedTuple):
    """A member's key, with what it needs to trust the mesh and be trusted. Keys and certificates are PEM."""

    authority: bytes
    key: bytes
    members: SignedList
    bootstrap: bytes = b""  # A certificate with which to fetch a newer list, once the one in `members` has expired.
    peers: Sequence[str] = ()  # Where the other members served when it was written, as HOST:PORT.

    @property
    def mesh(self) -> str:
        return MemberList.FromString(self.members.content).mesh

    @property
    def member_id(self) -> str:
        return certificates.id_of(certificates.read_key(self.key).public_key())

    def write(self, file: Path) -> None:
        fields = {
            "lexmesh_invitation": FORMAT_VERSION,
            "authority": self.authority.decode(),
            "key": self.key.decode(),
            "members": base64.b64encode(self.members.SerializeToString()).decode(),
            "bootstrap": self.bootstrap.decode(),
            "peers": list(self.peers),
        }
        write_private(file, json.dumps(fields, indent=2).encode())

    @classmethod
    def read(cls, file: Path) -> "Invitation":
        """Read and verify the invitation in `file`."""
        refusal = InputError(f"{file} is not a whole invitation. Copy the file from `lexmesh mesh invite` again.")
        try:
            with file.open("rb") as stream:
                fields = json.loads(stream.read(MAX_INVITATION_BYTES))
            if fields["lexmesh_invitation"] > FORMAT_VERSION:
                raise InputError(f"{file} was written by a newer lexmesh. Upgrade lexmesh to join.")
            signed = SignedList.FromString(base64.b64decode(fields["members"]))
            bootstrap, peers = fields.get("bootstrap", "").encode(), list(filter(is_address, fields.get("peers", ())))
            invitation = cls(fields["authority"].encode(), fields["key"].encode(), signed, bootstrap, peers)
            members = certificates.verified_list(certificates.public_key(invitation.authority), signed)
            invited = invitation.member_id
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
        except (ValueError, KeyError, TypeError, AttributeError, DecodeError):
            raise refusal from None
        if members is None or invited not in {member.id for member in members.members}:
            raise refusal
        return invitation
