from lexmesh_protos.v1 import transformation_pb2 as _transformation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ScoreRequest(_message.Message):
    __slots__ = ("language", "pairs", "model", "readings", "with_states", "texts")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    WITH_STATES_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    language: str
    pairs: _containers.RepeatedCompositeFieldContainer[_transformation_pb2.Pair]
    model: str
    readings: _containers.RepeatedCompositeFieldContainer[ReadingTask]
    with_states: bool
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, language: _Optional[str] = ..., pairs: _Optional[_Iterable[_Union[_transformation_pb2.Pair, _Mapping]]] = ..., model: _Optional[str] = ..., readings: _Optional[_Iterable[_Union[ReadingTask, _Mapping]]] = ..., with_states: bool = ..., texts: _Optional[_Iterable[str]] = ...) -> None: ...

class ScoreResponse(_message.Message):
    __slots__ = ("scores", "model", "answers", "fingerprint", "embeddings", "head_fingerprint")
    SCORES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    HEAD_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.RepeatedCompositeFieldContainer[Scores]
    model: str
    answers: _containers.RepeatedCompositeFieldContainer[AnswerSpans]
    fingerprint: str
    embeddings: _containers.RepeatedCompositeFieldContainer[Embedding]
    head_fingerprint: str
    def __init__(self, scores: _Optional[_Iterable[_Union[Scores, _Mapping]]] = ..., model: _Optional[str] = ..., answers: _Optional[_Iterable[_Union[AnswerSpans, _Mapping]]] = ..., fingerprint: _Optional[str] = ..., embeddings: _Optional[_Iterable[_Union[Embedding, _Mapping]]] = ..., head_fingerprint: _Optional[str] = ...) -> None: ...

class Embedding(_message.Message):
    __slots__ = ("vector",)
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    vector: bytes
    def __init__(self, vector: _Optional[bytes] = ...) -> None: ...

class Scores(_message.Message):
    __slots__ = ("entailment", "contradiction", "unknown", "too_long", "states")
    ENTAILMENT_FIELD_NUMBER: _ClassVar[int]
    CONTRADICTION_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    TOO_LONG_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    entailment: float
    contradiction: float
    unknown: float
    too_long: bool
    states: bytes
    def __init__(self, entailment: _Optional[float] = ..., contradiction: _Optional[float] = ..., unknown: _Optional[float] = ..., too_long: bool = ..., states: _Optional[bytes] = ...) -> None: ...

class ReadingTask(_message.Message):
    __slots__ = ("question", "passage")
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_FIELD_NUMBER: _ClassVar[int]
    question: str
    passage: str
    def __init__(self, question: _Optional[str] = ..., passage: _Optional[str] = ...) -> None: ...

class AnswerSpans(_message.Message):
    __slots__ = ("spans",)
    SPANS_FIELD_NUMBER: _ClassVar[int]
    spans: _containers.RepeatedCompositeFieldContainer[AnswerSpan]
    def __init__(self, spans: _Optional[_Iterable[_Union[AnswerSpan, _Mapping]]] = ...) -> None: ...

class AnswerSpan(_message.Message):
    __slots__ = ("start", "end", "margin")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    margin: float
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., margin: _Optional[float] = ...) -> None: ...
