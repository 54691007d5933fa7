"""Languages with no pack, mixed pairs, and the letters that tell words apart. The cases are model-labelled."""

import json
import sqlite3
from contextlib import closing

import pytest

from lexmesh import Client
from lexmesh_core.contracts import PARSER
from lexmesh_core.languages import READABLE
from lexmesh_dbs.normalize import fold, marked_key
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_services.nlp.tree import Tree
from support import assert_refused, lexmesh

FILLER = [
    "Der Bäcker an der Ecke öffnet schon um sechs Uhr und verkauft bis zum Abend frisches Brot.",
    "Im Stadtrat wurde lange über den neuen Radweg entlang des Flusses gestritten.",
    "Das Museum zeigt in diesem Herbst Gemälde aus einer privaten Sammlung.",
    "Wegen des starken Regens musste das Fußballspiel am Samstag abgesagt werden.",
]
GERMAN = "Die Fähre hat 40 Sitzplätze und fährt sonntags nicht. Eine Fahrkarte kostet zwölf Euro."


@pytest.fixture(scope="module")
def hybrid():
    with Client(model="xsmall") as client:
        yield client


def statuses(result):
    return [claim.status for claim in result.claims]


@pytest.mark.parametrize(
    ("lang", "text", "sentences", "word", "value"),
    [
        ("ja", "フェリーには4万席があります。日曜日は運航しません。", 2, "運航", 40_000),
        ("ko", "페리에는 1,500석이 있다. 일요일에는 운항하지 않는다.", 2, "일요일에는", 1_500),
        ("hi", "नौका में ४० सीटें हैं। यह रविवार को नहीं चलती।", 2, "सीटें", 40),
        ("ar", "هل الثمن ١٬٥٠٠٫٥ حقا؟ العبارة لا تعمل.", 2, "العبارة", 1_500.5),
        ("ru", "Паром вмещает 1 500 чел. и ходит редко. Он старый.", 2, "Паром", 1_500),
        ("tr", "Feribot 1.500 yolcu alır. Pazar günü çalışmaz.", 2, "yolcu", 1_500),
        ("th", "เรือมี ๔๐ ที่นั่ง", 1, "เรือ", 40),
    ],
)
def test_a_language_with_no_pack_has_sentences_words_and_digits(node, lang, text, sentences, word, value):
    response = node.call(PARSER, ParseRequest(language=lang, texts=[text], with_phrasebook=True))
    tree = Tree.read(response.trees[0])
    assert (len(tree.sentences), tree.quantities[0].readings[0].low) == (sentences, value)
    assert word in [each.form for each in tree.words]
    assert "parser" in response.phrasebook.lacks


def test_every_language_that_the_model_reads_loads():
    assert {load_pack(code).language for code in READABLE} == READABLE


def test_an_answer_in_a_language_with_no_pack_is_checked_and_the_result_says_what_it_lacks(hybrid):
    sources = ["시립 도서관은 월요일에 문을 닫는다.", "페리에는 40석이 있다. 페리는 일요일에 운항하지 않는다."]
    result = hybrid.check("페리에는 40석이 있다 [2]. 페리에는 60석이 있다.", sources)
    sound, wrong = result.claims
    assert (sound.status, sound.citation_supported, sound.evidence[0].text) == (
        "SUPPORTED",
        True,
        "페리에는 40석이 있다.",
    )
    assert wrong.has_failed and [span.text for span in wrong.doubtful] == ["60"]
    assert (result.languages, result.lacking, result.degraded) == (["ko"], ["ko/parser", "ko/lemmatizer"], [])
    assert hybrid.check("페리에는 40석이 있다.", sources).passed


def test_dropping_a_negation_that_no_pack_lists_proves_nothing(hybrid):
    assert hybrid.entail("페리는 일요일에 안 다닌다.", "페리는 일요일에 다닌다.").label != "ENTAILMENT"


def test_a_claim_is_found_and_explained_in_a_long_source_of_another_language(hybrid):
    source = "\n\n".join([*FILLER * 8, GERMAN, *FILLER * 8])
    result = hybrid.check("The ferry has 40 seats. The ferry runs on Sundays.", [source])
    sound, wrong = result.claims
    assert (sound.status, wrong.has_failed, result.languages) == ("SUPPORTED", True, ["en", "de"])
    assert "Fähre" in sound.evidence[0].text
    assert "“Fähre” for “ferry”" in sound.reason


def test_an_english_passage_takes_the_english_path_beside_a_german_source(hybrid):
    english = "A ticket for the lighthouse costs $12, and children go free."
    result = hybrid.check("A ticket for the lighthouse costs $12.", ["\n\n".join(FILLER * 8), english])
    assert (statuses(result), result.languages) == (["SUPPORTED"], ["en"])
    assert statuses(hybrid.check("A ticket costs $12.", [FILLER[0], "A ticket costs $12."], lang="en")) == ["SUPPORTED"]


@pytest.mark.parametrize(
    ("figure", "is_entailed"), [("1,500 tonnes", True), ("1.5 million kilograms", True), ("1.500 tonnes", False)]
)
def test_numbers_are_compared_by_value_each_in_its_own_notation(hybrid, figure, is_entailed):
    verdict = hybrid.entail("Das Schiff wiegt 1.500 Tonnen.", f"The ship weighs {figure}.")
    assert (verdict.label == "ENTAILMENT") == is_entailed, verdict.rules


@pytest.mark.parametrize(("figure", "is_entailed"), [("7,500 kg", False), ("7.500 kg", True)])
def test_a_figure_copied_into_another_notation_is_another_figure(hybrid, figure, is_entailed):
    text = "The crane, which was built in 1998, lifts 20 tonnes, and the truck weighs 7,500 kg and is 9 metres long."
    verdict = hybrid.entail(text, f"Der Lastwagen wiegt {figure}.")
    assert (verdict.label == "ENTAILMENT") == is_entailed, verdict.rules


@pytest.mark.parametrize(
    "source",
    [
        'id,comment\n1,"Der Tisch kostet 1.500 Euro und ist sofort lieferbar."\n2,"Der Stuhl ist nicht auf Lager."',
        "Our shop has sold tables and chairs for many years, and it delivers them to every town on the coast.\n\n"
        "Der Tisch kostet 1.500 Euro.",
    ],
)
def test_a_foreign_sentence_in_a_source_is_not_read_in_the_notation_of_the_rest(hybrid, source):
    (claim,) = hybrid.check("The table costs 1.5 euros.", [source]).claims
    assert (claim.status, claim.decided_by) != ("SUPPORTED", "quantity")


@pytest.mark.parametrize(
    ("sentence", "true", "false"),
    [
        ("Die Staatsschulden betragen 2,5 Billionen Euro.", "2.5 trillion euros", "2.5 billion euros"),
        ("Der nächste Termin ist der 05.03.2025 um 14 Uhr.", "March 5, 2025", "May 3, 2025"),
    ],
)
def test_a_quantity_does_not_pass_by_its_digits_alone(hybrid, sentence, true, false):
    subject = "The national debt is" if "Euro" in sentence else "The next appointment is on"
    result = hybrid.check(f"{subject} {true}. {subject} {false}.", [f"{GERMAN} {sentence}"])
    assert [claim.has_failed for claim in result.claims] == [False, True]


def test_a_day_that_opens_an_answer_is_not_the_number_of_a_list(hybrid):
    (claim,) = hybrid.check("15. Mai ist das Ende der Frist.", ["Die Frist endet am 3. Mai."]).claims
    assert (claim.has_failed, claim.statement[:7]) == (True, "15. Mai")
    assert hybrid.check("3. Mai", ["Die Frist endet am 3. Mai."], "Wann endet die Frist?").passed


def test_an_amount_under_another_sign_is_not_supported_even_beside_an_english_signature(hybrid):
    source = "Der Kaufpreis beträgt 1.249,90 €.\n\nPlease do not reply to this message, since nobody reads that inbox."
    result = hybrid.check("The purchase price is $1,249.90. The purchase price is €1,249.90.", [GERMAN + " " + source])
    assert [claim.has_failed for claim in result.claims] == [True, False]


def test_what_one_section_says_is_not_taken_for_another(hybrid):
    towns = ["Aachen", "Bonn", "Celle", "Erfurt", "Fulda", "Hagen", "Kiel", "Mainz", "Trier", "Ulm"]
    source = "\n\n".join(
        f"## Filiale {town}\nDie Filiale in {town} beschäftigt {20 + 3 * number} Mitarbeiter. {FILLER[0]} {FILLER[1]} "
        f"Parkplätze sind {'nicht ' * (number % 2)}vorhanden."
        for number, town in enumerate(towns)
    )
    answer = "The Trier branch has 47 employees. The Trier branch has 44 employees. Die Filiale in Bonn hat Parkplätze."
    claims = hybrid.check(answer, [source]).claims
    assert [claim.has_failed for claim in claims] == [True, False, True]
    assert any("nicht vorhanden" in span.text for span in claims[2].evidence)


@pytest.mark.parametrize(
    ("answer", "question", "source"),
    [
        ("네", "주차장이 있습니까?", "주차장은 없습니다."),
        ("Yes", "Sind Hunde an Bord erlaubt?", "Hunde sind an Bord nicht erlaubt."),
        ("Ja", "Are dogs allowed on board?", "Dogs are not allowed on board."),
    ],
)
def test_a_yes_that_the_pack_does_not_know_is_still_judged(hybrid, answer, question, source):
    assert not hybrid.check(answer, [source], question).passed


def test_each_claim_of_an_answer_is_read_in_its_own_language(hybrid):
    answer = "The ferry is new and it is painted in blue and white. It runs every day. Die Fähre hat 1.200 Sitzplätze."
    assert statuses(hybrid.check(answer, ["The ferry has 1,200 seats."]))[-1] == "SUPPORTED"


def test_the_relation_of_a_mixed_pair_is_judged_both_ways():
    with Client(four_way=True) as client:
        assert client.entail(GERMAN, "The ferry has 40 seats.").relation == "forward"


def test_a_streamed_answer_has_the_claims_and_languages_of_the_whole(hybrid):
    answer, ends = "Die Fähre hat 40 Sitzplätze. Eine Fahrkarte kostet 15 Euro. Sie fährt sonntags nicht.", []
    claims = list(hybrid.check_stream([f"{word} " for word in answer.split()], [GERMAN], on_end=ends.append))
    assert claims == hybrid.check(f"{answer} ", [GERMAN]).claims
    assert ends[0].languages == ["de"]


@pytest.mark.parametrize(
    ("one", "other", "letters", "differ"),
    [
        ("año", "ano", "ñ", True),
        ("jalapeño", "jalapeno", "", False),
        ("acción", "accion", "ñ", False),
        ("かぎ", "かき", "", True),
        ("мой", "мои", "", True),
        ("ёлка", "елка", "", False),
        ("ไม่", "ไม้", "", True),
        ("كَتَبَ", "كتب", "", False),
        ("Αθήνα", "ΑΘΗΝΑ", "", False),
    ],
)
def test_marks_tell_words_apart_as_their_language_has_it(one, other, letters, differ):
    assert fold(one) == fold(other)
    assert (marked_key(one, letters) != marked_key(other, letters)) == differ


def test_an_import_is_found_only_under_its_own_letters_and_an_older_one_as_it_was(home, tmp_path):
    (tmp_path / "lab.tsv").write_text("Bär\tPetzling\nмой\tнашенский\n", "utf-8")

    def found(term):
        with Client(lang="de", judge="rules") as client:
            return [fact.value for fact in client.lookup("synonyms", term) if fact.source.startswith("lab")]

    with Client(lang="de") as client:
        client.import_resource("synonyms", tmp_path / "lab.tsv")
    assert list(map(found, ["Bär", "Bar", "мой", "мои"])) == [["Petzling"], [], ["нашенский"], []]
    with closing(sqlite3.connect(next((home / "imports" / "de").glob("*.db")))) as db:
        db.executescript("""
            CREATE TABLE old AS SELECT service, key, relation, value, score, pos, source, pattern, rewrite FROM links;
            DROP TABLE links; ALTER TABLE old RENAME TO links;
        """)
    assert list(map(found, ["Bär", "Bar", "мой"])) == [["Petzling"], ["Petzling"], ["нашенский"]]


def test_languages_are_listed_and_a_pack_is_started_and_checked(home):
    listed = {row["code"]: row for row in json.loads(lexmesh("languages", "--json").stdout)}
    assert [listed[code]["pack"] for code in ("de", "hi")] == ["built in", ""]
    assert [listed[code]["model"] for code in ("en", "hi")] == ["large", "multilingual"]
    made = lexmesh("languages", "new", "hi")
    assert "words.toml: cues.negation" in made.stdout
    assert "wn-wikt-hin.tab" in (home / "languages" / "hi" / "sources.toml").read_text("utf-8")
    (home / "languages" / "hi" / "words.toml").write_text('[cues]\nnegation = "नहीं"', "utf-8")
    missing = [row["missing"] for row in json.loads(lexmesh("languages", "check", "hi", "--json").stdout)]
    assert "parser" in missing and "negation" not in missing and "wordnet" not in missing
    assert_refused(lexmesh("languages", "new", "hi"), 2, "already a pack")
    assert_refused(lexmesh("languages", "new", "../x"), 2, "not a language code")
    assert_refused(lexmesh("languages", "check", "mt"), 2, "does not read Maltese")


@pytest.mark.languages
def test_a_new_pack_judges_with_the_parser_and_the_wordnet_that_exist_for_it(home):
    assert lexmesh("languages", "new", "sv").returncode == 0
    # Without it, "i Göteborg" might as well be "near" or "mayor of", and proves nothing about Sweden.
    (home / "languages" / "sv" / "words.toml").write_text('[cues]\nlocative = "i"', "utf-8")
    with Client(lang="sv", judge="rules") as client:
        assert (
            client.entail("Anna köpte fyrtio hundar i Göteborg.", "Anna köpte 40 djur i Sverige.").label == "ENTAILMENT"
        )
        assert client.entail("Anna köpte fyrtio hundar.", "Anna köpte 50 hundar.").label != "ENTAILMENT"


@pytest.mark.languages
@pytest.mark.parametrize(
    ("answer", "is_sound"),
    [("Il traghetto ha 60 posti.", False), ("Le bac compte 40 places et ne circule pas le dimanche.", True)],
)
def test_an_answer_in_any_pack_is_checked_against_english(hybrid, answer, is_sound):
    assert hybrid.check(answer, ["The ferry has 40 seats and does not run on Sundays."]).passed == is_sound
