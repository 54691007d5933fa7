import json
from collections import Counter

import pytest

from lexmesh import Client, Failure, InputError
from lexmesh_services.basic.parser.service import Parser
from support import DATA, assert_refused, lexmesh

CLAYDERMAN = DATA / "clayderman.xml"
TEXT = (
    "Elena Marin founded the Lindau observatory in 1921. The observatory stands on a hill above the old harbour, "
    "and it owns three telescopes. Victor Hale repaired the dome in 1954, after a storm had torn away most of its "
    "copper. Schools from the whole county bring their pupils every spring, when the nights are still long and the "
    "sky is often clear. The library holds 4,000 books."
)


def question(wording, *answers, right=None, text=TEXT):
    candidates = [{"id": answer, "answer": answer, "text": text, "correct": answer == right} for answer in answers]
    return {"question": wording, "candidates": candidates}


FOUNDER = question("Who founded the Lindau observatory?", "Victor Hale", "1921", "Elena Marin", right="Elena Marin")
DOME = question("When did Victor Hale repair the dome?", "1921", "1954", right="1954")
BOOKS = question("How many books does the library hold?", "three", "1954")


def write(path, *rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("judge", ["rules", "hybrid", "neural"])
def test_every_judge_selects_the_supported_answer_and_rejects_all_where_there_is_none(judge):
    with Client(judge=judge, model="xsmall") as client:
        results = client.validate([FOUNDER, DOME, BOOKS])
    assert [result.selected for result in results] == ["Elena Marin", "1954", None]
    assert [one.status for one in results[0].candidates] == ["REJECTED", "REJECTED", "SELECTED"]
    assert all(0.5 <= one.confidence <= 1 for result in results for one in result.candidates)
    assert all(TEXT[span.start : span.end] == span.text for span in results[1].candidates[1].evidence)


def test_an_answer_that_the_text_denies_is_rejected_however_well_its_words_fit(client, hybrid):
    denied = question("Who founded the observatory?", "Elena Marin", text="Elena Marin never founded the observatory.")
    assert [judge.validate([denied])[0].selected for judge in (client, hybrid)] == [None, None]


def test_yes_needs_entailment_and_no_needs_a_contradiction(client):
    texts = ("Mira owns a beagle.", "Mira does not own a dog.", "Mira lives in Cluj.")
    results = client.validate([question("Does Mira own a dog?", "yes", "no", text=text) for text in texts])
    assert [result.selected for result in results] == ["yes", "no", None]


def test_a_second_supported_answer_is_validated(client):
    (result,) = client.validate([question("Who founded the Lindau observatory?", "Elena Marin", "Marin")])
    assert sorted(one.status for one in result.candidates) == ["SELECTED", "VALIDATED"]


def test_a_question_goes_to_its_own_language_and_fails_in_another(client):
    text = "Ion Popescu a fondat observatorul din oraș în 1921. Maria Ionescu a reparat cupola după furtună."
    own = question("Cine a fondat observatorul din oraș?", "Maria Ionescu", "Ion Popescu", text=text)
    named, detected, foreign = client.validate([{**own, "lang": "ro"}, own, {**own, "lang": "en"}])
    assert named.selected == detected.selected == "Ion Popescu"
    assert "--lang ro" in foreign.error


def test_gold_marks_never_decide(client):
    lying = question(FOUNDER["question"], "Victor Hale", "1921", "Elena Marin", right="Victor Hale")
    assert client.validate([lying]) == client.validate([FOUNDER])


@pytest.mark.parametrize("judge", ["rules", "hybrid"])
def test_candidates_that_share_a_text_parse_it_once(judge, monkeypatch):
    sent, handle = Counter(), Parser.handle
    monkeypatch.setattr(Parser, "handle", lambda self, request: sent.update(request.texts) or handle(self, request))
    with Client(judge=judge, model="xsmall", cache=False) as client:
        client.validate([FOUNDER, DOME, BOOKS])
    assert sent[TEXT] == 1
    assert not [text for text in sent if text != TEXT and any(part in text for part in ("in 1921. ", "storm", "4,000"))]


def test_the_clayderman_example_selects_pianist(client, tmp_path):
    summary = client.validate_file(CLAYDERMAN, tmp_path / "out.ave")
    lines = [line.split() for line in (tmp_path / "out.ave").read_text().splitlines()]
    marks = {"0013_1": "REJECTED", "0013_2": "REJECTED", "0013_3": "REJECTED", "0013_8": "SELECTED"}
    assert [line[:3] for line in lines] == [["0013", *mark] for mark in marks.items()]
    assert (summary.figures.qa_accuracy, summary.figures.f) == (1, 1)


def test_the_smallest_model_sets_pianist_far_above_the_rest(hybrid, tmp_path):
    """Whether it also selects it turns on rounding: in float32 its score is on the threshold."""
    hybrid.validate_file(CLAYDERMAN, tmp_path / "out.jsonl")
    *wrong, pianist = json.loads((tmp_path / "out.jsonl").read_text())["candidates"]
    assert [candidate["status"] for candidate in wrong] == ["REJECTED"] * 3
    assert pianist["score"] > 0.25 + max(candidate["score"] for candidate in wrong)


def test_the_command_reports_figures_and_gives_a_bad_row_an_error_record(tmp_path):
    missed = question(DOME["question"], "1921", "1954", right="1921")
    source = write(
        tmp_path / "in.jsonl", "{broken", FOUNDER, {"id": "q", "question": " ", "candidates": []}, missed, BOOKS
    )
    result = lexmesh("validate", source, "-o", tmp_path / "out.jsonl", "--judge", "rules", "--json")
    assert result.returncode == 2, result.stderr
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(row["id"], "error" in row) for row in rows] == [(1, True), (2, False), ("q", True), (4, False), (5, False)]
    assert {"id", "status", "confidence", "hypothesis"} <= rows[1]["candidates"][0].keys()
    figures = json.loads(result.stdout)["figures"]
    measures = ("precision", "recall", "f", "qa_accuracy", "qa_rej_accuracy")
    assert [figures[name] for name in measures] == [0.5, 0.5, 0.5, 0.3333, 0.3333]


def test_neither_the_input_nor_earlier_results_are_overwritten(client, tmp_path):
    source, earlier = write(tmp_path / "in.jsonl", DOME), write(tmp_path / "out.jsonl", "earlier")
    (tmp_path / "link").symlink_to(source)
    assert_refused(lexmesh("validate", source, "-o", tmp_path / "link", "--overwrite"), 2, "is the input")
    with pytest.raises(InputError, match="--overwrite"):
        client.validate_file(source, earlier)
    assert (json.loads(source.read_text()), earlier.read_text()) == (DOME, "earlier\n")
    client.validate_file(source, earlier, overwrite=True)
    assert json.loads(earlier.read_text())["selected"] == "1954"


@pytest.mark.parametrize(
    "content", ["\ufeff" + json.dumps(DOME) + "\r\n\r\n", json.dumps([DOME]), json.dumps(DOME, indent=1)]
)
def test_json_is_read_as_people_save_it(client, tmp_path, content):
    (tmp_path / "in").write_text(content, encoding="utf-8")
    assert client.validate_file(tmp_path / "in", tmp_path / "out").figures.qa_accuracy == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY e "boom">]><a><q><q_str>&e;</q_str></q></a>', "entity"),
        ("<ave><q><q_str>Who?</q_str></q><q>", "not AVE XML"),
        ("question,answer\n", "neither JSON nor"),
        ("", "no questions"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_and_leaves_nothing(client, tmp_path, content, cause):
    (tmp_path / "in").write_text(content)
    with pytest.raises(InputError, match=cause):
        client.validate_file(tmp_path / "in", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_bad_questions_fail_alone_and_empty_candidates_are_rejected(client):
    bad = [7, {"question": "Who?"}, question("Who?", "A", "A"), question("Who? " * 300, "A"), {**DOME, "lang": "xx"}]
    *failures, result = client.validate([*bad, question(DOME["question"], " ", 1954)])
    assert all(isinstance(one, Failure) for one in failures)
    assert [one.status for one in result.candidates] == ["REJECTED", "SELECTED"]
