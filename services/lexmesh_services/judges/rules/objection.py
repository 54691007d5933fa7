"""What a rule finds."""

from typing import NamedTuple

from lexmesh_protos.v1.entailment_pb2 import Label


class Objection(NamedTuple):
    """A reason to think that the text does not entail the hypothesis."""

    label: Label
    reason: str
    node: int
    # A sure objection rules out entailment. Any other is only weighed by the classifier.
    is_sure: bool = True


Objections = dict[str, list[Objection]]  # By the name of the rule.
