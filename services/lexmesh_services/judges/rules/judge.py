"""The rules judge."""

import dataclasses
from collections.abc import Sequence

from lexmesh_core.contracts import LEMMATIZER, WORD_LOOKUPS
from lexmesh_core.errors import LexmeshError
from lexmesh_core.progress import track
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis, analyse
from lexmesh_services.judges import base, reasons
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.logic.prover import LOGIC, derive
from lexmesh_services.judges.models import load_model, model_path
from lexmesh_services.judges.rules.cells import best_verdict, named_cells
from lexmesh_services.judges.rules.decision import THRESHOLD, Parameters, decide
from lexmesh_services.judges.rules.findings import RULES, find_objections
from lexmesh_services.judges.terms import withdrawals
from lexmesh_services.judges.trials import Trial


class RulesJudge(base.Judge):
    """Decides by Iftene's rules, and by a classifier over the alignment where no rule settles the pair."""

    name = "rules"
    components = (*(lookup.name for lookup in WORD_LOOKUPS if lookup is not LEMMATIZER), *RULES, LOGIC)
    proofs = (LOGIC, "quantity")

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        parameters = load_parameters(options.language)
        return [_verdict(analysis, parameters, options) for analysis in analyse(self.mesh, options, pairs)]

    def judge_trials(self, trials: Sequence[Trial], options: Options) -> list[pb.Verdict]:
        named = list(map(named_cells, trials))
        in_prose = iter(super().judge_trials([t for t, cells in zip(trials, named, strict=True) if not cells], options))
        pairs = [cell.pair for cells in named for cell in cells]
        on_cells = iter(self.judge(pairs, options) if pairs else ())
        return [best_verdict(cells, [next(on_cells) for _ in cells]) if cells else next(in_prose) for cells in named]

    def train(self, examples: Sequence[base.Example], options: Options) -> base.Model:
        from lexmesh_services.judges.rules.training import LabelledCase, fit

        analyses = analyse(self.mesh, options, [example.pair for example in examples])
        cases = map(Case, track(analyses, "Aligning", unit="pairs", total=len(examples)))
        labelled = [
            LabelledCase(case, find_objections(case), derive(case), example.labels)
            for case, example in zip(cases, examples, strict=True)
        ]
        return dataclasses.asdict(fit(labelled))


def load_parameters(language: str) -> Parameters:
    """Load the trained parameters of the rules judge for `language`."""
    try:
        return Parameters(**load_model(RulesJudge.name, language))
    except TypeError as error:
        path = model_path(RulesJudge.name, language)
        raise LexmeshError(f"{path} is not a trained rules judge. Delete it, or train again.") from error


def _verdict(analysis: Analysis, parameters: Parameters, options: Options) -> pb.Verdict:
    case = Case(analysis)
    verdict = base.explained(analysis)
    objections = find_objections(case, options.without)
    derivation = None if LOGIC in options.without else derive(case)
    label, probabilities, ruling = decide(case, objections, derivation, parameters)
    if ruling and ruling.rule == LOGIC and label == pb.ENTAILMENT:
        objections = {}  # The proof has answered them.

    base.decide(verdict, label, probabilities)
    verdict.evidence.extend(base.sentence_spans(analysis, case.sentences))
    doubtful = reasons.doubtful_words(case, label)
    verdict.doubtful.extend(map(case.hypothesis.span, doubtful))
    facts = {(m.message.fact.term, m.message.fact.value): m.message.fact for m in case.mapped if m.message.service}
    verdict.facts.extend(facts.values())
    for rule, rule_objections in objections.items():
        for objection in rule_objections:
            finding = verdict.rules.add(rule=rule, label=objection.label, reason=objection.reason)
            if ruling and objection is ruling.objection:
                finding.decisive, finding.label = True, label
                if label != objection.label:
                    finding.reason += " The two differ in other ways too, so they may speak of different things."
    if ruling and ruling.rule not in objections:
        verdict.rules.add(rule=ruling.rule, label=label, reason=ruling.objection.reason, decisive=True)
    elif not ruling:
        score, side = probabilities[pb.ENTAILMENT], "reaches" if label == pb.ENTAILMENT else "is under"
        reason = (
            f"{reasons.explain(case, label, case.best_sentences, doubtful)} "
            f"The alignment scores {score:.2f}, which {side} the threshold of {parameters.entailment_threshold}."
        )
        verdict.rules.add(rule=THRESHOLD, label=label, reason=reason, decisive=True)
    if ruling and label != pb.ENTAILMENT and (withdrawn := withdrawals(case)):
        next(finding for finding in verdict.rules if finding.decisive).reason += f" {withdrawn}"
    return verdict
