"""How often a claim's passage has the sentence that supports it, among 50,000 characters of news.

python benchmarks/selection.py

The claims are those of RTE-3's development set, and the model-written ones of paraphrases.tsv, which share hardly a
word with their sentences.
"""

import random
import time
from pathlib import Path
from statistics import fmean

from lexmesh.io.datasets import read_whole
from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_protos.v1.entailment_pb2 import Statement
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.selection import select
from lexmesh_services.judges.selection.index import SegmentIndex
from lexmesh_services.nlp.document import read_document

NEWS_TEXTS = 220
WAYS = {"Words": ["links", "meaning"], "Words and links": ["meaning"], "Words, links and meaning": []}


def main() -> None:
    lines = Path(__file__).with_name("paraphrases.tsv").read_text(encoding="utf-8").splitlines()
    entailed = {pair.text: pair.hypothesis for pair in read_whole("rte3-dev") if pair.label in ("YES", "ENTAILMENT")}
    sets = {"news": list(entailed.items())[:NEWS_TEXTS], "paraphrases": [line.split("\t") for line in lines]}
    texts = [text for pairs in sets.values() for text, _ in pairs]
    random.Random(0).shuffle(texts)
    with client_node(Settings(cache=False)) as node:
        for way, without in WAYS.items():
            for name, pairs in sets.items():
                started, index = time.process_time(), SegmentIndex([read_document("\n\n".join(texts))])
                claims = [(index, Statement(text=hypothesis)) for _, hypothesis in pairs]
                passages, _ = select(node, Options(language="en", without=without), claims, has_model=True)
                blocks = ([block.strip() for block in each.excerpt.text.split("\n\n")] for each in passages)
                found = fmean(any(b and b in text for b in own) for own, (text, _) in zip(blocks, pairs, strict=True))
                print(f"{way}, {len(pairs)} {name}: {found:.1%} in {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
