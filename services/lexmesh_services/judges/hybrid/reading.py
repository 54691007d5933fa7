"""One claim while it is being judged: what the model was shown, what it said, and what overrules it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.calibration import MAX_SHORT_CLAIM_WORDS, shifted, support_shift
from lexmesh_services.judges.hybrid.passages import Outline, Search
from lexmesh_services.judges.hybrid.proofs import Proof
from lexmesh_services.judges.nli import NliScores
from lexmesh_services.judges.rules.findings import find_objections
from lexmesh_services.judges.rules.objection import Objections
from lexmesh_services.nlp.claims import Claim
from lexmesh_services.nlp.tree import Tree

AS_IT_IS = "{statement}"
# What one place of an unrelated text may have of a short claim, and of a longer one.
MAX_CHANCE_SHARE, MAX_CHANCE_WORDS = 0.6, 2


@dataclass
class Reading:
    """What is known about one claim so far."""

    claim: Claim
    case: Case
    outline: Outline
    search: Search
    without: Sequence[str]
    context: Sequence["Reading"] = ()  # Of the earlier claims that its pronouns lean on.
    topic: str = ""  # What they are about. It stands in for one that the text does not bear out.
    quoted: range | None = None  # Where the text has it word for word.
    is_settled: bool = False  # True if it is part of a longer quotation. The model is then not asked.
    passage: list[int] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    scores: NliScores | None = None
    shift: float = 0.0  # What calibration has added to the log-odds of entailment.
    probabilities: dict[Label, float] = field(default_factory=dict)  # The model's, calibrated.
    proof: Proof | None = None  # Set if it overrules the model.
    is_unrelated: bool = False  # True if the model's label does not come from the text.

    @cached_property
    def objections(self) -> Objections:
        return find_objections(self.case, self.without)

    @property
    def is_short(self) -> bool:
        return len(self.case.mapped) <= MAX_SHORT_CLAIM_WORDS

    @property
    def is_scattered(self) -> bool:
        """True if a long text has the claim's words only here and there, as any long text would."""
        by_chance = MAX_CHANCE_SHARE * len(self.case.mapped) if self.is_short else MAX_CHANCE_WORDS
        return not self.outline.is_short and self.search.most_in_one_place(self.passage) <= by_chance

    def take(self, scores: NliScores, probabilities: Mapping[Label, float]) -> None:
        """Record the model's `scores`, and calibrate the `probabilities` that they give."""
        self.shift = support_shift(
            self.case, probabilities[CONTRADICTION], is_short=self.is_short, is_scattered=self.is_scattered
        )
        self.scores, self.probabilities = scores, shifted(probabilities, self.shift)

    @property
    def model_label(self) -> Label:
        return max(self.probabilities, key=self.probabilities.__getitem__, default=ENTAILMENT)

    @property
    def label(self) -> Label:
        if self.proof:
            return self.proof.label
        return ENTAILMENT if self.is_verbatim else UNKNOWN if self.is_unrelated else self.model_label

    @property
    def is_verbatim(self) -> bool:
        """True if the text has it word for word, and nothing around it takes it back."""
        is_taken_back = self.model_label == CONTRADICTION and not self.is_unrelated
        return self.quoted is not None and not self.proof and not is_taken_back

    def hypothesis(self, replacements: Mapping[range, str] | None = None, frame: str = AS_IT_IS) -> str:
        """Return what the model is asked: the claim within `frame`, after whatever its pronouns need."""
        tree = self.case.hypothesis
        statement = _framed(frame, tree, min(self.claim.scope, default=0), self.claim.statement(tree, replacements))
        before = [reading.claim.statement(tree) for reading in self.context]
        return " ".join([*([f"{self.topic}:"] if self.topic else []), *before, statement])

    def refutation(self, frame: str) -> str:
        """Return, within `frame`, the sentence of the passage that is likeliest to rule the claim out."""
        text = self.case.text
        tokens = text.sentences[(self.search.evidence(self.passage, refutes=True) or self.passage)[0]]
        return _framed(frame, text, tokens.start, text.wording(tokens))


def _framed(frame: str, tree: Tree, first_token: int, statement: str) -> str:
    """Put `statement` into `frame`, in lower case if words come before it and it starts with no name."""
    if frame[0].isalpha() and tree.words and not tree.is_name(first_token) and not statement.startswith("I "):
        statement = statement[:1].lower() + statement[1:]
    return frame.replace(AS_IT_IS, statement)
