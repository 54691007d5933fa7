"""Sample inputs that show the quantiser which channels of a model run large. That varies little with the text."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from lexmesh_services.basic.neural.engine.onnx.graph import INPUT, Array
from lexmesh_services.basic.neural.engine.tokens import PairTokenizer
from lexmesh_services.basic.sessions import open_session

# Written for this purpose, so that no evaluation set has a part in the weights.
PAIRS = (
    (
        "The committee, which met in Geneva on 12 March 2019, approved a budget of $4.5 million for new "
        "schools, although three members voted against it.",
        "The budget was rejected.",
    ),
    (
        "A man in a red jacket is walking his dog along the beach at sunset.",
        "Someone is outdoors with an animal.",
    ),
    (
        "Marie Curie (1867-1934) was a physicist who did pioneering research on radioactivity. She won the "
        "Nobel Prize twice, and her daughter Irene won it too.",
        "Curie was born in Paris and studied medicine.",
    ),
    (
        "\"We don't expect sales to recover before next year,\" the company's chief executive told reporters "
        "on Tuesday, as its shares fell by 8%.",
        "The shares of the company lost value.",
    ),
    (
        "Police said that at least 40 people were injured when a train left the tracks near the northern "
        "border; nobody was killed.",
        "Forty people died in a train crash.",
    ),
    (
        "well i guess we could go there tomorrow if it isn't raining but honestly I'd rather stay home",
        "Why would anyone want to travel by bus?",
    ),
    ("该公司去年在上海开设了三家新工厂，员工人数增加了一倍。", "这家公司没有扩大规模。"),
    ("Guvernul a anunțat luni că prețurile vor crește cu 5%.", "Prețurile vor fi mai mari."),
)


def sample_outputs(graph: Path, tokenizer: PairTokenizer) -> Mapping[str, Array]:
    """Return every output of `graph` over the pairs above, one token to a row."""
    session = open_session(graph)
    runs = [session.run(None, {INPUT: np.array([tokenizer(pair).ids], np.int64)}) for pair in PAIRS]
    by_output = zip(session.get_outputs(), zip(*runs, strict=True), strict=True)
    return {output.name: np.concatenate(rows) for output, rows in by_output}
