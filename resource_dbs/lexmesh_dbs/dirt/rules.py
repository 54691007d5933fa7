"""Choosing the similar paths that are safe to use as rules.

A rule that fits is taken as an implication, and similar paths are often no paraphrases: whoever
increases a thing also reduces it. So a rule needs strong figures or a wordnet's agreement.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_core.progress import track
from lexmesh_dbs.dirt.counts import Counts
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.patterns import Pattern
from lexmesh_dbs.store import Relation, Store

# For a rule that a wordnet agrees with.
MIN_LINK_SCORE = 0.7
MIN_AGREED_SCORE = 0.05  # Below it, about half are wrong.
MIN_SHARED_FILLERS = 2
MIN_SHARE = 0.2  # Of a verb's paths, for a role to be one that the verb governs: "consist of", "live in".


@dataclass(frozen=True)
class Thresholds:
    """The minimum evidence for a rule that only the corpus supports."""

    least_score: float = 0.3
    least_pairs: int = 3

    def __post_init__(self) -> None:
        if not 0 < self.least_score <= 1 or self.least_pairs < 1:
            raise InputError("Give a --least-score above 0 and at most 1, and a --least-pairs of 1 or more.")


class Rule(NamedTuple):
    """Two paths that say the same. If `swapped`, the X of each is the Y of the other."""

    score: float
    first: Pattern
    second: Pattern
    swapped: bool


def find_rules(counts: Counts, synonyms: Sequence[Store], thresholds: Thresholds) -> list[Rule]:
    """Return the rules that pass `thresholds` or that the `synonyms` stores confirm, best first."""
    rules = {*_corpus_rules(counts, thresholds), *_wordnet_rules(counts, synonyms)}
    return sorted(rules, key=lambda rule: (-rule.score, rule))


def _corpus_rules(counts: Counts, thresholds: Thresholds) -> Iterator[Rule]:
    for first, second, swapped in track(counts.sharing_pairs(thresholds.least_pairs), "Scoring", unit="rules"):
        if _differ(first, second):
            score = counts.similarity(first, second, swapped=swapped).score
            if score >= thresholds.least_score:
                yield Rule(score, min(first, second), max(first, second), swapped)


def _differ(first: Pattern, second: Pattern) -> bool:
    """Return True if the paths differ in a content word, and not only in their roles.

    "X flies to Y" and "X flies from Y" share their fillers and nothing else.
    """
    return first.predicate != second.predicate or (bool(first.via and second.via) and first.via != second.via)


def _wordnet_rules(counts: Counts, synonyms: Sequence[Store]) -> Iterator[Rule]:
    """Yield the rules between words that a wordnet links. The corpus says on which of their paths they agree."""
    for head in track(counts.heads(MIN_SHARED_FILLERS), "Comparing with synonyms", unit="words"):
        links = defaultdict(set)
        for link in (link for store in synonyms for link in store.find("synonyms", [head])):
            if link.score >= MIN_LINK_SCORE and link.relation in (Relation.SYNONYM, Relation.DERIVATION):
                links[fold(link.value)].add((link.relation, link.pos))
        head_paths = counts.paths_of(head, MIN_SHARED_FILLERS)
        for word, relations in links.items():
            word_paths = counts.paths_of(word, MIN_SHARED_FILLERS)
            rules = []
            for first, second in itertools.product(head_paths, word_paths):
                for swapped in _slot_orders(first, second, relations, min(head_paths[first], word_paths[second])):
                    score, shared = counts.similarity(first, second, swapped=swapped)
                    if score >= MIN_AGREED_SCORE and shared >= MIN_SHARED_FILLERS:
                        rules.append(Rule(score, min(first, second), max(first, second), swapped))
            yield from _mutual_best(rules)


def _slot_orders(first: Pattern, second: Pattern, relations: set[tuple[str, str]], share: float) -> tuple[bool, ...]:
    """Return the values of `swapped` with which two paths around linked words might say the same."""
    if first.is_verbal and second.is_verbal:
        are_synonyms = not relations.isdisjoint({(Relation.SYNONYM, "VERB"), (Relation.SYNONYM, "")})
        fits = first.left == second.left and (first.right == second.right or share >= MIN_SHARE)
        return (False,) if are_synonyms and fits else ()
    if first.is_verbal or second.is_verbal:  # "X depends on Y", "X is dependent on Y"
        is_derived = any(relation == Relation.DERIVATION for relation, _ in relations)
        return (False, True) if is_derived and share >= MIN_SHARE else ()
    return ()


def _mutual_best(rules: list[Rule]) -> Iterator[Rule]:
    """Yield the rules that are the best for both of their paths.

    Each path keeps one counterpart, so "X leads to Y" is "X results in Y" and not also "X results from Y".
    """
    taken: set[Pattern] = set()
    for rule in sorted(rules, reverse=True):
        if taken.isdisjoint((rule.first, rule.second)) and _differ(rule.first, rule.second):
            yield rule
        taken.update((rule.first, rule.second))
