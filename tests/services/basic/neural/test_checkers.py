"""Descriptions of checkers, on a tiny model. test_transformers.py compares the shipped ones with their makers' code."""

import json
import shutil

import pytest
from safetensors.numpy import load_file, save_file

from lexmesh import Client
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_services.basic.neural.engine import IMPOSSIBLE, load_model
from lexmesh_services.basic.neural.engine.checkers import checker_for
from lexmesh_services.basic.neural.engine.loading import prepared_model

PAIR = ("The ferry left at dawn.", "A boat left.")
TEMPLATE = "{text} Does it follow that {hypothesis}"


def test_a_checker_with_no_description_is_refused_with_the_advice_to_write_one(tiny):
    with pytest.raises(InputError, match=r"LABEL_0, LABEL_1.*in a description"):
        load_model(str(tiny))


@pytest.mark.usefixtures("tiny")
def test_the_labels_name_the_outputs_and_the_template_is_the_input(describe, backend):
    def scores(pair=PAIR, **keys):
        return load_model(describe(**keys), backend).score([pair])[0]

    plain, swapped = scores(), scores(labels=["supported", "unsupported"])
    assert (swapped.unknown, swapped.contradiction, swapped.entailment) == (plain.entailment, IMPOSSIBLE, plain.unknown)
    assert scores(template="{text}[SEP]{hypothesis}")[:3] == plain[:3]
    asked = scores(template=TEMPLATE)
    assert asked == scores((f"{PAIR[0]} Does it", f"follow that {PAIR[1]}"), template="{text} {hypothesis}")
    assert (asked[:3] != plain[:3], asked.states) == (True, b"")


@pytest.mark.usefixtures("tiny")
def test_a_description_lets_a_deberta_read_more_and_changes_no_score(describe, backend):
    pairs = [(PAIR[0] * times, PAIR[1]) for times in (3, 12, 30)]
    short, long = (load_model(describe(**keys), backend).score(pairs) for keys in ({}, {"max_tokens": 100}))
    assert [list(map(bool, each)) for each in (short, long)] == [[True, False, False], [True, True, False]]
    assert long[0][:3] == pytest.approx(short[0][:3], abs=1e-5)


def test_the_fingerprint_follows_what_a_description_says_and_not_where_the_model_lies(tiny, describe):
    shutil.copytree(tiny, tiny.with_name("copy"))
    plain, copied, templated = (
        prepared_model(describe(**keys)).identity.fingerprint
        for keys in ({}, {"model": "copy"}, {"template": TEMPLATE})
    )
    assert plain == copied != templated


def test_a_described_checker_gives_verdicts(tiny, describe, backend):
    def label(*labels):
        with Client(model=describe(template=TEMPLATE, labels=labels), judge="neural", engine=backend.engine) as client:
            return client.entail(*PAIR).label

    assert {label("supported", "unsupported"), label("unsupported", "supported")} == {"ENTAILMENT", "UNKNOWN"}


def test_a_checkpoint_in_shards_gives_the_scores_of_the_whole(tiny, describe, backend):
    whole, tensors = load_model(describe(), backend).score([PAIR]), load_file(tiny / "model.safetensors")
    (tiny / "model.safetensors").rename(tiny.parent / "whole")
    shard_of = {name: f"model-0000{number % 2 + 1}-of-00002.safetensors" for number, name in enumerate(tensors)}
    for shard in set(shard_of.values()):
        save_file({name: tensor for name, tensor in tensors.items() if shard_of[name] == shard}, tiny / shard)
    (tiny / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shard_of}))
    assert load_model(describe(), backend).score([PAIR]) == whole

    (tiny / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(LexmeshError, match="model-00002-of-00002"):
        load_model(describe(), backend)


def test_a_template_may_not_repeat_the_tokenizers_own_marks(tiny, describe):
    with pytest.raises(InputError, match="adds the control token"):
        load_model(describe(template="[CLS]{text}[SEP]{hypothesis}"))


def test_a_shipped_description_is_found_by_its_models_name_in_any_case_and_for_a_copy(tmp_path):
    (copy := tmp_path / "MiniCheck-RoBERTa-Large").mkdir()
    assert (checker_for(str(copy)).model, checker_for(str(copy)).template) == (str(copy), "{text}</s>{hypothesis}")
    assert checker_for("yaxili96/factcg-deberta-v3-large").model == "yaxili96/FactCG-DeBERTa-v3-Large"
    assert checker_for("lab/another").template == ""


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"prompt": "{text}"}, "'prompt', which is no key"),
        ({"model": ""}, "model must be a folder"),
        ({"model": "./nowhere"}, "neither a folder nor"),
        ({"template": "{text} only"}, "both {text} and {hypothesis}"),
        ({"template": "{question} {text} {hypothesis}"}, "no other placeholder"),
        ({"labels": "supported"}, "a list of names"),
        ({"labels": ["no", "perhaps"]}, "not those of an NLI model"),
        ({"label_tokens": [3]}, "one id for each"),
        ({"max_tokens": True}, "max_tokens must be a number"),
        ({"not toml": 1}, "cannot be read"),
    ],
)
def test_a_wrong_description_is_refused_with_what_is_wrong(describe, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_model(describe(**keys))
