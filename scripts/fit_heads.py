"""Fits the head that ships for one model. docs/judges.md says which data sets it takes, and why.

python scripts/fit_heads.py MODEL DATA

DATA is a folder that holds the files named below. Reading them is the slow part, and it is cached.
"""

import ast
import gzip
import json
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from derived_examples import buried, corrected, crossed, disowned, joined, quoted, swapped

from lexmesh.io.datasets import read_whole
from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_core.contracts import Caller
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges.base import Example
from lexmesh_services.judges.hybrid.head import HEADS
from lexmesh_services.judges.hybrid.judge import HybridJudge
from lexmesh_services.judges.hybrid.training import Sample, fit_head, read_pairs
from lexmesh_services.nlp.document.sentences import sentences

LABELS = {
    **dict.fromkeys(("entailment", "yes"), frozenset({ENTAILMENT})),
    **dict.fromkeys(("contradiction", "no"), frozenset({CONTRADICTION})),
    **dict.fromkeys(("unknown", "neutral"), frozenset({UNKNOWN})),
    "not_entailment": frozenset({CONTRADICTION, UNKNOWN}),
}

Derive = Callable[[Sequence[Example]], Iterator[Example]]


class DataSet(NamedTuple):
    """A file, and how many examples to make of it."""

    file: str
    pairs: int  # As they are labelled.
    derived: Mapping[Derive, int] = {}
    held_out: int = 0  # So many of its first rows are for measuring.
    language: str = "en"
    allows_commerce: bool = True

    def cut_to(self, share: float) -> "DataSet":
        """Return the set with only the first `share` of each kind of example."""
        derived = {derive: round(count * share) for derive, count in self.derived.items()}
        return self._replace(pairs=round(self.pairs * share), derived=derived)


DATA_SETS = [
    DataSet("train/begin.jsonl.gz", 700, {quoted: 50}),
    DataSet("train/cg2c.jsonl.gz", 700, {crossed: 50, quoted: 50, swapped: 100}),
    DataSet("train/defacto.jsonl.gz", 900, {crossed: 50, quoted: 50}),
    DataSet("train/expertqa.jsonl.gz", 400, {quoted: 50}),
    DataSet("train/fm2.jsonl.gz", 800, {crossed: 150, disowned: 200, corrected: 100}),
    DataSet("train/infotabs.jsonl.gz", 1200, {crossed: 100, joined: 200, swapped: 100, disowned: 400, corrected: 200}),
    DataSet("train/tabfact.jsonl.gz", 900),
    DataSet("train/quintd-answers.jsonl.gz", 600, {swapped: 100}),
    DataSet("train/wice-pages.jsonl.gz", 349),
    DataSet("grounding/summedits.jsonl", 150, held_out=150),
    DataSet("grounding/lfqa.jsonl", 200, held_out=200, allows_commerce=False),
    DataSet("logic/med.jsonl", 600, {crossed: 300}, held_out=600),
    DataSet("logic/levy-holt.jsonl", 800, {crossed: 200, buried: 400}, held_out=800, allows_commerce=False),
    DataSet("rte3/dev.xml", 800, {crossed: 200, buried: 300}, allows_commerce=False),
    DataSet("ocnli/train-3k.jsonl", 2394, {crossed: 300}, held_out=600, language="zh", allows_commerce=False),
]


class Recipe(NamedTuple):
    """What one model's head is fitted on."""

    takes: Callable[[DataSet], bool]
    weights: Mapping[str, int] = {}  # By file or by kind of derived example, where that is not 1.
    contradiction_penalty: float = 2.0
    support_penalty: float = 0.5
    share: float = 1.0  # Of the examples that `DATA_SETS` counts.


def permits_commerce(data_set: DataSet) -> bool:
    return data_set.language == "en" and data_set.allows_commerce


# A smaller model cannot see what decides these, and would only learn from them to doubt plain pairs.
TOO_HARD = {"disowned": 0, "logic/med.jsonl": 0}
RECIPES = {
    "large": Recipe(lambda data_set: data_set.language == "en"),
    "large-permissive": Recipe(permits_commerce, support_penalty=2.0, share=0.1),  # Fewer examples need more penalty.
    "xsmall": Recipe(permits_commerce, TOO_HARD),
    # OCNLI stands for every language but English.
    "multilingual": Recipe(lambda data_set: True, TOO_HARD | {"ocnli/train-3k.jsonl": 4}, contradiction_penalty=0.3),
}


def labelled(path: Path, held_out: int) -> Iterator[Example]:
    """Yield the pairs of a file. An answer with marked spans gives a pair for each of its sentences."""
    if "-answers" not in path.name:
        pairs = [pair for pair in read_whole(path) if str(pair.label).lower() in LABELS][held_out:]
        yield from (Example(Pair(text=p.text, hypothesis=p.hypothesis), LABELS[str(p.label).lower()]) for p in pairs)
        return
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            answer, spans, (source,) = row["answer"], row["unsupported_spans"], row["sources"]
            text = json.dumps(ast.literal_eval(source)) if source.startswith("{'") else source  # As Python prints it.
            for sentence in sentences(answer, range(len(answer))):
                is_marked = any(start < sentence.stop and sentence.start < end for start, end in spans)
                pair = Pair(text=text, hypothesis=answer[sentence.start : sentence.stop])
                if pair.hypothesis.strip():
                    yield Example(pair, LABELS["not_entailment" if is_marked else "entailment"])


def examples(data_set: DataSet, folder: Path) -> dict[str, list[Example]]:
    """Return the examples of each kind that `data_set` gives. They are the same on every run."""
    rows = list(labelled(folder / data_set.file, data_set.held_out))
    random.Random(0).shuffle(rows)
    derived = {derive.__name__: list(islice(derive(rows), count)) for derive, count in data_set.derived.items()}
    return {data_set.file: rows[: data_set.pairs], **derived}


def read(mesh: Caller, name: str, data_sets: Sequence[DataSet], folder: Path) -> tuple[str, dict[str, list[Sample]]]:
    """Have the model `name` read every example. Return its fingerprint, and the samples by their kind."""
    judge, samples = HybridJudge(mesh), dict[str, list[Sample]]()
    for data_set in data_sets:
        options = Options(language=data_set.language, model=name)
        for kind, group in examples(data_set, folder).items():
            read = zip(read_pairs(judge, [each.pair for each in group], options), group, strict=True)
            samples.setdefault(kind, []).extend(Sample.of(claims, each.labels) for claims, each in read if claims)
    return judge.identified(options).scorer.fingerprint, samples


def main(name: str, folder: str) -> None:
    recipe = RECIPES[name]
    data_sets = [each.cut_to(recipe.share) for each in DATA_SETS if recipe.takes(each)]
    with client_node(Settings(model=name)) as node:
        fingerprint, samples = read(node, name, data_sets, Path(folder))
    weighted = [group * recipe.weights.get(kind, 1) for kind, group in samples.items()]
    head = fit_head(fingerprint, weighted, recipe.contradiction_penalty, recipe.support_penalty)
    head.save(HEADS / f"{name}.safetensors")


if __name__ == "__main__":
    main(*sys.argv[1:])
