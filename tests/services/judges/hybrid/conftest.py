"""The default model, and one that says what a test tells it to."""

import math
from contextlib import nullcontext

import pytest

from lexmesh import Client
from lexmesh_services.basic.neural import service
from lexmesh_services.basic.neural.engine import Identity, Scores

LABELS = ("ENTAILMENT", "CONTRADICTION", "UNKNOWN")


class ScriptedModel:
    """By default it finds entailment only where the premise has the hypothesis letter for letter."""

    identity = Identity("scripted", "scripted", "scripted", 0)

    def __init__(self):
        self.reset()

    def reset(self):
        self.script, self.calls = lambda premise, hypothesis: None, []

    def says(self, label, about):
        """Give `label` to the hypothesis `about`, whatever the premise."""
        self.script = lambda premise, hypothesis: label if hypothesis == about else None

    def score(self, pairs, check):
        self.calls += [pairs] if pairs else []
        return [self._scores(*pair) for pair in pairs]

    def anticipating(self, pairs):
        return nullcontext()

    def _scores(self, premise, hypothesis):
        is_quoted = hypothesis.rstrip(".").lower() in premise.lower()
        label = self.script(premise, hypothesis) or ("ENTAILMENT" if is_quoted else "UNKNOWN")
        return Scores(*(math.log(0.8 if each == label else 0.1) for each in LABELS))


@pytest.fixture(scope="module")
def _scripted():
    model = ScriptedModel()
    with pytest.MonkeyPatch.context() as patch, Client(model="scripted", cache=False) as client:
        patch.setattr(service, "load_model", lambda name, backend: model)
        yield model, client


@pytest.fixture
def model(_scripted):
    _scripted[0].reset()
    return _scripted[0]


@pytest.fixture
def judge(_scripted, model):
    """A client of the default judge, with `model`."""
    return _scripted[1]


@pytest.fixture(scope="module")
def large():
    """A client of the default judge, with the default model."""
    with Client() as client:
        yield client
