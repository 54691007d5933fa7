"""How often the passage for a question in one language has the paragraph that answers it, among those of another.

python benchmarks/selection_across.py en.jsonl ro.jsonl zh.jsonl

Each file is named after its language, and holds the same questions as `lexmesh validate` reads them. A text has as many
paragraphs as make 50,000 characters in the first language.
"""

import itertools
import json
import sys
from pathlib import Path
from statistics import fmean

from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_core.limits import batches
from lexmesh_protos.v1.entailment_pb2 import Statement
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.selection import select
from lexmesh_services.judges.selection.index import SegmentIndex
from lexmesh_services.nlp.document import read_document

TEXT_CHARACTERS = 50_000
WAYS = {"words and synsets": ["meaning"], "with the encoder": []}


def main(*files: str) -> None:
    rows = {Path(file).stem[:2]: list(map(json.loads, Path(file).read_text("utf-8").splitlines())) for file in files}
    paragraphs = {language: [row["candidates"][0]["text"] for row in each] for language, each in rows.items()}
    first = next(iter(paragraphs.values()))
    distinct = [number for number, paragraph in enumerate(first) if first.index(paragraph) == number]
    kept = next(batches(distinct, lambda number: len(first[number]), TEXT_CHARACTERS, len(distinct)))
    asked = [number for number, paragraph in enumerate(first) if first.index(paragraph) in kept]
    with client_node(Settings()) as node:
        for (own, other), (way, without) in itertools.product(itertools.permutations(rows, 2), WAYS.items()):
            text = "\n\n".join(paragraphs[other][number] for number in kept)
            index = SegmentIndex([read_document(text)])
            claims = [(index, Statement(text=rows[own][number]["question"])) for number in asked]
            options = Options(language=own, text_languages=[other], without=without)
            found = (
                any(
                    index.documents[0].segments[at].text.strip() in paragraphs[other][number]
                    for _, at in excerpt.starts
                )
                for (excerpt, _), number in zip(select(node, options, claims, has_model=True)[0], asked, strict=True)
            )
            print(f"{len(asked)} questions in {own}, {len(text):,} characters in {other}, {way}: {fmean(found):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
