from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BlockKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BLOCK_PARAGRAPH: _ClassVar[BlockKind]
    BLOCK_HEADING: _ClassVar[BlockKind]
    BLOCK_ITEM: _ClassVar[BlockKind]
    BLOCK_HEADER_CELL: _ClassVar[BlockKind]
    BLOCK_FIRST_CELL: _ClassVar[BlockKind]
    BLOCK_CELL: _ClassVar[BlockKind]
    BLOCK_CODE: _ClassVar[BlockKind]

class Cue(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CUE_UNSPECIFIED: _ClassVar[Cue]
    CUE_NEGATION: _ClassVar[Cue]
    CUE_MODAL: _ClassVar[Cue]
    CUE_ABILITY: _ClassVar[Cue]
    CUE_FUTURE: _ClassVar[Cue]
    CUE_CONDITION: _ClassVar[Cue]
    CUE_INFINITIVE: _ClassVar[Cue]
    CUE_DENIES: _ClassVar[Cue]
    CUE_DOUBTS: _ClassVar[Cue]
    CUE_AFFIRMS: _ClassVar[Cue]
    CUE_UNIVERSAL: _ClassVar[Cue]
    CUE_RELATIVE: _ClassVar[Cue]
    CUE_PRONOUN_PERSON: _ClassVar[Cue]
    CUE_PRONOUN_THING: _ClassVar[Cue]
    CUE_PRONOUN_PLURAL: _ClassVar[Cue]
    CUE_LOCATIVE: _ClassVar[Cue]
    CUE_LIGHT: _ClassVar[Cue]
    CUE_MUTUAL: _ClassVar[Cue]
    CUE_CONTRAST: _ClassVar[Cue]
    CUE_ALTERNATIVE: _ClassVar[Cue]
    CUE_SUPPORT: _ClassVar[Cue]
    CUE_PRIVATIVE: _ClassVar[Cue]
    CUE_SUPERLATIVE: _ClassVar[Cue]
    CUE_EXAMPLE: _ClassVar[Cue]
    CUE_PERIOD: _ClassVar[Cue]
    CUE_INDEFINITE: _ClassVar[Cue]
    CUE_EXCLUDES: _ClassVar[Cue]
    CUE_TRUTH: _ClassVar[Cue]
    CUE_PORTION: _ClassVar[Cue]
    CUE_SOURCE: _ClassVar[Cue]

class Operator(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OPERATOR_UNSPECIFIED: _ClassVar[Operator]
    OPERATOR_SOME: _ClassVar[Operator]
    OPERATOR_MANY: _ClassVar[Operator]
    OPERATOR_MOST: _ClassVar[Operator]
    OPERATOR_FEW: _ClassVar[Operator]
    OPERATOR_ANY: _ClassVar[Operator]
    OPERATOR_EXACT: _ClassVar[Operator]
    OPERATOR_EXCEPT: _ClassVar[Operator]
    OPERATOR_COMPARATIVE: _ClassVar[Operator]
    OPERATOR_DEFINITE: _ClassVar[Operator]
    OPERATOR_REVERSING: _ClassVar[Operator]
    OPERATOR_OPAQUE: _ClassVar[Operator]
    OPERATOR_INDEPENDENT: _ClassVar[Operator]
    OPERATOR_EMPHASIS: _ClassVar[Operator]
    OPERATOR_ARTICLE: _ClassVar[Operator]
    OPERATOR_RESTRICTIVE: _ClassVar[Operator]
BLOCK_PARAGRAPH: BlockKind
BLOCK_HEADING: BlockKind
BLOCK_ITEM: BlockKind
BLOCK_HEADER_CELL: BlockKind
BLOCK_FIRST_CELL: BlockKind
BLOCK_CELL: BlockKind
BLOCK_CODE: BlockKind
CUE_UNSPECIFIED: Cue
CUE_NEGATION: Cue
CUE_MODAL: Cue
CUE_ABILITY: Cue
CUE_FUTURE: Cue
CUE_CONDITION: Cue
CUE_INFINITIVE: Cue
CUE_DENIES: Cue
CUE_DOUBTS: Cue
CUE_AFFIRMS: Cue
CUE_UNIVERSAL: Cue
CUE_RELATIVE: Cue
CUE_PRONOUN_PERSON: Cue
CUE_PRONOUN_THING: Cue
CUE_PRONOUN_PLURAL: Cue
CUE_LOCATIVE: Cue
CUE_LIGHT: Cue
CUE_MUTUAL: Cue
CUE_CONTRAST: Cue
CUE_ALTERNATIVE: Cue
CUE_SUPPORT: Cue
CUE_PRIVATIVE: Cue
CUE_SUPERLATIVE: Cue
CUE_EXAMPLE: Cue
CUE_PERIOD: Cue
CUE_INDEFINITE: Cue
CUE_EXCLUDES: Cue
CUE_TRUTH: Cue
CUE_PORTION: Cue
CUE_SOURCE: Cue
OPERATOR_UNSPECIFIED: Operator
OPERATOR_SOME: Operator
OPERATOR_MANY: Operator
OPERATOR_MOST: Operator
OPERATOR_FEW: Operator
OPERATOR_ANY: Operator
OPERATOR_EXACT: Operator
OPERATOR_EXCEPT: Operator
OPERATOR_COMPARATIVE: Operator
OPERATOR_DEFINITE: Operator
OPERATOR_REVERSING: Operator
OPERATOR_OPAQUE: Operator
OPERATOR_INDEPENDENT: Operator
OPERATOR_EMPHASIS: Operator
OPERATOR_ARTICLE: Operator
OPERATOR_RESTRICTIVE: Operator

class ParseRequest(_message.Message):
    __slots__ = ("language", "texts", "with_phrasebook", "cells")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    WITH_PHRASEBOOK_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    language: str
    texts: _containers.RepeatedScalarFieldContainer[str]
    with_phrasebook: bool
    cells: _containers.RepeatedCompositeFieldContainer[CellText]
    def __init__(self, language: _Optional[str] = ..., texts: _Optional[_Iterable[str]] = ..., with_phrasebook: bool = ..., cells: _Optional[_Iterable[_Union[CellText, _Mapping]]] = ...) -> None: ...

class CellText(_message.Message):
    __slots__ = ("text", "name", "caption", "row")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    text: str
    name: str
    caption: str
    row: str
    def __init__(self, text: _Optional[str] = ..., name: _Optional[str] = ..., caption: _Optional[str] = ..., row: _Optional[str] = ...) -> None: ...

class CellValue(_message.Message):
    __slots__ = ("readings", "unit_size", "unit_zero", "scale", "bracketed", "name")
    READINGS_FIELD_NUMBER: _ClassVar[int]
    UNIT_SIZE_FIELD_NUMBER: _ClassVar[int]
    UNIT_ZERO_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    BRACKETED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    readings: _containers.RepeatedCompositeFieldContainer[Interval]
    unit_size: float
    unit_zero: float
    scale: float
    bracketed: bool
    name: str
    def __init__(self, readings: _Optional[_Iterable[_Union[Interval, _Mapping]]] = ..., unit_size: _Optional[float] = ..., unit_zero: _Optional[float] = ..., scale: _Optional[float] = ..., bracketed: bool = ..., name: _Optional[str] = ...) -> None: ...

class ParseResponse(_message.Message):
    __slots__ = ("trees", "phrasebook", "values")
    TREES_FIELD_NUMBER: _ClassVar[int]
    PHRASEBOOK_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    trees: _containers.RepeatedCompositeFieldContainer[Tree]
    phrasebook: Phrasebook
    values: _containers.RepeatedCompositeFieldContainer[CellValue]
    def __init__(self, trees: _Optional[_Iterable[_Union[Tree, _Mapping]]] = ..., phrasebook: _Optional[_Union[Phrasebook, _Mapping]] = ..., values: _Optional[_Iterable[_Union[CellValue, _Mapping]]] = ...) -> None: ...

class Phrasebook(_message.Message):
    __slots__ = ("facts", "questions", "example", "correction", "records", "given", "citations", "connective", "anaphor", "lacks")
    class FactsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class RecordsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FACTS_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    CITATIONS_FIELD_NUMBER: _ClassVar[int]
    CONNECTIVE_FIELD_NUMBER: _ClassVar[int]
    ANAPHOR_FIELD_NUMBER: _ClassVar[int]
    LACKS_FIELD_NUMBER: _ClassVar[int]
    facts: _containers.ScalarMap[str, str]
    questions: QuestionGrammar
    example: str
    correction: str
    records: _containers.ScalarMap[str, str]
    given: str
    citations: CitationWords
    connective: str
    anaphor: str
    lacks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, facts: _Optional[_Mapping[str, str]] = ..., questions: _Optional[_Union[QuestionGrammar, _Mapping]] = ..., example: _Optional[str] = ..., correction: _Optional[str] = ..., records: _Optional[_Mapping[str, str]] = ..., given: _Optional[str] = ..., citations: _Optional[_Union[CitationWords, _Mapping]] = ..., connective: _Optional[str] = ..., anaphor: _Optional[str] = ..., lacks: _Optional[_Iterable[str]] = ...) -> None: ...

class CitationWords(_message.Message):
    __slots__ = ("source", "locator", "conjunction", "bibliography")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    LOCATOR_FIELD_NUMBER: _ClassVar[int]
    CONJUNCTION_FIELD_NUMBER: _ClassVar[int]
    BIBLIOGRAPHY_FIELD_NUMBER: _ClassVar[int]
    source: str
    locator: str
    conjunction: str
    bibliography: str
    def __init__(self, source: _Optional[str] = ..., locator: _Optional[str] = ..., conjunction: _Optional[str] = ..., bibliography: _Optional[str] = ...) -> None: ...

class QuestionGrammar(_message.Message):
    __slots__ = ("patterns", "fallback", "denial", "yes", "no", "full_stop", "unspaced", "types", "transparent", "inversion", "verb_first")
    class TypesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    DENIAL_FIELD_NUMBER: _ClassVar[int]
    YES_FIELD_NUMBER: _ClassVar[int]
    NO_FIELD_NUMBER: _ClassVar[int]
    FULL_STOP_FIELD_NUMBER: _ClassVar[int]
    UNSPACED_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    TRANSPARENT_FIELD_NUMBER: _ClassVar[int]
    INVERSION_FIELD_NUMBER: _ClassVar[int]
    VERB_FIRST_FIELD_NUMBER: _ClassVar[int]
    patterns: _containers.RepeatedCompositeFieldContainer[QuestionPattern]
    fallback: str
    denial: str
    yes: str
    no: str
    full_stop: str
    unspaced: bool
    types: _containers.ScalarMap[str, str]
    transparent: str
    inversion: Inversion
    verb_first: bool
    def __init__(self, patterns: _Optional[_Iterable[_Union[QuestionPattern, _Mapping]]] = ..., fallback: _Optional[str] = ..., denial: _Optional[str] = ..., yes: _Optional[str] = ..., no: _Optional[str] = ..., full_stop: _Optional[str] = ..., unspaced: bool = ..., types: _Optional[_Mapping[str, str]] = ..., transparent: _Optional[str] = ..., inversion: _Optional[_Union[Inversion, _Mapping]] = ..., verb_first: bool = ...) -> None: ...

class QuestionPattern(_message.Message):
    __slots__ = ("match", "expects", "fill", "replaces_noun", "links", "statement", "kept_links")
    class LinksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    MATCH_FIELD_NUMBER: _ClassVar[int]
    EXPECTS_FIELD_NUMBER: _ClassVar[int]
    FILL_FIELD_NUMBER: _ClassVar[int]
    REPLACES_NOUN_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    STATEMENT_FIELD_NUMBER: _ClassVar[int]
    KEPT_LINKS_FIELD_NUMBER: _ClassVar[int]
    match: str
    expects: str
    fill: str
    replaces_noun: bool
    links: _containers.ScalarMap[str, str]
    statement: str
    kept_links: str
    def __init__(self, match: _Optional[str] = ..., expects: _Optional[str] = ..., fill: _Optional[str] = ..., replaces_noun: bool = ..., links: _Optional[_Mapping[str, str]] = ..., statement: _Optional[str] = ..., kept_links: _Optional[str] = ...) -> None: ...

class Inversion(_message.Message):
    __slots__ = ("auxiliaries", "copulas", "support", "negation", "contractions", "expletive", "complements")
    class SupportEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Conjugation
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Conjugation, _Mapping]] = ...) -> None: ...
    class ContractionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AUXILIARIES_FIELD_NUMBER: _ClassVar[int]
    COPULAS_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    NEGATION_FIELD_NUMBER: _ClassVar[int]
    CONTRACTIONS_FIELD_NUMBER: _ClassVar[int]
    EXPLETIVE_FIELD_NUMBER: _ClassVar[int]
    COMPLEMENTS_FIELD_NUMBER: _ClassVar[int]
    auxiliaries: str
    copulas: str
    support: _containers.MessageMap[str, Conjugation]
    negation: str
    contractions: _containers.ScalarMap[str, str]
    expletive: str
    complements: str
    def __init__(self, auxiliaries: _Optional[str] = ..., copulas: _Optional[str] = ..., support: _Optional[_Mapping[str, Conjugation]] = ..., negation: _Optional[str] = ..., contractions: _Optional[_Mapping[str, str]] = ..., expletive: _Optional[str] = ..., complements: _Optional[str] = ...) -> None: ...

class Conjugation(_message.Message):
    __slots__ = ("irregular", "prefixes", "rules")
    IRREGULAR_FIELD_NUMBER: _ClassVar[int]
    PREFIXES_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    irregular: str
    prefixes: str
    rules: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, irregular: _Optional[str] = ..., prefixes: _Optional[str] = ..., rules: _Optional[_Iterable[str]] = ...) -> None: ...

class Tree(_message.Message):
    __slots__ = ("text", "tokens", "sentence_starts", "entities", "quantities", "edges", "definitions", "blocks", "language", "letters", "possessive")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_STARTS_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    QUANTITIES_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    POSSESSIVE_FIELD_NUMBER: _ClassVar[int]
    text: str
    tokens: _containers.RepeatedCompositeFieldContainer[Token]
    sentence_starts: _containers.RepeatedScalarFieldContainer[int]
    entities: _containers.RepeatedCompositeFieldContainer[Entity]
    quantities: _containers.RepeatedCompositeFieldContainer[Quantity]
    edges: _containers.RepeatedCompositeFieldContainer[Edge]
    definitions: _containers.RepeatedCompositeFieldContainer[Definition]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    language: str
    letters: str
    possessive: str
    def __init__(self, text: _Optional[str] = ..., tokens: _Optional[_Iterable[_Union[Token, _Mapping]]] = ..., sentence_starts: _Optional[_Iterable[int]] = ..., entities: _Optional[_Iterable[_Union[Entity, _Mapping]]] = ..., quantities: _Optional[_Iterable[_Union[Quantity, _Mapping]]] = ..., edges: _Optional[_Iterable[_Union[Edge, _Mapping]]] = ..., definitions: _Optional[_Iterable[_Union[Definition, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., language: _Optional[str] = ..., letters: _Optional[str] = ..., possessive: _Optional[str] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("start", "end", "kind", "lead")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEAD_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    kind: BlockKind
    lead: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., kind: _Optional[_Union[BlockKind, str]] = ..., lead: _Optional[int] = ...) -> None: ...

class Token(_message.Message):
    __slots__ = ("start", "end", "lemma", "pos", "head", "relation", "stop", "cue", "plural", "negated", "uncertain", "participle", "form", "joined", "aside", "lexicalised", "past", "operator", "person")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    LEMMA_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    RELATION_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    CUE_FIELD_NUMBER: _ClassVar[int]
    PLURAL_FIELD_NUMBER: _ClassVar[int]
    NEGATED_FIELD_NUMBER: _ClassVar[int]
    UNCERTAIN_FIELD_NUMBER: _ClassVar[int]
    PARTICIPLE_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    JOINED_FIELD_NUMBER: _ClassVar[int]
    ASIDE_FIELD_NUMBER: _ClassVar[int]
    LEXICALISED_FIELD_NUMBER: _ClassVar[int]
    PAST_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    lemma: str
    pos: str
    head: int
    relation: str
    stop: bool
    cue: Cue
    plural: bool
    negated: bool
    uncertain: bool
    participle: bool
    form: str
    joined: bool
    aside: bool
    lexicalised: bool
    past: bool
    operator: Operator
    person: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., lemma: _Optional[str] = ..., pos: _Optional[str] = ..., head: _Optional[int] = ..., relation: _Optional[str] = ..., stop: bool = ..., cue: _Optional[_Union[Cue, str]] = ..., plural: bool = ..., negated: bool = ..., uncertain: bool = ..., participle: bool = ..., form: _Optional[str] = ..., joined: bool = ..., aside: bool = ..., lexicalised: bool = ..., past: bool = ..., operator: _Optional[_Union[Operator, str]] = ..., person: _Optional[int] = ...) -> None: ...

class Entity(_message.Message):
    __slots__ = ("start", "end", "kind")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    kind: str
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., kind: _Optional[str] = ...) -> None: ...

class Quantity(_message.Message):
    __slots__ = ("start", "end", "readings")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    readings: _containers.RepeatedCompositeFieldContainer[Interval]
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., readings: _Optional[_Iterable[_Union[Interval, _Mapping]]] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ("dimension", "low", "high", "tolerance", "approximate", "unit", "spelling")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    APPROXIMATE_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    SPELLING_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    low: float
    high: float
    tolerance: float
    approximate: bool
    unit: str
    spelling: str
    def __init__(self, dimension: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., tolerance: _Optional[float] = ..., approximate: bool = ..., unit: _Optional[str] = ..., spelling: _Optional[str] = ...) -> None: ...

class Edge(_message.Message):
    __slots__ = ("head", "dependent", "role")
    HEAD_FIELD_NUMBER: _ClassVar[int]
    DEPENDENT_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    head: int
    dependent: int
    role: str
    def __init__(self, head: _Optional[int] = ..., dependent: _Optional[int] = ..., role: _Optional[str] = ...) -> None: ...

class Definition(_message.Message):
    __slots__ = ("acronym", "meaning")
    ACRONYM_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    acronym: str
    meaning: str
    def __init__(self, acronym: _Optional[str] = ..., meaning: _Optional[str] = ...) -> None: ...
