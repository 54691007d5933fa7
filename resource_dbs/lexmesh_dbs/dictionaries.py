"""Simplemma's dictionaries of inflected words, and spaCy's stop words. They need no download and no pack."""

from collections.abc import Iterable

_OTHER_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb"}


def dictionary_code(language: str) -> str:
    """Return the code of the dictionary of `language`, or "" if there is none."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _OTHER_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else ""


def known_words(words: Iterable[str], language: str) -> list[str]:
    """Return those of `words` that the dictionary of `language` has, if there is one."""
    import simplemma

    code = dictionary_code(language)
    return [word for word in words if code and simplemma.is_known(word, code, low_memory=True)]


def stop_words(language: str) -> set[str]:
    """Return the commonest words of `language`, or none if there is no list of them."""
    from spacy.util import get_lang_class  # Slow to import.

    try:
        return set(get_lang_class(language).Defaults.stop_words)
    except ImportError:
        return set()
