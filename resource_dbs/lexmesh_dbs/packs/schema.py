"""What the files of a language pack may hold. docs/adding-a-language.md explains each key."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, RootModel, StringConstraints, ValidationInfo

NEVER = "(?!)"  # A regular expression that matches nothing.
TRUSTED = "trusted"  # A validation context that skips the slow checks.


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


def _unit(name: str, info: ValidationInfo) -> str:
    if info.context == TRUSTED:
        return name
    import pint

    try:
        pint.Quantity(1, name) if name.isalpha() else pint.Quantity(name).to_base_units()
    except Exception:  # Pint's parser raises many kinds.
        raise ValueError("Pint knows no such unit") from None
    return name


def _template(*known: str) -> AfterValidator:
    def check(template: str) -> str:
        fields = re.findall(r"\{(\w+)\}", template)
        if not fields or len(set(fields)) < len(fields) or not set(fields) <= set(known):
            raise ValueError(f"it needs some of these fields, each at most once: {', '.join(known)}")
        return template

    return AfterValidator(check)


Regex = Annotated[str, _regex()]
VerboseRegex = Annotated[str, _regex(re.VERBOSE)]
Character = Annotated[str, Field(min_length=1, max_length=1)]
Phrase = Annotated[str, Field(min_length=1)]
Choices = Annotated[str, _matching(r"^[^|]+(\|[^|]+)*$")]
Pairs = Annotated[str, _matching(r"^\s*([^\s:]+:[^\s:]+(\s+|$))*$")]
Clause = Annotated[str, _template("x", "y", "past", "participle", "object", "head", "role")]
Lookup = Literal["lemmatizer", "synonyms", "antonyms", "paraphrases", "acronyms", "background", "verbnet"]
Bound = Literal["above", "at_least", "below", "at_most", "about", "exactly", "after", "before"]


class Table(BaseModel):
    """A TOML table, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class CondaPackage(Table):
    """One file of the conda-forge channel."""

    path: Annotated[str, _matching(r"^[\w.-]+/[\w.-]+$")]
    sha256: Annotated[str, _matching(r"^[0-9a-f]{64}$")]
    megabytes: int


class ParserSettings(Table):
    """[parser] in pack.toml: the spaCy model, and how to turn its output into Universal Dependencies."""

    model: Annotated[str, _matching(r"^\w+$")]
    licence: str
    package: CondaPackage | None = None
    copulas: list[str] = []
    characters: dict[Character, Character] = {}
    simplify: bool = False
    restore_diacritics: bool = False
    particles_are_prefixes: bool = False
    numbers_precede_nouns: bool = False
    names_have_capitals: bool = False
    names_need: Literal["tag", "tag or capital"] | None = None
    tags: dict[str, str] = {}
    relabel: dict[Annotated[str, _matching(r"^\S+ \S+ \S+$")], str] = {}
    introduces: dict[str, str] = {}
    promote: dict[str, str] = {}
    relations: dict[str, str] = {}
    entities: dict[str, Literal["person", "place", "organisation", "group", "other"]] = {}


NO_PARSER = ParserSettings.model_construct(model="", licence="")


class Manifest(Table):
    """pack.toml."""

    name: str
    head_first: bool = False
    letters: str = ""
    model: str = ""
    resources: dict[Lookup, list[str]] = {}
    notes: dict[Lookup | Literal["parser"], str] = {}
    parser: ParserSettings = NO_PARSER


class WordLists(Table):
    """words.toml."""

    stop: str = ""
    content: str = ""
    plain: str = ""
    affixes: Annotated[str, _matching(r"^\s*((\w+-|-\w+)(\s+|$))*$")] = ""
    before_value: str = ""
    citation: VerboseRegex = NEVER
    aside: VerboseRegex = NEVER
    remark: VerboseRegex = NEVER
    bibliography: VerboseRegex = NEVER
    ticks: dict[Phrase, Phrase] = {}
    opposites: Pairs = ""
    restrictions: Pairs = ""
    after_negation: str = ""
    lemmas: dict[str, Phrase] = {}
    denials: dict[str, Phrase] = {}
    # The parser checks the names in these two against its contract.
    cues: dict[str, str] = {}
    operators: dict[str, str] = {}


class PathWording(Table):
    """paths.toml: how to write a dependency path as a sentence, for a model to read."""

    transitive: Clause = "{x} {past} {y}."
    active: Clause = "{x} {past} {object} {role} {y}."
    passive: Clause = "{x} {participle} {role} {y}."
    copular: Clause = "{x} {head} {role} {y}."
    noun: Annotated[str, _template("noun")] = "{noun}"
    possessive: str = ""
    names: Annotated[list[Phrase], Field(min_length=2, max_length=2)] = ["Anna", "Peter"]


class QuantitySettings(Table):
    """quantities.toml."""

    locale: str = ""
    without: str = ""
    decimal: Character = "."
    group: Phrase = ","
    joiners: str = ""
    links: str = ""
    articles: str = ""
    not_alone: str = ""
    ordinal_suffixes: str = ""
    minus: str = ""
    below_zero: str = ""
    cents: str = ""
    fraction_bar: str = ""
    elliptic_units: str = ""
    during: str = ""
    unread_before: str = ""
    unread_after: str = ""
    versions: str = ""
    codes: str = ""
    point: str = ""
    odd: str = ""
    compounds: list[Annotated[str, _matching(r"\{ten\}.*\{unit\}|\{unit\}.*\{ten\}")]] = []
    glued: bool = False
    elliptic: bool = False
    digits: dict[Character, Annotated[int, Field(ge=0, le=9)]] = {}
    ranges: list[Annotated[str, _matching(r"\{\}.+\{\}")]] = []
    not_before_range: str = ""
    dates: list[Annotated[str, _template("d", "day", "m", "month", "y", "year", "bc", "decade", "century")]] = []
    times: list[Annotated[str, _template("hh", "hh24", "hour", "mm", "minute", "past", "half")]] = []
    before_era: str = ""
    months: Annotated[list[Choices], Field(min_length=12, max_length=12)] = []
    weekdays: Annotated[list[Choices], Field(min_length=7, max_length=7)] = []
    morning: str = ""
    afternoon: str = ""
    evening: str = ""
    minutes: dict[Phrase, int] = {}
    named_times: dict[Phrase, int] = {}
    bounds: dict[Bound, Choices] = {}
    numbers: dict[Phrase, float] = {}
    scales: dict[Phrase, Annotated[float, Field(gt=1)]] = {}
    exceptions: str = ""
    money_scales: dict[Phrase, float] = {}
    vague: dict[Phrase, Annotated[list[float], Field(min_length=2, max_length=2)]] = {}
    ordinals: dict[Phrase, int] = {}
    fractions: dict[Phrase, float] = {}
    parts: dict[Phrase, float] = {}
    added_parts: dict[Phrase, float] = {}
    shares: dict[Phrase, float] = {}
    prefixes: dict[Phrase, Literal["ordinal", "percent"]] = {}
    currencies: dict[str, Choices] = {}
    units: dict[Annotated[str, AfterValidator(_unit)], Choices] = {}


class OmwSource(Table):
    """[omw] in sources.toml: the files of the language's wordnet."""

    files: list[Phrase]
    licence: str
    remove: Regex = NEVER
    rewrite: dict[Regex, str] = {}
    run_together: str = ""
    tagged: bool = True
    max_words: Annotated[int, Field(ge=1)] | None = None


class PlacesSource(Table):
    """[places] in sources.toml: how to pick the language's names for places."""

    locale: str = ""
    spelling: Regex = NEVER
    suffix: Regex = NEVER
    least_population: int = 100_000


class Sources(Table):
    """sources.toml."""

    omw: OmwSource | None = None
    places: PlacesSource = PlacesSource()


class Redirects(Table):
    """[redirects] in wikipedia.toml: the templates that say why a redirect exists."""

    prefix: str = ""
    same: list[str] = []
    different: list[str] = []


class Infoboxes(Table):
    """[infoboxes] in wikipedia.toml: the fields that hold names and places."""

    prefix: Regex = NEVER
    names: list[str] = []
    acronyms: list[str] = []
    places: dict[str, list[str]] = {}
    implied: dict[str, list[str]] = {}


class Definitions(Table):
    """[definitions] in wikipedia.toml: patterns for the parts of an article's first sentence."""

    name: VerboseRegex = NEVER
    opening: VerboseRegex = NEVER
    copula: VerboseRegex = NEVER
    also_called: VerboseRegex = NEVER
    name_end: VerboseRegex = NEVER
    located: VerboseRegex = NEVER
    doubtful: VerboseRegex = NEVER
    within: VerboseRegex = NEVER
    place_end: VerboseRegex = NEVER


class WikipediaSettings(Table):
    """wikipedia.toml."""

    hidden_namespaces: list[str] = []
    transparent_templates: list[str] = []
    titles_without_subject: Regex = NEVER
    disambiguation: Regex = NEVER
    redirects: Redirects = Redirects()
    infoboxes: Infoboxes = Infoboxes()
    definitions: Definitions = Definitions()


class Inflections(RootModel[dict[str, list[list[tuple[Regex, str]]]]]):
    """inflections.toml: for each part of speech, its forms, each as rules of a pattern and its rewrite."""

    def forms(self, lemma: str, tag: str) -> list[str]:
        """Return the regular forms of `lemma`. Of each form's rules, the first that matches counts."""
        chosen = (next((rule for rule in rules if re.search(rule[0], lemma)), None) for rules in self.root.get(tag, []))
        return [re.sub(*rule, lemma, count=1) for rule in chosen if rule and rule[1]]
