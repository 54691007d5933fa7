from lexmesh_protos.v1 import lookup_pb2 as _lookup_pb2
from lexmesh_protos.v1 import parser_pb2 as _parser_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Pair(_message.Message):
    __slots__ = ("id", "text", "hypothesis")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    hypothesis: str
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., hypothesis: _Optional[str] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("language", "allow_degraded", "without", "model", "only_imports", "detect_language", "text_languages")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_DEGRADED_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ONLY_IMPORTS_FIELD_NUMBER: _ClassVar[int]
    DETECT_LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    language: str
    allow_degraded: bool
    without: _containers.RepeatedScalarFieldContainer[str]
    model: str
    only_imports: _containers.RepeatedScalarFieldContainer[str]
    detect_language: bool
    text_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, language: _Optional[str] = ..., allow_degraded: bool = ..., without: _Optional[_Iterable[str]] = ..., model: _Optional[str] = ..., only_imports: _Optional[_Iterable[str]] = ..., detect_language: bool = ..., text_languages: _Optional[_Iterable[str]] = ...) -> None: ...

class TextRequest(_message.Message):
    __slots__ = ("options", "texts")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    options: Options
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, options: _Optional[_Union[Options, _Mapping]] = ..., texts: _Optional[_Iterable[str]] = ...) -> None: ...

class TextResponse(_message.Message):
    __slots__ = ("trees", "degraded")
    TREES_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    trees: _containers.RepeatedCompositeFieldContainer[_parser_pb2.Tree]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, trees: _Optional[_Iterable[_Union[_parser_pb2.Tree, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ...) -> None: ...

class HypothesisRequest(_message.Message):
    __slots__ = ("options", "pairs", "texts")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    options: Options
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    texts: _containers.RepeatedCompositeFieldContainer[_parser_pb2.Tree]
    def __init__(self, options: _Optional[_Union[Options, _Mapping]] = ..., pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., texts: _Optional[_Iterable[_Union[_parser_pb2.Tree, _Mapping]]] = ...) -> None: ...

class HypothesisResponse(_message.Message):
    __slots__ = ("hypotheses", "degraded")
    HYPOTHESES_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    hypotheses: _containers.RepeatedCompositeFieldContainer[Hypothesis]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, hypotheses: _Optional[_Iterable[_Union[Hypothesis, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ...) -> None: ...

class Hypothesis(_message.Message):
    __slots__ = ("tree", "expansions", "rewritten", "text", "withdrawn")
    TREE_FIELD_NUMBER: _ClassVar[int]
    EXPANSIONS_FIELD_NUMBER: _ClassVar[int]
    REWRITTEN_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    tree: _parser_pb2.Tree
    expansions: _containers.RepeatedCompositeFieldContainer[Expansion]
    rewritten: str
    text: _parser_pb2.Tree
    withdrawn: _containers.RepeatedCompositeFieldContainer[Expansion]
    def __init__(self, tree: _Optional[_Union[_parser_pb2.Tree, _Mapping]] = ..., expansions: _Optional[_Iterable[_Union[Expansion, _Mapping]]] = ..., rewritten: _Optional[str] = ..., text: _Optional[_Union[_parser_pb2.Tree, _Mapping]] = ..., withdrawn: _Optional[_Iterable[_Union[Expansion, _Mapping]]] = ...) -> None: ...

class Expansion(_message.Message):
    __slots__ = ("start", "end", "fact", "inverse", "service", "text_start", "text_end")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    FACT_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    TEXT_START_FIELD_NUMBER: _ClassVar[int]
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    fact: _lookup_pb2.Fact
    inverse: bool
    service: str
    text_start: int
    text_end: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., fact: _Optional[_Union[_lookup_pb2.Fact, _Mapping]] = ..., inverse: bool = ..., service: _Optional[str] = ..., text_start: _Optional[int] = ..., text_end: _Optional[int] = ...) -> None: ...
