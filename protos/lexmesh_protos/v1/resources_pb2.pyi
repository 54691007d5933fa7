from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReadRequest(_message.Message):
    __slots__ = ("language", "service", "name", "imported", "keys", "among", "version", "rules_to")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    AMONG_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RULES_TO_FIELD_NUMBER: _ClassVar[int]
    language: str
    service: str
    name: str
    imported: bool
    keys: _containers.RepeatedScalarFieldContainer[str]
    among: _containers.RepeatedScalarFieldContainer[str]
    version: str
    rules_to: bool
    def __init__(self, language: _Optional[str] = ..., service: _Optional[str] = ..., name: _Optional[str] = ..., imported: bool = ..., keys: _Optional[_Iterable[str]] = ..., among: _Optional[_Iterable[str]] = ..., version: _Optional[str] = ..., rules_to: bool = ...) -> None: ...

class ReadResponse(_message.Message):
    __slots__ = ("entries", "missing")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[StoredEntry]
    missing: bool
    def __init__(self, entries: _Optional[_Iterable[_Union[StoredEntry, _Mapping]]] = ..., missing: bool = ...) -> None: ...

class StoredEntry(_message.Message):
    __slots__ = ("key", "relation", "value", "score", "pos", "source", "pattern", "rewrite", "marked")
    KEY_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    MARKED_FIELD_NUMBER: _ClassVar[int]
    key: str
    relation: str
    value: str
    score: float
    pos: str
    source: str
    pattern: str
    rewrite: str
    marked: str
    def __init__(self, key: _Optional[str] = ..., relation: _Optional[str] = ..., value: _Optional[str] = ..., score: _Optional[float] = ..., pos: _Optional[str] = ..., source: _Optional[str] = ..., pattern: _Optional[str] = ..., rewrite: _Optional[str] = ..., marked: _Optional[str] = ...) -> None: ...

class FetchRequest(_message.Message):
    __slots__ = ("language", "name", "offset_bytes", "length_bytes")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFFSET_BYTES_FIELD_NUMBER: _ClassVar[int]
    LENGTH_BYTES_FIELD_NUMBER: _ClassVar[int]
    language: str
    name: str
    offset_bytes: int
    length_bytes: int
    def __init__(self, language: _Optional[str] = ..., name: _Optional[str] = ..., offset_bytes: _Optional[int] = ..., length_bytes: _Optional[int] = ...) -> None: ...

class FetchResponse(_message.Message):
    __slots__ = ("size_bytes", "sha256", "data")
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    size_bytes: int
    sha256: str
    data: bytes
    def __init__(self, size_bytes: _Optional[int] = ..., sha256: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
