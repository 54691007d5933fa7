"""WHUTE, after Ren, Wu, Lv, Ji and Wan (2013), section 3: transformation, three kinds of feature and a cascade."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from difflib import SequenceMatcher

from rapidfuzz.distance import Levenshtein

from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1 import fitness_pb2
from lexmesh_protos.v1.parser_pb2 import CUE_NEGATION
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.learned import Description, LearnedJudge, cite, share
from lexmesh_services.nlp.tree import Tree

MAX_WORDS = 1_000  # Of each side, for the common strings, whose cost is the product of the two lengths.
_ONE_WAY = (Relation.HYPERNYM, Relation.ENTAILS, Relation.IN)


class _Side:
    """A text or a hypothesis, with some words replaced or, by an empty string, dropped."""

    def __init__(self, tree: Tree, tokens: Iterable[int], replaced: Mapping[int, str]) -> None:
        words = tree.words
        keys = {t: key for t in tokens if words[t].pos != "PUNCT" and (key := replaced.get(t, words[t].key))}
        self.words = list(keys.values())
        self.content = {key for token, key in keys.items() if not words[token].stop}
        self.characters = "".join(self.words)
        self.subtrees = {
            (keys[head], words[token].relation, key)
            for token, key in keys.items()
            if (head := words[token].head) != token and head in keys
        }
        self.arguments = {(keys[h], role, keys[d]) for h, role, d in tree.edges if h in keys and d in keys}
        self.negations = sum(words[token].cue == CUE_NEGATION for token in keys)

    def grams(self, size: int) -> set[str]:
        return {self.characters[start : start + size] for start in range(len(self.characters) - size + 1)}


class Whute(LearnedJudge):
    """Classifies a transformed pair by its string, structure and linguistic features."""

    name = "whute"
    classifiers = ("cascade",)
    finds_contradictions = True

    def describe(self, case: Case) -> Description:
        tree = case.hypothesis
        replaced, notes = transformation(case)
        text, hypothesis = _Side(case.text, case.passage, replaced), _Side(tree, range(len(tree.words)), {})
        numerals = [node for node in tree.nodes if node in tree.quantity_at and node not in case.supported]
        names = [node for node in tree.nodes if node in tree.entity_at and tree.words[node].key not in text.content]
        features = {
            **string_features(text, hypothesis),
            **structure_features(text, hypothesis),
            "numeral-coverage": float(not numerals),
            "named-entity-coverage": float(not names),
            "same-polarity": float(text.negations % 2 == hypothesis.negations % 2),
            "negative-text": text.negations % 2,
            "negative-hypothesis": float(any(word.negated for word in tree.words)),
            "added-negation": float(any(w.cue == CUE_NEGATION and w.key not in text.words for w in tree.words)),
            "predicate-polarity": case.analysis.fitness.negation_value,
            "antonyms": float(
                any(mapping.match == fitness_pb2.MATCH_OPPOSITE for mapping in case.analysis.fitness.mappings)
            ),
        }
        for rule, missing in (("numeral-coverage", numerals), ("named-entity-coverage", names)):
            if missing:
                notes.append((rule, pb.UNKNOWN, f"The text lacks {cite(tree.words[node].form for node in missing)}."))
        if not features["same-polarity"]:
            notes.append(("polarity", pb.CONTRADICTION, "The two differ in overall polarity."))
        reason = (
            f"After transformation, word overlap is {features['word-overlap']:.2f}, subtree overlap "
            f"{features['unlabelled-subtrees']:.2f} and predicate-argument overlap "
            f"{features['predicate-arguments']:.2f}."
        )
        return Description(self.classifiers[0], reason, features, notes)


def transformation(case: Case) -> tuple[dict[int, str], list[tuple[str, pb.Label, str]]]:
    """Return the words that replace the text's, by token, and a finding for each kind of change (section 3.2)."""
    text, hypothesis = case.text, case.hypothesis
    replaced: dict[int, str] = {}
    changes: dict[str, list[str]] = {}
    for mapping in case.analysis.fitness.mappings:
        is_negated_antonym = mapping.match == fitness_pb2.MATCH_OPPOSITE and mapping.local_fitness > 0
        if not is_negated_antonym and mapping.match not in (fitness_pb2.MATCH_IMPLIES, fitness_pb2.MATCH_SPELLING):
            continue
        # "Did not accept" becomes "refused".
        replaced[mapping.target] = hypothesis.words[mapping.token].key
        if is_negated_antonym:
            replaced |= {child: "" for child in text.children[mapping.target] if text.words[child].cue == CUE_NEGATION}
        kind = "directed" if mapping.fact.relation in _ONE_WAY else "undirected"
        changes.setdefault(kind, []).append(f"{mapping.text.text} → {mapping.hypothesis.text}")
    return replaced, [
        (f"{kind}-transformation", pb.ENTAILMENT, f"Replaced {cite(replacements)}.")
        for kind, replacements in changes.items()
    ]


def string_features(text: _Side, hypothesis: _Side) -> dict[str, float]:
    """Return the overlaps and edit distances between the words and characters of the two sides."""
    stated, claimed = Counter(text.words), Counter(hypothesis.words)
    matcher = SequenceMatcher(None, text.words[:MAX_WORDS], hypothesis.words[:MAX_WORDS], autojunk=False)
    common = [block.size for block in matcher.get_matching_blocks()]
    length, norms = max(len(hypothesis.words), 1), math.hypot(*stated.values()) * math.hypot(*claimed.values())
    return {
        **{f"{size}-gram-overlap": _overlap(text.grams(size), hypothesis.grams(size)) for size in (1, 2, 3)},
        "word-overlap": _overlap(set(stated), set(claimed)),
        "content-word-overlap": _overlap(text.content, hypothesis.content),
        "matching-coefficient": math.log1p(len(text.content & hypothesis.content)),
        "unmatched-words": math.log1p(len(hypothesis.content - text.content)),
        "longest-common-string": max(common) / max(min(len(text.words), length), 1),
        "common-string-overlap": sum(common) / length,
        "cosine": sum(stated[word] * count for word, count in claimed.items()) / (norms or 1),
        "levenshtein-words": Levenshtein.normalized_distance(text.words, hypothesis.words),
        "levenshtein-characters": Levenshtein.normalized_distance(text.characters, hypothesis.characters),
        "length-ratio": math.log(length / max(len(text.words), 1)),
    }


def structure_features(text: _Side, hypothesis: _Side) -> dict[str, float]:
    """Return the overlaps between the dependency edges and the role edges of the two sides."""
    stated, claimed = ({(head, dependent) for head, _, dependent in side.subtrees} for side in (text, hypothesis))
    heads, dependents = {head for head, _ in stated}, {dependent for _, dependent in stated}
    return {
        "unlabelled-subtrees": _overlap(stated, claimed),
        "labelled-subtrees": _overlap(text.subtrees, hypothesis.subtrees),
        "partial-subtrees": share(
            (1 if pair in stated else 0.5 * (pair[0] in heads or pair[1] in dependents) for pair in claimed), 0
        ),
        "predicate-arguments": _overlap(text.arguments, hypothesis.arguments),
    }


def _overlap(stated: AbstractSet[object], claimed: AbstractSet[object]) -> float:
    return len(stated & claimed) / len(claimed) if claimed else 0
