"""The judges from other papers: their worked examples, and what must hold of all of them."""

import csv
import json
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import Client, Label, Pair
from lexmesh_core.contracts import ENTAILMENT, VERBNET
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_protos.v1 import transformation_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import EntailRequest
from lexmesh_services.align.pipeline import analyse
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.models import SHIPPED
from lexmesh_services.judges.rivals import crosspair, maxent, tera, whute
from lexmesh_services.runtime.node import Node
from lexmesh_services.runtime.registry import CONTRACTS
from support import address_of, assert_refused, lexmesh, mesh_name, server_process

RIVALS = ["tera", "maxent", "whute", "verbnet", "crosspair"]
TEXT = "After a long debate on Monday, the council of Velmora approved a new bridge over the river."
FOLLOWS, UNRELATED = "The council of Velmora approved a bridge.", "Doctors in Oslo discovered three rare viruses."
PAIRS = [(TEXT, FOLLOWS), (TEXT, UNRELATED), ("Anna sold a car to Boris.", "Boris bought a car from Anna."), ("?", "!")]


@pytest.fixture(scope="module")
def judge(node):
    """Any judge's verdicts, over one set of loaded services."""
    with Client() as client:
        client._node = node

        def judge(name, pairs, **settings):
            client.settings = type(client.settings)(judge=name, **settings)
            return list(client.batch(pairs))

        yield judge


@pytest.fixture
def case(node):
    def case(text, hypothesis):
        return Case(next(analyse(node, pb.Options(language="en"), [pb.Pair(text=text, hypothesis=hypothesis)])))

    return case


def decisive(verdict):
    (finding,) = [one for one in verdict.rules if one.decisive]
    return finding


def test_wangs_bag_of_words_score_for_liverpool_and_chelsea(case):
    text = (
        "The loss offered a minor moral victory for Liverpool, as they scored only the second goal this season "
        "against Chelsea in league play."
    )
    assert tera.bag_of_words(case(text, "Liverpool beat Chelsea.")) == pytest.approx(0.6667, abs=1e-4)


def test_wangs_spine_difference_and_subsequences():
    assert tera.spine_difference(("<GEN>", "N", "<SUBJ>", "V", "<I>"), ("<GEN>", "N", "<SUBJ>")) == (("V", "<I>"), ())
    found = {one[4:] for one in tera.kernel_features("L", ("<GEN>", "N", "<SUBJ>"), ()) if one.startswith("L T ")}
    assert found == {"<GEN>", "N", "<SUBJ>", "<GEN> N", "N <SUBJ>", "<GEN> N <SUBJ>"}


def test_tera_uses_its_kernel_for_two_spines_and_else_its_backups(judge):
    pairs = [("Anna followed Boris.", "Boris followed Anna."), ("Paper costs more.", "The cost of paper is rising.")]
    swapped, one_spine = map(decisive, judge("tera", pairs))
    assert (swapped.rule, one_spine.rule) == ("kernel", "backup")
    assert "verb relation consistency -1" in swapped.reason


@pytest.mark.parametrize(
    ("text", "hypothesis", "label", "step"),
    [
        # The three pairs of the slides.
        ("The cat ate a mouse.", "Mouse is eaten by a cat.", Label.ENTAILMENT, "step-2-match"),
        ("The cat ate a large mouse.", "The cat ate a small mouse.", Label.CONTRADICTION, "step-2-opposite"),
        ("The cat ate a mouse.", "The cat ate in the garden.", Label.UNKNOWN, "step-2-unrelated"),
        ("The cat ate a mouse.", "The mouse ate a cat.", Label.CONTRADICTION, "step-2-roles"),
        ("Anna did not sign the deal.", "Anna signed the deal.", Label.CONTRADICTION, "step-2-opposite"),
        ("The court declared a winner.", "The court proclaimed a winner.", Label.ENTAILMENT, "step-2-match"),
        ("Anna gave a book to Boris.", "Boris received a book from Anna.", Label.ENTAILMENT, "step-3-match"),
        ("Anna sold a car to Boris.", "Boris bought a car from Anna.", Label.ENTAILMENT, "step-3-match"),
        ("Anna sold a car to Boris.", "Anna bought a car from Boris.", Label.CONTRADICTION, "step-3-opposite"),
    ],
)
def test_the_predicate_argument_algorithm(judge, text, hypothesis, label, step):
    (verdict,) = judge("verbnet", [(text, hypothesis)])
    assert (verdict.label, decisive(verdict).rule) == (label, step)


def test_the_verbnet_service_gives_classes_and_roles(client):
    frames = {(fact.value, fact.pattern): fact.rewrite for fact in client.lookup("verbnet", "sell")}
    assert "ch_of_poss.end(Theme,Recipient)" in frames["give-13.1", "subj:Agent obj:Theme to:Recipient"]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("fourniret", "michel fourniret", True),
        ("gorbachev", "gorbachov", True),
        ("smyth", "smithe", True),
        ("ann", "annapolis", False),
    ],
)
def test_entities_match_by_substring_edit_distance_or_sound(one, other, is_same):
    assert maxent.is_same_entity(one, other) == is_same


def test_relation_paths_tell_a_shared_verb_from_separate_sentences(case):
    def holding(text):
        features = maxent.MaxEnt(None).describe(case(text, "Indonesia left OPEC.")).features
        return {name for name in ("paths", "exact-verb-on-path", "across-sentences") if features[name]}

    assert holding("Indonesia has left OPEC.") == {"paths", "exact-verb-on-path"}
    assert holding("Indonesia grew. OPEC met.") == {"across-sentences"}


@pytest.mark.parametrize(
    ("text", "hypothesis", "kind"),
    [
        ("Anna did not accept the offer.", "Anna refused the offer.", "undirected"),
        ("Anna lives in Shanghai.", "Anna lives in China.", "directed"),
    ],
)
def test_whute_transforms_the_text_into_the_hypothesis_words(case, text, hypothesis, kind):
    description = whute.Whute(None).describe(case(text, hypothesis))
    assert [rule for rule, *_ in description.notes] == [f"{kind}-transformation"]
    assert description.features["content-word-overlap"] == 1


def test_cross_pair_similarity_sees_the_rewriting_and_not_the_words(case):
    pairs = [
        ("Anna kicked Boris.", "Boris kicked Anna."),
        ("Peter visited Maria.", "Maria visited Peter."),
        ("Peter visited Maria.", "Peter visited Maria."),
    ]
    rows = [crosspair.CrossPair(None).describe(case(*pair)).features for pair in pairs]
    itself, same_rewriting, other = crosspair.kernel(rows[:1], list(map(crosspair.support_vector, rows)))[0]
    assert itself == pytest.approx(same_rewriting)
    assert other < same_rewriting - 0.05


@given(st.permutations(crosspair.PLACEHOLDERS))
def test_cross_pair_similarity_ignores_what_placeholders_are_called(order):
    subtrees = ["T VERB① (nsubj:NOUN②)", "T VERB① (obj:NOUN③)", "H NOUN③ (nmod:NOUN④)"]
    renamed = [one.translate(str.maketrans(crosspair.PLACEHOLDERS, "".join(order))) for one in subtrees]
    one, other = (dict.fromkeys(names, 1) | {crosspair.OVERLAP: 0} for names in (subtrees, renamed))
    assert crosspair.kernel([other], [crosspair.support_vector(one)])[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("name", RIVALS)
def test_a_shipped_judge_decides_plain_pairs_and_says_why(judge, name):
    filler = "Farmers waited for rain all summer. " * 200
    verdicts = judge(name, [*PAIRS, (filler + TEXT, FOLLOWS)])
    assert [verdicts[i].label == Label.ENTAILMENT for i in (0, 1, 3, 4)] == [True, False, False, True]
    assert TEXT in [span.text for span in verdicts[-1].evidence]
    for verdict in verdicts:
        assert decisive(verdict).label == verdict.label
        assert math.isclose(sum(verdict.probabilities.values()), 1, abs_tol=1e-3)


@pytest.mark.parametrize("name", RIVALS)
def test_a_shipped_model_is_small_and_holds_no_text(name):
    for path in SHIPPED.glob(f"{name}-*.json"):
        assert path.stat().st_size < 1_000_000
        assert len(set(re.findall(r"\b[a-z]*[g-z][a-z]*\b", path.read_text()))) < 80  # The names of features.


@pytest.mark.parametrize("name", RIVALS)
def test_training_takes_effect(judge, node, home, name):
    """Taught the opposite of the truth, a judge answers the opposite."""
    things = ("car", "house", "boat", "lamp", "horse", "desk", "piano", "farm")
    wrong = [
        Pair(f"The owner of a {thing} is Anna.", hypothesis, label=label)
        for thing in things
        for hypothesis, label in (
            (f"Anna is the owner of a {thing}.", "NO"),
            (f"There is a {thing}.", "NO"),
            (f"Anna angrily threw wet stones at a {thing}.", "YES"),
            ("Doctors discovered viruses.", "YES"),
        )
    ]
    with Client(judge=name) as client:
        client._node = node
        with pytest.raises(InputError, match="Add more pairs"):
            client.train(wrong[:4])
        path = client.train(wrong)
    assert judge(name, [(TEXT, UNRELATED)])[0].label == Label.ENTAILMENT

    path.write_text(json.dumps({"format": 1, "model": {"weights": {}}}))
    with pytest.raises(LexmeshError, match="train again"):
        judge(name, [(TEXT, UNRELATED)])


def test_every_rival_gives_the_same_verdicts_over_a_mesh(judge):
    mesh = mesh_name()
    with server_process("--judge", "rules", "--mesh", mesh, "--no-mdns") as process:
        address = address_of(process)
        for name in RIVALS:
            with Client(judge=name, mesh=mesh, peer=address, mdns=False, four_way=True) as remote:
                assert list(remote.batch(PAIRS)) == judge(name, PAIRS, four_way=True)


def test_evaluate_compares_judges_in_one_table(tmp_path):
    rows = [{"text": TEXT, "hypothesis": h, "label": label} for h, label in ((FOLLOWS, "YES"), (UNRELATED, "NO"))]
    (path := tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows * 5)))
    table = lexmesh("evaluate", path, "--judge", "rules,tera", "--judge", "maxent").stdout
    lines = re.findall(r"(\w+) +100.00% +72.2% to 100.0% +[\d.]+", table)  # Wilson's interval for 10 of 10.
    assert lines == ["rules", "tera", "maxent"]
    assert_refused(lexmesh("evaluate", path, "--judge", "rules,terra"), 2, "terra", "tera")
    assert_refused(lexmesh("evaluate", path, "--judge", "rules,tera", "--ablate"), 2, "one judge")


def test_the_four_way_relation(judge):
    pairs = [
        ("Mira owns a beagle.", "Mira owns a dog."),
        ("Anna wrote the book.", "The book was written by Anna."),
        ("Anna did not sign the deal.", "Anna signed the deal."),
        ("Mira owns a dog.", "Mira owns a beagle."),
    ]
    relations = [verdict.relation for verdict in judge("rules", pairs, four_way=True)]
    assert relations == ["forward", "bidirectional", "contradiction", "independence"]
    assert "relation" not in judge("rules", pairs)[0].to_json()


def test_four_way_reaches_entail_and_batch(tmp_path):
    assert "Relation   forward" in lexmesh("entail", TEXT, FOLLOWS, "--judge", "rules", "--four-way").stdout
    rows = [{"text": TEXT, "hypothesis": FOLLOWS}, {"text": TEXT * 200, "hypothesis": FOLLOWS}]
    result = lexmesh(
        "batch", "-", "--judge", "rules", "--four-way", "--format", "csv", input="\n".join(map(json.dumps, rows))
    )
    good, too_long = csv.DictReader(result.stdout.splitlines())
    assert good["relation"] == "forward"
    assert "10,000" in too_long["error"]


def test_whute_judges_chinese(judge):
    text = "上海获得了世博会的主办权。"
    pairs = [(text, "上海获得了主办权。"), (text, "上海没有获得主办权。"), (text, "医生发现了三种罕见的病毒。")]
    verdicts = judge("whute", pairs, lang="zh")
    assert [one.label for one in verdicts] == [Label.ENTAILMENT, Label.CONTRADICTION, Label.UNKNOWN]


def test_a_language_without_verbnet_is_served_and_says_so():
    with (
        server_process("verbnet", "--lang", "ro", "--no-mdns") as process,
        Client(lang="ro", judge="verbnet", use={"verbnet": address_of(process)}) as client,
        pytest.raises(InputError, match="no VerbNet for Romanian"),
    ):
        client.entail("Pisica a mâncat un șoarece.", "Pisica a mâncat.")


def test_the_rules_judge_does_not_need_the_verbnet_service():
    others = [contract for contract in CONTRACTS.values() if contract is not VERBNET]
    request = EntailRequest(pairs=[pb.Pair(text="Mira owns a beagle.", hypothesis="Mira owns a dog.")])
    (verdict,) = Node(others, None, language="en", judge="rules").call(ENTAILMENT, request).verdicts
    assert verdict.label and not verdict.degraded
