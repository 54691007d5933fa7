"""The speed of the rules judge, as a share of the speed at which spaCy merely parses the same texts.

python benchmarks/rules.py [FILE]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable

import spacy

from lexmesh import Client
from lexmesh.io.datasets import read_whole
from lexmesh_core.garbage import collect_rarely
from lexmesh_dbs.downloads.spacy_models import spacy_model
from lexmesh_dbs.packs import load_pack

ROUNDS = 2


def seconds(work: Callable[[], Iterable[object]]) -> float:
    started = time.perf_counter()
    for _ in work():
        pass
    return time.perf_counter() - started


def main() -> None:
    pairs = read_whole(sys.argv[1] if sys.argv[1:] else "rte3-dev")
    texts = [text for pair in pairs for text in (pair.text, pair.hypothesis)]
    pack = load_pack("en")
    nlp = spacy.load(spacy_model(pack.parser))
    with tempfile.TemporaryDirectory() as results:
        os.environ["LEXMESH_RESULTS"] = results
        client = Client(judge="rules")

        def judge() -> Iterable[object]:
            client.clear_cache()  # Every round pays for filling the cache, and gains nothing from the last.
            return client.batch(pairs)

        client.entail("It is 3 km long.", "It is long.")
        for setting in ("With Python's garbage collection", "With that of the lexmesh command"):
            rounds = [(seconds(lambda: nlp.pipe(texts)), seconds(judge)) for _ in range(ROUNDS)]
            parsing, judging = (len(pairs) / min(times) for times in zip(*rounds, strict=True))
            print(
                f"{setting}: spaCy {parsing:.1f} pairs/s, rules {judging:.1f}, which is {judging / parsing:.2f} of it"
            )
            collect_rarely()


if __name__ == "__main__":
    main()
