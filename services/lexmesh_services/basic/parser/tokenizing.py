"""Reading a language that has no parser: its words by Unicode's rules, and its sentences by their punctuation."""

import bisect
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import metadata

from spacy.tokens import Doc
from spacy.vocab import Vocab

from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.nlp.document.sentences import sentences


class WordSplitter:
    """Makes flat trees, in which each word hangs on the first of its sentence."""

    def __init__(self, pack: Pack) -> None:
        self._language, self._stop_words = pack.base_language, pack.stop_words()

    def parsing(self, texts: Sequence[str]) -> AbstractContextManager[Iterator[Doc]]:
        """Return a context with each text as a `Doc`. Its only tags are NUM, PUNCT, PART for a stop word, and X."""
        return nullcontext(self._parse(texts))

    def is_word(self, spelling: str) -> bool:
        return True

    def describe(self) -> ResourceDescription:
        return ResourceDescription(
            name="icu", version=metadata.version("icu4py"), description="Word boundaries", licence="Unicode licence"
        )

    def _parse(self, texts: Sequence[str]) -> Iterator[Doc]:
        vocabulary = Vocab()  # It keeps every word, and so lives for one call.
        for text in texts:
            starts, words = zip(*self._words(text), strict=True)
            cuts = (each.start for each in sentences(text, range(len(text))) if not text[each.start].islower())
            openings = sorted({0, *(bisect.bisect_left(starts, cut) for cut in cuts)})
            heads = [openings[bisect.bisect_right(openings, token) - 1] for token in range(len(words))]
            yield Doc(
                vocabulary,
                words=list(words),
                spaces=[text.startswith(" ", start + len(word)) for start, word in zip(starts, words, strict=True)],
                pos=list(map(self._tag, words)),
                lemmas=[word.lower() for word in words],
                heads=heads,
                deps=["ROOT" if head == token else "dep" for token, head in enumerate(heads)],
            )

    def _words(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield each word with its start. ICU has dictionaries for the scripts that have no spaces."""
        from icu4py.breakers import WordBreaker

        start, takes_a_space = 0, False
        for word in WordBreaker(text, self._language):
            if takes_a_space and word.startswith(" "):
                start, word = start + 1, word[1:]
            if takes_a_space := bool(word):
                yield start, word
            start += len(word)

    def _tag(self, word: str) -> str:
        if not any(map(str.isalnum, word)):
            return "PUNCT"
        return "NUM" if word[0].isdecimal() else "PART" if word.lower() in self._stop_words else "X"
