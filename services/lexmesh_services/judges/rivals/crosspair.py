"""Cross-pair similarity, after the slides of Shah, Adil and Patel: pairs are alike if they rewrite trees alike."""

import itertools
import math
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import Cue
from lexmesh_services.judges.base import Model
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.learned import Description, Features, LearnedJudge, cite, share
from lexmesh_services.judges.rivals.phrases import WITHIN_A_GROUP, ancestry
from lexmesh_services.nlp.tree import NOUNS, Tree

PLACEHOLDERS = "①②③④"  # Every correspondence between two pairs' placeholders is tried, so they must be few.
OTHER_ANCHOR = "○"
MAX_CHILDREN = 8
OVERLAP = "overlap"
OVERLAP_WEIGHT, COST = 8.0, 0.5  # Chosen by cross-validation.
HASH_BITS = 20

_CORRESPONDENCES = [str.maketrans(PLACEHOLDERS, "".join(order)) for order in itertools.permutations(PLACEHOLDERS)]


class CrossPair(LearnedJudge):
    """Classifies a pair with a support vector machine over the cross-pair tree kernel."""

    name = "crosspair"
    classifiers = ("cross-pair-kernel",)

    def describe(self, case: Case) -> Description:
        text, hypothesis = case.text, case.hypothesis
        # A phrase has one placeholder, on its head. Those nearest the root are told apart.
        heads = [t for t in hypothesis.top_down if t in case.supported]
        heads = [t for t in heads if hypothesis.words[t].relation not in WITHIN_A_GROUP][: len(PLACEHOLDERS)]
        hypothesis_anchors = dict.fromkeys(case.supported, OTHER_ANCHOR) | dict(zip(heads, PLACEHOLDERS, strict=False))
        text_anchors = {case.supported[node].target: hypothesis_anchors[node] for node in (*hypothesis_anchors, *heads)}
        # Of the text, only what joins the anchors is kept, with the cues that hang on it.
        kept = {token for anchor in text_anchors for token in ancestry(text, anchor)}
        kept |= {child for token in kept for child in text.children[token] if text.words[child].cue}
        claimed = {t for t, word in enumerate(hypothesis.words) if not word.stop or word.cue or word.head == t}
        features = dict.fromkeys(
            (*subtrees("T", text, kept, text_anchors), *subtrees("H", hypothesis, claimed, hypothesis_anchors)), 1.0
        )
        features[OVERLAP] = share(node in case.supported for node in hypothesis.nodes)

        loose = [hypothesis.words[node].form for node in hypothesis.nodes if node not in hypothesis_anchors]
        notes = [("anchors", pb.UNKNOWN, f"Nothing anchors {cite(loose)}.")] if loose else []
        placed = ", ".join(f"{hypothesis_anchors[head]} “{hypothesis.words[head].form}”" for head in heads) or "none"
        reason = (
            f"Placeholders: {placed}. Anchors cover {features[OVERLAP]:.0%} of the hypothesis, and the pair's "
            f"{len(features) - 1} subtrees were compared with those of the training pairs."
        )
        return Description(self.classifiers[0], reason, features, notes)

    def fit(self, rule: str, rows: Sequence[Features], answers: Sequence[bool]) -> Model:
        from lexmesh_services.judges.fitting import kernel_svm

        vectors = list(map(support_vector, rows))
        support, coefficients, bias = kernel_svm(kernel(rows, vectors), answers, COST)
        return {
            "bias": round(bias, 5),
            "coefficients": coefficients.round(5).tolist(),
            "vectors": [vectors[index] for index in support],
        }

    def score(self, classifier: Model, rows: Sequence[Features]) -> list[float]:
        scores: list[float] = (kernel(rows, classifier["vectors"]) @ classifier["coefficients"]).tolist()
        return [score + classifier["bias"] for score in scores]


def subtrees(side: str, tree: Tree, kept: set[int], placeholders: Mapping[int, str]) -> Iterator[str]:
    """Yield the subtrees of up to three nodes. A node is its part of speech, cue and placeholder, never its word."""

    def label(token: int) -> str:
        word = tree.words[token]
        cue = Cue.Name(word.cue) if word.cue else ""
        return ("NOUN" if word.pos in NOUNS else word.pos) + cue + placeholders.get(token, "")

    def branches(token: int) -> dict[int, str]:
        children = [child for child in tree.children[token] if child in kept][:MAX_CHILDREN]
        return {child: f"{tree.words[child].relation}:{label(child)}" for child in children}

    for token in sorted(kept):
        top, below = f"{side} {label(token)}", branches(token)
        yield top
        yield from (f"{top} ({first}) ({second})" for first, second in itertools.combinations(below.values(), 2))
        for child, branch in below.items():
            yield f"{top} ({branch})"
            yield from (f"{top} ({branch} ({twig}))" for twig in branches(child).values())


def support_vector(row: Features) -> str:
    """Return a pair as it is stored: its overlap, then the hashes of its subtrees."""
    return " ".join([f"{row[OVERLAP]:.3f}", *(f"{code:x}" for code in sorted(_hashes(row, {})))])


def kernel(rows: Sequence[Features], vectors: Sequence[str]) -> Any:
    """Return the kernel matrix between the feature `rows` and the stored `vectors`.

    Each value counts the subtrees that two pairs share under the best correspondence, and adds the product of their
    word overlaps.
    """
    fields = [vector.split() for vector in vectors]
    stored = _matrix([int(code, 16) for code in codes] for _, *codes in fields).T.tocsr()
    shared = np.zeros((len(rows), len(vectors)))
    for correspondence in _CORRESPONDENCES:
        np.maximum(shared, (_matrix(_hashes(row, correspondence) for row in rows) @ stored).toarray(), out=shared)
    return shared + OVERLAP_WEIGHT * np.outer([row[OVERLAP] for row in rows], [float(parts[0]) for parts in fields])


def _hashes(row: Features, correspondence: Mapping[int, int]) -> set[int]:
    renamed = "\n".join(name for name in row if name != OVERLAP).translate(correspondence)
    return {zlib.crc32(subtree) >> (32 - HASH_BITS) for subtree in renamed.encode().split(b"\n")}


def _matrix(rows: Iterable[Collection[int]]) -> Any:
    """Return a sparse matrix with one row of unit length for each set of hashes."""
    columns: list[int] = []
    values: list[float] = []
    ends = [0]
    for codes in rows:
        columns += codes
        values += [1 / math.sqrt(len(codes))] * len(codes)
        ends.append(len(columns))
    return sparse.csr_array((values, columns, ends), shape=(len(ends) - 1, 2**HASH_BITS))
