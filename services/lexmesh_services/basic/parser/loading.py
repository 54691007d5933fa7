"""Loading a spaCy pipeline, without the parts that the parser never reads."""

import spacy
from spacy.language import Language

from lexmesh_dbs.downloads.spacy_models import spacy_model, spacy_model_folder
from lexmesh_dbs.packs.schema import ParserSettings

# These store their labels and tables as text. Others, such as a trained lemmatizer, need the model's strings.
_SELF_CONTAINED = {"tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"}


def load_pipeline(settings: ParserSettings) -> Language:
    """Load the pack's model. Vectors are found by hash, so the spellings of their words are left out if possible."""
    model = spacy_model(settings.model, settings.package)
    config = spacy_model_folder(settings.model, settings.package) / "config.cfg"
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
