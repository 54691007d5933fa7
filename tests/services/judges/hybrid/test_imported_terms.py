"""Where a lab's link may overrule the model, where the model is only told it, and where neither."""

import pytest

GLOSSARY = """term,abbreviations,broader,synonyms
zorbist,,quib person,
car,,quib unit,
multiple sclerosis,MS,,
quorl field resonance,QFR,,
operating room,,,theatre
"""


@pytest.fixture
def lab(judge, home, tmp_path):
    (tmp_path / "glossary.csv").write_text(GLOSSARY)
    judge.import_resource("glossary", tmp_path / "glossary.csv")
    return judge


@pytest.mark.parametrize(
    ("text", "hypothesis", "overrules"),
    [
        ("He is a zorbist.", "He is a quib person.", True),
        ("He is a good zorbist.", "He is a good quib person.", False),
        ("He is not a good quib person.", "He is not a good zorbist.", False),
        ("She studies QFR.", "She studies quorl field resonance.", True),
        ("The surgeon waited in the theatre.", "The surgeon waited in the operating room.", False),
        ("She has no MS.", "She has no multiple sclerosis.", False),
        ("She has an MS in physics.", "She has a multiple sclerosis.", False),
    ],
)
def test_a_link_does_not_overrule_the_model_where_it_takes_knowledge_of_the_world(lab, text, hypothesis, overrules):
    verdict = lab.entail(text, hypothesis)
    assert verdict.facts
    assert (verdict.label == "ENTAILMENT") == overrules


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("He bought a toy car.", "He bought a quib unit."),
        ("He stopped selling cars.", "He stopped selling quib units."),
        ("He moved from Lyon.", "He moved from France."),
        ("She lives in Cordoba.", "She lives in Argentina."),
        ("She lives in South America.", "She lives in the United States."),
    ],
)
def test_the_model_is_not_told_a_fact_that_would_mislead_it(lab, model, text, hypothesis):
    model.script = lambda premise, claim: "UNKNOWN" if claim == hypothesis else "ENTAILMENT"
    verdict = lab.entail(text, hypothesis)
    assert (verdict.label, verdict.facts) == ("UNKNOWN", [])


def test_natural_logic_has_the_model_compare_two_nouns_with_their_adjective(judge, model):
    judge.entail("He is not a good person.", "He is not a good pianist.")
    asked = [pair for call in model.calls for pair in call]
    assert any("good pianist" in premise and "good person" in claim for premise, claim in asked)
