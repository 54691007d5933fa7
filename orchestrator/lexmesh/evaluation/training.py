"""Fitting a judge to labelled pairs or answers."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from lexmesh.check.calls import BATCH_ANSWERS, BATCH_CHARACTERS
from lexmesh.evaluation.answer_labels import LabelledAnswer, source_groups
from lexmesh.evaluation.labels import LabelledPairs
from lexmesh.pairs import message_of
from lexmesh.settings import Settings
from lexmesh_core import limits
from lexmesh_core.contracts import Caller
from lexmesh_core.errors import InputError
from lexmesh_core.progress import track
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.answer import Answer, answer_languages, cut
from lexmesh_services.judges import DEFAULT_JUDGE, judge_class
from lexmesh_services.judges.base import Example
from lexmesh_services.judges.hybrid.adaptation import Case, Validation, adapt, check_enough
from lexmesh_services.judges.hybrid.judge import HybridJudge
from lexmesh_services.judges.hybrid.training import read_claims, read_pairs
from lexmesh_services.judges.models import check_replaceable, save_model, user_model_path


def train(
    mesh: Caller,
    settings: Settings,
    files: Sequence[LabelledPairs | Sequence[LabelledAnswer]],
    output: Path | None,
    on_validated: Callable[[Validation], object] | None,
) -> Path | None:
    """Fit the judge of `settings`, and return the path of its model, or None if it was not worth keeping.

    Without `output`, the model takes effect.
    """
    settings = settings.replacing(lang=settings.lang)  # A model is trained for one language.
    if output:
        check_replaceable(output)
    answers = [answer for file in files if not isinstance(file, LabelledPairs) for answer in file]
    pairs = [
        row for file in files if isinstance(file, LabelledPairs) for row in zip(file.pairs, file.gold, strict=True)
    ]
    for kind, rows in (("Pair", [pair for pair, _ in pairs]), ("Answer", [answer.row for answer in answers])):
        if foreign := next((row for row in rows if row.lang and row.lang != settings.lang), None):
            raise InputError(f"{kind} {foreign.id} is in {foreign.lang!r}. Train one language at a time, with --lang.")
    examples = [Example(message_of(pair), frozenset(getattr(pb, label) for label in gold)) for pair, gold in pairs]

    judge = judge_class(settings.judge or DEFAULT_JUDGE)(mesh)
    if isinstance(judge, HybridJudge):
        model, validation = adapt(judge, _cases(judge, settings.options(), examples, answers), settings.options())
        if on_validated:
            on_validated(validation)
        if not (output or validation.is_better):
            return None
    elif answers:
        raise InputError(f"The {judge.name} judge learns only from pairs. Give it those, or leave out --judge.")
    else:
        model = judge.train(examples, settings.options())
    path = output or user_model_path(judge.name, settings.lang)
    save_model(path, judge.name, model)
    return path


def _cases(
    judge: HybridJudge, options: Options, examples: Sequence[Example], answers: Sequence[LabelledAnswer]
) -> list[Case]:
    """Have the model read every claim. What is too little to learn from is refused first."""
    sources = [[each.pair.text] for each in examples] + [[one.text for one in each.row.sources] for each in answers]
    groups = source_groups(sources)
    labels = [pb.ENTAILMENT in each.labels for each in examples]
    kinds = [*zip(groups, labels, strict=False), *_kinds(groups[len(examples) :], answers)]
    check_enough(kinds)
    read = read_pairs(judge, [each.pair for each in examples], options)
    cases = [Case(*case) for case in zip(groups, labels, read, strict=False) if case[-1]]
    return [*cases, *_answer_cases(judge, options, list(zip(groups[len(examples) :], answers, strict=True)))]


def _kinds(groups: Sequence[str], answers: Sequence[LabelledAnswer]) -> Iterator[tuple[str, bool]]:
    """Yield the labels that each group may have. An answer with spans may have claims of both."""
    for group, answer in zip(groups, answers, strict=True):
        yield from ((group, label) for label in {answer.is_supported, answer.is_supported or bool(answer.spans)})


def _answer_cases(
    judge: HybridJudge, options: Options, answers: Sequence[tuple[str, LabelledAnswer]]
) -> Iterator[Case]:
    """Yield a case for each claim of an answer that has spans, and one for all those of any other."""
    calls = ServiceCalls(judge.mesh, options, judge.name)
    counted = track(answers, "Reading", unit="answers", total=len(answers))
    for batch in limits.batches(counted, lambda each: each[1].row.size, BATCH_CHARACTERS, BATCH_ANSWERS):
        texts = [Answer(answer.row.message(), calls.phrasebook) for _, answer in batch]
        for text, (_, answer) in zip(texts, batch, strict=True):
            if isinstance(error := answer_languages(text.given, options), str):
                raise InputError(f"Answer {answer.row.id}: {error}")
        cut(calls, texts)
        claims = [
            {part.characters: part.statement for part in text.parts if part.statement and not part.statement.kind}
            for text in texts
        ]
        read = read_claims(judge, [text.job(each.values()) for text, each in zip(texts, claims, strict=True)], options)
        for (group, answer), places, scores in zip(batch, claims, read, strict=True):
            judged = {place: each for place, each in zip(places, scores, strict=True) if each}
            if answer.spans is not None:
                yield from (Case(group, not answer.marks(at.start, at.stop), [each]) for at, each in judged.items())
            elif judged:
                yield Case(group, answer.is_supported, list(judged.values()))
