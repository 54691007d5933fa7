from lexmesh_protos.v1 import fitness_pb2 as _fitness_pb2
from lexmesh_protos.v1 import lookup_pb2 as _lookup_pb2
from lexmesh_protos.v1 import parser_pb2 as _parser_pb2
from lexmesh_protos.v1 import transformation_pb2 as _transformation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StatementKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATEMENT_CLAIM: _ClassVar[StatementKind]
    STATEMENT_REMARK: _ClassVar[StatementKind]
    STATEMENT_CODE: _ClassVar[StatementKind]

class Label(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LABEL_UNSPECIFIED: _ClassVar[Label]
    ENTAILMENT: _ClassVar[Label]
    CONTRADICTION: _ClassVar[Label]
    UNKNOWN: _ClassVar[Label]

class PairRelation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RELATION_UNSPECIFIED: _ClassVar[PairRelation]
    RELATION_FORWARD: _ClassVar[PairRelation]
    RELATION_BIDIRECTIONAL: _ClassVar[PairRelation]
    RELATION_CONTRADICTION: _ClassVar[PairRelation]
    RELATION_INDEPENDENCE: _ClassVar[PairRelation]
STATEMENT_CLAIM: StatementKind
STATEMENT_REMARK: StatementKind
STATEMENT_CODE: StatementKind
LABEL_UNSPECIFIED: Label
ENTAILMENT: Label
CONTRADICTION: Label
UNKNOWN: Label
RELATION_UNSPECIFIED: PairRelation
RELATION_FORWARD: PairRelation
RELATION_BIDIRECTIONAL: PairRelation
RELATION_CONTRADICTION: PairRelation
RELATION_INDEPENDENCE: PairRelation

class EntailRequest(_message.Message):
    __slots__ = ("options", "pairs", "judge", "texts", "four_way", "by_claim", "sourced")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    FOUR_WAY_FIELD_NUMBER: _ClassVar[int]
    BY_CLAIM_FIELD_NUMBER: _ClassVar[int]
    SOURCED_FIELD_NUMBER: _ClassVar[int]
    options: _transformation_pb2.Options
    pairs: _containers.RepeatedCompositeFieldContainer[_transformation_pb2.Pair]
    judge: str
    texts: _containers.RepeatedCompositeFieldContainer[_parser_pb2.Tree]
    four_way: bool
    by_claim: bool
    sourced: _containers.RepeatedCompositeFieldContainer[SourcedClaims]
    def __init__(self, options: _Optional[_Union[_transformation_pb2.Options, _Mapping]] = ..., pairs: _Optional[_Iterable[_Union[_transformation_pb2.Pair, _Mapping]]] = ..., judge: _Optional[str] = ..., texts: _Optional[_Iterable[_Union[_parser_pb2.Tree, _Mapping]]] = ..., four_way: bool = ..., by_claim: bool = ..., sourced: _Optional[_Iterable[_Union[SourcedClaims, _Mapping]]] = ...) -> None: ...

class SourcedClaims(_message.Message):
    __slots__ = ("sources", "statements", "labels", "has_more")
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    STATEMENTS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedScalarFieldContainer[str]
    statements: _containers.RepeatedCompositeFieldContainer[Statement]
    labels: _containers.RepeatedCompositeFieldContainer[SourceLabel]
    has_more: bool
    def __init__(self, sources: _Optional[_Iterable[str]] = ..., statements: _Optional[_Iterable[_Union[Statement, _Mapping]]] = ..., labels: _Optional[_Iterable[_Union[SourceLabel, _Mapping]]] = ..., has_more: bool = ...) -> None: ...

class SourceLabel(_message.Message):
    __slots__ = ("source", "name", "text")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    source: int
    name: str
    text: str
    def __init__(self, source: _Optional[int] = ..., name: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Statement(_message.Message):
    __slots__ = ("text", "lead_length", "topic", "context", "sources", "written", "kind", "sentence", "frame", "presupposed", "given")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    LEAD_LENGTH_FIELD_NUMBER: _ClassVar[int]
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    PRESUPPOSED_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    text: str
    lead_length: int
    topic: str
    context: str
    sources: _containers.RepeatedScalarFieldContainer[int]
    written: str
    kind: StatementKind
    sentence: str
    frame: str
    presupposed: str
    given: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., lead_length: _Optional[int] = ..., topic: _Optional[str] = ..., context: _Optional[str] = ..., sources: _Optional[_Iterable[int]] = ..., written: _Optional[str] = ..., kind: _Optional[_Union[StatementKind, str]] = ..., sentence: _Optional[str] = ..., frame: _Optional[str] = ..., presupposed: _Optional[str] = ..., given: _Optional[_Iterable[str]] = ...) -> None: ...

class EntailResponse(_message.Message):
    __slots__ = ("verdicts", "uses_model")
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    USES_MODEL_FIELD_NUMBER: _ClassVar[int]
    verdicts: _containers.RepeatedCompositeFieldContainer[Verdict]
    uses_model: bool
    def __init__(self, verdicts: _Optional[_Iterable[_Union[Verdict, _Mapping]]] = ..., uses_model: bool = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("id", "label", "confidence", "judge", "global_fitness", "evidence", "alignment", "rules", "degraded", "probabilities", "facts", "relation", "rewritten", "claims", "error", "doubtful", "model", "conflicts", "languages", "lacking")
    ID_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    GLOBAL_FITNESS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    ALIGNMENT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    REWRITTEN_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    LACKING_FIELD_NUMBER: _ClassVar[int]
    id: str
    label: Label
    confidence: float
    judge: str
    global_fitness: float
    evidence: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    alignment: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Mapping]
    rules: _containers.RepeatedCompositeFieldContainer[Finding]
    degraded: _containers.RepeatedScalarFieldContainer[str]
    probabilities: Probabilities
    facts: _containers.RepeatedCompositeFieldContainer[_lookup_pb2.Fact]
    relation: PairRelation
    rewritten: str
    claims: _containers.RepeatedCompositeFieldContainer[Claim]
    error: str
    doubtful: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    model: str
    conflicts: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    languages: _containers.RepeatedScalarFieldContainer[str]
    lacking: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ..., confidence: _Optional[float] = ..., judge: _Optional[str] = ..., global_fitness: _Optional[float] = ..., evidence: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., alignment: _Optional[_Iterable[_Union[_fitness_pb2.Mapping, _Mapping]]] = ..., rules: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., degraded: _Optional[_Iterable[str]] = ..., probabilities: _Optional[_Union[Probabilities, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[_lookup_pb2.Fact, _Mapping]]] = ..., relation: _Optional[_Union[PairRelation, str]] = ..., rewritten: _Optional[str] = ..., claims: _Optional[_Iterable[_Union[Claim, _Mapping]]] = ..., error: _Optional[str] = ..., doubtful: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., model: _Optional[str] = ..., conflicts: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., languages: _Optional[_Iterable[str]] = ..., lacking: _Optional[_Iterable[str]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("rule", "label", "reason", "decisive")
    RULE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DECISIVE_FIELD_NUMBER: _ClassVar[int]
    rule: str
    label: Label
    reason: str
    decisive: bool
    def __init__(self, rule: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ..., reason: _Optional[str] = ..., decisive: bool = ...) -> None: ...

class Probabilities(_message.Message):
    __slots__ = ("entailment", "contradiction", "unknown")
    ENTAILMENT_FIELD_NUMBER: _ClassVar[int]
    CONTRADICTION_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    entailment: float
    contradiction: float
    unknown: float
    def __init__(self, entailment: _Optional[float] = ..., contradiction: _Optional[float] = ..., unknown: _Optional[float] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ("hypothesis", "label", "confidence", "evidence", "statement", "reason", "doubtful", "facts", "conflicts", "decided_by")
    HYPOTHESIS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    STATEMENT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    hypothesis: _fitness_pb2.Span
    label: Label
    confidence: float
    evidence: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    statement: str
    reason: str
    doubtful: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    facts: _containers.RepeatedCompositeFieldContainer[_lookup_pb2.Fact]
    conflicts: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Span]
    decided_by: str
    def __init__(self, hypothesis: _Optional[_Union[_fitness_pb2.Span, _Mapping]] = ..., label: _Optional[_Union[Label, str]] = ..., confidence: _Optional[float] = ..., evidence: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., statement: _Optional[str] = ..., reason: _Optional[str] = ..., doubtful: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., facts: _Optional[_Iterable[_Union[_lookup_pb2.Fact, _Mapping]]] = ..., conflicts: _Optional[_Iterable[_Union[_fitness_pb2.Span, _Mapping]]] = ..., decided_by: _Optional[str] = ...) -> None: ...
