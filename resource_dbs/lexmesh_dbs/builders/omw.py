"""The wordnets of other languages, from the Open Multilingual Wordnet or in its format."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from lexmesh_dbs.builders.simplemma import dictionary
from lexmesh_dbs.builders.wordnet import names, words
from lexmesh_dbs.builders.wordnet.translated import Translated, carried_links
from lexmesh_dbs.downloads import nltk_corpus
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry

CORPORA = ("omw-1.4", "extended_omw")
LEAST_LETTERS = 4  # Of a content word in a phrase that has lost its spaces. Shorter ones fit anywhere.


def entries(pack: Pack) -> Iterator[Entry]:
    table = pack.source("omw")
    if not table:
        raise pack.fault("sources", "omw", "it is missing")
    noise = re.compile(table.get("remove", "(?!)"))
    small_words = table.get("run_together", "").split()
    known = dictionary(pack) if small_words else {}

    def tidy(word: str) -> str:
        word = noise.sub("", word).strip()
        return _spaced(word, known, small_words) if small_words else word

    senses = Translated(nltk_corpus("wordnet"), [_locate(pack, name) for name in table["files"]], tidy)
    found = itertools.chain(words.entries(senses, carried_links), names.entries(senses))
    return found if table.get("tagged", True) else (entry._replace(pos="") for entry in found)


def _locate(pack: Pack, name: str) -> Path:
    corpus, *rest = PurePosixPath(name).parts
    path = nltk_corpus(corpus).joinpath(*rest) if corpus in CORPORA else pack.folder / name
    if not path.is_file():
        raise pack.fault("sources", "omw.files", f"there is no file {path}")
    return path


def _spaced(word: str, known: Mapping[str, str], small_words: Collection[str]) -> str:
    """`word` as the fewest known words, if it is not one itself. Some wordnets were published without spaces."""
    if not word.isalpha() or word.isupper() or word in known or word.lower() in known:
        return word
    best: dict[int, list[str]] = {0: []}
    for end, start in ((end, start) for end in range(1, len(word) + 1) for start in range(end)):
        piece = word[start:end]
        is_whole_name = piece.istitle() and start > 0 and not word[end : end + 1].islower()
        is_known = len(piece) >= LEAST_LETTERS and (piece in known or piece.lower() in known or is_whole_name)
        fits = start in best and (piece.islower() or piece.istitle()) and (is_known or piece in small_words)
        if fits and (end not in best or len(best[start]) + 1 < len(best[end])):
            best[end] = [*best[start], piece]
    pieces = best.get(len(word))
    if pieces and pieces[-1] not in small_words and pieces[0] not in small_words:
        return " ".join(pieces)
    return "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in itertools.pairwise(f" {word}"))
