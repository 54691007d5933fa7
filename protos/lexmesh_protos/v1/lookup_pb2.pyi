from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Reading(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    READING_SURE: _ClassVar[Reading]
    READING_GUESSED: _ClassVar[Reading]
    READING_OTHER: _ClassVar[Reading]
READING_SURE: Reading
READING_GUESSED: Reading
READING_OTHER: Reading

class LookupRequest(_message.Message):
    __slots__ = ("language", "queries", "among", "allow_degraded", "without", "passages", "with_imports", "only_imports", "by_sense", "usages")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    AMONG_FIELD_NUMBER: _ClassVar[int]
    ALLOW_DEGRADED_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    WITH_IMPORTS_FIELD_NUMBER: _ClassVar[int]
    ONLY_IMPORTS_FIELD_NUMBER: _ClassVar[int]
    BY_SENSE_FIELD_NUMBER: _ClassVar[int]
    USAGES_FIELD_NUMBER: _ClassVar[int]
    language: str
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    among: _containers.RepeatedScalarFieldContainer[str]
    allow_degraded: bool
    without: _containers.RepeatedScalarFieldContainer[str]
    passages: _containers.RepeatedCompositeFieldContainer[Words]
    with_imports: bool
    only_imports: _containers.RepeatedScalarFieldContainer[str]
    by_sense: bool
    usages: _containers.RepeatedCompositeFieldContainer[Usage]
    def __init__(self, language: _Optional[str] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., among: _Optional[_Iterable[str]] = ..., allow_degraded: bool = ..., without: _Optional[_Iterable[str]] = ..., passages: _Optional[_Iterable[_Union[Words, _Mapping]]] = ..., with_imports: bool = ..., only_imports: _Optional[_Iterable[str]] = ..., by_sense: bool = ..., usages: _Optional[_Iterable[_Union[Usage, _Mapping]]] = ...) -> None: ...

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

class Usage(_message.Message):
    __slots__ = ("term", "sentence", "is_verb", "synonyms", "hypernym")
    TERM_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    IS_VERB_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_FIELD_NUMBER: _ClassVar[int]
    HYPERNYM_FIELD_NUMBER: _ClassVar[int]
    term: str
    sentence: str
    is_verb: bool
    synonyms: _containers.RepeatedScalarFieldContainer[str]
    hypernym: str
    def __init__(self, term: _Optional[str] = ..., sentence: _Optional[str] = ..., is_verb: bool = ..., synonyms: _Optional[_Iterable[str]] = ..., hypernym: _Optional[str] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("term", "pos", "sense")
    TERM_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    SENSE_FIELD_NUMBER: _ClassVar[int]
    term: str
    pos: str
    sense: str
    def __init__(self, term: _Optional[str] = ..., pos: _Optional[str] = ..., sense: _Optional[str] = ...) -> None: ...

class LookupResponse(_message.Message):
    __slots__ = ("results", "degraded", "mentions", "imports", "readings")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    MENTIONS_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Facts]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    mentions: _containers.RepeatedCompositeFieldContainer[Mention]
    imports: _containers.RepeatedScalarFieldContainer[str]
    readings: _containers.RepeatedScalarFieldContainer[Reading]
    def __init__(self, results: _Optional[_Iterable[_Union[Facts, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ..., mentions: _Optional[_Iterable[_Union[Mention, _Mapping]]] = ..., imports: _Optional[_Iterable[str]] = ..., readings: _Optional[_Iterable[_Union[Reading, str]]] = ...) -> None: ...

class Facts(_message.Message):
    __slots__ = ("facts", "senses", "withdrawn")
    FACTS_FIELD_NUMBER: _ClassVar[int]
    SENSES_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    senses: _containers.RepeatedCompositeFieldContainer[Sense]
    withdrawn: _containers.RepeatedCompositeFieldContainer[Fact]
    def __init__(self, facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ..., senses: _Optional[_Iterable[_Union[Sense, _Mapping]]] = ..., withdrawn: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ...) -> None: ...

class Sense(_message.Message):
    __slots__ = ("id", "lemma", "pos", "gloss", "example", "score", "source", "links")
    ID_FIELD_NUMBER: _ClassVar[int]
    LEMMA_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    GLOSS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    id: str
    lemma: str
    pos: str
    gloss: str
    example: str
    score: float
    source: str
    links: _containers.RepeatedCompositeFieldContainer[Link]
    def __init__(self, id: _Optional[str] = ..., lemma: _Optional[str] = ..., pos: _Optional[str] = ..., gloss: _Optional[str] = ..., example: _Optional[str] = ..., score: _Optional[float] = ..., source: _Optional[str] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("relation", "values")
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    relation: str
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, relation: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ...) -> None: ...

class Fact(_message.Message):
    __slots__ = ("term", "relation", "value", "score", "source", "pattern", "rewrite", "imported", "via", "imports")
    TERM_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    VIA_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    term: str
    relation: str
    value: str
    score: float
    source: str
    pattern: str
    rewrite: str
    imported: bool
    via: _containers.RepeatedScalarFieldContainer[str]
    imports: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, term: _Optional[str] = ..., relation: _Optional[str] = ..., value: _Optional[str] = ..., score: _Optional[float] = ..., source: _Optional[str] = ..., pattern: _Optional[str] = ..., rewrite: _Optional[str] = ..., imported: bool = ..., via: _Optional[_Iterable[str]] = ..., imports: _Optional[_Iterable[str]] = ...) -> None: ...
