"""Verbs that share their dependents, from Dekang Lin's thesaurus."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from lexmesh_dbs.downloads.nltk_data import nltk_corpus
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, both_ways

# Each verb has up to 200 neighbours, and beyond the first few they share little more than a topic.
MAX_NEIGHBOURS = 10
MIN_SCORE = 0.15

_HEADWORD = re.compile(r'\("?(.+?)"? \(desc ')


def entries(pack: Pack) -> Iterator[Entry]:
    """Return paraphrase links between each verb and its nearest neighbours."""
    return _read(nltk_corpus("lin_thesaurus") / "simV.lsp")


def _read(path: Path) -> Iterator[Entry]:
    """Parse one file of the thesaurus. NLTK's reader would load the nouns and adjectives too, ten times the size."""
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if headword := _HEADWORD.match(line):
                neighbours = itertools.takewhile(lambda line: "\t" in line, lines)
                for neighbour in itertools.islice(neighbours, MAX_NEIGHBOURS):
                    verb, score = neighbour.split("\t")
                    if float(score) >= MIN_SCORE:
                        link = (headword[1], Relation.SIMILAR, verb.strip('"'), round(float(score), 3))
                        yield from both_ways(Entry("paraphrases", *link, "VERB"))
