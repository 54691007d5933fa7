"""Fitting a judge to labelled pairs."""

from collections.abc import Iterable
from pathlib import Path

from lexmesh.evaluation.labels import LabelledPairs
from lexmesh.pairs import message_of
from lexmesh.settings import Settings
from lexmesh_core.contracts import Caller
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import entailment_pb2
from lexmesh_services.judges import DEFAULT_JUDGE, judge_class
from lexmesh_services.judges.base import Example
from lexmesh_services.judges.models import check_replaceable, save_model, user_model_path


def train(mesh: Caller, settings: Settings, files: Iterable[LabelledPairs], output: Path | None) -> Path:
    """Fit the judge of `settings`, and return the path of its model. Without `output`, the model takes effect."""
    if output:
        check_replaceable(output)
    examples = []
    for pairs, gold, _ in files:
        for pair, labels in zip(pairs, gold, strict=True):
            if pair.lang and pair.lang != settings.lang:
                raise InputError(f"Pair {pair.id} is in {pair.lang!r}. Train one language at a time, with --lang.")
            examples.append(Example(message_of(pair), frozenset(getattr(entailment_pb2, label) for label in labels)))
    judge = judge_class(settings.judge or DEFAULT_JUDGE)(mesh)
    path = output or user_model_path(judge.name, settings.lang)
    save_model(path, judge.name, judge.train(examples, settings.options()))
    return path
