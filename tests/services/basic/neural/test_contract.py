"""What every engine must do, with the smallest real model."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from lexmesh_core.errors import DeadlineError
from lexmesh_services.basic.neural.engine import Engine, load_model
from lexmesh_services.judges.hybrid.head import shipped_heads
from lexmesh_services.service import Backend

TEXT = "A man is playing a guitar on a stage."
PAIRS = [(TEXT, "A man is making music."), (TEXT, "Nobody is on the stage."), (TEXT, "The man is famous.")]
CONTROL_TOKENS = 3


@pytest.fixture(scope="module")
def engine(backend: Backend) -> Engine:
    return load_model("xsmall", backend)


def test_each_label_is_likeliest_for_a_plain_case_of_it(engine: Engine) -> None:
    assert [scores and scores.index(max(scores[:3])) for scores in engine.score(PAIRS)] == [0, 1, 2]


def test_scores_are_log_probabilities(engine: Engine) -> None:
    for scores in engine.score([*PAIRS, ("", ""), ("\0", "🎸")]):
        assert scores
        assert sum(map(math.exp, scores[:3])) == pytest.approx(1)


def test_every_pair_has_nine_pooled_states_of_finite_numbers(engine: Engine) -> None:
    for scores in engine.score([*PAIRS, ("", "")]):
        assert np.isfinite(np.frombuffer(scores.states, "<f2")).sum() == 9 * 384


def test_the_states_are_those_that_the_shipped_head_was_fitted_on(engine: Engine, xsmall: Engine) -> None:
    assert (engine.identity.head_fingerprint or engine.identity.fingerprint) in shipped_heads()
    for both in zip(engine.score(PAIRS), xsmall.score(PAIRS), strict=True):
        ours, fitted = (np.frombuffer(scores.states, "<f2").reshape(9, -1).astype(float) for scores in both)
        assert (np.linalg.norm(ours - fitted, axis=1) < 0.1 * np.linalg.norm(fitted, axis=1)).all()


def test_only_the_same_engine_has_the_same_fingerprint(engine: Engine, xsmall: Engine, backend: Backend) -> None:
    assert (engine.identity.fingerprint == xsmall.identity.fingerprint) == (backend.engine == "onnx")


def test_an_anticipated_pair_gets_the_scores_that_it_would_have(engine: Engine) -> None:
    with engine.anticipating(PAIRS[:2]):
        anticipated = engine.score(PAIRS[1:])
    assert anticipated == engine.score(PAIRS[1:])


def test_no_pairs_give_no_scores(engine: Engine) -> None:
    assert engine.score([]) == []


def test_scores_do_not_depend_on_the_batch_or_on_other_callers(engine: Engine) -> None:
    alone = [engine.score([pair])[0] for pair in PAIRS]
    with ThreadPoolExecutor(4) as callers:
        batches = list(callers.map(engine.score, [[*PAIRS, (TEXT * 9, TEXT)]] * 4))
    assert [batch[:3] for batch in batches] == [alone] * 4


def test_a_pair_one_token_too_long_gives_none_and_spares_the_others(engine: Engine) -> None:
    words = engine.max_tokens - CONTROL_TOKENS - 1
    fits, too_long, short = engine.score([("cat " * words, "cat"), ("cat " * words, "cat cat"), PAIRS[0]])
    assert fits
    assert too_long is None
    assert short


def test_a_failed_check_drops_the_pending_pairs(engine: Engine) -> None:
    calls = count()

    def check() -> None:
        if next(calls) == 2:
            raise DeadlineError

    with pytest.raises(DeadlineError):
        engine.score(PAIRS * 1000, check)
    assert engine.score(PAIRS[:1])[0]
    assert next(calls) < 1000
