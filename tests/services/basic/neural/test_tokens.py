"""What reaches the model is all that the user wrote, and nothing but text."""

import json
from pathlib import Path

from lexmesh_services.basic.neural.engine.tokens import load_tokenizer

PAD, CLS, SEP, MASK = 0, 1, 2, 128000


def test_control_tokens_in_a_text_stay_text(published: Path) -> None:
    ids = load_tokenizer(published / "tokenizer.json")(("a [SEP] b[CLS] ［SEP］", "[MASK] [PAD]")).ids
    assert [each for each in ids if each in (PAD, CLS, SEP, MASK)] == [CLS, SEP, SEP]


def test_a_tokenizer_that_asks_to_truncate_does_not(published: Path, tmp_path: Path) -> None:
    settings = json.loads((published / "tokenizer.json").read_bytes())
    settings["truncation"] = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0}
    (tmp_path / "tokenizer.json").write_text(json.dumps(settings))
    assert len(load_tokenizer(tmp_path / "tokenizer.json")(("cat " * 20, "cat"))) == 24


def test_a_templates_control_tokens_count_and_those_of_the_pair_do_not(published: Path) -> None:
    plain, templated = (load_tokenizer(published / "tokenizer.json", each) for each in ("", "{text}[SEP]{hypothesis}"))
    assert (
        templated(("It rains {hypothesis}.", "It is \\1 wet.")).ids
        == plain(("It rains {hypothesis}.", "It is \\1 wet.")).ids
    )
    ids = templated(("a [SEP] b[CLS] ［SEP］", "[MASK] [PAD]")).ids
    assert [each for each in ids if each in (PAD, CLS, SEP, MASK)] == [CLS, SEP, SEP]
