"""Where a lab's link may overrule the model, where the model is only told it, and where neither."""

import pytest

GLOSSARY = """term,abbreviations,broader,synonyms
zorbist,,quib person,
car,,quib unit,
multiple sclerosis,MS,,
quorl field resonance,QFR,,
operating room,,,theatre
depression,,nervous complaint,
graves,,,zorb pits
antiquity,,,zorb period
Zorb Age,,Quorl Age,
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
        ("They dug up graves.", "They dug up zorb pits.", True),
        ("She studies zorb period.", "She studies antiquity.", True),
        ("The axe was made in the Zorb Age.", "The axe was made in the Quorl Age.", True),
        ("She has no MS.", "She has no multiple sclerosis.", False),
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
        ("The Zorb Age began in 793.", "The Quorl Age began in 793."),
        ("She has an MS in physics.", "She has a multiple sclerosis."),
        ("Wages and prices fell during the depression.", "Wages and prices fell during the nervous complaint."),
        ("She opened her IRA in 2010.", "She opened the Irish Republican Army in 2010."),
        ("She moved to Paris (Texas).", "She moved to France."),
        ("Prices did not rise in Italy.", "Prices did not rise in Naples."),
        ("No birds were on the site.", "No cranes were on the site."),
        ("She lives in Cordoba.", "She lives in Argentina."),
        ("She lives in South America.", "She lives in the United States."),
    ],
)
def test_the_model_is_not_told_a_fact_that_would_mislead_it(lab, model, text, hypothesis):
    model.script = lambda premise, claim: "UNKNOWN" if claim == hypothesis else "ENTAILMENT"
    verdict = lab.entail(text, hypothesis)
    assert (verdict.label, verdict.facts) == ("UNKNOWN", [])


@pytest.mark.parametrize(
    ("frame", "is_vetoed"),
    [
        ("All friends of {} were excluded.", False),
        ("Sadly, {} are prohibited.", False),
        ("She hates {}.", False),
        ("She met {}.", True),
    ],
)
def test_a_narrower_term_is_vetoed_only_where_the_text_speaks_of_some(lab, model, frame, is_vetoed):
    model.script = lambda premise, claim: "ENTAILMENT" if premise.startswith(frame[:5]) else None
    verdict = lab.entail(frame.format("quib persons"), frame.format("zorbists"))
    assert (verdict.label != "ENTAILMENT") == is_vetoed


def test_natural_logic_has_the_model_compare_two_nouns_with_their_adjective(judge, model):
    judge.entail("He is not a good person.", "He is not a good pianist.")
    asked = [pair for call in model.calls for pair in call]
    assert any("good pianist" in premise and "good person" in claim for premise, claim in asked)
