"""What callers may send. An unknown key is refused, so that a misspelt one cannot change a result unseen."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    StrictInt,
    StrictStr,
    Tag,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_serializer,
    model_validator,
)

from lexmesh.check.history import MAX_MESSAGES
from lexmesh.check.rows import ANSWER_KEYS, HISTORY_KEYS, QUESTION_KEYS, SOURCE_IDS_KEYS, SOURCES_KEYS
from lexmesh.resources.lookups import LOOKUP_KINDS
from lexmesh_core import limits
from lexmesh_services.judges import JUDGES

MAX_KEYS = 32
MAX_IMPORT_NAMES = 100
EXAMPLES: dict[str, Any] = {
    "/v1/check": {
        "answer": "The ferry has 40 seats [1]. A ticket costs $15 [2].",
        "sources": ["The ferry has 40 seats.", "A ticket costs $12."],
    },
    "/v1/entail": {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."},
    "/v1/validate": {
        "question": "Where was Mira born?",
        "candidates": [{"answer": "Oslo", "text": "Mira was born in Oslo."}],
    },
    "/v1/parse": {"text": "Mira does not own a beagle."},
    "/v1/transform": {"text": "The EU opened a factory.", "hypothesis": "The European Union opened a plant."},
    "/v1/fitness": {"text": "Mira owns a beagle.", "hypothesis": "Mira does not own a dog."},
    "/v1/lookup": {"kind": "background", "term": "Timisoara"},
}

JudgeName = StrEnum("JudgeName", {name: name for name in JUDGES})  # type: ignore[misc]
LookupKind = StrEnum("LookupKind", list(LOOKUP_KINDS))  # type: ignore[misc]


def _string(description: str, max_length: int, min_length: int = 1, **options: Any) -> Any:
    """Return a field that documents its length limits without enforcing them.

    The client checks the length, so that in a batch one bad row fails alone.
    """
    return Field(
        description=description, json_schema_extra={"minLength": min_length, "maxLength": max_length}, **options
    )


Id = Annotated[StrictStr | StrictInt | None, Field(description="Your name for it, repeated in the result.")]
Language = Annotated[str | None, Field(description="A language that the mesh serves. Default: detected.")]
Judge = Annotated[JudgeName | None, Field(description="How to decide. Default: the server's.")]
Imports = Annotated[list[str] | None, Field(max_length=MAX_IMPORT_NAMES)]
Gold = Annotated[Any, Field(description="A gold label, as in a file. It is not read.")]
Text = Annotated[str, _string("What is taken to be true.", limits.TEXT_CHARACTERS)]
Hypothesis = Annotated[str, _string("What may follow from it.", limits.HYPOTHESIS_CHARACTERS)]
Choice = tuple[tuple[str, ...] | None, ...]  # The only imports that count, and those to leave out.
_BATCH = Field(max_length=limits.PAIRS_PER_CALL, fail_fast=True)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_enum_values=True)

    @model_validator(mode="before")
    @classmethod
    def _check_key_count(cls, body: Any) -> Any:
        """Refuse more than MAX_KEYS keys, or each of a million unknown keys would get an error of its own."""
        if isinstance(body, dict) and len(body) > MAX_KEYS:
            raise ValueError(f"it has {len(body):,} keys")
        return body


class Choosing(Body):
    """A request whose answer depends on imports."""

    only_imports: Imports = Field(None, description='If given, no others count: members, MEMBER/NAME, NAME or "none".')
    without_imports: Imports = Field(None, description="Members or imports to leave out.")

    @property
    def imports(self) -> Choice:
        """The two choices, as `Client.choosing` takes them."""
        return tuple(None if names is None else tuple(names) for names in (self.only_imports, self.without_imports))


class BatchItem(Choosing):
    """An item that may be sent alone or in a list."""

    id: Id = None
    lang: Language = None
    judge: Judge = None

    @property
    def keywords(self) -> dict[str, Any]:
        """What it asks of the client's method, beside being its row."""
        return {}


class Pair(BatchItem):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/entail"]]})

    text: Text
    hypothesis: Hypothesis
    label: Gold = None


class Candidate(Body):
    id: Id = None
    answer: Annotated[str | int | float | None, _string("A blank one is rejected.", limits.QUESTION_CHARACTERS, 0)]
    text: Annotated[str | None, _string("The passage that is to support it.", limits.TEXT_CHARACTERS, 0)]
    correct: Gold = Field(None, exclude=True)


class Question(BatchItem):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/validate"]]})

    question: Annotated[str, _string("What was asked.", limits.QUESTION_CHARACTERS)]
    candidates: Annotated[list[Candidate], _BATCH]


class Source(Body):
    """It has either `text` or `data`."""

    id: Annotated[StrictStr | StrictInt | None, Field(description="What cites it. Default: its number, from 1.")] = None
    text: Annotated[str | None, _string("Plain text, Markdown, CSV or JSON.", limits.SOURCES_CHARACTERS, 0)] = None
    data: Any = Field(None, description="Any JSON value, such as a tool's result.")
    title: str | None = Field(None, description="What it is called. A claim or a citation may name it so.")
    metadata: dict[str, Any] | None = Field(None, description="What else is known of it, such as its date or address.")

    @model_serializer
    def _as_given(self) -> dict[str, Any]:
        """Leave out the defaults, since null is also a value of `data`."""
        return {key: getattr(self, key) for key in self.model_fields_set}


class Message(Body):
    """An earlier turn of the conversation, as a chat API has it. Its other keys are not read."""

    model_config = ConfigDict(extra="ignore")

    role: str = Field(description='"user" for the one who asks.')
    content: str | Annotated[list[Any], _BATCH] | None = Field(None, description="Text, or parts that have `text`.")


def _source_shape(source: Any) -> str:
    return "string" if isinstance(source, str) else ""


class SourcedAnswer(BatchItem):
    """Its keys may also have the names of RAGAS or DeepEval, such as `response` and `retrieved_contexts`."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/check"]]})

    answer: Annotated[
        str | int | float,
        _string(
            "It may cite its sources as [1], [^1] or [their-id].",
            limits.ANSWER_CHARACTERS,
            validation_alias=AliasChoices(*ANSWER_KEYS),
        ),
    ]
    sources: Annotated[
        list[Annotated[Annotated[Source, Tag("")] | Annotated[str, Tag("string")], Discriminator(_source_shape)]],
        Field(
            description=f"1 to {limits.SOURCES_PER_ANSWER:,}, of {limits.SOURCES_CHARACTERS:,} characters in all.",
            validation_alias=AliasChoices(*SOURCES_KEYS),
            fail_fast=True,
        ),
    ]
    question: Annotated[
        str | None,
        _string(
            'What was asked. An answer like "40" needs it.',
            limits.ANSWER_CHARACTERS,
            0,
            validation_alias=AliasChoices(*QUESTION_KEYS),
        ),
    ] = None
    history: Annotated[list[Message], Field(max_length=MAX_MESSAGES, fail_fast=True)] | None = Field(
        None, description="The messages before the question.", validation_alias=AliasChoices(*HISTORY_KEYS)
    )
    source_ids: Annotated[list[StrictStr | StrictInt], _BATCH] | None = Field(
        None, description="An id for each source, as RAGAS keeps them.", validation_alias=AliasChoices(*SOURCE_IDS_KEYS)
    )
    min_support: float | None = Field(
        None, ge=0, le=1, strict=True, description="The `support` that SUPPORTED needs. Default: the judge's label."
    )
    repair: bool | None = Field(None, description="Also give the answer without its failed claims, as `repaired`.")

    @property
    def keywords(self) -> dict[str, Any]:
        return {"min_support": self.min_support, "repair": self.repair}


class ParseQuery(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/parse"]]})

    text: Annotated[str, _string("Any number of sentences.", limits.TEXT_CHARACTERS)]
    lang: Language = None


class TransformQuery(Choosing):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/transform"]]})

    text: Annotated[str, _string("If given, only expansions that lead to it are kept.", limits.TEXT_CHARACTERS, 0)] = ""
    hypothesis: Hypothesis
    lang: Language = None


class FitnessQuery(Choosing):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/fitness"]]})

    text: Text
    hypothesis: Hypothesis
    lang: Language = None


class Lookup(Choosing):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/lookup"]]})

    kind: LookupKind
    term: Annotated[str, _string("A word, a phrase or a name.", limits.TERM_CHARACTERS)]
    pos: str = Field("", max_length=16, description="Only as a NOUN, VERB, ADJ or ADV, or n, v, a or r.")
    relation: str = Field("", max_length=32, description="Only these links, such as hypernym.")
    sense: str = Field("", max_length=limits.TERM_CHARACTERS, description="Only this sense, such as car.n.01.")
    senses: bool = Field(False, description="Give a list of senses, each with its links, in place of the facts.")
    to: str = Field("", max_length=16, description="The language of translations.")
    lang: Language = None


@dataclass
class MalformedRow:
    """A row of a list that does not fit its model, and fails alone."""

    id: str | int | None
    problem: Mapping[str, Any]  # The first that pydantic found.


def _row_or_malformed(row: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(row)
    except ValidationError as error:
        id = row.get("id") if isinstance(row, dict) else None
        return MalformedRow(id if type(id) in (str, int) else None, error.errors()[0])


def _shape(body: Any) -> str:
    return "rows" if isinstance(body, list) else ""


Row = TypeVar("Row", bound=BatchItem)
OneOrMany = Annotated[
    Annotated[Row, Tag("")] | Annotated[list[Annotated[Row, WrapValidator(_row_or_malformed)]], _BATCH, Tag("rows")],
    Discriminator(_shape),
]
