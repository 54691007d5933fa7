"""Scoring, with the smallest real model."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from lexmesh_core.errors import DeadlineError
from lexmesh_services.basic.neural.engine import Engine

TEXT = "A man is playing a guitar on a stage."
PAIRS = [(TEXT, "A man is making music."), (TEXT, "Nobody is on the stage."), (TEXT, "The man is famous.")]
CONTROL_TOKENS = 3


def test_each_label_is_likeliest_for_a_plain_case_of_it(xsmall: Engine) -> None:
    assert [scores and scores.index(max(scores[:3])) for scores in xsmall.score(PAIRS)] == [0, 1, 2]


def test_scores_are_log_probabilities(xsmall: Engine) -> None:
    for scores in xsmall.score([*PAIRS, ("", ""), ("\0", "🎸")]):
        assert scores
        assert sum(map(math.exp, scores[:3])) == pytest.approx(1)


def test_every_pair_has_nine_pooled_states_of_finite_numbers(xsmall: Engine) -> None:
    for scores in xsmall.score([*PAIRS, ("", "")]):
        assert np.isfinite(np.frombuffer(scores.states, "<f2")).sum() == 9 * 384


def test_no_pairs_give_no_scores(xsmall: Engine) -> None:
    assert xsmall.score([]) == []


def test_scores_do_not_depend_on_the_batch_or_on_other_callers(xsmall: Engine) -> None:
    alone = [xsmall.score([pair])[0] for pair in PAIRS]
    with ThreadPoolExecutor(4) as callers:
        batches = list(callers.map(xsmall.score, [[*PAIRS, (TEXT * 9, TEXT)]] * 4))
    assert [batch[:3] for batch in batches] == [alone] * 4


def test_a_pair_one_token_too_long_gives_none_and_spares_the_others(xsmall: Engine) -> None:
    words = xsmall.max_tokens - CONTROL_TOKENS - 1
    fits, too_long, short = xsmall.score([("cat " * words, "cat"), ("cat " * words, "cat cat"), PAIRS[0]])
    assert fits
    assert too_long is None
    assert short


def test_a_failed_check_drops_the_pending_pairs(xsmall: Engine) -> None:
    calls = count()

    def check() -> None:
        if next(calls) == 2:
            raise DeadlineError

    with pytest.raises(DeadlineError):
        xsmall.score(PAIRS * 1000, check)
    assert xsmall.score(PAIRS[:1])[0]
    assert next(calls) < 1000
