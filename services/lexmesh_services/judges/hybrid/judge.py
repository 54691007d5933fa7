"""The hybrid judge."""

from collections.abc import Collection, Iterator, Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import LEMMATIZER, NEURAL, PARSER, WORD_LOOKUPS
from lexmesh_core.languages import all_languages, model_language
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import analyse
from lexmesh_services.judges import base
from lexmesh_services.judges.by_claim import judge_pairs
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.conflicts import CONFLICT
from lexmesh_services.judges.hybrid.decision import ABSENCE, decide, explain
from lexmesh_services.judges.hybrid.evidence import CLASH, CONTEXT, Evidence, Shared, gather
from lexmesh_services.judges.hybrid.facts import FACTS
from lexmesh_services.judges.hybrid.opinions import HEAD, Model
from lexmesh_services.judges.hybrid.proofs import RULES
from lexmesh_services.judges.hybrid.proofs.quantities import QUANTITY
from lexmesh_services.judges.hybrid.proofs.spelling import SPELLING
from lexmesh_services.judges.hybrid.records import RECORDS, Sheets
from lexmesh_services.judges.hybrid.remarks import SentenceKind, kind_of, kind_question
from lexmesh_services.judges.models import load_model
from lexmesh_services.judges.selection.meaning import MEANING
from lexmesh_services.judges.selection.queries import LINKS
from lexmesh_services.judges.trials import Trial
from lexmesh_services.judges.verbatim import LITERAL


class HybridJudge(base.Judge):
    """Decides each claim by a head on a neural model, and by proofs where the model falls short."""

    name = "hybrid"
    needs = (*base.Judge.needs, PARSER, NEURAL)
    needs_syntax = False
    components = (
        *(HEAD, MEANING, LINKS, FACTS, CONTEXT, CONFLICT, RECORDS, LITERAL, *RULES),
        *(lookup.name for lookup in WORD_LOOKUPS if lookup is not LEMMATIZER),
    )
    proofs = (*RULES, RECORDS, CONFLICT, ABSENCE)
    is_by_claim = True

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        verdicts = list(judge_pairs(self, pairs, options))
        for verdict in verdicts:
            if len(verdict.claims) == 1:
                del verdict.claims[:]
        return verdicts

    def judge_trials(self, trials: Sequence[Trial], options: Options) -> list[pb.Verdict]:
        model = self.model(options)
        verdicts = [explain(evidence, decide(evidence)) for evidence in self.gather(model, trials, options)]
        for verdict in verdicts:
            verdict.model = model.scorer.model
        return verdicts

    def remarks_among(self, sentences: Sequence[str], options: Options) -> set[str]:
        model = self.model(options)
        kinds = (
            kind_of(opinion, model.scorer.fingerprint) for opinion in model.ask(list(map(kind_question, sentences)))
        )
        return {each for each, kind in zip(sentences, kinds, strict=True) if not kind or kind[0] is SentenceKind.REMARK}

    def model(self, options: Options) -> Model:
        """Return the mesh's model, with the training that is in force."""
        return Model(self.mesh, options, load_model(self.name, model_language(options)))

    def identified(self, options: Options) -> Model:
        """Return that model once it has said which it is."""
        model = self.model(options)
        model.ask([("1.", "1.")])
        return model

    def gather(self, model: Model, trials: Sequence[Trial], options: Options) -> Iterator[Evidence]:
        """Yield the evidence on each claim."""
        requests = (ParseRequest(language=language, with_phrasebook=True) for language in all_languages(options))
        phrasebook, *others = (self.mesh.call(PARSER, request).phrasebook for request in requests)
        without = {
            *options.without,
            *_unsound(options, {lack for each in (phrasebook, *others) for lack in each.lacks}),
        }
        if RECORDS in without:
            phrasebook.ClearField("records")
        for batch in limits.batches(trials, lambda _: 1, limits.STATES_PER_CALL, limits.STATES_PER_CALL):
            pairs = [Pair(text=trial.text, hypothesis=trial.statement.text) for trial in batch]
            cases = list(zip(map(Case, analyse(self.mesh, options, pairs, with_coverage=True)), batch, strict=True))
            claims = [(trial.passage.excerpt, case.hypothesis) for case, trial in cases if phrasebook.records]
            sheets = Sheets(self.mesh, options.language, claims)
            shared = Shared(model, phrasebook, sheets, without, self.second_opinion)
            yield from model.answer([gather(case, trial, shared) for case, trial in cases])


def _unsound(options: Options, lacks: Collection[str]) -> Iterator[str]:
    """Yield the proofs that would not hold: across languages, or where a negation or a bound may go unseen."""
    if options.text_languages:
        yield from (RECORDS, *(rule for rule in RULES if rule != QUANTITY))
    elif PARSER.name in lacks or "negation" in lacks:
        yield from (RECORDS, *(rule for rule in RULES if rule not in (QUANTITY, SPELLING)))
    if not {PARSER.name, "negation", "bounds"}.isdisjoint(lacks):
        yield CLASH
