"""Fitting heads and temperatures."""

import json

import numpy as np
import pytest

from lexmesh import Pair
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN
from lexmesh_services.basic.neural.engine import PRESETS
from lexmesh_services.basic.neural.engine.store import CONVERSION
from lexmesh_services.judges.base import LABELS
from lexmesh_services.judges.hybrid.head import Head, shipped_heads
from lexmesh_services.judges.hybrid.opinions import Opinion
from lexmesh_services.judges.hybrid.training import Sample, fit_head
from lexmesh_services.judges.nli import NliScores


def samples(seed, count):
    """Samples whose states give their labels away, and whose scores say nothing."""
    chance = np.random.default_rng(seed)
    for label in chance.choice(LABELS, count).tolist():
        states = 50 + chance.normal(size=(3, 40)) + 2 * (np.array(LABELS) == label)[:, None]
        yield Sample(NliScores(dict.fromkeys(LABELS, -1.1), 0, 0, states.astype("<f2").tobytes()), frozenset({label}))


def test_a_head_learns_all_three_labels_from_the_states_and_survives_saving(tmp_path):
    two_way = [
        s._replace(labels=frozenset({CONTRADICTION, UNKNOWN})) for s in samples(1, 60) if ENTAILMENT not in s.labels
    ]
    fit_head("model-1", [list(samples(0, 300)), two_way]).save(tmp_path / "head.safetensors")
    head = Head.load(tmp_path / "head.safetensors")
    assert head.fingerprint == "model-1"
    for scores, labels in samples(2, 50):
        opinion = Opinion.of(scores, head, temperature=1)
        assert ({opinion.label}, sum(opinion.probabilities.values())) == (labels, pytest.approx(1))


def test_the_shipped_heads_are_those_of_today_s_conversions():
    fingerprints = {f"{PRESETS[name].revision[:12]}-int8-v{CONVERSION}" for name in PRESETS if name != "base"}
    assert set(shipped_heads()) == fingerprints


def test_a_temperature_of_release_0_2_still_calibrates_its_model(judge, home):
    pair = ("The cat sleeps.", "The cat sleeps.")
    (home / "judges").mkdir(parents=True)
    stored = {"format": 1, "judge": "hybrid", "model": {"temperatures": {"scripted": 3.0}}}
    (home / "judges" / "hybrid-en.json").write_text(json.dumps(stored))
    assert judge.entail(*pair).confidence == pytest.approx(0.5, abs=0.001)


def test_training_calibrates_a_model_with_no_head_and_changes_no_label(judge, home):
    texts = [f"The cat has {number} lives." for number in range(40)]
    # The model is 80% sure, and right two times in three.
    pairs = [Pair(text, text, label="NO" if n % 3 == 0 else "YES") for n, text in enumerate(texts)]
    pairs += [Pair(text, "The dog barks.", label="YES" if n % 3 == 0 else "NO") for n, text in enumerate(texts)]
    assert judge.train(pairs) == home / "judges" / "hybrid-en.json"
    verdict = judge.entail(texts[1], texts[1])
    assert (verdict.label, verdict.confidence) == ("ENTAILMENT", pytest.approx(0.55, abs=0.1))
