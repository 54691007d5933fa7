import json

import pytest

from lexmesh import InputError
from lexmesh.cli.entail import explain
from lexmesh.settings import Settings
from support import assert_refused, lexmesh


def test_entail_prints_the_documented_json():
    text = "It rained. Mira owns a beagle."
    verdict = json.loads(lexmesh("entail", text, "Mira owns a dog.", "--judge", "rules", "--json").stdout)
    assert verdict.keys() >= {"id", "label", "confidence", "judge", "global_fitness", "alignment", "rules", "degraded"}
    assert (verdict["label"], verdict["judge"], verdict["degraded"]) == ("ENTAILMENT", "rules", [])
    assert [text[span["start"] : span["end"]] for span in verdict["evidence"]] == ["Mira owns a beagle."]


def test_the_explanation_shows_the_sentence_and_the_resource_and_no_control_code(client, capsys):
    explain(client.entail("Mira owns a [red]beagle\x1b[2J today. Tom owns a beagle.", "Tom owns a dog."))
    explain(client.entail("Mira owns a [red] beagle \x1b[2J today.", "Mira owns a dog."))
    out = capsys.readouterr().out
    assert "Evidence   Tom owns a beagle." in out
    assert "WordNet: hypernym" in out
    assert "[red]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["entail", " \u200b", "Dogs bark."], ["text is blank"]),
        (["entail", "Dogs bark.", "a" * 10_001], ["hypothesis", "10,000"]),
        (["entail", "Dogs \udcff bark.", "Dogs bark."], ["UTF-8"]),
        (["entail", "Dogs bark.", "Dogs bark.", "--lang", "xx", "--judge", "rules"], ["'xx'", "--lang"]),
        (["entail", "Dogs bark.", "Dogs bark.", "--judge", "oracle"], ["'oracle'", "rules"]),
        (["lookup", "rhymes", "dog"], ["'rhymes'", "synonyms"]),
        (["lookup", "lemma", "dog", "--use", "lemmatizer"], ["SERVICE=HOST:PORT"]),
        (["serve", "thesaurus"], ["'thesaurus'", "synonyms"]),
        (["evaluate", "missing.xml"], ["missing.xml"]),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, words):
    assert_refused(lexmesh(*arguments), 2, *words)


def test_lookup_prints_the_documented_json():
    first = json.loads(lexmesh("lookup", "lemma", "bosses", "--json").stdout)[0]
    assert first.items() >= {"value": "boss", "relation": "lemma", "score": 1, "source": "WordNet"}.items()


def test_resources_are_listed_with_their_licences():
    assert lexmesh("resources", "build").returncode == 0
    rows = {row["name"]: row for row in json.loads(lexmesh("resources", "list", "--json").stdout)}
    assert rows["wordnet"]["entries"] > 1_000_000
    assert all(row["licence"] for row in rows.values())


def test_settings_come_from_a_file_unless_they_are_given(home):
    home.mkdir()
    (home / "config.toml").write_text('judge = "rules"\nallow-degraded = true\ntimeout = 5\n')
    assert Settings.load(timeout=9, lang=None) == Settings(judge="rules", allow_degraded=True, timeout=9)
    (home / "config.toml").write_text('language = "en"\n')
    with pytest.raises(InputError, match="'language', which is no setting"):
        Settings.load()
