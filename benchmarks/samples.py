"""Seeded samples of what the English resources say, for a reader to label.

python benchmarks/samples.py synonyms [--seed N]
python benchmarks/samples.py facts [--seed N] [--service NAME] [--each N]

`synonyms` draws 100 of the commonest words of the RTE sets, inflected as they are there, and no name or stop word. It
prints the first two synonyms of each, and any of NLTK's that lexmesh lacks. `facts` draws as many links from each
built-in store and relation of a service, among those that score enough to decide a verdict.
"""

import argparse
import random

from lookups import commonest_words
from spacy.lang.en.stop_words import STOP_WORDS

from lexmesh import Client
from lexmesh_dbs.builders.wordnet.senses import open_wordnet
from lexmesh_dbs.downloads.nltk_data import nltk_corpus
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Relation
from lexmesh_dbs.store_set import StoreSet
from lexmesh_services.align.expansion import MIN_LINK_SCORE, MIN_PLACE_SHARE

COMMON, DRAWN = 3_000, 100


def synonyms(arguments: argparse.Namespace) -> None:
    wordnet = open_wordnet(nltk_corpus("wordnet"))

    def of_nltk(word: str) -> set[str]:
        return {name.replace("_", " ") for synset in wordnet.synsets(word) for name in synset.lemma_names()}

    common = [
        word for word in commonest_words()[:COMMON] if word.islower() and word not in STOP_WORDS and of_nltk(word)
    ]
    words = random.Random(arguments.seed).sample(common, DRAWN)
    with Client() as client:
        for word, senses in zip(words, client.lookup_batch("synonyms", words), strict=True):
            found = [fact.value for sense in senses for fact in sense.facts if fact.relation == Relation.SYNONYM]
            ours = {name.lower() for name in (*found, *(sense.term for sense in senses))}
            lacking = sorted(name for name in of_nltk(word) if name.lower() not in ours)
            print(f"{word}: {', '.join(list(dict.fromkeys(found))[:2])}", *(["LACKS", *lacking] if lacking else ()))


def facts(arguments: argparse.Namespace) -> None:
    chance = random.Random(arguments.seed)
    for store in StoreSet(load_pack("en"), arguments.service).built_in:
        for (relation,) in store.rows("SELECT DISTINCT relation FROM links WHERE service = ?", arguments.service):
            rows = store.rows(
                "SELECT key, value FROM links WHERE service = ? AND relation = ? AND score >= ? AND pattern = ''",
                *(arguments.service, relation, MIN_PLACE_SHARE if relation == Relation.IN else MIN_LINK_SCORE),
            )
            print(f"\n{store.resource.title}, {relation}: {len(rows):,} links")
            for key, value in chance.sample(rows, min(arguments.each, len(rows))):
                print(f"{key} > {value}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sample", choices=("synonyms", "facts"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--service", default="background")
    parser.add_argument("--each", type=int, default=50, help="Links from each store and relation.")
    arguments = parser.parse_args()
    (synonyms if arguments.sample == "synonyms" else facts)(arguments)


if __name__ == "__main__":
    main()
