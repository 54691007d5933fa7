"""What is proposed for the model to verify, and how it is worded."""

from contextlib import closing, contextmanager

import pytest

from lexmesh.resources.extraction import extract
from lexmesh.resources.proposals import Proposer, Rule, Thresholds
from lexmesh.resources.wording import Writer
from lexmesh_core.errors import InputError
from lexmesh_dbs.dirt.counts import Counts
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.patterns import read_pattern
from lexmesh_services.nlp.tree import Tree

PAIRS = [("Anna", "Paris"), ("Peter", "London"), ("Maria", "Rome")]
OTHER_PAIRS = [("John", "Berlin"), ("Laura", "Madrid"), ("David", "Vienna")]


@contextmanager
def counted(client, *sentences):
    with closing(Counts(":memory:")) as counts:
        counts.add(*extract([Tree.read(tree) for tree in client.trees(*sentences)], load_pack("en").paths))
        counts.finish()
        yield counts


def proposed(client, first, second, pairs=OTHER_PAIRS, **thresholds):
    sentences = [*(first.format(*pair) for pair in PAIRS), *(second.format(*pair) for pair in pairs)]
    with counted(client, *sentences, "The cat ate the fish.") as counts:
        rules = Proposer(counts, load_pack("en"), Thresholds(**thresholds)).propose()
    return [f"{rule.premise.write()} > {rule.conclusion.write(swapped=rule.swapped)}" for rule in rules]


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        ("{} inhabited {}.", "{} lived in {}.", "subj:X inhabit obj:Y > subj:X live in:Y"),
        ("{} was the founder of {}.", "{} founded {}.", "is:X founder of:Y > subj:X found obj:Y"),
        ("{} was killed in {}.", "{} died in {}.", "obj:X kill in:Y > subj:X die in:Y"),
        ("{} was a native of {}.", "{} was born in {}.", "is:X native of:Y > obj:X bear in:Y"),
        ("{} admired {}.", "{} adored {}.", "subj:X admire obj:Y > subj:X adore obj:Y"),
        ("{} was the parent of {}.", "{} was the child of {}.", "is:X parent of:Y > is:Y child of:X"),
    ],
    ids=["synonym", "derivation", "entailment", "gloss", "thesaurus or class", "converse"],
)
def test_a_resource_proposes_a_rule_between_paths_that_share_no_filler(client, first, second, rule):
    assert rule in proposed(client, first, second)


def test_the_corpus_proposes_a_rule_only_between_paths_that_join_the_same_nouns(client):
    clauses = "{} photographed {}.", "{} emigrated to {}."
    assert len(proposed(client, *clauses, PAIRS)) == 2
    assert not proposed(client, *clauses)
    assert not proposed(client, *clauses, PAIRS, least_pairs=4)
    assert len(proposed(client, *clauses, PAIRS, max_proposals=1)) == 1


def test_a_verb_is_not_paired_with_the_noun_for_its_action(client):
    acts = [("The task", "forests"), ("The aim", "fish"), ("The goal", "fruit")]
    assert not proposed(client, "{} preserved {}.", "{} was the preservation of {}.", acts)


def test_verified_rules_suggest_their_chains_and_converses_once(client):
    clauses = ("{} defeated {}.", "{1} lost to {0}.", "{} faced {}.")
    defeat, lose, face = (read_pattern(f"subj:X {path}:Y")[0] for path in ("defeat obj", "lose to", "face obj"))
    verified = {Rule(defeat, lose, True), Rule(lose, face, False)}
    with counted(client, *(clause.format(*pair) for clause in clauses for pair in PAIRS)) as counts:
        proposer = Proposer(counts, load_pack("en"), Thresholds())
        suggested = proposer.follow_up(verified, {*verified, Rule(face, lose, False)})
    assert suggested == [Rule(lose, defeat, True), Rule(defeat, face, True)]


def test_two_roles_of_one_verb_make_no_rule(client):
    assert not proposed(client, "{} flew to {}.", "{} flew from {}.", PAIRS)


def test_opposites_are_proposed_only_with_their_arguments_swapped(client):
    rules = proposed(client, "{} loved {}.", "{} hated {}.", PAIRS)
    assert not [rule for rule in rules if rule.endswith("Y")]


@pytest.mark.parametrize("clause", ["{} did not live in {}.", "{} lived a lie in {}."])
def test_a_clause_that_says_more_or_less_than_its_path_is_not_counted(client, clause):
    assert not [rule for rule in proposed(client, "{} inhabited {}.", clause) if "subj:X live in" in rule]


@pytest.mark.parametrize(
    ("sentence", "path", "written"),
    [
        ("The old poets were born in Paris.", "obj:X bear in:Y", "The poet was born in Paris."),
        ("Siemens soon took the factory over.", "subj:X take_over obj:Y", "Siemens took over the factory."),
        (
            "Anna found a neat solution to riddles.",
            "subj:X find obj:solution to:Y",
            "Anna found a solution to the riddle.",
        ),
        ("We met Microsoft's founder Bill Gates.", "is:X founder of:Y", "Gates was founder of Microsoft."),
        ("Texas is much bigger than Ohio.", "is:X big than:Y", "Texas was bigger than Ohio."),
    ],
)
def test_a_path_is_written_out_in_the_words_of_the_corpus(client, sentence, path, written):
    pattern = read_pattern(path)[0]
    with counted(client, sentence) as counts:
        writer = Writer(counts, load_pack("en").paths)
        assert [writer.sentence(pattern, filling) for filling in writer.fillings(pattern)] == [written]


@pytest.mark.parametrize("bad", [{"least_score": 0}, {"least_probability": 1.5}, {"max_proposals": 0}])
def test_a_threshold_out_of_range_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad)).replace("_", "-")):
        Thresholds(**bad)
