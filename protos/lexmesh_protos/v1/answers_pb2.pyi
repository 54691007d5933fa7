from lexmesh_protos.v1 import fitness_pb2 as _fitness_pb2
from lexmesh_protos.v1 import transformation_pb2 as _transformation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    SELECTED: _ClassVar[Status]
    VALIDATED: _ClassVar[Status]
    REJECTED: _ClassVar[Status]
STATUS_UNSPECIFIED: Status
SELECTED: Status
VALIDATED: Status
REJECTED: Status

class AnswerRequest(_message.Message):
    __slots__ = ("options", "questions", "relations", "judge", "with_keywords")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    WITH_KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    options: _transformation_pb2.Options
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    relations: _containers.RepeatedCompositeFieldContainer[Relation]
    judge: str
    with_keywords: bool
    def __init__(self, options: _Optional[_Union[_transformation_pb2.Options, _Mapping]] = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., relations: _Optional[_Iterable[_Union[Relation, _Mapping]]] = ..., judge: _Optional[str] = ..., with_keywords: bool = ...) -> None: ...

class AnswerResponse(_message.Message):
    __slots__ = ("validations", "relations", "degraded")
    VALIDATIONS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    validations: _containers.RepeatedCompositeFieldContainer[Validation]
    relations: _containers.RepeatedCompositeFieldContainer[Instances]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, validations: _Optional[_Iterable[_Union[Validation, _Mapping]]] = ..., relations: _Optional[_Iterable[_Union[Instances, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("question", "candidates", "passages")
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    question: str
    candidates: _containers.RepeatedCompositeFieldContainer[Candidate]
    passages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, question: _Optional[str] = ..., candidates: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ..., passages: _Optional[_Iterable[str]] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("answer", "text")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    answer: str
    text: str
    def __init__(self, answer: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Validation(_message.Message):
    __slots__ = ("candidates", "expected_type", "keywords", "error")
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_TYPE_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedCompositeFieldContainer[Assessment]
    expected_type: str
    keywords: _containers.RepeatedCompositeFieldContainer[Keyword]
    error: str
    def __init__(self, candidates: _Optional[_Iterable[_Union[Assessment, _Mapping]]] = ..., expected_type: _Optional[str] = ..., keywords: _Optional[_Iterable[_Union[Keyword, _Mapping]]] = ..., error: _Optional[str] = ...) -> None: ...

class Assessment(_message.Message):
    __slots__ = ("answer", "status", "score", "hypothesis", "answer_type", "type_match", "evidence", "mention", "passage", "decided_by")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_TYPE_FIELD_NUMBER: _ClassVar[int]
    TYPE_MATCH_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    MENTION_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    answer: str
    status: Status
    score: float
    hypothesis: str
    answer_type: str
    type_match: float
    evidence: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    mention: _fitness_pb2.Span
    passage: int
    decided_by: str
    def __init__(self, answer: _Optional[str] = ..., status: _Optional[_Union[Status, str]] = ..., score: _Optional[float] = ..., hypothesis: _Optional[str] = ..., answer_type: _Optional[str] = ..., type_match: _Optional[float] = ..., evidence: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., mention: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ..., passage: _Optional[int] = ..., decided_by: _Optional[str] = ...) -> None: ...

class Keyword(_message.Message):
    __slots__ = ("forms", "synonyms")
    FORMS_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_FIELD_NUMBER: _ClassVar[int]
    forms: _containers.RepeatedScalarFieldContainer[str]
    synonyms: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, forms: _Optional[_Iterable[str]] = ..., synonyms: _Optional[_Iterable[str]] = ...) -> None: ...

class Relation(_message.Message):
    __slots__ = ("text", "template")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    text: str
    template: str
    def __init__(self, text: _Optional[str] = ..., template: _Optional[str] = ...) -> None: ...

class Instances(_message.Message):
    __slots__ = ("instances",)
    INSTANCES_FIELD_NUMBER: _ClassVar[int]
    instances: _containers.RepeatedCompositeFieldContainer[Instance]
    def __init__(self, instances: _Optional[_Iterable[_Union[Instance, _Mapping]]] = ...) -> None: ...

class Instance(_message.Message):
    __slots__ = ("first", "second", "hypothesis", "confidence", "evidence")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    HYPOTHESIS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    first: _fitness_pb2.Span
    second: _fitness_pb2.Span
    hypothesis: str
    confidence: float
    evidence: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    def __init__(self, first: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ..., second: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ..., hypothesis: _Optional[str] = ..., confidence: _Optional[float] = ..., evidence: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ...) -> None: ...
