"""What a result says of its languages, in words."""

import itertools
from collections.abc import Sequence

from lexmesh_core.languages import DEFAULT_LANGUAGE, language_name

_LACKS = {"negation": "words of negation", "bounds": "words for bounds"}


def language_note(languages: Sequence[str], lacking: Sequence[str]) -> str:
    """Return a sentence or two such as "Read as Japanese. Japanese has no parser.", or "" for the default language."""
    if not lacking and set(languages) <= {DEFAULT_LANGUAGE}:
        return ""
    sentences = [f"Read as {' and '.join(map(language_name, languages))}."]
    for language, entries in itertools.groupby(lacking, lambda entry: entry.partition("/")[0]):
        features = (entry.partition("/")[2] for entry in entries)
        missing = " and no ".join(_LACKS.get(feature, feature) for feature in features)
        sentences.append(f"{language_name(language)} has no {missing} here.")
    return " ".join(sentences)
