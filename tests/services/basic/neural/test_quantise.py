"""Rounding to eight bits."""

import math
from pathlib import Path
from shutil import copy

import numpy as np
import pytest

from lexmesh_services.basic.neural.engine import load_model
from lexmesh_services.basic.neural.engine.convert import convert
from lexmesh_services.basic.neural.engine.quantise import quantise


def test_neighbouring_weights_cannot_saturate_sixteen_bits() -> None:
    matrix = np.random.default_rng(0).standard_t(3, (256, 512)).astype(np.float32)
    matrix[:, 0] = 0
    integers, scales = quantise(matrix)
    assert 255 * np.abs(integers[0::2].astype(int) + integers[1::2]).max() <= np.iinfo(np.int16).max
    assert np.all(np.abs(integers * scales - matrix) <= scales * 0.501)


@pytest.mark.usefixtures("cache")
def test_eight_bits_keep_the_probabilities_near_those_of_float32(published: Path, tmp_path: Path) -> None:
    for name in ("config.json", "tokenizer.json"):
        copy(published / name, tmp_path)
    convert(published / "model.safetensors", tmp_path, int8=True)
    text = "Two children are building a sandcastle."
    pairs = [(text, "Children are playing."), (text, "The children are asleep."), (text, "They are twins.")]
    rounded, exact = (load_model(str(folder)).score(pairs) for folder in (tmp_path, published))
    for ours, theirs in zip(rounded, exact, strict=True):
        assert ours and theirs
        assert list(map(math.exp, ours)) == pytest.approx(list(map(math.exp, theirs)), abs=0.05)
