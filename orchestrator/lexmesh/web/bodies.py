"""What callers may send. An unknown key is refused, so that a misspelt one cannot change a result unseen."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Discriminator, Field, StrictInt, StrictStr, Tag

from lexmesh.client import LOOKUP_KINDS
from lexmesh_services import limits
from lexmesh_services.judges import JUDGES

EXAMPLES: dict[str, Any] = {
    "/v1/entail": {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."},
    "/v1/lookup": {"kind": "background", "term": "Timisoara"},
}

JudgeName = StrEnum("JudgeName", list(JUDGES))  # type: ignore[misc]
LookupKind = StrEnum("LookupKind", list(LOOKUP_KINDS))  # type: ignore[misc]


def _string(description: str, most: int) -> Any:
    """The client checks the length, so that in a batch one bad row fails alone."""
    return Field(description=description, json_schema_extra={"minLength": 1, "maxLength": most})


Id = Annotated[StrictStr | StrictInt | None, Field(description="Your name for it, repeated in the result.")]
Language = Annotated[str | None, Field(description="A language that the mesh serves. Default: the server's.")]
Judge = Annotated[JudgeName | None, Field(description="How to decide. Default: the server's.")]
Text = Annotated[str, _string("What is taken to be true.", limits.TEXT_CHARACTERS)]
Hypothesis = Annotated[str, _string("What may follow from it.", limits.HYPOTHESIS_CHARACTERS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_enum_values=True)


class Pair(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/entail"]]})

    text: Text
    hypothesis: Hypothesis
    id: Id = None
    lang: Language = None
    judge: Judge = None
    label: Any = Field(None, description="A gold label, which is not read.")


class Lookup(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLES["/v1/lookup"]]})

    kind: LookupKind
    term: Annotated[str, _string("A word, a phrase or a name.", limits.TERM_CHARACTERS)]
    pos: str = Field("", pattern="^[A-Za-z]{0,8}$", description="Only as a NOUN, VERB, ADJ or ADV.")
    lang: Language = None


def _shape(body: Any) -> str:
    return "rows" if isinstance(body, list) else ""


_Batch = Field(max_length=limits.PAIRS_PER_CALL, fail_fast=True)
Pairs = Annotated[Annotated[Pair, Tag("")] | Annotated[list[Pair], _Batch, Tag("rows")], Discriminator(_shape)]
