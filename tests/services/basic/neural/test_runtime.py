"""Sharing cores among the sequences that are running."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.loading import prepared_model
from lexmesh_services.basic.neural.engine.onnx.runtime import Network
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer
from lexmesh_services.basic.sessions import open_session


@pytest.mark.parametrize("cores", [1, 2, 6])
def test_a_sequence_has_the_same_outputs_alone_and_under_load(cores, monkeypatch):
    monkeypatch.setenv("LEXMESH_CORES", str(cores))
    folder = prepared_model("xsmall").folder
    network, tokenizer = Network(folder / layout.GRAPH, classes=3), load_tokenizer(folder / layout.TOKENIZER)
    encodings = [tokenizer(("The ferry left at dawn. " * times, "A boat left.")) for times in (1, 4, 9, 35)]
    alone = list(map(network.classify, encodings))
    with ThreadPoolExecutor(cores) as callers:
        assert list(callers.map(network.classify, encodings * 3)) == alone * 3


def test_the_kernels_that_would_set_arm_replicas_apart_are_off():
    options = open_session(prepared_model("xsmall").folder / layout.GRAPH).get_session_options()
    assert options.get_session_config_entry("mlas.disable_kleidiai") == "1"
