"""Judging claim by claim: each claim against its own passage, with the verdict's spans put back where they belong."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from lexmesh_core import limits
from lexmesh_core.contracts import NEURAL, PARSER, Caller
from lexmesh_core.languages import text_languages
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges.base import REMARK, REMARK_REASON, Judge
from lexmesh_services.judges.languages import by_language, judged_in, with_passage_languages
from lexmesh_services.judges.second_opinion import Referral
from lexmesh_services.judges.selection import select
from lexmesh_services.judges.trials import Sources, Trial, distinct, relocate
from lexmesh_services.judges.verbatim import LITERAL, check_code, check_literals
from lexmesh_services.nlp.claims import claims
from lexmesh_services.nlp.document import Document
from lexmesh_services.nlp.language_id import PLAIN, Languages, detect
from lexmesh_services.nlp.offsets import Rewording
from lexmesh_services.nlp.tree import Tree

_WEAKEST_FIRST = (pb.LABEL_UNSPECIFIED, pb.CONTRADICTION, pb.UNKNOWN, pb.ENTAILMENT)


def judge_statements(judge: Judge, jobs: Sequence[pb.SourcedClaims], options: Options) -> list[pb.Verdict]:
    """Return the verdict on each statement. Its spans of the text are those of the sources."""

    def languages(statement: pb.Statement) -> Languages:
        may_differ = options.detect_language and statement.kind != pb.STATEMENT_CODE
        own = detect(statement.text, options.language, least_odds=PLAIN) if may_differ else options.language
        return Languages(own, tuple(text_languages(options)))

    given = ((each, languages(each[1])) for each in _with_sources(jobs))
    return by_language(options, given, partial(_judge_statements, judge), pb.Verdict)


def _judge_statements(
    judge: Judge, given: Sequence[tuple[Sources, pb.Statement]], options: Options
) -> list[pb.Verdict]:
    suspects = [each.sentence for _, each in given if each.kind == pb.STATEMENT_REMARK]
    remarks = judge.remarks_among(suspects, options) if suspects else set()
    settled = [_without_reading(sources, statement, remarks) for sources, statement in given]
    unsettled = [(sources.index, each) for (sources, each), verdict in zip(given, settled, strict=True) if not verdict]
    passages, degraded = select(judge.mesh, options, unsettled, has_model=NEURAL in judge.needs)
    trials = [Trial(passage, statement) for passage, (_, statement) in zip(passages, unsettled, strict=True)]
    worded = (with_passage_languages(trial, options) for trial in trials if trial.has_words)
    read = iter(by_language(options, worded, partial(_judge_trials, judge), pb.Verdict))
    verdicts, referrals, judged = [], [], iter(trials)
    for (sources, statement), early in zip(given, settled, strict=True):
        trial = None if early else next(judged)
        is_read = trial is not None and trial.has_words
        verdict = early or (next(read) if is_read else _unknown("empty", "One side is only markup, with no words."))
        has_literals = verdict.label and statement.kind != pb.STATEMENT_CODE and LITERAL not in options.without
        if has_literals and (proof := check_literals(statement, sources.code(statement.sources))):
            _overrule(verdict, proof)
        elif trial and is_read and verdict.label and not is_remark(verdict):
            referrals.append(Referral.of_trial(trial, verdict))
        verdict.degraded[:] = sorted({*verdict.degraded, *degraded, *sources.degraded})
        verdicts.append(verdict)
    judge.refer(referrals, options)
    return verdicts


def _judge_trials(judge: Judge, trials: Sequence[Trial], options: Options) -> list[pb.Verdict]:
    return judged_in(judge, options, lambda: judge.judge_trials(trials, options))


def _with_sources(jobs: Sequence[pb.SourcedClaims]) -> list[tuple[Sources, pb.Statement]]:
    documents: dict[object, Document] = {}
    read = ((Sources.of(job, documents), job.statements) for job in jobs if job.statements)
    return [(sources, statement) for sources, statements in read for statement in statements]


def _without_reading(sources: Sources, statement: pb.Statement, remarks: set[str]) -> pb.Verdict | None:
    """Return the verdict on a statement that needs no passage."""
    if sources.error:
        return pb.Verdict(error=sources.error)
    if statement.kind == pb.STATEMENT_CODE:
        return check_code(statement.text, sources.code(statement.sources))
    return _unknown(REMARK, REMARK_REASON) if statement.sentence in remarks else None


def _unknown(rule: str, reason: str) -> pb.Verdict:
    finding = pb.Finding(rule=rule, label=pb.UNKNOWN, reason=reason, decisive=True)
    return pb.Verdict(label=pb.UNKNOWN, confidence=1, probabilities=pb.Probabilities(unknown=1), rules=[finding])


def _overrule(verdict: pb.Verdict, proof: pb.Verdict) -> None:
    """Apply the proof that a literal is wrong. A contradiction stands, though with no chance of support left."""
    if verdict.label == pb.CONTRADICTION:
        verdict.probabilities.unknown += verdict.probabilities.entailment
        verdict.probabilities.entailment = 0
    else:
        for finding in verdict.rules:
            finding.decisive = False
        verdict.ClearField("probabilities")
        del verdict.evidence[0 if proof.evidence else len(verdict.evidence) :]
        verdict.MergeFrom(proof)


def judge_pairs(judge: Judge, pairs: Sequence[Pair], options: Options) -> Iterator[pb.Verdict]:
    """Yield the verdict on each pair, made of those on the claims of its hypothesis."""
    for batch in limits.pair_batches(pairs):
        cut, jobs = cut_pairs(judge.mesh, batch, options)
        verdicts = iter(judge_statements(judge, jobs, options))
        for spans, job in zip(cut, jobs, strict=True):
            yield _combined(
                [(span, each.text, next(verdicts)) for span, each in zip(spans, job.statements, strict=True)]
            )


def trials_of(mesh: Caller, jobs: Sequence[pb.SourcedClaims], options: Options) -> list[list[Trial]]:
    """Return for each job its statements, with the passages that a judge with a model would read."""
    claimed = [(sources.index, statement) for sources, statement in _with_sources(jobs)]
    passages = iter(select(mesh, options, claimed, has_model=True)[0])
    return [[Trial(next(passages), each) for each in job.statements] for job in jobs]


def is_remark(verdict: pb.Verdict) -> bool:
    """Tell whether `verdict` finds that nothing is claimed."""
    return decisive(verdict).rule == REMARK


def decisive(verdict: pb.Verdict) -> pb.Finding:
    """Return the finding that settled `verdict`."""
    return next((finding for finding in verdict.rules if finding.decisive), pb.Finding())


def cut_pairs(mesh: Caller, pairs: Sequence[Pair], options: Options) -> tuple[list[list[Span]], list[pb.SourcedClaims]]:
    """Cut each hypothesis into claims. Return where they stand, and their statements with the text."""
    request = ParseRequest(language=options.language, texts=[pair.hypothesis for pair in pairs])
    spans, jobs = [], []
    for pair, tree in zip(pairs, map(Tree.read, mesh.call(PARSER, request).trees), strict=True):
        found = claims(tree, [pair.text])
        spans.append([tree.span(claim.tokens) if claim.tokens else Span() for claim in found])
        jobs.append(pb.SourcedClaims(sources=[pair.text], statements=[claim.statement(tree) for claim in found]))
    return spans, jobs


def _combined(judged: Sequence[tuple[Span, str, pb.Verdict]]) -> pb.Verdict:
    """Return the verdict on a whole hypothesis, which is that on its weakest claim, with those on all its claims."""
    parts = [part for *_, part in judged]
    weakest = min(parts, key=lambda part: (_WEAKEST_FIRST.index(part.label), part.probabilities.entailment))
    if weakest.error:
        return weakest
    verdict = pb.Verdict(
        label=weakest.label, confidence=weakest.confidence, probabilities=weakest.probabilities, rules=weakest.rules
    )
    for span, statement, part in judged:
        locate = Rewording(span, statement).locate
        relocate(part.doubtful, locate)
        for mapping in part.alignment:
            for place in locate(mapping.hypothesis):
                mapping.hypothesis.CopyFrom(place)
                verdict.alignment.append(mapping)
        claim = verdict.claims.add(hypothesis=span, statement=statement, label=part.label, confidence=part.confidence)
        claim.reason, claim.decided_by = decisive(part).reason, decisive(part).rule
        verdict.model = verdict.model or part.model
        for name in ("evidence", "conflicts", "doubtful", "facts"):
            getattr(claim, name).extend(getattr(part, name))
    verdict.evidence.extend(distinct(span for part in parts if part.label == verdict.label for span in part.evidence))
    verdict.conflicts.extend(distinct(span for part in parts for span in part.conflicts))
    verdict.doubtful.extend(span for part in parts for span in part.doubtful)
    verdict.facts.extend({(fact.term, fact.value): fact for part in parts for fact in part.facts}.values())
    verdict.degraded.extend(sorted({name for part in parts for name in part.degraded}))
    verdict.languages.extend(dict.fromkeys(language for part in parts for language in part.languages))
    verdict.lacking.extend(dict.fromkeys(feature for part in parts for feature in part.lacking))
    verdict.rewritten = " ".join(part.rewritten for part in parts if part.rewritten)
    if fitness := [part.global_fitness for part in parts if part.HasField("global_fitness")]:
        verdict.global_fitness = fmean(fitness)
    return verdict
