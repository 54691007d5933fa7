"""The check of the patterns, which `make lint` runs, finds each way of being slow."""

import re

import pytest
import timing
from uses import SCAN, Use


@pytest.mark.parametrize(
    ("pattern", "method"),
    [
        (r"(?:\w+\s?)+:", "match"),  # Exponential.
        (r"\[(?:[^\]]|\\.)*\]", "match"),
        (r"\d*\.?\d+", "fullmatch"),  # Two repeats that share a run.
        (r"\{(?:[^{}]|\\n)*=(?:[^{}]|\\n)*\}", "match"),
        (r"\s++$", SCAN),  # One start after another.
        (r"^\W+|\W+$", SCAN),
        (r"[^\n]*\S", SCAN),
        (r"<!--.*?-->", SCAN),
        (r"(?m)^\s*\|", SCAN),
        (r",(?![^(]*\))", SCAN),
    ],
)
def test_a_slow_pattern_is_found(pattern, method, monkeypatch):
    monkeypatch.setattr(timing, "MAX_CPU_S", 0.1)
    assert timing.slow_attack(Use("", re.compile(pattern), method), 200_000)


@pytest.mark.parametrize(("pattern", "method"), [(r"(?<!\s)\s++$", SCAN), (r"\s+$", "match")])
def test_a_linear_pattern_passes(pattern, method):
    assert timing.slow_attack(Use("", re.compile(pattern), method), 200_000) is None
