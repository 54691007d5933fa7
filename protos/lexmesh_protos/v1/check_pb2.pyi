from lexmesh_protos.v1 import fitness_pb2 as _fitness_pb2
from lexmesh_protos.v1 import lookup_pb2 as _lookup_pb2
from lexmesh_protos.v1 import transformation_pb2 as _transformation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClaimStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CLAIM_STATUS_UNSPECIFIED: _ClassVar[ClaimStatus]
    SUPPORTED: _ClassVar[ClaimStatus]
    CONTRADICTED: _ClassVar[ClaimStatus]
    UNSUPPORTED: _ClassVar[ClaimStatus]
    NOT_A_CLAIM: _ClassVar[ClaimStatus]
CLAIM_STATUS_UNSPECIFIED: ClaimStatus
SUPPORTED: ClaimStatus
CONTRADICTED: ClaimStatus
UNSUPPORTED: ClaimStatus
NOT_A_CLAIM: ClaimStatus

class CheckRequest(_message.Message):
    __slots__ = ("options", "answers", "judge", "min_support", "repair", "ignore_citations")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    MIN_SUPPORT_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    IGNORE_CITATIONS_FIELD_NUMBER: _ClassVar[int]
    options: _transformation_pb2.Options
    answers: _containers.RepeatedCompositeFieldContainer[SourcedAnswer]
    judge: str
    min_support: float
    repair: bool
    ignore_citations: bool
    def __init__(self, options: _Optional[_Union[_transformation_pb2.Options, _Mapping]] = ..., answers: _Optional[_Iterable[_Union[SourcedAnswer, _Mapping]]] = ..., judge: _Optional[str] = ..., min_support: _Optional[float] = ..., repair: bool = ..., ignore_citations: bool = ...) -> None: ...

class SourcedAnswer(_message.Message):
    __slots__ = ("answer", "sources", "question", "history", "growth")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    GROWTH_FIELD_NUMBER: _ClassVar[int]
    answer: str
    sources: _containers.RepeatedCompositeFieldContainer[Source]
    question: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    growth: Growth
    def __init__(self, answer: _Optional[str] = ..., sources: _Optional[_Iterable[_Union[Source, _Mapping]]] = ..., question: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., growth: _Optional[_Union[Growth, _Mapping]] = ...) -> None: ...

class Growth(_message.Message):
    __slots__ = ("is_open", "known")
    IS_OPEN_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    is_open: bool
    known: _containers.RepeatedCompositeFieldContainer[CheckedClaim]
    def __init__(self, is_open: bool = ..., known: _Optional[_Iterable[_Union[CheckedClaim, _Mapping]]] = ...) -> None: ...

class Message(_message.Message):
    __slots__ = ("role", "content")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    role: str
    content: str
    def __init__(self, role: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("id", "text", "title", "metadata")
    class MetadataEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    title: str
    metadata: _containers.ScalarMap[str, str]
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., title: _Optional[str] = ..., metadata: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CheckResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[CheckedAnswer]
    def __init__(self, results: _Optional[_Iterable[_Union[CheckedAnswer, _Mapping]]] = ...) -> None: ...

class CheckedAnswer(_message.Message):
    __slots__ = ("supported_share", "claims", "degraded", "error", "repaired", "languages", "lacking")
    SUPPORTED_SHARE_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REPAIRED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    LACKING_FIELD_NUMBER: _ClassVar[int]
    supported_share: float
    claims: _containers.RepeatedCompositeFieldContainer[CheckedClaim]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    error: str
    repaired: str
    languages: _containers.RepeatedScalarFieldContainer[str]
    lacking: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, supported_share: _Optional[float] = ..., claims: _Optional[_Iterable[_Union[CheckedClaim, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ..., error: _Optional[str] = ..., repaired: _Optional[str] = ..., languages: _Optional[_Iterable[str]] = ..., lacking: _Optional[_Iterable[str]] = ...) -> None: ...

class CheckedClaim(_message.Message):
    __slots__ = ("span", "statement", "status", "confidence", "reason", "evidence", "doubtful", "facts", "cited", "citation_supported", "conflicts", "support", "decided_by", "fingerprint")
    SPAN_FIELD_NUMBER: _ClassVar[int]
    STATEMENT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    CITED_FIELD_NUMBER: _ClassVar[int]
    CITATION_SUPPORTED_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    span: _fitness_pb2.Span
    statement: str
    status: ClaimStatus
    confidence: float
    reason: str
    evidence: _containers.RepeatedCompositeFieldContainer[SourceSpan]
    doubtful: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    facts: _containers.RepeatedCompositeFieldContainer[_lookup_pb2.Fact]
    cited: _containers.RepeatedScalarFieldContainer[str]
    citation_supported: bool
    conflicts: _containers.RepeatedCompositeFieldContainer[SourceSpan]
    support: float
    decided_by: str
    fingerprint: bytes
    def __init__(self, span: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ..., statement: _Optional[str] = ..., status: _Optional[_Union[ClaimStatus, str]] = ..., confidence: _Optional[float] = ..., reason: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[SourceSpan, _Mapping]]] = ..., doubtful: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., facts: _Optional[_Iterable[_Union[_lookup_pb2.Fact, _Mapping]]] = ..., cited: _Optional[_Iterable[str]] = ..., citation_supported: bool = ..., conflicts: _Optional[_Iterable[_Union[SourceSpan, _Mapping]]] = ..., support: _Optional[float] = ..., decided_by: _Optional[str] = ..., fingerprint: _Optional[bytes] = ...) -> None: ...

class SourceSpan(_message.Message):
    __slots__ = ("source", "span")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    SPAN_FIELD_NUMBER: _ClassVar[int]
    source: str
    span: _fitness_pb2.Span
    def __init__(self, source: _Optional[str] = ..., span: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ...) -> None: ...
