import pytest

from lexmesh import Client, Failure, InputError, Pair
from lexmesh.evaluation.labels import gold_labels
from lexmesh.io.reader import read_whole
from lexmesh_services.basic.neural.engine.presets import model_for
from lexmesh_services.nlp.language_id import wrong_language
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


@pytest.mark.parametrize(("pair", "right"), list(cases("inferences-de")))
def test_german_needs_only_a_folder_of_data(client, german, pair, right):
    assert {path.suffix for path in german.iterdir()} == {".toml"}
    verdict = client.entail(pair.text, pair.hypothesis, lang="de")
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
    rows = [
        {**romanian, "lang": "ro"},
        {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."},
        romanian,
        Pair("产量增加了。", "产量减少了。", lang="zh"),
        {"text": "Le chat dort.", "hypothesis": "Le chat dort.", "lang": "fr"},
        {**romanian, "lang": ["ro"]},
        {**romanian, "lang": "ro"},
    ]
    said = [result.error if isinstance(result, Failure) else result.label for result in client.batch(rows)]
    expected = ["CONTRA", "ENTAIL", "--lang ro", "CONTRA", "no language pack for 'fr'", "not a language code", "CONTRA"]
    assert all(part in whole for part, whole in zip(expected, said, strict=True)), said


def test_text_in_another_language_gets_a_message_and_no_verdict(client):
    result = lexmesh("entail", "政府批准了这项法律。", "政府没有批准这项法律。", "--judge", "neural")
    assert_refused(result, 2, "Chinese", "--lang zh")
    with pytest.raises(InputError, match="--lang fr"):
        client.entail("Le gouvernement a adopté la loi.", "Le gouvernement a rejeté la loi.")
    with pytest.raises(InputError, match="--lang en"):
        client.entail("Guvernul a aprobat legea.", "The government has approved the law.", lang="ro")
    with pytest.raises(InputError, match=r"Pair 7: .*--lang ro"):
        client.evaluate([Pair("Guvernul a aprobat legea.", "Legea a fost aprobată.", 7, "ENTAILMENT")])


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Пётр Ильич Чайковский wrote Swan Lake.", "en"),
        ("中华人民共和国国务院 met.", "en"),
        ("The sign read 欢迎来到北京市海淀区中关村科技园", "en"),
        ('He said "la vie est belle et le monde est grand".', "en"),
        ("Consejo Superior de Investigaciones Científicas", "en"),
        ("Bon appétit", "en"),
        pytest.param("A dog ran. " * 300, "en", id="repeated"),
        ("Biopsy: lichen sclerosus et atrophicus, pruritus vulvae.", "en"),
        ("The patient has pectus excavatum.", "en"),
        ("Situs inversus totalis cum dextrocardia et bronchiectasia.", "en"),
        ("The menu has spaghetti alla carbonara, penne arrabbiata, risotto ai funghi.", "en"),
        ("Starters: soupe à l'oignon gratinée avec des croûtons.", "en"),
        ("sarmale cu mămăligă, ciorbă de burtă, papanași cu smântână", "en"),
        ("We ordered chile relleno con queso y tacos al pastor.", "en"),
        ("Capital punishment is a catalyst for more crime.", "en"),
        ("Bell\x07 and null\x00 characters do no harm.", "en"),
        ("Apple发布了iPhone 15 Pro Max。", "zh"),
        ("他最喜欢的歌是 the long and winding road that leads to your door", "zh"),
        ("Ion are un animal.", "ro"),
        ("Trupa The Rolling Stones a cântat „you can't always get what you want”.", "ro"),
    ],
)
def test_names_quotations_and_short_texts_are_not_taken_for_another_language(text, lang):
    assert wrong_language(text, text, lang) == ""
