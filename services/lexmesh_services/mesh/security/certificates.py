"""Keys, certificates and the signature on a member list."""

import datetime
import hashlib
from typing import cast

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from lexmesh_protos.v1.mesh_pb2 import Member, MemberList, SignedList

Key = ec.EllipticCurvePrivateKey
PublicKey = ec.EllipticCurvePublicKey

ANY_MEMBER = "member.lexmesh"
NO_EXPIRY_DAYS = 36_500
CLOCK_SKEW = datetime.timedelta(days=1)  # A new certificate must hold on a machine whose clock is behind.

_LIST_PREFIX = b"lexmesh member list\0"  # So that no other signature of the authority passes for a list's.
_ECDSA = ec.ECDSA(hashes.SHA256())


def tls_name(member_id: str) -> str:
    """Return the DNS name that only this member's certificate holds."""
    return f"{member_id}.{ANY_MEMBER}"


def new_key() -> Key:
    return ec.generate_private_key(ec.SECP256R1())


def key_pem(key: Key) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def read_key(pem: bytes) -> Key:
    return cast(Key, serialization.load_pem_private_key(pem, None))


def public_key(certificate: bytes) -> PublicKey:
    return cast(PublicKey, x509.load_pem_x509_certificate(certificate).public_key())


def id_of(key: PublicKey) -> str:
    """Return the hash of `key` that serves as the id of a member, or as the fingerprint of a mesh."""
    encoded = key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha256(encoded).hexdigest()[:32]


def authority_certificate(authority: Key) -> bytes:
    """Return the self-signed certificate of a mesh's authority, as PEM."""
    builder = _builder(authority, authority.public_key(), NO_EXPIRY_DAYS)
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
    return builder.sign(authority, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def certify(authority: Key, key: PublicKey, name: str, days: float) -> Member:
    """Issue a certificate for `key` that is valid for `days`, and return the member's entry for the list."""
    names = [x509.DNSName(ANY_MEMBER), x509.DNSName(tls_name(id_of(key)))]
    uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    certificate = (
        _builder(authority, key, days)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        .sign(authority, hashes.SHA256())
    )
    return Member(
        id=id_of(key),
        name=name,
        certificate=certificate.public_bytes(serialization.Encoding.PEM),
        expires_at=int(certificate.not_valid_after_utc.timestamp()),
    )


def bootstrap_certificate(authority: Key, key: PublicKey) -> bytes:
    """Return a certificate that never expires and holds no name, with which `key` can only ask for the member list."""
    builder = _builder(authority, key, NO_EXPIRY_DAYS)
    builder = builder.add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
    builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), critical=False)
    return builder.sign(authority, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def lifetime_s(certificate: bytes) -> float:
    """Return how long `certificate` was issued for."""
    loaded = x509.load_pem_x509_certificate(certificate)
    return (loaded.not_valid_after_utc - loaded.not_valid_before_utc - CLOCK_SKEW).total_seconds()


def sign_list(authority: Key, members: MemberList) -> SignedList:
    content = members.SerializeToString()
    return SignedList(content=content, signature=authority.sign(_LIST_PREFIX + content, _ECDSA))


def verified_list(authority: PublicKey, signed: SignedList) -> MemberList | None:
    """Return the member list in `signed`, or None if `authority` did not sign it."""
    try:
        authority.verify(signed.signature, _LIST_PREFIX + signed.content, _ECDSA)
    except InvalidSignature:
        return None
    return MemberList.FromString(signed.content)


def _builder(authority: Key, key: PublicKey, days: float) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    issuer, subject = (
        x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, id_of(party_key))])
        for party_key in (authority.public_key(), key)
    )
    return x509.CertificateBuilder(
        issuer, subject, key, x509.random_serial_number(), now - CLOCK_SKEW, now + datetime.timedelta(days=days)
    )
