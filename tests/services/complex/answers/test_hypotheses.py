import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh_core.contracts import ANSWERS
from lexmesh_protos.v1.answers_pb2 import AnswerRequest, Candidate, Question
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.complex.answers.answer_types import match_score

# The language, the question, the answer, the expected type and the hypothesis.
CASES = """
en | Who discovered oxygen? | Priestley | person | Priestley discovered oxygen.
en | Who is John Lennon's widow? | Yoko Ono | person | Yoko Ono is John Lennon's widow.
en | Whom did the committee choose? | Ana Pop | person | The committee chose Ana Pop.
en | Who was the bridge named after? | Saligny | person | The bridge was named after Saligny.
en | To whom did Mira sell the mill? | Calder | person | Mira sold the mill to Calder.
en | Whose ship did the pirates seize? | Drake | person | The pirates seized Drake's ship.
en | What is the occupation of Richard Clayderman? | pianist | job | The occupation of Richard Clayderman is pianist.
en | What's the capital of Peru? | Lima | city | The capital of Peru is Lima.
en | What is a quasar? | a galactic nucleus | definition | A quasar is a galactic nucleus.
en | What does the factory supply? | steel | other | The factory supplies steel.
en | What did the patient undergo in May? | surgery | other | The patient underwent surgery in May.
en | What did the army plan to build there? | a fort | other | The army planned to build a fort there.
en | Which country did not sign the treaty? | Chile | country | Chile did not sign the treaty.
en | Which river does the town stand on? | the Prut | place | The town stands on the Prut.
en | In which year did the war stop? | 1918 | year | The war stopped in 1918.
en | The treaty was signed in which city? | Paris | city | The treaty was signed in Paris.
en | When did Hawaii become a state? | 1959 | date | Hawaii became a state in 1959.
en | When did the eruption occur? | 18 May 1980 | date | The eruption occurred on 18 May 1980.
en | When was the tower built? | before the war | date | The tower was built before the war.
en | Where was Marie Curie born? | Warsaw | place | Marie Curie was born in Warsaw.
en | Where is the Louvre? | Paris | place | The Louvre is in Paris.
en | Where does coffee come from? | Ethiopia | place | Coffee comes from Ethiopia.
en | Why did the mill close? | the flood | other | The mill closed because of the flood.
en | Why didn't the ferry sail? | the sea was rough | other | The ferry did not sail because the sea was rough.
en | How many passengers does the ship carry? | 66 | count | The ship carries 66 passengers.
en | How many passengers does the ship carry? | 66 passengers | count | The ship carries 66 passengers.
en | How many lakes are there in Finland? | 187,888 | count | There are 187,888 lakes in Finland.
en | How far is Iași from Cluj? | 300 km | measure | Iași is 300 km from Cluj.
en | Does Mira own a dog? | yes | yes-no | Mira owns a dog.
en | Did the ferry sink? | No. | yes-no | The ferry did not sink.
en | Is Paris the capital of France? | Yes | yes-no | Paris is the capital of France.
en | Is the museum open on Mondays? | no | yes-no | The museum is not open on Mondays.
en | Can penguins fly? | no | yes-no | Penguins can not fly.
en | Has the company paid the fine? | yes | yes-no | The company has paid the fine.
en | Capital of {answer}? | Lima | other | The answer to “Capital of {answer}” is Lima.
ro | Cine a scris Luceafărul? | Mihai Eminescu | person | Mihai Eminescu a scris Luceafărul.
ro | Unde s-a născut Friedrich Ratzel? | Germania | place | Friedrich Ratzel s-a născut în Germania.
ro | Cati pasageri au ajuns? | 66 | count | 66 pasageri au ajuns.
ro | Care este capitala Franței? | Paris | city | Capitala Franței este Paris.
ro | Ion are un câine? | nu | other | Nu este adevărat că Ion are un câine.
zh | 谁发现了氧气？ | 普里斯特利 | person | 普里斯特利发现了氧气。
zh | 居里夫人出生在哪里？ | 华沙 | place | 居里夫人出生在华沙。
zh | 战争在哪一年结束？ | 1918年 | year | 战争在1918年结束。
zh | 這艘船有多少名乘客？ | 66名 | count | 這艘船有66名乘客。
zh | 工厂为什么关闭？ | 洪水 | other | 工厂因为洪水而关闭。
zh | 他是不是医生？ | 是 | yes-no | 他是医生。
"""


def assess(node, question, answer, language="en"):
    candidate = Candidate(answer=answer, text="...")
    options = Options(language=language, without=["entailment"])
    request = AnswerRequest(options=options, questions=[Question(question=question, candidates=[candidate])])
    (validation,) = node.call(ANSWERS, request).validations
    return validation.expected_type, validation.candidates[0].hypothesis


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_question_and_its_answer_make_a_grammatical_statement(node, case):
    language, question, answer, *expected = case.split(" | ")
    assert list(assess(node, question, answer, language)) == expected


WORDS = (
    "who what which when where why how many is was did does has can not there of in to the ship carry called ? , ' {"
)


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7))
def test_any_run_of_words_gives_a_hypothesis_that_holds_the_answer(node, words):
    assert "Zorba" in assess(node, " ".join(words), "Zorba")[1]
    assert assess(node, " ".join(words), "no")[1]


@pytest.mark.parametrize(
    ("expected", "found", "score"),
    [
        ("job", "job", 1),
        ("definition", "other", 1),
        ("city", "country", 0.5),
        ("date", "year", 0.5),
        ("count", "year", 0.5),
        ("job", "other", 0.25),
        ("other", "date", 0.25),
        ("person", "date", 0),
    ],
)
def test_types_match_as_in_table_41(expected, found, score):
    assert match_score(expected, found) == score
