from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("version", "mesh", "services", "limits")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MESH_FIELD_NUMBER: _ClassVar[int]
    SERVICES_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    mesh: str
    services: _containers.RepeatedCompositeFieldContainer[ServiceDescription]
    limits: Limits
    def __init__(self, version: _Optional[str] = ..., mesh: _Optional[str] = ..., services: _Optional[_Iterable[_Union[ServiceDescription, _Mapping]]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ...) -> None: ...

class ServiceDescription(_message.Message):
    __slots__ = ("name", "language", "resources", "calls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    language: str
    resources: _containers.RepeatedCompositeFieldContainer[ResourceDescription]
    calls: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., language: _Optional[str] = ..., resources: _Optional[_Iterable[_Union[ResourceDescription, _Mapping]]] = ..., calls: _Optional[_Iterable[str]] = ...) -> None: ...

class ResourceDescription(_message.Message):
    __slots__ = ("name", "version", "licence", "size_bytes", "entries")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    LICENCE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    licence: str
    size_bytes: int
    entries: int
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., licence: _Optional[str] = ..., size_bytes: _Optional[int] = ..., entries: _Optional[int] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("text_characters", "hypothesis_characters", "pairs_per_call", "terms_per_call", "message_bytes", "tree_characters_per_call")
    TEXT_CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_PER_CALL_FIELD_NUMBER: _ClassVar[int]
    TERMS_PER_CALL_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    TREE_CHARACTERS_PER_CALL_FIELD_NUMBER: _ClassVar[int]
    text_characters: int
    hypothesis_characters: int
    pairs_per_call: int
    terms_per_call: int
    message_bytes: int
    tree_characters_per_call: int
    def __init__(self, text_characters: _Optional[int] = ..., hypothesis_characters: _Optional[int] = ..., pairs_per_call: _Optional[int] = ..., terms_per_call: _Optional[int] = ..., message_bytes: _Optional[int] = ..., tree_characters_per_call: _Optional[int] = ...) -> None: ...
