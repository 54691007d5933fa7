"""Rounding to eight bits."""

import math
from pathlib import Path
from shutil import copy

import numpy as np
import pytest
from scipy.special import ndtr

from lexmesh_services.basic.neural.engine import load_model
from lexmesh_services.basic.neural.engine.onnx.checkpoint import Checkpoint
from lexmesh_services.basic.neural.engine.onnx.convert import convert
from lexmesh_services.basic.neural.engine.onnx.dense import Int8Dense, Linear
from lexmesh_services.basic.neural.engine.onnx.graph import INPUT, GraphBuilder
from lexmesh_services.basic.neural.engine.onnx.quantise import quantise
from lexmesh_services.basic.neural.engine.presets import Precautions
from lexmesh_services.basic.sessions import open_session

TOKENS, WIDTH, NEURONS = 200, 256, 1024


def random_layer(name, inputs, outputs):
    random = np.random.default_rng(outputs)
    weight, bias = random.normal(0, inputs**-0.5, (inputs, outputs)), random.normal(0, 0.1, outputs)
    return Linear(name, weight.astype(np.float32), bias.astype(np.float32))


def random_tokens():
    return np.random.default_rng(0).normal(0, 1, (TOKENS, WIDTH)).astype(np.float32)


def in_eight_bits(add_layers, tokens, samples, folder, precautions):
    with GraphBuilder(folder / "dense.onnx") as graph:
        dense = Int8Dense(graph, samples, precautions)
        graph.save({"outputs": add_layers(dense, graph.op("Gather", tokens, graph.op("Squeeze", INPUT, [0])))})
    return open_session(folder / "dense.onnx").run(None, {INPUT: np.arange(len(tokens))[None]})[0]


def worst_error(rounded, exact):
    """The largest mean error of a token, as a share of the typical output."""
    return np.abs(rounded - exact).mean(axis=1).max() / np.median(np.abs(exact))


@pytest.mark.parametrize("precautions", [Precautions(), Precautions(step_by_token=True)])
def test_a_large_channel_does_not_coarsen_the_others(precautions, tmp_path):
    layer, tokens = random_layer("layer", WIDTH, WIDTH), random_tokens()
    tokens[:, 7] *= 20
    rounded = in_eight_bits(lambda dense, x: dense.linear(layer, x), tokens, {"layer": tokens}, tmp_path, precautions)
    assert worst_error(rounded, tokens @ layer.weight + layer.bias) < 0.025


@pytest.mark.parametrize("precautions", [Precautions(), Precautions(rotate_activations=True)])
def test_a_massive_neuron_does_not_coarsen_its_token(precautions, tmp_path):
    up, down, tokens = random_layer("up", WIDTH, NEURONS), random_layer("down", NEURONS, WIDTH), random_tokens()
    up.weight[:, 5], up.bias[5] = 2 * tokens[0], -300  # It fires on the first token alone.
    before = tokens @ up.weight + up.bias
    activations = (before * ndtr(before)).astype(np.float32)
    assert activations[0, 5] > 100
    samples = {"up": tokens, "down": activations}
    rounded = in_eight_bits(lambda dense, x: dense.feed_forward(up, down, x), tokens, samples, tmp_path, precautions)
    assert worst_error(rounded, activations @ down.weight + down.bias) < 0.04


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
    convert(Checkpoint([published / "model.safetensors"]), tmp_path, int8=True)
    text = "Two children are building a sandcastle."
    pairs = [(text, "Children are playing."), (text, "The children are asleep."), (text, "They are twins.")]
    rounded, exact = (load_model(str(folder)).score(pairs) for folder in (tmp_path, published))
    for ours, theirs in zip(rounded, exact, strict=True):
        assert ours and theirs
        assert list(map(math.exp, ours[:3])) == pytest.approx(list(map(math.exp, theirs[:3])), abs=0.05)
