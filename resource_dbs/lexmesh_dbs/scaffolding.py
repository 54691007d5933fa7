"""Starting a language pack from the parser, the wordnet and the locale data that exist for its language."""

from pathlib import Path, PurePosixPath
from typing import Any

from lexmesh_core.errors import InputError
from lexmesh_core.languages import language_name
from lexmesh_core.limits import check_language
from lexmesh_core.paths import replacing
from lexmesh_dbs.downloads.spacy_models import installed_model, read_meta
from lexmesh_dbs.packs import BUILT_IN, catalogue, languages, user_packs_dir
from lexmesh_dbs.packs.schema import ParserSettings

# The labels that spaCy's pipelines give to each kind of name.
_ENTITY_LABELS = {
    "person": "PER PERSON PRS PS persName DERIV_PER",
    "place": "LOC GPE GPE_LOC FAC LC placeName geogName",
    "organisation": "ORG GPE_ORG OG orgName",
    "group": "NORP",
    "other": "MISC EVENT EVN EVT PRODUCT PROD WORK_OF_ART WRK",
}
_HEADER = "# docs/adding-a-language.md explains each key. `lexmesh languages check {}` says what is missing.\n"


def new_pack(language: str) -> Path:
    """Write a pack for `language` among the user's own, and return its folder. Its parser is downloaded."""
    import tomli_w

    check_language(language, "to `languages new`")
    folder = user_packs_dir() / language
    if language in languages():
        remedy = f"Edit {folder}" if folder.exists() else f"To change it, copy {BUILT_IN / language} to {folder}"
        raise InputError(f"There is already a pack for {language_name(language)}. {remedy}.")
    files = catalogue.pack_files(language)
    if parser := _parser(language):
        files["pack"]["parser"] = parser
    if "quantities" in files:  # CLDR has the locale, and so its names of countries.
        for service in ("acronyms", "background"):
            files["pack"]["resources"][service] = [*files["pack"]["resources"].get(service, ()), "places"]
    with replacing(folder) as scratch:
        scratch.mkdir()
        for name, content in files.items():
            (scratch / f"{name}.toml").write_text(_HEADER.format(language) + tomli_w.dumps(content), encoding="utf-8")
    return folder


def _parser(language: str) -> dict[str, Any] | None:
    """Return the settings of a pipeline for `language` that conda-forge has or that is installed, if there is one."""
    from spacy.util import get_installed_models

    if package := catalogue.parser_package(language):
        name = PurePosixPath(package.path).name.split("-")[2]
    elif not (name := next((each for each in get_installed_models() if each.startswith(f"{language}_")), "")):
        return None
    folder = installed_model(ParserSettings(model=name, licence="", package=package))
    assert folder
    meta = read_meta(folder)
    kinds = {label: kind for kind, labels in _ENTITY_LABELS.items() for label in labels.split()}
    entities = {label: kinds[label] for label in meta["labels"].get("ner", ()) if label in kinds}
    settings = {"model": name, "licence": meta["license"], "entities": entities}
    return settings | {"package": package.model_dump()} if package else settings
