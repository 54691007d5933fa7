"""What the files of a language pack may hold. docs/adding-a-language.md explains each key."""

import re
from typing import Annotated, Any, Literal

import pint
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from lexmesh_dbs.builders import BUILT_IN


def _matching(pattern: str) -> Any:
    return StringConstraints(pattern=pattern)


def _regex(flags: int = 0) -> AfterValidator:
    def check(pattern: str) -> str:
        try:
            re.compile(f"(?:{pattern}\n)", flags)
        except re.error as error:
            raise ValueError(f"it is not a regular expression ({error})") from None
        return pattern

    return AfterValidator(check)


def _unit(name: str) -> str:
    try:
        pint.Quantity(1, name) if name.isalpha() else pint.Quantity(name).to_base_units()
    except Exception:  # Pint's parser raises many kinds.
        raise ValueError("Pint knows no such unit") from None
    return name


def _date(template: str) -> str:
    fields = re.findall(r"\{(\w+)\}", template)
    known = ("d", "day", "m", "month", "y", "decade", "century")
    if not fields or len(set(fields)) < len(fields) or not set(fields) <= set(known):
        raise ValueError(f"a date needs some of these fields, each at most once: {', '.join(known)}")
    return template


def _resource(name: str) -> str:
    if name not in BUILT_IN:
        raise ValueError(f"there is no resource {name!r}, only {', '.join(BUILT_IN)}")
    return name


Regex = Annotated[str, _regex()]
Character = Annotated[str, Field(min_length=1, max_length=1)]
Phrase = Annotated[str, Field(min_length=1)]
Choices = Annotated[str, _matching(r"^[^|]+(\|[^|]+)*$")]
Lookup = Literal["lemmatizer", "synonyms", "antonyms", "paraphrases", "acronyms", "background", "verbnet"]
Bound = Literal["above", "at_least", "below", "at_most", "about", "exactly", "after", "before"]


class _Table(BaseModel, extra="forbid"):
    pass


class _Package(_Table):
    path: Annotated[str, _matching(r"^[\w.-]+/[\w.-]+$")]
    sha256: Annotated[str, _matching(r"^[0-9a-f]{64}$")]
    megabytes: int


class _Parser(_Table):
    model: Annotated[str, _matching(r"^\w+$")]
    licence: str
    package: _Package | None = None
    copulas: list[str] = []
    characters: dict[Character, Character] = {}
    simplify: bool = False
    restore_diacritics: bool = False
    particles_are_prefixes: bool = False
    names_need: Literal["tag", "tag or capital"] | None = None
    tags: dict[str, str] = {}
    relabel: dict[Annotated[str, _matching(r"^\S+ \S+ \S+$")], str] = {}
    introduces: dict[str, str] = {}
    promote: dict[str, str] = {}
    relations: dict[str, str] = {}
    entities: dict[str, Literal["person", "place", "organisation", "group", "other"]] = {}


class _Pack(_Table):
    name: str
    resources: dict[Lookup, list[Annotated[str, AfterValidator(_resource)]]] = {}
    notes: dict[Lookup | Literal["parser"], str] = {}
    parser: _Parser


class _Words(_Table):
    stop: str = ""
    content: str = ""
    plain: str = ""
    opposites: Annotated[str, _matching(r"^\s*([^\s:]+:[^\s:]+(\s+|$))*$")] = ""
    lemmas: dict[str, Phrase] = {}
    denials: dict[str, Phrase] = {}
    cues: dict[str, str] = {}  # The parser checks their names against its contract.


class _Quantities(_Table):
    decimal: Character = "."
    group: Phrase = ","
    joiners: str = ""
    links: str = ""
    articles: str = ""
    not_alone: str = ""
    ordinal_suffixes: str = ""
    minus: str = ""
    point: str = ""
    odd: str = ""
    compounds: list[Annotated[str, _matching(r"\{ten\}.*\{unit\}|\{unit\}.*\{ten\}")]] = []
    glued: bool = False
    elliptic: bool = False
    digits: dict[Character, Annotated[int, Field(ge=0, le=9)]] = {}
    ranges: list[Annotated[str, _matching(r"\{\}.+\{\}")]] = []
    not_before_range: str = ""
    dates: list[Annotated[str, AfterValidator(_date)]] = []
    months: Annotated[list[Choices], Field(min_length=12, max_length=12)] = []
    weekdays: Annotated[list[Choices], Field(min_length=7, max_length=7)] = []
    morning: str = ""
    afternoon: str = ""
    bounds: dict[Bound, Choices] = {}
    numbers: dict[Phrase, float] = {}
    scales: dict[Phrase, Annotated[float, Field(gt=1)]] = {}
    money_scales: dict[Phrase, float] = {}
    vague: dict[Phrase, Annotated[list[float], Field(min_length=2, max_length=2)]] = {}
    ordinals: dict[Phrase, int] = {}
    fractions: dict[Phrase, float] = {}
    prefixes: dict[Phrase, Literal["ordinal", "percent"]] = {}
    currencies: dict[str, Choices] = {}
    units: dict[Annotated[str, AfterValidator(_unit)], Choices] = {}


class _Omw(_Table):
    files: list[Phrase]
    licence: str
    remove: Regex = ""
    run_together: str = ""
    tagged: bool = True


class _Places(_Table):
    locale: str = ""
    spelling: Regex = ""
    suffix: Regex = ""
    least_population: int = 0


class _Sources(_Table):
    omw: _Omw | None = None
    places: _Places | None = None


class _Redirects(_Table):
    prefix: str = ""
    same: list[str] = []
    different: list[str] = []


class _Infoboxes(_Table):
    prefix: Regex = ""
    names: list[str] = []
    acronyms: list[str] = []
    places: dict[str, list[str]] = {}
    implied: dict[str, list[str]] = {}


class _Wikipedia(_Table):
    hidden_namespaces: list[str] = []
    transparent_templates: list[str] = []
    titles_without_subject: Regex = ""
    disambiguation: Regex = ""
    redirects: _Redirects | None = None
    infoboxes: _Infoboxes | None = None
    definitions: dict[
        Literal["name", "opening", "copula", "also_called", "name_end", "located", "doubtful", "within", "place_end"],
        Annotated[str, _regex(re.VERBOSE)],
    ] = {}


# phrasebook.toml and questions.toml are messages of the parser's contract, and are checked as such.
FILES: dict[str, type[BaseModel]] = {
    "pack.toml": _Pack,
    "words.toml": _Words,
    "quantities.toml": _Quantities,
    "sources.toml": _Sources,
    "wikipedia.toml": _Wikipedia,
}

_PROBLEMS = {"missing": "it is missing", "extra_forbidden": "there is no such key"}


def first_problem(schema: type[BaseModel], table: dict[str, Any]) -> tuple[str, str] | None:
    """The first key that does not fit, and what is wrong with it."""
    try:
        schema.model_validate(table, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        said = first["msg"].removeprefix("Value error, ")
        return key, _PROBLEMS.get(first["type"], said[:1].lower() + said[1:])
    return None
