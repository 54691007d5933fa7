"""The segments of a claim's sources, numbered in one run and indexed by their words."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from lexmesh_dbs.normalize import HAN, fold
from lexmesh_services.nlp.document import Document, Place
from lexmesh_services.nlp.document.segments import NO_LEAD

# Two words that start alike are taken for forms of one: "ferry" and "ferries".
MIN_STEM_LETTERS, MAX_STEM_LETTERS = 4, 6
MAX_ENDING_LETTERS = 4

_WORD = regex.compile(
    rf"[{HAN}]|\d+(?:[.,]\d+)*|[\p{{Katakana}}ー]+|[[\p{{L}}\p{{M}}\p{{No}}\p{{Nl}}]--[{HAN}\p{{Katakana}}]]+", regex.V1
)
_ACRONYM = regex.compile(r"\b[A-Z]{2,3}\b")
_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")

Numbers = NDArray[np.intp]  # Of segments.


def words_of(text: str) -> list[str]:
    """Return the folded words of `text`. With no parser, each Chinese character is one."""
    if not text.isascii() and _UNSPACED.search(text):
        from icu4py.breakers import WordBreaker

        text = " ".join(WordBreaker(text, "und"))
    return [fold(word).replace(",", "") for word in _WORD.findall(text)]


class SegmentIndex:
    """The segments of some documents, with the size and the lead of each."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.segments = [segment for document in documents for segment in document.segments]
        self.places = [Place(source, n) for source, each in enumerate(documents) for n in range(len(each.segments))]
        self.tokens = np.array([segment.tokens for segment in self.segments], np.intp)
        self.embeddings: dict[str, NDArray[np.float32]] = {}  # Of the segments, by language, once they are fetched.
        self._starts = [0, *itertools.accumulate(len(document.segments) for document in documents)]

    def among(self, sources: Collection[int]) -> Numbers:
        """Return the segments of the texts of these sources, or of all if none is named."""
        return self._of(sorted(set(sources))) if sources else self._of_all

    @cached_property
    def _of_all(self) -> Numbers:
        return self._of(range(len(self.documents)))

    def _of(self, sources: Iterable[int]) -> Numbers:
        own = (range(self.labels_of(each).stop, self._starts[each + 1]) for each in sources)
        return np.fromiter(itertools.chain.from_iterable(own), np.intp)

    def labels_of(self, source: int) -> range:
        """Return the segments that say what a source is."""
        return range(self._starts[source], self._starts[source] + len(self.documents[source].labels))

    def labels_for(self, claim: str, places: Iterable[Place]) -> Iterator[Place]:
        """Yield the labels to read with `places`: those of any kind of which the claim has a word, in any source."""
        words = [
            word for word in words_of(claim) if len(word) >= MIN_STEM_LETTERS or not word.isascii() or word.isdigit()
        ]
        words += _ACRONYM.findall(claim)
        found = {self.places[number] for word in words if self.has_labels for number in self.find(word)}
        labels = [document.labels for document in self.documents]
        kinds = {labels[source][segment] for source, segment in found if segment < len(labels[source])}
        for source in {place.source for place in places}:
            yield from (Place(source, segment) for segment, kind in enumerate(labels[source]) if kind in kinds)

    @cached_property
    def has_labels(self) -> bool:
        return any(document.labels for document in self.documents)

    def with_leads(self, number: int) -> list[int]:
        """Return a segment with those that it cannot be understood without."""
        source, segment = self.places[number]
        return [number, *(self._starts[source] + lead for lead in self.documents[source].leads(segment))]

    @cached_property
    def leads(self) -> Numbers:
        """For each segment, its lead, or itself if it has none."""
        both = zip(self.places, self.segments, strict=True)
        return np.array([self._starts[at.source] + (at.segment if s.lead == NO_LEAD else s.lead) for at, s in both])

    @cached_property
    def postings(self) -> dict[str, list[int]]:
        """For each word, the segments that have it."""
        postings = defaultdict(list)
        for number, segment in enumerate(self.segments):
            for word in set(words_of(segment.text)):
                postings[word].append(number)
        return dict(postings)

    def find(self, phrase: str, *, is_inflected: bool = True) -> set[int]:
        """Return the segments that have all the words of `phrase`, in any form or only as they are."""
        forms = (self._forms(word) if is_inflected else [word] for word in words_of(phrase))
        places = [set[int]().union(*(self.postings.get(form, ()) for form in each)) for each in forms]
        return set.intersection(*places) if places else set()

    def _forms(self, word: str) -> Iterator[str]:
        if len(word) < MIN_STEM_LETTERS - 1 or not word.isalpha():
            yield word
            return
        stem = word[: min(max(len(word) - 2, MIN_STEM_LETTERS), MAX_STEM_LETTERS)]
        longest = len(word) + (MAX_ENDING_LETTERS if len(word) >= MIN_STEM_LETTERS else 1)
        first, stop = (bisect.bisect_left(self._vocabulary, edge) for edge in (stem, f"{stem}\U0010ffff"))
        yield from (form for form in self._vocabulary[first:stop] if len(form) <= longest)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self.postings)
