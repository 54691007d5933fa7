"""The wordnets of other languages, from the Open Multilingual Wordnet or in its format."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from lexmesh_dbs.builders.simplemma import dictionary
from lexmesh_dbs.builders.wordnet import names, words
from lexmesh_dbs.builders.wordnet.translated import TranslatedSenses, inherited_links
from lexmesh_dbs.downloads.nltk_data import nltk_corpus
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry

CORPORA = ("omw-1.4", "extended_omw")
MIN_LETTERS = 4  # Of a content word in a phrase that has lost its spaces. Shorter ones fit anywhere.
UNKNOWN_NAME_COST = 3  # In known words.


def entries(pack: Pack) -> Iterator[Entry]:
    """Return the links between words and between names in the wordnet files that the pack lists."""
    senses = translated_senses(pack)
    if pack.sources.omw and pack.sources.omw.max_words:
        senses.keep_commonest(pack.sources.omw.max_words)
    links = itertools.chain(words.entries(senses, inherited_links), names.entries(senses))
    return links if pack.sources.omw and pack.sources.omw.tagged else (entry._replace(pos="") for entry in links)


def translated_senses(pack: Pack) -> TranslatedSenses:
    """Read the wordnet files that the pack lists."""
    source = pack.sources.omw
    if not source:
        raise pack.error("sources", "omw", "it is missing")
    noise = re.compile(source.remove)
    small_words = source.run_together.split()
    known = dictionary(pack) if small_words else {}

    def tidy(word: str) -> str:
        word = noise.sub("", word).strip()
        for pattern, replacement in source.rewrite.items():
            word = re.sub(pattern, replacement, word)
        return _restore_spaces(word, known, small_words) if small_words else word

    return TranslatedSenses(nltk_corpus("wordnet"), [_locate(pack, name) for name in source.files], tidy)


def _locate(pack: Pack, name: str) -> Path:
    corpus, *rest = PurePosixPath(name).parts
    path = nltk_corpus(corpus).joinpath(*rest) if corpus in CORPORA else pack.folder / name
    if not path.is_file():
        raise pack.error("sources", "omw.files", f"there is no file {path}")
    return path


def _restore_spaces(word: str, known: Mapping[str, str], small_words: Collection[str]) -> str:
    """Split `word` into the fewest known words, unless it is one. Some wordnets were published without spaces."""
    if not word.isalpha() or word.isupper() or word in known or word.lower() in known:
        return word
    best: dict[int, tuple[int, list[str]]] = {0: (0, [])}  # The cheapest way to each position.
    for start, end in itertools.combinations(range(len(word) + 1), 2):
        piece = word[start:end]
        if start not in best or not (piece.islower() or piece.istitle()):
            continue
        is_known = piece in small_words or (len(piece) >= MIN_LETTERS and (piece in known or piece.lower() in known))
        if is_known or (piece.istitle() and start > 0 and not word[end : end + 1].islower()):
            way = (best[start][0] + (1 if is_known else UNKNOWN_NAME_COST), [*best[start][1], piece])
            best[end] = min(way, best.get(end, way))
    _, pieces = best.get(len(word), (0, []))
    if pieces and pieces[-1] not in small_words and pieces[0] not in small_words:
        return " ".join(pieces)
    return "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in itertools.pairwise(f" {word}"))
