import pytest

from lexmesh import Client, Failure, InputError, Pair
from lexmesh.evaluation.labels import gold_labels
from lexmesh.io.datasets import read_whole
from lexmesh_services.basic.neural.engine.presets import model_for
from support import DATA, assert_refused, lexmesh

KNOWN_MISSES = {"这条路长三公里。": "the segmenter takes 长三 for one word"}


def cases(*names):
    for name in names:
        pairs = read_whole(DATA / f"{name}.jsonl")
        for pair, right in zip(pairs, gold_labels(pairs), strict=True):
            marks = [pytest.mark.xfail(reason=KNOWN_MISSES[pair.text])] if pair.text in KNOWN_MISSES else []
            yield pytest.param(pair._replace(lang=name[-2:]), right, id=f"{name}-{pair.id}", marks=marks)


@pytest.mark.parametrize(("pair", "right"), list(cases("probes-ro", "inferences-ro", "probes-zh", "inferences-zh")))
def test_the_rules_judge_each_kind_of_inference(client, pair, right):
    verdict = client.entail(pair.text, pair.hypothesis, lang=pair.lang)
    assert verdict.label in right, verdict.rules


def test_the_default_judge_reads_other_languages_with_the_multilingual_model_whatever_english_gets():
    probes = [case.values for case in cases("probes-ro", "probes-zh")]
    with Client(model="xsmall") as client:
        english, *verdicts = client.batch([("A dog barked.", "An animal barked."), *(pair for pair, _ in probes)])
    assert (english.model, {verdict.model for verdict in verdicts}) == ("xsmall", {"multilingual"})
    missed = [pair.lang for (pair, right), verdict in zip(probes, verdicts, strict=True) if verdict.label not in right]
    assert missed in ([], ["zh"])


def test_a_model_of_the_users_own_is_used_for_any_language():
    assert model_for("ro", "lab/romanian-nli") == "lab/romanian-nli"
    assert {model_for("de", chosen) for chosen in ("", "large", "base", "xsmall")} == {"multilingual"}


def test_a_batch_is_routed_by_each_rows_language_and_only_the_faulty_rows_fail(client):
    romanian = {"text": "Guvernul a aprobat legea.", "hypothesis": "Guvernul nu a aprobat legea."}
    maltese = "Il-lanċa għandha erbgħin siġġu u ma taħdimx il-Ħadd."
    rows = [
        {**romanian, "lang": "ro"},
        {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."},
        romanian,
        Pair("产量增加了。", "产量减少了。"),
        {**romanian, "lang": "en"},
        {**romanian, "lang": ["ro"]},
        {"text": maltese, "hypothesis": maltese},
        {"text": "페리에는 40석이 있다.", "hypothesis": "페리에는 60석이 있다."},
    ]
    said = [result.error if isinstance(result, Failure) else result.label for result in client.batch(rows)]
    expected = ["CONTRA", "ENTAIL", "CONTRA", "CONTRA", "--lang ro", "not a language code", "does not read Maltese"]
    assert all(part in whole for part, whole in zip([*expected, "needs a parser"], said, strict=True)), said


def test_text_in_another_language_than_the_named_one_gets_a_message_and_no_verdict(client):
    result = lexmesh("entail", "政府批准了这项法律。", "政府没有批准这项法律。", "--judge", "neural", "--lang", "en")
    assert_refused(result, 2, "Chinese", "--lang zh")
    with pytest.raises(InputError, match="--lang fr"):
        client.entail("Le gouvernement a adopté la loi.", "Le gouvernement a rejeté la loi.", lang="en")
    with pytest.raises(InputError, match=r"hypothesis seems to be in English.*Name no language"):
        client.entail("Guvernul a aprobat legea.", "The government has approved the law.", lang="ro")
    with pytest.raises(InputError, match=r"Pair 7: .*--lang ro"):
        client.evaluate([Pair("Guvernul a aprobat legea.", "Legea a fost aprobată.", 7, "ENTAILMENT", "en")])
