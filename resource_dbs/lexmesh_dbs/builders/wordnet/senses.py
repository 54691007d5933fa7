"""WordNet's synsets, with how usual each is as a meaning of its words."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import nltk.data
from nltk.corpus.reader import WordNetCorpusReader

Synset = Any  # NLTK has no type annotations.

TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_TAGS_IN_SENSE_KEYS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_EXCEPTION_FILES = {"NOUN": "noun.exc", "VERB": "verb.exc", "ADJ": "adj.exc", "ADV": "adv.exc"}


class Sense(NamedTuple):
    word: str
    rank: int  # 1 for the word's commonest meaning.
    is_name: bool


def likelihood(first: Sense, second: Sense) -> float:
    """Score a link between two words: 1 if it joins their commonest meanings, less for rarer ones."""
    return round(float((first.rank * second.rank) ** -0.25), 2)


def closure(synset: Synset, step: Callable[[Synset], list[Synset]]) -> Iterator[tuple[Synset, int]]:
    """Yield every synset that `step` leads to, with the fewest steps that it takes."""
    seen, level, distance = {synset}, [synset], 0
    while level:
        distance += 1
        level = list(
            dict.fromkeys(following for reached in level for following in step(reached) if following not in seen)
        )
        seen.update(level)
        yield from ((reached, distance) for reached in level)


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, for which NLTK would look for a second copy of WordNet."""


def open_wordnet(folder: Path) -> Any:
    """Return NLTK's reader of the WordNet in `folder`."""
    if (root := str(folder.parent.parent)) not in nltk.data.path:
        nltk.data.path.append(root)  # NLTK reads nothing outside its path.
    with warnings.catch_warnings(action="ignore"):
        return _Reader(str(folder), None)


class Senses:
    def __init__(self, folder: Path) -> None:
        self.synsets: list[Synset] = list(open_wordnet(folder).all_synsets())
        self._folder = folder
        self.frequency: Counter[tuple[str, str]] = Counter()  # Of a word and a tag, in tagged text.
        numbers = {}
        uses: Counter[tuple[str, int]] = Counter()
        for line in (folder / "index.sense").read_text(encoding="utf-8").splitlines():
            key, offset, number, count = line.split()
            word, _, rest = key.partition("%")
            tag = _TAGS_IN_SENSE_KEYS[rest[0]]
            numbers[word, tag, int(offset)] = int(number)
            self.frequency[word.replace("_", " "), tag] += int(count)
            uses[tag, int(offset)] += int(count)
        self.uses = {synset: uses[TAGS[synset.pos()], synset.offset()] for synset in self.synsets}

        # Names are ranked apart from common words, or "Turkey" would come second to the bird.
        meanings = defaultdict(list)
        for synset in self.synsets:
            tag = TAGS[synset.pos()]
            for word in synset.lemma_names():
                meanings[word, tag].append((numbers[word.lower(), tag, synset.offset()], synset))
        self._senses: dict[Synset, dict[str, Sense]] = defaultdict(dict)
        for (word, _), numbered in meanings.items():
            for rank, (_, synset) in enumerate(sorted(numbered), 1):
                self._senses[synset][word] = Sense(word.replace("_", " "), rank, word[0].isupper())

    def of(self, synset: Synset, max_rank: int = 99) -> list[Sense]:
        """Return the words of `synset`, less those of which it is too rare a meaning."""
        return [sense for sense in self._senses.get(synset, {}).values() if sense.rank <= max_rank]

    def of_lemma(self, lemma: Any) -> Sense:
        return self._senses[lemma.synset()][lemma.name()]

    def irregular_forms(self) -> Iterator[tuple[str, str, str]]:
        """Yield each irregular form with its lemma and tag."""
        for tag, file in _EXCEPTION_FILES.items():
            for line in (self._folder / file).read_text(encoding="utf-8").splitlines():
                form, *lemmas = (word.replace("_", " ") for word in line.split())
                yield from ((form, lemma, tag) for lemma in lemmas)
