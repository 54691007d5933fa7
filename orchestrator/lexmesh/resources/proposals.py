"""Proposing directed rules. A small corpus proves none, so this only orders the guesses for a model to verify."""

import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lexmesh.resources.related import Ground, inert_nouns, related_words, vague_verbs
from lexmesh_core.errors import InputError
from lexmesh_core.progress import track
from lexmesh_dbs.dirt.counts import Counts, Similarity, X, Y
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.patterns import Pattern
from lexmesh_services.nlp.tree import IS, OBJECT, SUBJECT

MIN_SENTENCES = 2  # That have a path, for it to be either side of a rule.
MIN_SHARED_FILLERS = 2  # In each slot, for a rule that only the corpus proposes.
COMMON = 12  # Sentences. A path that has so many counts even as a small share of its word's paths.
MIN_COMMON_SHARE, USUAL_SHARE, CHARACTERISTIC_SHARE, GOVERNED_SHARE = 0.04, 0.1, 0.25, 0.4
FREQUENT = 100  # Sentences. A path that has more is no more worth a rule.
FOLLOW_UP_DIVISOR = 4  # The second round tries a quarter as many rules as the first.
SHORTLIST_FACTOR = 2  # How many proposals have their similarity measured, for each that is returned.

# What each ground adds to the log odds that a proposal is verified, after a regression on a sample of 3,000.
_WEIGHTS = {
    Ground.SAME_WORD: 2.7,
    Ground.DERIVATION: 2.3,
    Ground.SYNONYM: 1.3,
    Ground.ENTAILS: 1.2,
    Ground.SIMILAR: 1.0,
    Ground.GLOSS: 0.9,
    Ground.GLOSSED: 0.6,
    Ground.SAME_PAIRS: 0.4,
    Ground.ANTONYM: 0.4,
    Ground.HYPERNYM: 0.3,
    Ground.CLASS: 0.3,
}
SIMILARITY_WEIGHT = 0.27


@dataclass(frozen=True)
class Thresholds:
    """How widely rules are proposed, and how sure the model must be of them."""

    least_score: float = 0.04
    least_pairs: int = 1
    max_proposals: int = 26_000
    least_probability: float | None = None  # None leaves it to the model.

    def __post_init__(self) -> None:
        if not (0 < self.least_score <= 1 and (self.least_probability is None or 0 < self.least_probability <= 1)):
            raise InputError("Give a --least-score and a --least-probability above 0 and at most 1.")
        if self.least_pairs < 1 or self.max_proposals < 1:
            raise InputError("Give a --least-pairs and a --max-proposals of 1 or more.")


class Rule(NamedTuple):
    """A path and one that it may entail. If `swapped`, the X of each is the Y of the other."""

    premise: Pattern
    conclusion: Pattern
    swapped: bool

    @property
    def keeps_roles(self) -> bool:
        """True if only the verb changes."""
        premise, conclusion = self.premise, self.conclusion
        return premise.is_verbal and not self.swapped and premise._replace(predicate=conclusion.predicate) == conclusion

    @property
    def keeps_preposition(self) -> bool:
        """True between two verbs that have Y in one role, such as "X is killed in Y" and "X dies in Y"."""
        premise, conclusion = self.premise, self.conclusion
        return premise.is_verbal and conclusion.is_verbal and not self.swapped and premise.right == conclusion.right


class _Use(NamedTuple):
    """How common a path is."""

    sentences: int
    share: float  # Among the paths around its head, as the same part of speech.
    is_characteristic: bool  # True for "consist of" and "come from", and false for the "in" that any verb may have.


Uses = dict[str, dict[Pattern, _Use]]  # By head.


class Proposer:
    """Proposes rules between the usual paths of a corpus."""

    def __init__(self, counts: Counts, pack: Pack, thresholds: Thresholds) -> None:
        self._counts, self._pack, self._thresholds = counts, pack, thresholds
        self._uses = _uses(counts)
        self._inert = inert_nouns(pack, self._uses.keys())
        self._vague = vague_verbs(pack, self._uses.keys())

    def propose(self) -> list[Rule]:
        """Return the rules that are most worth verifying, the best first."""
        limit = self._thresholds.max_proposals
        guesses = (
            (_promise(rule, grounds, self._use(rule.premise), self._use(rule.conclusion)), rule)
            for rule, grounds in self._guesses()
            if _fits_grounds(rule, grounds) and self._has_plausible_roles(rule)
        )
        shortlist = sorted(heapq.nlargest(SHORTLIST_FACTOR * limit, guesses), key=lambda item: item[1])
        ranked = (
            (promise + SIMILARITY_WEIGHT * math.log1p(100 * self._similarity(rule).score), rule)
            for promise, rule in track(shortlist, "Ranking", unit="rules", total=len(shortlist))
            if self._has_like_subjects(rule)
        )
        return [rule for _, rule in heapq.nlargest(limit, ranked)]

    def follow_up(self, verified: Collection[Rule], tried: Collection[Rule]) -> list[Rule]:
        """Return the rules not yet `tried` that the `verified` ones suggest, those with the most support first.

        A rule suggests its converse, the same two verbs in their other roles, and its chains with other rules.
        """
        by_premise = defaultdict(list)
        for rule in verified:
            by_premise[rule.premise].append(rule)
        support: Counter[Rule] = Counter()
        for premise, conclusion, swapped in verified:
            support[Rule(conclusion, premise, swapped)] += 2
            for onward in by_premise.get(conclusion, ()):
                support[Rule(premise, onward.conclusion, swapped != onward.swapped)] += 1
            for path in self._uses[premise.head] if Rule(premise, conclusion, swapped).keeps_roles else ():
                if (
                    path.is_verbal
                    and (other := path._replace(predicate=conclusion.head)) in self._uses[conclusion.head]
                ):
                    support[Rule(path, other, False)] += 3
        fresh = (
            (count + rule.keeps_roles / 2, min(self._use(path).sentences for path in rule[:2]), rule)
            for rule, count in support.items()
            if rule not in tried and self._has_plausible_roles(rule) and self._has_like_subjects(rule)
        )
        return [rule for *_, rule in heapq.nlargest(self._thresholds.max_proposals // FOLLOW_UP_DIVISOR, fresh)]

    def _use(self, path: Pattern) -> _Use:
        return self._uses[path.head][path]

    def _similarity(self, rule: Rule) -> Similarity:
        return self._counts.similarity(rule.premise, rule.conclusion, swapped=rule.swapped)

    def _guesses(self) -> Iterator[tuple[Rule, set[Ground]]]:
        """Yield each rule between paths around related words, or between paths that the corpus finds similar."""
        uses, similar = self._uses, set(self._similar_paths())
        # A wordnet lists "arrive at" and "due to" apart from "arrive" and "due".
        phrases = {
            f"{p.head} {p.right}": p.head for paths in uses.values() for p in paths if paths[p].is_characteristic
        }
        related_by_head = related_words(self._pack, phrases | {head: head for head in uses})
        for head, related in track(related_by_head.items(), "Proposing", unit="words", total=len(uses)):
            for other, grounds in (*related.items(), (head, {Ground.SAME_WORD})):
                for rule in itertools.starmap(Rule, itertools.product(uses[head], uses[other], (False, True))):
                    yield rule, grounds | {Ground.SAME_PAIRS} if rule in similar else grounds
                    similar.discard(rule)
        yield from ((rule, {Ground.SAME_PAIRS}) for rule in similar)

    def _similar_paths(self) -> Iterator[Rule]:
        sharing = itertools.starmap(Rule, self._counts.sharing_pairs(self._thresholds.least_pairs))
        for rule in track(sharing, "Comparing", unit="paths"):
            if all(path in self._uses.get(path.head, ()) for path in rule[:2]):
                score, shared_fillers = self._similarity(rule)
                if score >= self._thresholds.least_score and shared_fillers >= MIN_SHARED_FILLERS:
                    yield from (rule, Rule(rule.conclusion, rule.premise, rule.swapped))

    def _has_plausible_roles(self, rule: Rule) -> bool:
        """Tell whether the roles of a rule can be right.

        Models judge words well and roles badly: they take "X fails Y" to entail "Y fails on X". So roles may change
        only between paths that are characteristic of their words, and never around one predicate.
        """
        first, second, _ = rule
        is_same_part = (first.left == IS) == (second.left == IS)
        if is_same_part and (first.predicate, first.via) == (second.predicate, second.via):
            return False
        if rule.keeps_preposition:  # No role says which sense of "hold" is meant, and a model accepts any that fits.
            return self._vague.isdisjoint((first.head, second.head))
        if rule.swapped and first.is_verbal and second.is_verbal and {first.left, second.left} == {SUBJECT, OBJECT}:
            return False  # A model reads the preposition of any passive as "by": "Y is put in X" for "X places Y".
        uses = self._use(first), self._use(second)
        if len({first.right, second.right, OBJECT}) == 3 and not rule.swapped:  # One preposition for another.
            return all(use.share >= GOVERNED_SHARE and use.sentences > MIN_SENTENCES for use in uses)
        return all(use.is_characteristic for use in uses)

    def _has_like_subjects(self, rule: Rule) -> bool:
        """Tell whether what a noun or an adjective is said of can fill the slot of the verb that it is paired with.

        Whoever teaches is a teacher, but whoever preserves is no preservation, and a model takes both for true.
        """
        if (rule.premise.left == IS) == (rule.conclusion.left == IS):
            return True
        nominal, verbal = rule[:2] if rule.premise.left == IS else rule[1::-1]
        if nominal.head in self._inert:
            return False
        slots = (nominal, X), (verbal, Y if rule.swapped else X)
        first, second = (self._counts.mutual_information(*slot) for slot in slots)
        has_names = (any(example[slot].istitle() for example in self._counts.examples(path)) for path, slot in slots)
        return not first.keys().isdisjoint(second) or all(has_names)


def _uses(counts: Counts) -> Uses:
    """Return the usual paths of each head."""
    paths_by_head = {head: counts.paths_of(head, MIN_SENTENCES) for head in counts.heads(MIN_SENTENCES)}
    by_roles: Counter[tuple[str, str]] = Counter()
    by_word: Counter[tuple[str, bool, bool]] = Counter()
    for paths in paths_by_head.values():
        for path, count in paths.items():
            by_roles[path.left, path.right] += count
            by_word[path.head, path.is_verbal, path.left == IS] += count
    total = by_roles.total()
    uses: Uses = {head: {} for head in paths_by_head}
    for head, paths in paths_by_head.items():
        for path, count in paths.items():
            share = count / by_word[head, path.is_verbal, path.left == IS]
            is_common = count >= COMMON
            is_above_chance = share >= max(MIN_COMMON_SHARE, by_roles[path.left, path.right] / total)
            if (share >= USUAL_SHARE or is_common) and _has_usual_voice(path, paths):
                uses[head][path] = _Use(count, share, share >= CHARACTERISTIC_SHARE or (is_common and is_above_chance))
    return uses


def _has_usual_voice(path: Pattern, paths: dict[Pattern, int]) -> bool:
    """Tell "X is used for Y" from "X uses for Y", which is how a parser sometimes reads "a tool used for cutting"."""
    other_voice = path._replace(left=OBJECT if path.left == SUBJECT else SUBJECT)
    return not path.is_verbal or paths[path] >= paths.get(other_voice, 0)


def _fits_grounds(rule: Rule, grounds: set[Ground]) -> bool:
    """Tell whether opposites swap their arguments, and whether derived words differ in their part of speech."""
    are_verbs = rule.premise.is_verbal and rule.conclusion.is_verbal
    return (rule.swapped or Ground.ANTONYM not in grounds) and not (are_verbs and grounds == {Ground.DERIVATION})


def _promise(rule: Rule, grounds: set[Ground], premise: _Use, conclusion: _Use) -> float:
    """Score how likely a rule is to be verified, and how often it would then be needed."""
    roles = 0.9 if rule.keeps_preposition else -0.7 * rule.swapped
    # No link between two words stands in for a rule that changes the roles of two common paths.
    if not rule.keeps_roles and min(premise.sentences, conclusion.sentences) >= COMMON / 2:
        roles += 0.7 * (min(premise.share, conclusion.share) >= CHARACTERISTIC_SHARE)
    fit = 0.2 * math.log(min(premise.share, 0.5))
    need = 0.15 * math.log(min(premise.sentences, FREQUENT)) + 0.2 * math.log(min(conclusion.sentences, FREQUENT))
    # A wordnet's link between two verbs already does the work of a rule that keeps their roles.
    is_known = rule.keeps_roles and not grounds.isdisjoint({Ground.SYNONYM, Ground.HYPERNYM, Ground.ENTAILS})
    return math.fsum(map(_WEIGHTS.__getitem__, grounds)) + roles + fit + need - 0.3 * is_known
