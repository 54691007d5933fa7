"""What only the transformers engine does, on tiny models with random weights."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from lexmesh import Client
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_services.basic.neural.engine import load_model
from lexmesh_services.basic.neural.engine.checkers import checker_for
from lexmesh_services.basic.neural.engine.loading import prepared_model
from lexmesh_services.service import Backend

torch = pytest.importorskip("torch", reason="`make test-transformers` runs it")
transformers = pytest.importorskip("transformers")

from lexmesh_services.basic.neural.engine.transformers import weights  # noqa: E402
from lexmesh_services.basic.neural.engine.transformers.engine import TransformersEngine  # noqa: E402

TRANSFORMERS = Backend("transformers")
TEXT, CLAIM = "The ferry left at dawn.", "A boat left."
PAIRS = [(TEXT * 3, CLAIM), (TEXT * 2, CLAIM * 2), (TEXT * 3, "A boat.")]
NLI = {"id2label": {0: "contradiction", 1: "neutral", 2: "entailment"}}
WORDS = ["<s>", "<pad>", "</s>", "<unk>", *"The ferry left at dawn . A boat predict :".split()]  # noqa: SIM905
ENCODER = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
SHAPES = {
    "bart": {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5},
    "bert": {**ENCODER, "initializer_range": 0.5},
    "roberta": {**ENCODER, "initializer_range": 0.5, "max_position_embeddings": 514},
    "t5": {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0},
}


def make(folder, kind, **settings):
    """Save a model of the architecture `kind`, and return it with its tokenizer, as its maker would hold them."""
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.add_special_tokens(WORDS[:4])
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    pair = "<s> $A </s> $B:1 </s>:1" if kind == "bert" else "<s> $A </s> </s> $B </s>"
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", pair, [("<s>", 0), ("</s>", 2)])
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=256, **SHAPES[kind], **settings)
    loader = transformers.AutoModelForSeq2SeqLM if kind == "t5" else transformers.AutoModelForSequenceClassification
    model = loader.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model, transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>")


def edit_config(folder, **settings):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | settings))


def batched(name):
    return TransformersEngine(prepared_model(name, TRANSFORMERS), batch_tokens=1000)


@pytest.mark.parametrize("kind", ["bart", "bert", "roberta"])
def test_another_architecture_loads_by_itself_and_scores_as_transformers_does_padded_or_not(kind, tmp_path):
    model, tokenizer = make(tmp_path, kind, **NLI)
    inputs = (tokenizer(*pair, return_token_type_ids=kind == "bert", return_tensors="pt") for pair in PAIRS)
    expected = [pytest.approx(model(**each).logits[0].log_softmax(0)[[2, 0, 1]].tolist(), abs=1e-4) for each in inputs]
    for engine in (load_model(str(tmp_path)), batched(str(tmp_path))):
        assert [scores[:3] for scores in engine.score(PAIRS)] == expected


@pytest.mark.usefixtures("tiny")
def test_a_padded_batch_gives_the_scores_and_states_of_the_onnx_graph_even_past_the_trained_length(describe):
    name, pairs = describe(max_tokens=100), [*PAIRS, (TEXT * 14, CLAIM), (TEXT * 12, CLAIM * 2)]
    for ours, onnx in zip(batched(name).score(pairs), load_model(name).score(pairs), strict=True):
        assert ours[:3] == pytest.approx(onnx[:3], abs=1e-4)
        assert np.frombuffer(ours.states, "<f2") == pytest.approx(np.frombuffer(onnx.states, "<f2"), abs=0.01)


@pytest.mark.usefixtures("tiny")
def test_half_precision_changes_a_padded_batch_only_by_rounding(describe, monkeypatch):
    exact = batched(describe()).score(PAIRS)
    monkeypatch.setattr(weights, "precision_on", lambda device: "float16")
    for rounded, scores in zip(batched(describe()).score(PAIRS), exact, strict=True):
        assert scores[:3] != rounded[:3] == pytest.approx(scores[:3], abs=0.02)
        assert np.frombuffer(rounded.states, "<f2") == pytest.approx(np.frombuffer(scores.states, "<f2"), abs=0.1)


FACTCG = '{}\n\nChoose your answer: based on the paragraph above can we conclude that "{}"?\n\nOPTIONS:\n- Yes\n-No\nI think the answer is '  # noqa: E501


@pytest.mark.parametrize(
    ("name", "kind", "write"),
    [
        ("yaxili96/FactCG-DeBERTa-v3-Large", "deberta", lambda _: FACTCG.format(TEXT, CLAIM)),
        ("lytang/MiniCheck-DeBERTa-v3-Large", "deberta", lambda end: end.join([TEXT, CLAIM])),
        ("lytang/MiniCheck-RoBERTa-Large", "roberta", lambda end: end.join([TEXT, CLAIM])),
        ("lytang/MiniCheck-Flan-T5-Large", "t5", lambda end: "predict: " + end.join([TEXT, CLAIM])),
    ],
)
def test_a_shipped_description_gives_the_support_that_its_makers_recipe_does(name, kind, write, tiny, describe):
    if kind == "deberta":
        model = transformers.AutoModelForSequenceClassification.from_pretrained(folder := tiny)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    else:
        model, tokenizer = make(folder := tiny.with_name(kind), kind)
    ids = tokenizer(write(tokenizer.eos_token), return_tensors="pt").input_ids
    if kind == "t5":
        logits = model(ids, decoder_input_ids=torch.zeros((1, 1), dtype=torch.long)).logits[0, 0, [3, 209]]
    else:
        logits = model(ids).logits[0]
    description = describe(**asdict(checker_for(name)) | {"model": str(folder)})
    for backend in (Backend(), TRANSFORMERS):
        (scores,) = load_model(description, backend).score([(TEXT, CLAIM)])
        assert scores.entailment == pytest.approx(logits.log_softmax(0)[1].item(), abs=1e-4)


def test_the_default_judge_gives_the_same_verdicts_on_both_engines():
    pairs = [(TEXT, CLAIM), (TEXT, "The ferry left at night."), (TEXT, "The ferry was full.")]
    with Client(model="xsmall") as onnx, Client(model="xsmall", engine="transformers") as other:
        for ours, theirs in zip(onnx.batch(pairs), other.batch(pairs), strict=True):
            assert theirs.label == ours.label
            assert ours.probabilities != theirs.probabilities == pytest.approx(ours.probabilities, abs=0.05)


def test_a_device_that_is_absent_is_an_error_before_any_download(cache):
    absent = f"cuda:{torch.cuda.device_count()}"
    with Client(judge="neural", device=absent) as client, pytest.raises(InputError, match=f"no device {absent}"):
        client.entail(TEXT, CLAIM)
    assert not (cache / "models").exists()


def test_pytorchs_own_error_splits_a_batch(tmp_path):
    def fail_on_several(module, arguments, inputs):
        if len(inputs["input_ids"]) > 1:
            failures.append(len(inputs["input_ids"]))
            raise torch.OutOfMemoryError("CUDA out of memory.")

    make(tmp_path, "bert", **NLI)
    engine, failures = batched(str(tmp_path)), []
    engine._network.register_forward_pre_hook(fail_on_several, with_kwargs=True)
    assert (engine.score(PAIRS), failures) == (load_model(str(tmp_path)).score(PAIRS), [3, 2])


def test_an_overflow_is_an_error_and_no_verdict(tmp_path):
    model, _ = make(tmp_path, "bert", **NLI)
    model.classifier.bias.data[0] = torch.inf
    model.save_pretrained(tmp_path)
    with pytest.raises(LexmeshError, match="not finite"):
        load_model(str(tmp_path)).score(PAIRS)


def test_no_code_of_a_model_is_run_and_no_kernel_is_fetched(tmp_path):
    make(tmp_path, "bert", **NLI)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    code = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    kernels = dict.fromkeys(("attn_implementation", "_attn_implementation", "_attn_implementation_internal"), "no such")
    edit_config(tmp_path, auto_map=code, **kernels)
    assert load_model(str(tmp_path)).score(PAIRS[:1])[0]
    edit_config(tmp_path, model_type="own")
    with pytest.raises(InputError, match="no code from a model's repository is run"):
        load_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_pickle_is_read_only_if_it_holds_nothing_but_tensors(tmp_path):
    class Touching:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    model, _ = make(tmp_path, "roberta", **NLI)
    expected = load_model(str(tmp_path)).score(PAIRS)
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict() | {"more": Touching()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="nothing but tensors"):
        load_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    assert load_model(str(tmp_path)).score(PAIRS) == expected


def test_a_model_with_no_classifier_is_refused_rather_than_given_a_random_one(tmp_path):
    make(tmp_path, "bert", **NLI)[0].bert.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="its weights have no classifier"):
        load_model(str(tmp_path))


@pytest.mark.parametrize(
    ("kind", "keys", "cause"),
    [
        ("roberta", {"max_tokens": 513}, "positions for only 512"),
        ("roberta", {"labels": ["entailment", "neutral", "contradiction"]}, "2 outputs, and its description 3 labels"),
        ("roberta", {"label_tokens": [3, 4]}, "transformers cannot load it"),
        ("t5", {"label_tokens": [3, 256]}, "not all among its 256 tokens"),
    ],
)
def test_a_description_that_does_not_fit_its_model_is_refused(kind, keys, cause, tmp_path, describe):
    make(tmp_path / kind, kind)
    with pytest.raises(InputError, match=cause):
        load_model(describe(model=kind, **keys))
