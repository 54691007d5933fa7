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
    """For a rule that only the corpus speaks for."""

    least_score: float = 0.3
    least_pairs: int = 3

    def __post_init__(self) -> None:
        if not 0 < self.least_score <= 1 or self.least_pairs < 1:
            raise InputError("Give a --least-score above 0 and at most 1, and a --least-pairs of 1 or more.")


class Rule(NamedTuple):
    score: float
    one: Pattern
    other: Pattern
    swapped: bool


def find_rules(counts: Counts, synonyms: Sequence[Store], thresholds: Thresholds) -> list[Rule]:
    """The rules, best first."""
    rules = {*_attested(counts, thresholds), *_agreed(counts, synonyms)}
    return sorted(rules, key=lambda rule: (-rule.score, rule))


def _attested(counts: Counts, thresholds: Thresholds) -> Iterator[Rule]:
    for one, other, swapped in track(counts.sharing_pairs(thresholds.least_pairs), "Scoring", unit="rules"):
        if _differ(one, other):
            score = counts.similarity(one, other, swapped=swapped).score
            if score >= thresholds.least_score:
                yield Rule(score, min(one, other), max(one, other), swapped)


def _differ(one: Pattern, other: Pattern) -> bool:
    """ "X flies to Y" and "X flies from Y" share their fillers and nothing else."""
    return one.predicate != other.predicate or (bool(one.via and other.via) and one.via != other.via)


def _agreed(counts: Counts, synonyms: Sequence[Store]) -> Iterator[Rule]:
    """The wordnet says that two words can mean the same, and the corpus says on which of their paths."""
    for head in track(counts.heads(MIN_SHARED_FILLERS), "Comparing with synonyms", unit="words"):
        links = defaultdict(set)
        for link in (link for store in synonyms for link in store.find("synonyms", [head])):
            if link.score >= MIN_LINK_SCORE and link.relation in (Relation.SYNONYM, Relation.DERIVATION):
                links[fold(link.value)].add((link.relation, link.pos))
        own = counts.paths_of(head, MIN_SHARED_FILLERS)
        for word, relations in links.items():
            theirs = counts.paths_of(word, MIN_SHARED_FILLERS)
            rules = []
            for one, other in itertools.product(own, theirs):
                for swapped in _orders(one, other, relations, min(own[one], theirs[other])):
                    score, shared = counts.similarity(one, other, swapped=swapped)
                    if score >= MIN_AGREED_SCORE and shared >= MIN_SHARED_FILLERS:
                        rules.append(Rule(score, min(one, other), max(one, other), swapped))
            yield from _best_for_both(rules)


def _orders(one: Pattern, other: Pattern, relations: set[tuple[str, str]], share: float) -> tuple[bool, ...]:
    """The values of `swapped` with which two paths around linked words might say the same."""
    if one.is_verbal and other.is_verbal:
        are_synonyms = not relations.isdisjoint({(Relation.SYNONYM, "VERB"), (Relation.SYNONYM, "")})
        fits = one.left == other.left and (one.right == other.right or share >= MIN_SHARE)
        return (False,) if are_synonyms and fits else ()
    if one.is_verbal or other.is_verbal:  # "X depends on Y", "X is dependent on Y"
        is_derived = any(relation == Relation.DERIVATION for relation, _ in relations)
        return (False, True) if is_derived and share >= MIN_SHARE else ()
    return ()


def _best_for_both(rules: list[Rule]) -> Iterator[Rule]:
    """Each path keeps one counterpart, so "X leads to Y" is "X results in Y" and not also "X results from Y"."""
    taken: set[Pattern] = set()
    for rule in sorted(rules, reverse=True):
        if taken.isdisjoint((rule.one, rule.other)) and _differ(rule.one, rule.other):
            yield rule
        taken.update((rule.one, rule.other))
