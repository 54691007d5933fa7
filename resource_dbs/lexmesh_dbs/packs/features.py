"""What each part of a pack turns on, and so which features a language has."""

from collections.abc import Callable
from typing import NamedTuple

from lexmesh_dbs.packs import Pack
from lexmesh_dbs.packs.schema import NEVER


class Feature(NamedTuple):
    """One thing that a pack may have."""

    name: str
    place: str  # Its file and key.
    turns_off: str  # What does not work without it.
    is_in: Callable[[Pack], object]


# Those that a result names when it has had to do without them.
ESSENTIAL = (
    Feature(
        "parser", "pack.toml: parser", "most proofs, and every judge but hybrid and neural", lambda p: p.parser.model
    ),
    Feature(
        "negation",
        "words.toml: cues.negation",
        "most proofs, and the other judges overlook a denial",
        lambda p: p.words.cues.get("negation"),
    ),
    Feature("bounds", "quantities.toml: bounds", "proofs that two quantities clash", lambda p: p.quantities.bounds),
    Feature(
        "wordnet",
        "pack.toml: resources.synonyms",
        "synonyms, antonyms, and links to the words of other languages",
        lambda p: p.resources.get("synonyms"),
    ),
    # A language that does not inflect has an empty list.
    Feature(
        "lemmatizer",
        "pack.toml: resources.lemmatizer",
        "lookups of inflected words",
        lambda p: "lemmatizer" in p.resources,
    ),
)
FEATURES = (
    *ESSENTIAL,
    Feature("names", "pack.toml: parser.entities", "the named entity rule", lambda p: p.parser.entities),
    Feature(
        "places",
        "pack.toml: resources.background",
        "inferences from a town to its country",
        lambda p: {"places", "geonames"} & {*p.resources.get("background", ())},
    ),
    Feature(
        "modality", "words.toml: cues.modal", "telling what may be from what is", lambda p: p.words.cues.get("modal")
    ),
    Feature("operators", "words.toml: operators", "natural logic on quantifiers", lambda p: p.words.operators),
    Feature(
        "remarks",
        "words.toml: remark",
        "finding greetings and refusals without the model",
        lambda p: p.words.remark != NEVER,
    ),
    Feature("ticks", "words.toml: ticks", "reading ✓, ✗ and JSON's true, false and null", lambda p: p.words.ticks),
    Feature("numbers", "quantities.toml: numbers", "numbers in words", lambda p: p.quantities.numbers),
    Feature("dates", "quantities.toml: dates", "comparing dates", lambda p: p.quantities.dates),
    Feature("units", "quantities.toml: units", "converting units", lambda p: p.quantities.units),
    Feature(
        "locative", "words.toml: cues.locative", "a town's country after “in”", lambda p: p.words.cues.get("locative")
    ),
    Feature("facts", "phrasebook.toml: facts", "telling the model what was looked up", lambda p: p.phrasebook.facts),
    Feature(
        "corrections",
        "phrasebook.toml: correction",
        "letting a later source prevail",
        lambda p: p.phrasebook.correction,
    ),
    Feature("citations", "phrasebook.toml: citations", "citations in words", lambda p: p.phrasebook.citations.source),
    Feature("records", "phrasebook.toml: records", "arithmetic over records", lambda p: p.phrasebook.records),
    Feature(
        "connectives", "phrasebook.toml: connective", "mending “however” in a repair", lambda p: p.phrasebook.connective
    ),
    Feature(
        "questions",
        "questions.toml: patterns",
        "making a statement of a short answer",
        lambda p: p.phrasebook.questions.patterns,
    ),
    Feature("wikipedia", "wikipedia.toml", "importing its Wikipedia", lambda p: p.wikipedia),
)


def lacks(pack: Pack) -> list[str]:
    """Return the names of the essential features that `pack` does not have. A missing parser stands for all grammar."""
    missing = [feature.name for feature in ESSENTIAL if not feature.is_in(pack)]
    return [name for name in missing if "parser" not in missing or name not in ("negation", "bounds")]
