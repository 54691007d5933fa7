"""Running judges over labelled pairs or answers, to score or compare them."""

import dataclasses
import time
from collections.abc import Sequence

from lexmesh.check.calls import CheckClient
from lexmesh.check.results import CheckedAnswer
from lexmesh.entailment import EntailmentClient
from lexmesh.evaluation import metrics
from lexmesh.evaluation.answer_labels import LabelledAnswer
from lexmesh.evaluation.answers_report import AnswersReport
from lexmesh.evaluation.labels import LabelledPairs
from lexmesh.evaluation.second_opinion import second_opinion_scores
from lexmesh.pairs import verdict_of
from lexmesh.results import Failure, Verdict
from lexmesh.settings import Settings
from lexmesh_core.contracts import PARAPHRASES, WORD_LOOKUPS, reachable
from lexmesh_core.errors import InputError
from lexmesh_core.lookups import IMPORT_PREFIX, Lookups
from lexmesh_core.progress import track
from lexmesh_services.judges import DEFAULT_JUDGE, judge_class
from lexmesh_services.nlp.paths import PATH_RULES
from lexmesh_services.runtime.cache import Cache, bypassing
from lexmesh_services.service import LLM

REPEATED_SHARE = 0.1  # So many cache hits a pair may come from a file's own repeats, and leave its timing fair.


def evaluate(client: EntailmentClient, labelled: LabelledPairs, *, ablate: bool = False) -> metrics.Report:
    """Score the client's judge. With `ablate`, also without each of its components and each import."""
    pairs, gold, _ = labelled

    def run(*without: str) -> list[Verdict]:
        title = f"Without {without[0]}" if without else client.settings.judge or "Judging"
        return list(map(verdict_of, track(client.batch(pairs, without), title, unit="pairs", total=len(pairs))))

    with bypassing():
        client.judge(pairs[:1])  # Loading is no part of the speed.
    cache = client.node.cache or Cache()
    hits, started = cache.hits, time.perf_counter()
    with bypassing(client.node.remote is not None):  # What a server's cache did could not be told.
        verdicts = run()
    is_timed = cache.hits - hits <= len(pairs) * REPEATED_SHARE
    report = metrics.score(verdicts, gold, time.perf_counter() - started if is_timed else None)
    report.outcomes.extend(map(metrics.Outcome, pairs, gold, verdicts))
    for component in _components(client, labelled, report.judge) if ablate else ():
        accuracy = metrics.two_way_accuracy(run(component), gold)
        report.ablation.append(metrics.ablation(component, accuracy, report.two_way_accuracy))
    second_opinion = second_opinion_scores(
        client.settings.llm_model,
        [name for verdict in verdicts for name in _deciders(verdict)],
        [verdict.degraded for verdict in verdicts],
        "two-way",
        report.two_way_accuracy,
        lambda: metrics.two_way_accuracy(run(LLM), gold),
    )
    return dataclasses.replace(report, second_opinion=second_opinion)


def evaluate_answers(client: CheckClient, answers: Sequence[LabelledAnswer], precision: float) -> AnswersReport:
    """Score the client's judge on labelled answers, and find the threshold that gives `precision`."""
    from lexmesh.evaluation import answer_metrics  # It needs NumPy, which the client distribution lacks.

    def run(settings: Settings, title: str) -> tuple[list[CheckedAnswer], AnswersReport]:
        results, checked = [], CheckClient(client.node, settings).batch(each.row for each in answers)
        for result in track(checked, title, unit="answers", total=len(answers)):
            if isinstance(result, Failure):
                raise InputError(f"Answer {result.id}: {result.error}")
            results.append(result)
        judge = settings.judge or DEFAULT_JUDGE
        return results, answer_metrics.score(answers, results, judge, settings.min_support, precision)

    def accuracy(report: AnswersReport) -> float:
        share = (report.by_claim or report.by_answer).accuracy
        return share.value if share else 0

    results, report = run(client.settings, "Checking")
    second_opinion = second_opinion_scores(
        client.settings.llm_model,
        [claim.decided_by for result in results for claim in result.claims if claim.support is not None],
        [result.degraded for result in results],
        "by claim" if report.by_claim else "by answer",
        accuracy(report),
        lambda: accuracy(run(client.settings.replacing(llm_share=0), f"Without {LLM}")[1]),
    )
    return dataclasses.replace(report, second_opinion=second_opinion)


def _deciders(verdict: Verdict) -> list[str]:
    """Return the name of the finding that settled each claim."""
    return [claim.decided_by for claim in verdict.claims] or [each.rule for each in verdict.rules if each.decisive]


def _components(client: EntailmentClient, labelled: LabelledPairs, judge: str) -> list[str]:
    """Return what the judge can do without: its own components, and each import that it reads here or on a mesh."""
    components = list(judge_class(judge).components)
    components += [PATH_RULES] if PARAPHRASES.name in components else []
    needs = judge_class(judge).needs
    for language in sorted({pair.lang or client.settings.lang for pair in labelled.pairs}):
        lookups = Lookups(client.node, dataclasses.replace(client.settings, lang=language).options())
        for service in (lookup for lookup in WORD_LOOKUPS if lookup in reachable(needs, needs)):
            components += (IMPORT_PREFIX + name for name in lookups.imports(service))
    return list(dict.fromkeys(components))


def compare(client: EntailmentClient, labelled: LabelledPairs, judges: Sequence[str]) -> list[metrics.Report]:
    """Score several judges. No cache is used, or the later ones would seem the faster."""
    clients = [EntailmentClient(client.node, dataclasses.replace(client.settings, judge=judge)) for judge in judges]
    with bypassing():
        for judge_client in clients:  # One that cannot run says so before the others have taken minutes.
            judge_client.judge(labelled.pairs[:1])
        return [evaluate(judge_client, labelled) for judge_client in clients]
