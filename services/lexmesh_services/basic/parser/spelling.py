"""Respelling a text the way that a language's model expects it. Every character keeps its place."""

import itertools
import re
import unicodedata
from functools import cache, cached_property

from spacy.vocab import Vocab

from lexmesh_dbs.normalize import chinese_converter
from lexmesh_dbs.packs.schema import ParserSettings

MAX_WORDS = 150_000  # Of a model's vocabulary, the commonest first. The rest is mostly misspellings.
# People leave diacritics out often enough for the bare spelling to be listed too, but well down the list.
# One that ranks nearly as high as the marked spelling is a word of its own.
MIN_RANK_RATIO = 1.6

_WORD = re.compile(r"[^\W\d_]+")
_MARKED = re.compile("[À-ɏ]")


@cache
def _base_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def unmarked(text: str) -> str:
    """Return `text` without the diacritics of Latin letters."""
    return text if text.isascii() else _MARKED.sub(lambda letter: _base_letter(letter[0]), text)


class Speller:
    """Normalises script, characters and diacritics as the pack's parser settings ask."""

    def __init__(self, settings: ParserSettings, vocabulary: Vocab) -> None:
        self._characters = str.maketrans(settings.characters)
        self._simplifies: bool = settings.simplify
        self._restores: bool = settings.restore_diacritics
        self._vocabulary = vocabulary

    def respell(self, text: str) -> str:
        """Return `text` in the spelling that the model expects, at the same length."""
        if self._simplifies and chinese_converter("t2s").convert(text) != text:
            # Taiwan's variants too, which would spoil a text that is simplified already.
            simplified = chinese_converter("tw2s").convert(text)
            text = simplified if len(simplified) == len(text) else text
        if self._characters:
            text = text.translate(self._characters)
        if self._restores:
            text = _WORD.sub(lambda word: self._restore(word[0]), text)
        return text

    def _restore(self, word: str) -> str:
        if word.istitle():
            return self._marked.get(word) or self._marked.get(word.lower(), word).capitalize()
        return self._marked.get(word, word)

    @cached_property
    def _marked(self) -> dict[str, str]:
        """Map each word typed without diacritics to the spelling that it most often stands for."""
        keys = itertools.islice(self._vocabulary.vectors.key2row, MAX_WORDS)
        ranks: dict[str, int] = {}
        for rank, key in enumerate(keys):
            ranks.setdefault(self._vocabulary.strings[key].translate(self._characters), rank)
        marked: dict[str, str] = {}
        for word, rank in ranks.items():
            if (bare := unmarked(word)) != word:
                marked.setdefault(bare, word if ranks.get(bare, 2 * MAX_WORDS) > MIN_RANK_RATIO * rank else bare)
        return marked
