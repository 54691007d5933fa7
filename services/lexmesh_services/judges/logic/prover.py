"""Proving a claim from one clause of the text by natural logic (MacCartney and Manning 2009).

Each edit makes a phrase wider or narrower, and is safe if the context of that phrase runs the same way. The claim
follows if every edit is safe.
"""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lexmesh_protos.v1.entailment_pb2 import ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.fitness_pb2 import MATCH_SIMILAR
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.logic.diff import find_edits
from lexmesh_services.judges.logic.edit import Change, Edit, Kind
from lexmesh_services.judges.logic.tokens import content_words, keys
from lexmesh_services.judges.terms import false_heads
from lexmesh_services.nlp.clauses import core, enclosing_clause, stands_alone
from lexmesh_services.nlp.scope.effects import DOWNWARD, UPWARD

LOGIC = "natural-logic"  # The name of its findings.
MAX_SENTENCES = 3  # Of the text, to try.
MAX_TOKENS = 120  # Parses of longer sentences cannot be trusted.
MAX_EDITS = 6
NEAR = 3  # In sentences.

_SAFE_CHANGES = {UPWARD: Change.WIDER, DOWNWARD: Change.NARROWER}


@dataclass(frozen=True)
class Derivation:
    """The edits that lead from a clause of the text to the claim."""

    case: Case
    clause: Sequence[int]
    edits: Sequence[Edit]

    @cached_property
    def label(self) -> Label | None:
        """ENTAILMENT if every edit is safe, UNKNOWN if none is and nothing else could help, and otherwise None."""
        steps = [edit for edit in self.edits if edit.change != Change.SAME]
        if not all(edit.is_sure and edit.change for edit in steps):
            return None
        if all(map(is_safe, steps)):
            narrowing = [edit for edit in steps if edit.change == Change.NARROWER]
            return None if self._may_be_said_elsewhere(narrowing) else ENTAILMENT
        return None if any(map(is_safe, steps)) or self._may_be_said_elsewhere(steps) else UNKNOWN

    @property
    def is_plain(self) -> bool:
        """True if no edit stands under a word that reverses or blocks inferences."""
        return all(edit.context.is_plain for edit in self.edits)

    @property
    def facts(self) -> list[Fact]:
        return [edit.fact for edit in self.edits if edit.fact]

    def _may_be_said_elsewhere(self, edits: Sequence[Edit]) -> bool:
        """Tell whether the rest of the text speaks of what the `edits` change, and so may add to it or take from it.

        "He has no beagle, and no other dog". "All seats cost $20. Premium seats cost more".
        """
        text, hypothesis = self.case.text, self.case.hypothesis
        added = [token for edit in edits for token in edit.claimed if not hypothesis.words[token].stop]
        heads = {(hypothesis if edit.kind == Kind.INSERTION else text).words[edit.head].key for edit in edits}
        wanted = {hypothesis.words[token].key for token in added}
        inside = set(self.clause)
        replaced = {token for edit in edits for token in edit.stated}
        kept = inside.difference(token for edit in self.edits for token in edit.stated)
        sentence = text.sentence_of(self.clause[0])
        mappings = (self.case.at[token] for token in added if token in self.case.supported)
        return any(mapped.match != MATCH_SIMILAR and mapped.target not in inside for mapped in mappings) or any(
            (text.words[node].key in wanted and node not in replaced)
            or (text.words[node].key in heads and node not in inside and abs(text.sentence_of(node) - sentence) <= NEAR)
            for node in text.nodes
            if node not in kept
        )


def is_safe(edit: Edit) -> bool:
    """Tell whether what the text says still holds after `edit`."""
    return edit.change in (Change.SAME, _SAFE_CHANGES.get(edit.context.direction, Change.SAME))


def derive(case: Case) -> Derivation | None:
    """Return the best derivation of the hypothesis: a proof, or else a failed one."""
    if any(false_heads(case)):  # Every modifier is taken to narrow its noun, and a sea lion is no lion.
        return None
    found = _derivations(case)
    return min(found, key=lambda derivation: [ENTAILMENT, UNKNOWN, None].index(derivation.label), default=None)


def _derivations(case: Case) -> Iterator[Derivation]:
    text, hypothesis, claim = case.text, case.hypothesis, range(len(case.hypothesis.words))
    if not claim or len(claim) > MAX_TOKENS or hypothesis.sentence_of(claim[0]) != hypothesis.sentence_of(claim[-1]):
        return
    wanted = keys(hypothesis, content_words(hypothesis, claim))
    for number, _ in case.sentences.most_common(MAX_SENTENCES):
        sentence = text.sentences[number]
        if len(sentence) > MAX_TOKENS or any(text.words[token].form in ("?", "？") for token in sentence[-3:]):
            continue
        words = content_words(text, sentence)
        blocks = difflib.SequenceMatcher(None, keys(text, words), wanted, autojunk=False).get_matching_blocks()
        shared = [token for start, _, size in blocks for token in words[start : start + size]]
        if not shared or not stands_alone(text, head := enclosing_clause(text, shared)):
            continue
        clause = core(text, head, shared)
        edits = find_edits(case.analysis, clause, claim)
        if edits is not None and len(edits) <= MAX_EDITS:
            yield Derivation(case, clause, edits)
