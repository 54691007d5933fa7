"""Gathering all that bears on one claim, in three rounds of questions to the model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import Phrasebook
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.attribution import in_other_editions, in_other_sections, said_by_others
from lexmesh_services.judges.hybrid.conflicts import CONFLICT, Disagreement, Dispute, rival_places
from lexmesh_services.judges.hybrid.coverage import Coverage
from lexmesh_services.judges.hybrid.facts import FACTS, state, useful_facts
from lexmesh_services.judges.hybrid.opinions import Inquiry, Model, Opinion
from lexmesh_services.judges.hybrid.proofs import Proof, logic, propose, quantities
from lexmesh_services.judges.hybrid.records import READINGS, RecordsInquiry, Sheets
from lexmesh_services.judges.hybrid.remarks import SentenceKind, Suspicion, has_what_is_missed
from lexmesh_services.judges.hybrid.wording import premise, reworded
from lexmesh_services.judges.logic.prover import LOGIC
from lexmesh_services.judges.second_opinion import SecondOpinion
from lexmesh_services.judges.trials import Trial
from lexmesh_services.nlp.templates import fill
from lexmesh_services.nlp.tree import only

CONTEXT = "context"  # Its name in `Options.without`.
CLASH = "clash"  # The same, for the proofs that two quantities differ.


class Shared(NamedTuple):
    """What all the claims of one batch are judged with."""

    model: Model
    phrasebook: Phrasebook
    sheets: Sheets
    without: Collection[str]
    second_opinion: SecondOpinion | None


@dataclass(frozen=True)
class Evidence:
    """All that is known about one claim."""

    trial: Trial
    case: Case
    coverage: Coverage
    facts: Sequence[Fact]  # Those that the model was told.
    opinion: Opinion  # The model's, on the passage and the facts.
    # The same on another wording: after the sentences that its pronouns lean on, or without the remark around it.
    reworded: Sequence[Opinion]
    proofs: Sequence[tuple[Proof, float]]  # Those that hold. Each is as sure as the step that it left to the model.
    agreeing: Sequence[Proof]  # Those that bear the model out. They are sought only if an LLM might overrule it.
    disagreement: Disagreement | None
    kind: tuple[SentenceKind, float] | None  # With its probability, if there was cause to ask.
    has_its_things: bool  # If it says that the sources lack something, the passage has the words for that.


def gather(case: Case, trial: Trial, shared: Shared) -> Inquiry[Evidence]:
    """Ask the model what is needed to decide one claim. Most claims have a question in the second round only."""
    (model, phrasebook, sheets, without, second_opinion), statement = shared, trial.statement
    topic = f"{statement.topic}: " if statement.topic and CONTEXT not in without else ""
    hypothesis, excerpt = topic + statement.text, trial.passage.excerpt
    records = RecordsInquiry(case, trial, hypothesis, sheets, phrasebook.records)
    elsewhere = {*in_other_sections(case.hypothesis, excerpt), *in_other_editions(hypothesis, excerpt)}
    coverage = Coverage(case, trial, elsewhere)
    of_others = {*elsewhere, *records.survey.unnamed, *said_by_others(case.hypothesis, excerpt)}
    passage = _passage(case, trial, of_others)

    # 1. The model may be told facts, and what the user has said of themselves.
    known = [] if FACTS in without else useful_facts(case, phrasebook.facts)
    facts, informed = yield from _informed(passage, hypothesis, known, statement.given, phrasebook)

    # 2. The passage is read. So are the phrases that natural logic compares, the places that may disagree, and what
    # the claim might say of records.
    derivation = None if LOGIC in without or statement.lead_length or topic else logic.find_derivation(case)
    has_readings = READINGS not in without
    places = [] if CONFLICT in without else list(rival_places(case, coverage))
    opinions = yield [
        (informed, hypothesis),
        *logic.comparisons(derivation, phrasebook.example),
        *((place.wording, hypothesis) for place in places),
        *(records.which() if has_readings else ()),
    ]
    opinion = opinions[informed, hypothesis]

    # 3. Whatever would change the model's label is put to the test. If an LLM may change it, so is whatever would
    # change it back.
    is_contested = second_opinion is not None and second_opinion.is_unsure(opinion.probabilities[ENTAILMENT])
    accepted = opinion._replace(label=ENTAILMENT) if is_contested else opinion
    proofs = [*logic.prove(derivation, phrasebook.example, opinions), *propose(case)]
    if any(excerpt.place_at(case.text.words[each].start) in trial.passage.strays for each in case.target_of.values()):
        proofs = []
    elif CLASH in without:
        proofs = [proof for proof in proofs if proof.rule != quantities.QUANTITY or proof.label == ENTAILMENT]
    steps = [
        (proof, (passage, topic + reworded(case.hypothesis, proof.replacements)))
        for proof in proofs
        if proof.rule not in without and (is_contested or proof.would_overrule(opinion.label))
    ]
    dispute = Dispute.find(places, hypothesis, phrasebook.correction, opinions)
    has_failed = opinion.label != ENTAILMENT
    is_leaning = statement.context and has_failed and CONTEXT not in without
    unnamed_topic = topic if statement.topic not in statement.context else ""
    wordings = [f"{unnamed_topic}{statement.context} {statement.text}"] if is_leaning else []
    suspicion = Suspicion(statement, has_failed=has_failed)
    opinions = yield [
        *(step for _, step in steps),
        *(records.confirmations(opinions, accepted) if has_readings else ()),
        *(dispute.questions() if dispute else ()),
        *((informed, wording) for wording in [*wordings, *suspicion.clauses]),
        *suspicion.questions(),
    ]
    kind, clauses = suspicion.settle(opinions, model.scorer.fingerprint)
    confirmed = [
        (proof, opinions[step].probabilities[ENTAILMENT]) for proof, step in steps if opinions[step].label == ENTAILMENT
    ]
    overruling = (each for each in confirmed if each[0].would_overrule(opinion.label))
    held = [*(records.proofs(opinions, accepted) if has_readings else ()), *confirmed] if is_contested else []
    is_event = any(word.past for word in case.hypothesis.words)
    return Evidence(
        trial=trial,
        case=case,
        coverage=coverage,
        facts=facts,
        opinion=opinion,
        reworded=[opinions[informed, wording] for wording in [*wordings, *clauses]],
        proofs=[*(records.proofs(opinions, opinion) if has_readings else ()), *overruling],
        agreeing=[proof for proof, _ in held if (proof.label != ENTAILMENT) == has_failed],
        disagreement=dispute.settle(opinions, is_event=is_event) if dispute else None,
        kind=kind,
        has_its_things=has_what_is_missed(case, phrasebook.citations.source),
    )


def _informed(
    passage: str, hypothesis: str, facts: Sequence[Fact], given: Sequence[str], phrasebook: Phrasebook
) -> Inquiry[tuple[Sequence[Fact], str]]:
    """Return the facts to tell the model, and the passage with all that it is told.

    The text must settle the claim, so nothing is told if it would do so alone. Nor is a user's word that it denies.
    """
    quoted = {each: fill(phrasebook.given or "{statement}", statement=each) for each in given}
    told = " ".join(filter(None, [state(facts, phrasebook.facts), *quoted.values()]))
    opinions = yield [(told, hypothesis), *((passage, each) for each in given)] if told else []
    if not told or opinions[told, hypothesis].label == ENTAILMENT:
        return [], passage
    believed = (words for each, words in quoted.items() if opinions[passage, each].label != CONTRADICTION)
    return facts, " ".join(filter(None, [passage, state(facts, phrasebook.facts), *believed]))


def _passage(case: Case, trial: Trial, left_out: Collection[tuple[int, int]]) -> str:
    """Return the passage as the model reads it, without the records, turns and sources that are about others."""
    text, excerpt = case.text, trial.passage.excerpt
    if not left_out:
        return premise(text)
    return premise(
        text, [only(token) for token, word in enumerate(text.words) if excerpt.place_at(word.start) not in left_out]
    )
