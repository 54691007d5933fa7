from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LookupRequest(_message.Message):
    __slots__ = ("language", "queries", "among", "allow_degraded")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    AMONG_FIELD_NUMBER: _ClassVar[int]
    ALLOW_DEGRADED_FIELD_NUMBER: _ClassVar[int]
    language: str
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    among: _containers.RepeatedScalarFieldContainer[str]
    allow_degraded: bool
    def __init__(self, language: _Optional[str] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., among: _Optional[_Iterable[str]] = ..., allow_degraded: bool = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("term", "pos")
    TERM_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    term: str
    pos: str
    def __init__(self, term: _Optional[str] = ..., pos: _Optional[str] = ...) -> None: ...

class LookupResponse(_message.Message):
    __slots__ = ("results", "degraded")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Facts]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, results: _Optional[_Iterable[_Union[Facts, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ...) -> None: ...

class Facts(_message.Message):
    __slots__ = ("facts",)
    FACTS_FIELD_NUMBER: _ClassVar[int]
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    def __init__(self, facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ...) -> None: ...

class Fact(_message.Message):
    __slots__ = ("term", "relation", "value", "score", "source", "pattern", "rewrite", "imported")
    TERM_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    term: str
    relation: str
    value: str
    score: float
    source: str
    pattern: str
    rewrite: str
    imported: bool
    def __init__(self, term: _Optional[str] = ..., relation: _Optional[str] = ..., value: _Optional[str] = ..., score: _Optional[float] = ..., source: _Optional[str] = ..., pattern: _Optional[str] = ..., rewrite: _Optional[str] = ..., imported: bool = ...) -> None: ...
