"""The calls that one request makes to the rest of the mesh."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property

from lexmesh_core import limits
from lexmesh_core.contracts import ENTAILMENT, NEURAL, PARSER, TEXT_TRANSFORMATION, Caller
from lexmesh_core.lookups import Lookups
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import EntailRequest, SourcedClaims, Verdict
from lexmesh_protos.v1.neural_pb2 import AnswerSpans, ReadingTask, ScoreRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair, TextRequest
from lexmesh_services.judges.second_opinion import is_llm_failure
from lexmesh_services.nlp.tree import Tree

PAIRS_PER_CALL = 100  # So that the slowest judge answers well within a deadline.
READER = "reader"  # Its name in `Options.without`.


class ServiceCalls:
    """Makes the batched calls of one request, and records which services were degraded."""

    def __init__(self, mesh: Caller, options: Options, judge: str) -> None:
        self._mesh, self.options, self._judge = mesh, options, judge
        self.lookups = Lookups(mesh, options)
        self._degraded: set[str] = set()

    @property
    def degraded(self) -> list[str]:
        return sorted({*self._degraded, *self.lookups.degraded})

    @cached_property
    def phrasebook(self) -> pb.Phrasebook:
        return self._mesh.call(PARSER, pb.ParseRequest(language=self.options.language, with_phrasebook=True)).phrasebook

    @property
    def grammar(self) -> pb.QuestionGrammar:
        return self.phrasebook.questions

    def parse(self, phrases: Iterable[str]) -> dict[str, Tree]:
        """Return the tree of each phrase. It is for questions and answers, which need only the parser."""
        requests = (pb.ParseRequest(language=self.options.language, texts=batch) for batch in _batches(phrases))
        return {tree.text: Tree.read(tree) for request in requests for tree in self._mesh.call(PARSER, request).trees}

    def transform(self, texts: Iterable[str]) -> dict[str, pb.Tree]:
        """Run text transformation on each distinct text, and return the results by text."""
        transformed: dict[str, pb.Tree] = {}
        for batch in _batches(texts):
            response = self._mesh.call(TEXT_TRANSFORMATION, TextRequest(options=self.options, texts=batch))
            self._degraded.update(response.degraded)
            transformed |= {tree.text: tree for tree in response.trees}
        return transformed

    def read(self, tasks: Sequence[ReadingTask]) -> Sequence[AnswerSpans]:
        """Return the reader's answers to each task, or none if the judge uses no model or the language lacks one."""
        if not tasks or READER in self.options.without:
            return ()
        if not self._mesh.call(ENTAILMENT, EntailRequest(options=self.options, judge=self._judge)).uses_model:
            return ()
        request = ScoreRequest(language=self.options.language, model=self.options.model, readings=tasks)
        return self._mesh.call(NEURAL, request).answers

    def judge(self, pairs: Sequence[tuple[pb.Tree, str]]) -> list[Verdict]:
        """Return the verdict on each text and hypothesis. The trees go along, so that no text is parsed again."""
        verdicts: list[Verdict] = []
        sized = limits.batches(
            pairs, lambda pair: len(pair[0].text) + len(pair[1]), limits.TEXT_CHARACTERS, PAIRS_PER_CALL
        )
        for batch in sized:
            request = EntailRequest(
                options=self.options,
                judge=self._judge,
                pairs=[Pair(text=tree.text, hypothesis=hypothesis) for tree, hypothesis in batch],
                texts={tree.text: tree for tree, _ in batch}.values(),
            )
            verdicts += self._entail(request)
        return verdicts

    def judge_claims(self, jobs: Sequence[SourcedClaims]) -> list[Verdict]:
        """Return the verdict on each statement. Sources go along once for each call that has statements of theirs."""
        verdicts: list[Verdict] = []
        ends = list(itertools.accumulate(len(job.statements) for job in jobs))
        numbered = ((number, statement) for number, job in enumerate(jobs) for statement in job.statements)
        for batch in limits.batches(numbered, lambda each: each[1].ByteSize(), limits.TEXT_CHARACTERS, PAIRS_PER_CALL):
            request = EntailRequest(options=self.options, judge=self._judge)
            for number, group in itertools.groupby(batch, lambda each: each[0]):
                job, statements = jobs[number], [statement for _, statement in group]
                has_more = job.has_more or ends[number] > len(verdicts) + len(batch)  # So that they are read once.
                request.sourced.add(sources=job.sources, labels=job.labels, statements=statements, has_more=has_more)
            verdicts += self._entail(request)
        return verdicts

    def _entail(self, request: EntailRequest) -> Sequence[Verdict]:
        verdicts = self._mesh.call(ENTAILMENT, request).verdicts
        self._degraded.update(name for verdict in verdicts for name in verdict.degraded)
        return verdicts


def error_of(verdicts: Sequence[Verdict]) -> str:
    """Return why nothing can be chosen by `verdicts`, or "" if something can.

    One text in another language only supports nothing. If all are, it is the caller's setting that is wrong.
    """
    have_all_failed = all(verdict.error for verdict in verdicts)
    return next((verdict.error for verdict in verdicts if have_all_failed or is_llm_failure(verdict)), "")


def _batches(texts: Iterable[str]) -> Iterable[list[str]]:
    return limits.batches(dict.fromkeys(texts), len, limits.TREE_CHARACTERS_PER_CALL, limits.PAIRS_PER_CALL)
