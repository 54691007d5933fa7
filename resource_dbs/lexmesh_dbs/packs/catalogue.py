"""The files of a pack that can be made from our sources alone, for a language that nobody has written one for."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from lexmesh_core.languages import READABLE, UNDETERMINED, language_name
from lexmesh_dbs.dictionaries import dictionary_code
from lexmesh_dbs.packs.schema import CondaPackage

MAX_WORDS = 4  # Of a synset. The Japanese wordnet lists every spelling, and would give five million links.

PackFiles = dict[str, dict[str, Any]]  # The content of each TOML file, by its stem.


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def pack_files(language: str) -> PackFiles:
    """Return a pack with no parser, and with whatever wordnet, lemmatizer and locale data `language` has."""
    import babel.localedata

    files: PackFiles = {"pack": {"name": language_name(language), "resources": {}}}
    resources = files["pack"]["resources"]
    if dictionary_code(language):
        resources["lemmatizer"] = ["simplemma"]
    if wordnet := _wordnet(language):
        files["sources"] = {"omw": wordnet}
        resources |= {service: ["omw"] for service in ("synonyms", "antonyms", "paraphrases", "acronyms", "background")}
    if language != UNDETERMINED and babel.localedata.exists(language):
        files["quantities"] = {"locale": language}
    return files


def parser_package(language: str) -> CondaPackage | None:
    """Return the spaCy pipeline that conda-forge has for `language`, if it has one."""
    package = _catalogue()["parsers"].get(language)
    return CondaPackage(**package) if package else None


def _wordnet(language: str) -> dict[str, Any]:
    import pycountry

    catalogue, files, licences = _catalogue(), [], []
    if own := catalogue["wordnets"].get(language):
        files.append(f"omw-1.4/{own['file']}")
        licences.append(own["licence"])
    known = pycountry.languages.get(alpha_2=language) if language in READABLE else None
    usual_code = known.alpha_3 if known else ""
    if code := catalogue["wordnet_codes"].get(language, usual_code):
        files.append(f"extended_omw/wikt/wn-wikt-{code}.tab")
        licences.append("CC BY-SA (Wiktionary)")
    licence = ", ".join([*licences, "WordNet 3.0 licence"])
    return {"files": files, "licence": licence, "max_words": MAX_WORDS} if files else {}
