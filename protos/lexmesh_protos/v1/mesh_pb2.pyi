from lexmesh_protos.v1 import node_pb2 as _node_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GreetRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GreetResponse(_message.Message):
    __slots__ = ("mesh", "member", "members")
    MESH_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    mesh: str
    member: str
    members: SignedList
    def __init__(self, mesh: _Optional[str] = ..., member: _Optional[str] = ..., members: _Optional[_Union[SignedList, _Mapping]] = ...) -> None: ...

class Gossip(_message.Message):
    __slots__ = ("sender", "nodes", "gone", "list_serial", "members", "holdings_digest", "holdings")
    SENDER_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    GONE_FIELD_NUMBER: _ClassVar[int]
    LIST_SERIAL_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    HOLDINGS_DIGEST_FIELD_NUMBER: _ClassVar[int]
    HOLDINGS_FIELD_NUMBER: _ClassVar[int]
    sender: _node_pb2.DescribeResponse
    nodes: _containers.RepeatedCompositeFieldContainer[_node_pb2.DescribeResponse]
    gone: _containers.RepeatedScalarFieldContainer[str]
    list_serial: int
    members: SignedList
    holdings_digest: bytes
    holdings: _containers.RepeatedCompositeFieldContainer[Holding]
    def __init__(self, sender: _Optional[_Union[_node_pb2.DescribeResponse, _Mapping]] = ..., nodes: _Optional[_Iterable[_Union[_node_pb2.DescribeResponse, _Mapping]]] = ..., gone: _Optional[_Iterable[str]] = ..., list_serial: _Optional[int] = ..., members: _Optional[_Union[SignedList, _Mapping]] = ..., holdings_digest: _Optional[bytes] = ..., holdings: _Optional[_Iterable[_Union[Holding, _Mapping]]] = ...) -> None: ...

class Holding(_message.Message):
    __slots__ = ("member", "language", "service", "resource", "addresses", "withdrawn", "revision")
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    ADDRESSES_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    member: str
    language: str
    service: str
    resource: _node_pb2.ResourceDescription
    addresses: _containers.RepeatedScalarFieldContainer[str]
    withdrawn: bool
    revision: int
    def __init__(self, member: _Optional[str] = ..., language: _Optional[str] = ..., service: _Optional[str] = ..., resource: _Optional[_Union[_node_pb2.ResourceDescription, _Mapping]] = ..., addresses: _Optional[_Iterable[str]] = ..., withdrawn: bool = ..., revision: _Optional[int] = ...) -> None: ...

class SavedView(_message.Message):
    __slots__ = ("format", "nodes", "gone", "holdings")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    GONE_FIELD_NUMBER: _ClassVar[int]
    HOLDINGS_FIELD_NUMBER: _ClassVar[int]
    format: int
    nodes: _containers.RepeatedCompositeFieldContainer[_node_pb2.DescribeResponse]
    gone: _containers.RepeatedScalarFieldContainer[str]
    holdings: _containers.RepeatedCompositeFieldContainer[Holding]
    def __init__(self, format: _Optional[int] = ..., nodes: _Optional[_Iterable[_Union[_node_pb2.DescribeResponse, _Mapping]]] = ..., gone: _Optional[_Iterable[str]] = ..., holdings: _Optional[_Iterable[_Union[Holding, _Mapping]]] = ...) -> None: ...

class SignedList(_message.Message):
    __slots__ = ("content", "signature")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    signature: bytes
    def __init__(self, content: _Optional[bytes] = ..., signature: _Optional[bytes] = ...) -> None: ...

class MemberList(_message.Message):
    __slots__ = ("format", "mesh", "serial", "members")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    MESH_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    format: int
    mesh: str
    serial: int
    members: _containers.RepeatedCompositeFieldContainer[Member]
    def __init__(self, format: _Optional[int] = ..., mesh: _Optional[str] = ..., serial: _Optional[int] = ..., members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ...) -> None: ...

class Member(_message.Message):
    __slots__ = ("id", "name", "certificate", "expires_at", "revoked", "temporary")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CERTIFICATE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    REVOKED_FIELD_NUMBER: _ClassVar[int]
    TEMPORARY_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    certificate: bytes
    expires_at: int
    revoked: bool
    temporary: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., certificate: _Optional[bytes] = ..., expires_at: _Optional[int] = ..., revoked: bool = ..., temporary: bool = ...) -> None: ...
