"""Loading a spaCy pipeline so that it starts and runs faster."""

from typing import Any, cast

import spacy
from spacy.language import Language
from spacy.pipeline import AttributeRuler, Lemmatizer
from spacy.tokenizer import Tokenizer
from spacy.util import compile_suffix_regex

from lexmesh_dbs.downloads.spacy_models import spacy_model, spacy_model_folder
from lexmesh_dbs.packs.schema import ParserSettings
from lexmesh_services.basic.parser.matching import RuleMatcher, is_supported
from lexmesh_services.basic.parser.products import use_onnx_runtime

# These store their labels and tables as text. Others, such as a trained lemmatizer, need the model's strings.
_SELF_CONTAINED = {"tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"}
# spaCy takes "30 mL." and "2 M€." for abbreviations, and "3.4.2025." for an ordinal, and so joins two sentences.
_STOP_AFTER_SYMBOL = r"(?:(?<=[a-z-][A-Z])|(?<=[$€£])|(?<=\d{4}))\."


def load_pipeline(settings: ParserSettings) -> Language:
    """Load the pack's model."""
    nlp = _load(settings)
    use_onnx_runtime(nlp)
    if isinstance(nlp.tokenizer, Tokenizer) and nlp.Defaults.suffixes:
        nlp.tokenizer.suffix_search = compile_suffix_regex([*nlp.Defaults.suffixes, _STOP_AFTER_SYMBOL]).search
    for _, component in nlp.pipeline:
        if isinstance(component, AttributeRuler):
            _replace_matcher(component)
        elif isinstance(component, Lemmatizer) and type(component).rule_lemmatize is Lemmatizer.rule_lemmatize:
            _index_lemmas(component)
    return nlp


def _replace_matcher(ruler: AttributeRuler) -> None:
    patterns: list[tuple[int, Any]] = [
        (ruler.vocab.strings[str(number)], pattern)  # The ruler's key for a rule.
        for number, rule in enumerate(ruler.patterns)
        for pattern in cast(list[Any], rule["patterns"])
    ]
    if all(is_supported(pattern) for _, pattern in patterns):
        ruler.matcher = cast(Any, RuleMatcher(patterns))


def _index_lemmas(lemmatizer: Lemmatizer) -> None:
    """Turn the lists of known lemmas into sets. spaCy would search up to 55,000 of them for each new word."""
    table = lemmatizer.lookups.get_table("lemma_index", {})
    for pos, lemmas in list(table.items()):
        table[pos] = frozenset(lemmas)


def _load(settings: ParserSettings) -> Language:
    """Load the model. Vectors are found by hash, so the spellings of their words are left out if possible."""
    model = spacy_model(settings)
    config = spacy_model_folder(settings) / "config.cfg"
    if settings.restore_diacritics or not config.is_file():
        return spacy.load(model)
    components = spacy.util.load_config(config)["components"].values()
    if any(component.get("factory") not in _SELF_CONTAINED for component in components):
        return spacy.load(model)
    nlp = spacy.load(model, exclude=["strings"])
    for labels in nlp.pipe_labels.values():
        for label in labels:
            nlp.vocab.strings.add(label)
    return nlp
