"""The Python interface. Each command of the CLI is a method here."""

import contextvars
import copy
import dataclasses
import itertools
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from lexmesh import evaluation, mining, nodes
from lexmesh.answers import files as answer_files
from lexmesh.answers.calls import Answering
from lexmesh.answers.index import Indexed
from lexmesh.answers.questions import checked
from lexmesh.answers.results import Answer, Instance, Validation
from lexmesh.jobs.run import Summary, run_job
from lexmesh.jobs.workers import Cluster
from lexmesh.pairs import Labelled, Pair
from lexmesh.readers import ReadOptions, Source
from lexmesh.results import Fact, Failure, Id, Verdict
from lexmesh.rows import Row, batches_of, checked_row, message_of, read_labelled, verdict_of
from lexmesh.settings import Settings
from lexmesh_dbs import importers, inventory
from lexmesh_dbs.dirt.rules import Thresholds
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.importers.files import import_file
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.progress import say, track
from lexmesh_protos.v1 import entailment_pb2, lookup_pb2, parser_pb2, transformation_pb2
from lexmesh_services import contracts, limits
from lexmesh_services.caching.cache import Cache, bypassing
from lexmesh_services.caching.stores import clear_disk
from lexmesh_services.judges import DEFAULT_JUDGE, NEURAL_JUDGES, make_judge
from lexmesh_services.mesh.node import Node
from lexmesh_services.mesh.pulling import pull
from lexmesh_services.mesh.survey import Sighting, survey

BATCHES_IN_FLIGHT = 3  # So that the parser, the model and the other services work on different batches at once.
REPEATED_SHARE = 0.1  # So many cache hits a pair may come from a file's own repeats, and leave its timing fair.

LOOKUP_KINDS = {
    "lemma": contracts.LEMMATIZER,
    "synonyms": contracts.SYNONYMS,
    "antonyms": contracts.ANTONYMS,
    "paraphrases": contracts.PARAPHRASES,
    "acronym": contracts.ACRONYMS,
    "background": contracts.BACKGROUND,
    "verbnet": contracts.VERBNET,
}


class Client:
    """Judges pairs and looks terms up, in this process or on a mesh. One client may serve many threads.

    The keyword arguments are the fields of `Settings`, such as `lang`, `judge`, `mesh` and `use`.
    They override the file `config`.
    """

    def __init__(self, config: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self.settings = Settings.load(config, **settings)
        self._resources = ExitStack()
        self._node = self._resources.enter_context(nodes.client_node(self.settings))

    @classmethod
    def of_node(cls, node: Node, settings: Settings) -> Self:
        """A client of a node that something else runs and closes, such as a server."""
        client = cls.__new__(cls)
        client.settings, client._resources, client._node = settings, ExitStack(), node
        return client

    def entail(self, text: str, hypothesis: str, *, id: Id | None = None, lang: str | None = None) -> Verdict:
        result = checked_row(Pair(text, hypothesis, id, lang=lang))
        verdict = self._judge([result], ())[0] if isinstance(result, Pair) else result
        if isinstance(verdict, Failure):
            raise InputError(verdict.error)
        return verdict

    def batch(self, pairs: Iterable[Row], *, without: Sequence[str] = ()) -> Iterator[Verdict | Failure]:
        """A result for each pair, in order, reading `pairs` only a little ahead.

        A pair is a `Pair`, a tuple, or a mapping with "text", "hypothesis" and perhaps "id" and "lang".
        One that cannot be judged gives a `Failure`, and the rest go on.
        """

        def judge(rows: list[Pair | Failure]) -> list[Verdict | Failure]:
            verdicts = iter(self._judge([row for row in rows if isinstance(row, Pair)], without))
            return [next(verdicts) if isinstance(row, Pair) else row for row in rows]

        batches = batches_of(pairs)
        # Threads gain nothing where all the work is Python's. The first batch may download, and takes Ctrl-C here.
        is_neural = (self.settings.judge or DEFAULT_JUDGE) in NEURAL_JUDGES
        is_serial = contracts.ENTAILMENT in self._node.local and not is_neural
        for rows in itertools.islice(batches, None if is_serial else 1):
            yield from judge(rows)
        pool = ThreadPoolExecutor(BATCHES_IN_FLIGHT)
        try:
            pending: deque[Future[list[Verdict | Failure]]] = deque()
            for rows in batches:
                pending.append(pool.submit(contextvars.copy_context().run, judge, rows))
                if len(pending) == BATCHES_IN_FLIGHT:
                    yield from pending.popleft().result()
            for future in pending:
                yield from future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def batch_file(
        self,
        source: Source,
        output: Source,
        *,
        reading: ReadOptions | None = None,
        format: str = "",
        workers: int | Cluster = 1,
        overwrite: bool = False,
    ) -> Summary:
        """Judge a file of pairs into a file of JSON Lines or CSV. Called again after a break, it resumes.

        `workers` is a number of local processes, or a Dask cluster. Local ones import the main
        module, so a script that asks for them needs `if __name__ == "__main__":`.
        """
        return run_job(self, source, output, reading, format, workers, overwrite=overwrite)

    def evaluate(
        self, source: Source | Sequence[Pair], *, ablate: bool = False, reading: ReadOptions | None = None
    ) -> evaluation.Report:
        """Score the judge on a file of labelled pairs. With `ablate`, also without each of its components."""
        return self._evaluate(read_labelled(source, reading), ablate=ablate)

    def compare(
        self, source: Source | Sequence[Pair], judges: Sequence[str], *, reading: ReadOptions | None = None
    ) -> list[evaluation.Report]:
        """Score several judges on one file. No cache is used, or the later ones would seem the faster."""
        rivals = [copy.copy(self) for _ in judges]
        for rival, judge in zip(rivals, judges, strict=True):
            rival.settings = dataclasses.replace(self.settings, judge=judge)
        read = read_labelled(source, reading)
        with bypassing():
            for rival in rivals:  # One that cannot run says so before the others have taken minutes.
                rival._judge(read.pairs[:1], ())
            return [rival._evaluate(read, ablate=False) for rival in rivals]

    def _evaluate(self, read: Labelled, *, ablate: bool) -> evaluation.Report:
        pairs, gold, _ = read

        def run(*without: str) -> list[Verdict]:
            results = self.batch(pairs, without=without)
            title = f"Without {without[0]}" if without else self.settings.judge or "Judging"
            return list(map(verdict_of, track(results, title, unit="pairs", total=len(pairs))))

        with bypassing():
            self._judge(pairs[:1], ())  # Loading is no part of the speed.
        cache = self._node.cache or Cache()
        hits, started = cache.hits, time.perf_counter()
        with bypassing(self._node.remote is not None):  # What a server's cache did could not be told.
            verdicts = run()
        is_timed = cache.hits - hits <= len(pairs) * REPEATED_SHARE
        report = evaluation.score(verdicts, gold, time.perf_counter() - started if is_timed else None)
        report.outcomes.extend(map(evaluation.Outcome, pairs, gold, verdicts))
        for component in make_judge(report.judge, self._node).components if ablate else ():
            accuracy = evaluation.two_way_accuracy(run(component), gold)
            report.ablation.append(evaluation.ablation(component, accuracy, report.two_way_accuracy))
        return report

    def train(
        self, *sources: Source | Sequence[Pair], output: Source | None = None, reading: ReadOptions | None = None
    ) -> Path:
        """Fit the judge to labelled pairs, and return the model's path. Without `output`, it takes effect."""
        from lexmesh_services.judges.base import Example
        from lexmesh_services.judges.models import check_replaceable, own_model_path, save_model

        if output:
            check_replaceable(Path(output))
        labelled = [read_labelled(source, reading) for source in sources]
        for pair in (pair for pairs, _, _ in labelled for pair in pairs):
            if pair.lang and pair.lang != self.settings.lang:
                raise InputError(f"Pair {pair.id} is in {pair.lang!r}. Train one language at a time, with --lang.")
        examples = [
            Example(message_of(pair), frozenset(getattr(entailment_pb2, label) for label in right))
            for pairs, gold, _ in labelled
            for pair, right in zip(pairs, gold, strict=True)
        ]
        judge = make_judge(self.settings.judge or DEFAULT_JUDGE, self._node)
        path = Path(output) if output else own_model_path(judge.name, self.settings.lang)
        save_model(path, judge.name, judge.train(examples, self._options(())))
        return path

    def validate(self, questions: Iterable[Mapping[str, Any]]) -> list[Validation | Failure]:
        """Mark each question's candidates. One that cannot be judged gives a `Failure`, and the rest go on.

        A question has "question", "candidates" and perhaps "id" and "lang". A candidate has "answer",
        "text" and perhaps "id".
        """
        if isinstance(questions, str | os.PathLike | Mapping):
            raise InputError("Pass a list of questions, even for one. For a file, call validate_file.")
        rows = (checked(row, number) for number, row in enumerate(questions, 1))
        return [result for _, result in self._answering().validate(rows)]

    def validate_file(
        self, source: Source, output: Source, *, format: str = "", encoding: str = "", overwrite: bool = False
    ) -> answer_files.Summary:
        """Validate a file of JSON Lines or AVE XML into JSON Lines or AVE's lines, and score it on its gold marks."""
        validate = self._answering().validate
        return answer_files.validate_file(validate, source, output, format, encoding, overwrite=overwrite)

    def index(self, *paths: Source, index: Source | None = None) -> Indexed:
        """Index text files, folders and Wikipedia dumps for `ask`. Files that have been deleted are dropped."""
        with self._answering().index(index, create=True) as opened:
            return opened.update(list(map(Path, paths)))

    def ask(self, question: str, *, index: Source | None = None, without: Sequence[str] = ()) -> Answer | None:
        """The best supported answer in the index, if any. `without` may name "entailment" or a lookup service."""
        return self._answering(without).ask(question, index)

    def relations(self, text: str, template: str) -> list[Instance]:
        """The pairs of entities in `text` for which a template such as "{PERSON} was born in {PLACE}" holds."""
        return self._answering().relations(text, template)

    def lookup(self, kind: str, term: str, *, pos: str = "") -> list[Fact]:
        """What one basic service knows about `term`, the best scored first."""
        if kind not in LOOKUP_KINDS:
            raise InputError(f"There is no lookup called {kind!r}. The lookups are: {', '.join(LOOKUP_KINDS)}.")
        limits.check_string(term, "term", limits.TERM_CHARACTERS)
        query = lookup_pb2.Query(term=term, pos=pos.upper())
        request = lookup_pb2.LookupRequest(
            language=self.settings.lang, queries=[query], allow_degraded=self.settings.allow_degraded
        )
        response = self._node.call(LOOKUP_KINDS[kind], request)
        if response.degraded:
            say(f"Answered without {', '.join(map(repr, response.degraded))}, which cannot be reached")
        return list(map(Fact.read, response.results[0].facts))

    def trees(self, *texts: str) -> Sequence[parser_pb2.Tree]:
        """The dependency trees of each text, as the judges see them."""
        request = transformation_pb2.TextRequest(options=self._options(()), texts=texts)
        return self._node.call(contracts.TEXT_TRANSFORMATION, request).trees

    def mine(
        self,
        *corpus: str | os.PathLike[str],
        name: str = "",
        output: str | os.PathLike[str] | None = None,
        replace: bool = False,
        workers: int | None = None,
        least_score: float = Thresholds.least_score,
        least_pairs: int = Thresholds.least_pairs,
    ) -> mining.Mined:
        """Learn path rules and acronyms from text, on this machine. Without `output`, they become an import."""
        return mining.mine(
            load_pack(self.settings.lang),
            list(map(Path, corpus)),
            Thresholds(least_score, least_pairs),
            name=name,
            output=Path(output) if output else None,
            replace=replace,
            workers=workers,
        )

    def services(self) -> list[Sighting]:
        """The services on the client's mesh, or on the mesh "local". Those of a server that died are listed too."""
        with nodes.mesh_peers(self.settings, self._node) as peers:
            return survey(peers)

    def pull_resource(self, name: str, *, bytes_per_second: float = 0, replace: bool = False) -> inventory.Holding:
        """Copy the resource `name` from a member that shares it. Only with `replace` may it overwrite an import."""
        with nodes.mesh_peers(self.settings, self._node) as peers:
            return inventory.of_import(pull(peers, self.settings.lang, name, bytes_per_second, replace=replace))

    def resources(self) -> list[inventory.Holding]:
        """The language's resources. Like the three methods below, it concerns this machine and not a mesh."""
        return list(inventory.holdings(load_pack(self.settings.lang)))

    def build_resources(self, *, force: bool = False) -> None:
        """Download and build what is missing. With `force`, rebuild the built-in stores."""
        inventory.build(load_pack(self.settings.lang), again=force)

    def import_resource(
        self,
        kind: str,
        source: Source,
        *,
        name: str = "",
        licence: str = "",
        sheet: str = "",
        encoding: str = "",
        replace: bool = False,
    ) -> inventory.Holding:
        """Import a file, all of it or none. Only with `replace` may it take the name of another file's import."""
        pack = load_pack(self.settings.lang)
        store = import_file(
            pack, kind, source, name=name, licence=licence, sheet=sheet, encoding=encoding, replace=replace
        )
        return inventory.of_import(store)

    def remove_resource(self, name: str) -> None:
        importers.remove(self.settings.lang, name)

    def clear_cache(self) -> int:
        """Forget the cached results of this client, and this user's on disk. Returns the bytes freed there."""
        if self._node.cache:
            self._node.cache.forget()
        return clear_disk()

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _prepare(self, languages: Iterable[str]) -> str:
        """Download and build what judging here needs. Returns the version of it all, or "" if that is unknown."""
        versions = []
        for language in sorted(languages):
            with suppress(InputError):  # Judging will report it.
                versions.append(self._node.versions.of(contracts.ENTAILMENT, language) or "")
        return " ".join(versions) if all(versions) else ""

    def _answering(self, without: Sequence[str] = ()) -> Answering:
        return Answering(self._node, self._options(without), self.settings.judge)

    def _options(self, without: Sequence[str]) -> transformation_pb2.Options:
        settings = self.settings
        return transformation_pb2.Options(
            language=settings.lang, allow_degraded=settings.allow_degraded, without=without, model=settings.model
        )

    def _judge(self, pairs: Sequence[Pair], without: Sequence[str]) -> list[Verdict | Failure]:
        """Each language's pairs go in a call of their own, and the verdicts come back in the order given."""
        languages = [pair.lang or self.settings.lang for pair in pairs]
        verdicts = {}
        for language in dict.fromkeys(languages):
            own = [pair for pair, its in zip(pairs, languages, strict=True) if its == language]
            verdicts[language] = iter(self._judge_in(language, own, without))
        return [next(verdicts[language]) for language in languages]

    def _judge_in(self, language: str, pairs: Sequence[Pair], without: Sequence[str]) -> list[Verdict | Failure]:
        options = self._options(without)
        options.language = language
        request = entailment_pb2.EntailRequest(
            options=options, pairs=map(message_of, pairs), judge=self.settings.judge, four_way=self.settings.four_way
        )
        try:
            verdicts = self._node.call(contracts.ENTAILMENT, request).verdicts
        except InputError as error:
            if language == self.settings.lang:
                raise
            return [Failure(pair.id, str(error)) for pair in pairs]  # Only these rows ask for that language.
        return [
            Failure(pair.id, verdict.error) if verdict.error else Verdict.read(verdict, pair.id)
            for verdict, pair in zip(verdicts, pairs, strict=True)
        ]
