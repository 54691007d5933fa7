from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("version", "mesh", "services", "limits", "id", "member", "host", "addresses", "started_at", "described_at", "stopped", "uses", "unreached")
    class UsesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MESH_FIELD_NUMBER: _ClassVar[int]
    SERVICES_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    ADDRESSES_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    DESCRIBED_AT_FIELD_NUMBER: _ClassVar[int]
    STOPPED_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    UNREACHED_FIELD_NUMBER: _ClassVar[int]
    version: str
    mesh: str
    services: _containers.RepeatedCompositeFieldContainer[ServiceDescription]
    limits: Limits
    id: str
    member: str
    host: str
    addresses: _containers.RepeatedScalarFieldContainer[str]
    started_at: float
    described_at: float
    stopped: bool
    uses: _containers.ScalarMap[str, str]
    unreached: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, version: _Optional[str] = ..., mesh: _Optional[str] = ..., services: _Optional[_Iterable[_Union[ServiceDescription, _Mapping]]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., id: _Optional[str] = ..., member: _Optional[str] = ..., host: _Optional[str] = ..., addresses: _Optional[_Iterable[str]] = ..., started_at: _Optional[float] = ..., described_at: _Optional[float] = ..., stopped: bool = ..., uses: _Optional[_Mapping[str, str]] = ..., unreached: _Optional[_Iterable[str]] = ...) -> None: ...

class ServiceDescription(_message.Message):
    __slots__ = ("name", "language", "resources", "calls", "load", "note", "traits", "judges", "default_judge", "since", "lexicon", "predecessor")
    class TraitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    LOAD_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    JUDGES_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_JUDGE_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    LEXICON_FIELD_NUMBER: _ClassVar[int]
    PREDECESSOR_FIELD_NUMBER: _ClassVar[int]
    name: str
    language: str
    resources: _containers.RepeatedCompositeFieldContainer[ResourceDescription]
    calls: _containers.RepeatedScalarFieldContainer[str]
    load: Load
    note: str
    traits: _containers.ScalarMap[str, str]
    judges: _containers.RepeatedCompositeFieldContainer[JudgeDescription]
    default_judge: str
    since: float
    lexicon: ResourceDescription
    predecessor: str
    def __init__(self, name: _Optional[str] = ..., language: _Optional[str] = ..., resources: _Optional[_Iterable[_Union[ResourceDescription, _Mapping]]] = ..., calls: _Optional[_Iterable[str]] = ..., load: _Optional[_Union[Load, _Mapping]] = ..., note: _Optional[str] = ..., traits: _Optional[_Mapping[str, str]] = ..., judges: _Optional[_Iterable[_Union[JudgeDescription, _Mapping]]] = ..., default_judge: _Optional[str] = ..., since: _Optional[float] = ..., lexicon: _Optional[_Union[ResourceDescription, _Mapping]] = ..., predecessor: _Optional[str] = ...) -> None: ...

class JudgeDescription(_message.Message):
    __slots__ = ("name", "version", "needs", "trained")
    class TrainedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    TRAINED_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    needs: _containers.RepeatedScalarFieldContainer[str]
    trained: _containers.ScalarMap[str, str]
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., needs: _Optional[_Iterable[str]] = ..., trained: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Load(_message.Message):
    __slots__ = ("running", "queued", "requests", "errors", "refused", "total_seconds", "latency", "stalled", "claims")
    class ClaimsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LATENCY_FIELD_NUMBER: _ClassVar[int]
    STALLED_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    running: int
    queued: int
    requests: int
    errors: int
    refused: int
    total_seconds: float
    latency: _containers.RepeatedCompositeFieldContainer[Bucket]
    stalled: bool
    claims: _containers.ScalarMap[str, int]
    def __init__(self, running: _Optional[int] = ..., queued: _Optional[int] = ..., requests: _Optional[int] = ..., errors: _Optional[int] = ..., refused: _Optional[int] = ..., total_seconds: _Optional[float] = ..., latency: _Optional[_Iterable[_Union[Bucket, _Mapping]]] = ..., stalled: bool = ..., claims: _Optional[_Mapping[str, int]] = ...) -> None: ...

class Bucket(_message.Message):
    __slots__ = ("seconds", "requests")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    requests: int
    def __init__(self, seconds: _Optional[float] = ..., requests: _Optional[int] = ...) -> None: ...

class ResourceDescription(_message.Message):
    __slots__ = ("name", "version", "licence", "size_bytes", "entries", "serial", "imported", "shared", "id", "description")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    LICENCE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    licence: str
    size_bytes: int
    entries: int
    serial: int
    imported: bool
    shared: bool
    id: str
    description: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., licence: _Optional[str] = ..., size_bytes: _Optional[int] = ..., entries: _Optional[int] = ..., serial: _Optional[int] = ..., imported: bool = ..., shared: bool = ..., id: _Optional[str] = ..., description: _Optional[str] = ...) -> None: ...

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
