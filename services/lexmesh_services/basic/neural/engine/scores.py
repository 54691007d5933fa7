"""A model's scores for a pair, and the mapping from its classes to lexmesh's labels."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from lexmesh_core.errors import InputError

IMPOSSIBLE = -1e4  # A log-probability whose exponential is zero, yet safe in arithmetic and in JSON.

SPELLINGS = {
    "entailment": {"entailment", "entail", "entails", "entailed", "supports", "supported"},
    "contradiction": {"contradiction", "contradict", "contradicts", "contradictory", "refutes", "contradicted"},
    "unknown": {"neutral", "unknown", "notentailment", "nonentailment", "notentailed", "notenoughinfo", "unsupported"},
}

_DESCRIBE = "If it is a checker, give its labels and its input in a description, as docs/models.md shows."


class Scores(NamedTuple):
    """The log-probability of each label, and the pooled hidden states if the model gives them."""

    entailment: float
    contradiction: float
    unknown: float
    states: bytes = b""


@dataclass(frozen=True)
class Labels:
    """Where each label stands among a model's outputs. A model of two classes has no contradiction."""

    entailment: int
    unknown: int
    contradiction: int | None = None

    @classmethod
    def read(cls, id2label: Mapping[str, str] | Mapping[int, str], remedy: str = _DESCRIBE) -> Self:
        """Recognise the classes of a config.json or a description, in any order and case."""
        indices = {
            label: int(index)
            for index, name in id2label.items()
            for label, spellings in SPELLINGS.items()
            if re.sub(r"[\W_]", "", str(name).lower()) in spellings
        }
        if sorted(indices.values()) != list(range(len(id2label))) or {"entailment", "unknown"} - set(indices):
            label_names = ", ".join(map(str, list(id2label.values())[:5])) or "not named"
            raise InputError(
                f"its labels ({label_names}) are not those of an NLI model: entailment, neutral and contradiction, or "
                f"supported and unsupported. {remedy}"
            )
        return cls(**indices)

    def __len__(self) -> int:
        return 2 if self.contradiction is None else 3

    def scores(self, logits: Sequence[float], states: bytes) -> Scores:
        """Normalise a model's outputs and put them in our order."""
        top = max(logits)
        total = top + math.log(math.fsum(math.exp(logit - top) for logit in logits))
        return Scores(
            entailment=logits[self.entailment] - total,
            contradiction=IMPOSSIBLE if self.contradiction is None else logits[self.contradiction] - total,
            unknown=logits[self.unknown] - total,
            states=states,
        )
