"""Pairs, and what their gold labels mean."""

from collections.abc import Sequence
from typing import NamedTuple

from lexmesh.results import Id, Label
from lexmesh_dbs.errors import InputError

Gold = frozenset[Label]  # The labels that count as right.

NOT_ENTAILED = frozenset({Label.CONTRADICTION, Label.UNKNOWN})

_NEUTRAL = ("unknown", "neutral")
_SPELLINGS = {
    **dict.fromkeys(("entailment", "yes", "true"), frozenset({Label.ENTAILMENT})),
    **dict.fromkeys(_NEUTRAL, frozenset({Label.UNKNOWN})),
    **dict.fromkeys(("not_entailment", "no entailment"), NOT_ENTAILED),
    "contradiction": frozenset({Label.CONTRADICTION}),
}
_NO = ("no", "false")


class Pair(NamedTuple):
    text: str
    hypothesis: str
    id: Id | None = None
    label: str | None = None  # The gold label, as its file spells it.
    lang: str | None = None  # Its language, where that is not the client's.


def gold_labels(pairs: Sequence[Pair]) -> list[Gold]:
    """The labels of one file. NO is a contradiction where UNKNOWN is used too, and "not entailed" elsewhere."""
    spelt = [str(pair.label).strip().lower() for pair in pairs]
    is_three_way = any(label in _NEUTRAL for label in spelt)
    meanings = _SPELLINGS | dict.fromkeys(_NO, _SPELLINGS["contradiction"] if is_three_way else NOT_ENTAILED)
    for pair, label in zip(pairs, spelt, strict=True):
        if label not in meanings:
            fault = "has no label" if pair.label is None else f"has the label {pair.label!r}"
            raise InputError(f"Pair {pair.id} {fault}. Use ENTAILMENT, CONTRADICTION, UNKNOWN or NOT_ENTAILMENT.")
    return [meanings[label] for label in spelt]
