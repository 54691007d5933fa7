from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LookupRequest(_message.Message):
    __slots__ = ("language", "queries", "among", "allow_degraded", "without", "passages", "with_imports")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    AMONG_FIELD_NUMBER: _ClassVar[int]
    ALLOW_DEGRADED_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    WITH_IMPORTS_FIELD_NUMBER: _ClassVar[int]
    language: str
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    among: _containers.RepeatedScalarFieldContainer[str]
    allow_degraded: bool
    without: _containers.RepeatedScalarFieldContainer[str]
    passages: _containers.RepeatedCompositeFieldContainer[Words]
    with_imports: bool
    def __init__(self, language: _Optional[str] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., among: _Optional[_Iterable[str]] = ..., allow_degraded: bool = ..., without: _Optional[_Iterable[str]] = ..., passages: _Optional[_Iterable[_Union[Words, _Mapping]]] = ..., with_imports: bool = ...) -> None: ...

class Words(_message.Message):
    __slots__ = ("forms", "lemmas")
    class LemmasEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    FORMS_FIELD_NUMBER: _ClassVar[int]
    LEMMAS_FIELD_NUMBER: _ClassVar[int]
    forms: _containers.RepeatedScalarFieldContainer[str]
    lemmas: _containers.ScalarMap[int, str]
    def __init__(self, forms: _Optional[_Iterable[str]] = ..., lemmas: _Optional[_Mapping[int, str]] = ...) -> None: ...

class Mention(_message.Message):
    __slots__ = ("passage", "start", "end", "term")
    PASSAGE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    passage: int
    start: int
    end: int
    term: str
    def __init__(self, passage: _Optional[int] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., term: _Optional[str] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("term", "pos")
    TERM_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    term: str
    pos: str
    def __init__(self, term: _Optional[str] = ..., pos: _Optional[str] = ...) -> None: ...

class LookupResponse(_message.Message):
    __slots__ = ("results", "degraded", "mentions", "imports")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    MENTIONS_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Facts]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    mentions: _containers.RepeatedCompositeFieldContainer[Mention]
    imports: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, results: _Optional[_Iterable[_Union[Facts, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ..., mentions: _Optional[_Iterable[_Union[Mention, _Mapping]]] = ..., imports: _Optional[_Iterable[str]] = ...) -> None: ...

class Facts(_message.Message):
    __slots__ = ("facts",)
    FACTS_FIELD_NUMBER: _ClassVar[int]
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    def __init__(self, facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ...) -> None: ...

class Fact(_message.Message):
    __slots__ = ("term", "relation", "value", "score", "source", "pattern", "rewrite", "imported", "via")
    TERM_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    VIA_FIELD_NUMBER: _ClassVar[int]
    term: str
    relation: str
    value: str
    score: float
    source: str
    pattern: str
    rewrite: str
    imported: bool
    via: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, term: _Optional[str] = ..., relation: _Optional[str] = ..., value: _Optional[str] = ..., score: _Optional[float] = ..., source: _Optional[str] = ..., pattern: _Optional[str] = ..., rewrite: _Optional[str] = ..., imported: bool = ..., via: _Optional[_Iterable[str]] = ...) -> None: ...
