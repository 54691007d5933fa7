"""The Python interface. Each command of the CLI is a method here."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from lexmesh import nodes
from lexmesh.analysis.calls import AnalysisClient
from lexmesh.analysis.parses import Parse
from lexmesh.analysis.results import Fitness, Transformation
from lexmesh.answers import files as answer_files
from lexmesh.answers.calls import AnswersClient
from lexmesh.answers.index import Indexed
from lexmesh.answers.questions import checked_question
from lexmesh.answers.results import Answer, Instance, Validation
from lexmesh.check.calls import CheckClient
from lexmesh.check.results import CheckedAnswer, CheckedClaim
from lexmesh.check.retrieval import find_sources
from lexmesh.check.rows import AnswerRow, checked_answer
from lexmesh.check.sources import SourceText, read_source
from lexmesh.check.streaming import stream
from lexmesh.entailment import EntailmentClient
from lexmesh.evaluation import metrics, runs
from lexmesh.evaluation.answers_report import WANTED_PRECISION, AnswersReport
from lexmesh.evaluation.labels import Labelled, LabelledPairs, read_labelled
from lexmesh.io.fields import ReadOptions
from lexmesh.io.formats import JSON_LINES
from lexmesh.io.outputs import STDOUT
from lexmesh.jobs.kinds import CHECK_JOB, ENTAIL_JOB
from lexmesh.jobs.live import run_live
from lexmesh.jobs.run import Summary, run_job
from lexmesh.jobs.workers import Cluster
from lexmesh.pairs import Pair, Row, checked_row
from lexmesh.resources import mining
from lexmesh.resources.lookups import LookupClient, Question, Term
from lexmesh.resources.proposals import Thresholds
from lexmesh.resources.word_lists import look_up_file
from lexmesh.results import Fact, Failure, Id, Sense, Verdict
from lexmesh.settings import Settings
from lexmesh_core import contracts, limits
from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_dbs import importers, inventory
from lexmesh_dbs.importers.files import import_file
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.tables import STDIN, Source
from lexmesh_protos.v1 import parser_pb2, transformation_pb2
from lexmesh_services.runtime.cache_stores import clear_disk
from lexmesh_services.runtime.node import Node

if TYPE_CHECKING:
    from lexmesh_services.judges.hybrid.adaptation import Validation as TrainingReport
    from lexmesh_services.mesh.discovery.inventory import MeshResourceInfo
    from lexmesh_services.mesh.discovery.listing import ServiceStatus

Names = Sequence[str] | None  # Of members, or of imports as MEMBER/NAME or NAME. None leaves it to the settings.


class Client:
    """Judges pairs and looks terms up, in this process or on a mesh. One client may serve many threads.

    The keyword arguments are the fields of `Settings`, such as `lang`, `judge`, `mesh` and `use`.
    They override the file `config`.
    """

    def __init__(self, config: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self.settings = Settings.load(config, **settings)
        nodes.check_in_effect(settings, self.settings, nodes.embedded_services(self.settings))
        self._resources = ExitStack()
        self._node = self._resources.enter_context(nodes.client_node(self.settings))

    @classmethod
    def of_node(cls, node: Node, settings: Settings) -> Self:
        """Return a client of a node that something else runs and closes, such as a server."""
        client = cls.__new__(cls)
        client.settings, client._resources, client._node = settings, ExitStack(), node
        return client

    def choosing(self, only_imports: Names = None, without_imports: Names = None) -> Self:
        """Return a view of this client, with the same models and connections, in which other imports count."""
        settings = self.settings.replacing(only_imports=only_imports, without_imports=without_imports)
        return self.of_node(self._node, settings)

    def entail(
        self,
        text: str,
        hypothesis: str,
        *,
        id: Id | None = None,
        lang: str | None = None,
        only_imports: Names = None,
        without_imports: Names = None,
    ) -> Verdict:
        """Judge whether `text` entails `hypothesis`. Raise `InputError` if the pair cannot be judged."""
        result = checked_row(Pair(text, hypothesis, id, lang=lang))
        entailment = self.choosing(only_imports, without_imports)._entailment
        verdict = entailment.judge([result])[0] if isinstance(result, Pair) else result
        if isinstance(verdict, Failure):
            raise InputError(verdict.error)
        return verdict

    def batch(
        self,
        pairs: Iterable[Row],
        *,
        without: Sequence[str] = (),
        only_imports: Names = None,
        without_imports: Names = None,
    ) -> Iterator[Verdict | Failure]:
        """Yield a result for each pair, in order, reading `pairs` only a little ahead.

        A pair is a `Pair`, a tuple, or a mapping with "text", "hypothesis" and perhaps "id" and "lang". One that
        cannot be judged gives a `Failure`, and the rest go on.
        """
        return self.choosing(only_imports, without_imports)._entailment.batch(pairs, without)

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
        """Judge a file of pairs into a file of JSON Lines, CSV or xlsx. Called again after a break, it resumes.

        `workers` is a number of local processes, or a Dask cluster. Local ones import the main
        module, so a script that asks for them needs `if __name__ == "__main__":`.
        """
        return run_job(ENTAIL_JOB, self._entailment, source, output, reading, format, workers, overwrite=overwrite)

    def check(
        self,
        answer: str,
        sources: Iterable[Any],
        question: str | None = None,
        *,
        history: Iterable[Any] | None = None,
        id: Id | None = None,
        lang: str | None = None,
        only_imports: Names = None,
        without_imports: Names = None,
        min_support: float | None = None,
        repair: bool | None = None,
    ) -> CheckedAnswer:
        """Say for each claim of `answer` whether `sources` support it. Raise `InputError` if it cannot be checked.

        A source is a string, a document of a RAG library, or a mapping with "text" or "data" and perhaps "id", "title"
        and "metadata". The `question` makes a statement of a short answer such as "40". The `history` has the messages
        before it, each with a "role" and a "content". A claim is SUPPORTED if its `support` reaches `min_support`. With
        `repair`, the result has the answer without its failed claims as `repaired`.
        """
        row = {"answer": answer, "sources": sources, "question": question, "history": history, "id": id, "lang": lang}
        (result,) = self.choosing(only_imports, without_imports).check_batch(
            [row], min_support=min_support, repair=repair
        )
        if isinstance(result, Failure):
            raise InputError(result.error)
        return result

    def check_stream(
        self,
        chunks: Iterable[str],
        sources: Iterable[Any],
        question: str | None = None,
        *,
        history: Iterable[Any] | None = None,
        lang: str | None = None,
        only_imports: Names = None,
        without_imports: Names = None,
        min_support: float | None = None,
        repair: bool | None = None,
        on_end: Callable[[CheckedAnswer], object] | None = None,
    ) -> Iterator[CheckedClaim]:
        """Yield the claims that `check` finds in the answer that `chunks` spell, each as soon as it is complete.

        Where later text changes a claim, as a list of references may, it comes again and replaces any that it
        overlaps. `on_end` is called with the whole result.
        """
        row = checked_answer(
            {"answer": "?", "sources": sources, "question": question, "history": history, "lang": lang}
        )
        if isinstance(row, Failure):
            raise InputError(row.error)
        return stream(self.choosing(only_imports, without_imports)._check(min_support, repair), chunks, row, on_end)

    def check_batch(
        self, rows: Iterable[AnswerRow], *, min_support: float | None = None, repair: bool | None = None
    ) -> Iterator[CheckedAnswer | Failure]:
        """Yield a result for each row, in order. One that cannot be checked gives a `Failure`, and the rest go on.

        A row has the arguments of `check` as its keys, or those of RAGAS or DeepEval.
        """
        return self._check(min_support, repair).batch(rows)

    def check_file(
        self,
        source: Source,
        output: Source,
        *,
        reading: ReadOptions | None = None,
        format: str = "",
        workers: int | Cluster = 1,
        overwrite: bool = False,
        min_support: float | None = None,
        repair: bool | None = None,
    ) -> Summary:
        """Check a file of answers with their sources, as `batch_file` judges one of pairs.

        The summary counts each answer under the gravest status among its claims. From a pipe of JSON Lines to
        standard output, each line is answered as it arrives.
        """
        client = EntailmentClient(self._node, self._check(min_support, repair).settings)
        is_live = (source, output, workers) == (STDIN, STDOUT, 1) and format in ("", JSON_LINES)
        if is_live and (counts := run_live(CHECK_JOB, client, reading or ReadOptions())):
            return Summary.of(counts)
        return run_job(CHECK_JOB, client, source, output, reading, format, workers, overwrite=overwrite)

    def read_source(self, path: Source, *, encoding: str = "") -> SourceText:
        """Return a PDF, HTML, Office or text file as a source for `check`, which names what was not read of it.

        Raise `InputError` if the file is scanned, encrypted or broken.
        """
        return read_source(path, self.settings.lang, encoding)

    def find_sources(
        self, answer: str, question: str | None = None, *, index: Source | None = None
    ) -> list[SourceText]:
        """Return the indexed documents that best match the claims of `answer`, to pass to `check`. Ids are paths."""
        limits.check_string(answer, "answer", limits.ANSWER_CHARACTERS)
        if asked := [question] if question and not limits.is_blank(question) else []:
            limits.check_string(question, "question", limits.ANSWER_CHARACTERS)
        with self._answers().index(index) as opened:
            return find_sources(opened, *self.trees(answer, *asked))

    def evaluate(
        self,
        source: Labelled,
        *,
        ablate: bool = False,
        reading: ReadOptions | None = None,
        min_support: float | None = None,
        precision: float = WANTED_PRECISION,
    ) -> metrics.Report | AnswersReport:
        """Score the judge on labelled pairs or answers. With `ablate`, score pairs without each of its components too.

        A report on answers advises the `min_support` at which what passes has the wanted `precision`.
        """
        require_full_install("Evaluating")
        limits.check_probability(precision, "--precision")
        labelled = read_labelled(source, reading)
        if isinstance(labelled, LabelledPairs):
            return runs.evaluate(self._entailment, labelled, ablate=ablate)
        if ablate:
            raise InputError("--ablate is for labelled pairs, and these are answers. Leave it out.")
        return runs.evaluate_answers(self._check(min_support, repair=False), labelled, precision)

    def compare(
        self, source: Source | Sequence[Pair], judges: Sequence[str], *, reading: ReadOptions | None = None
    ) -> list[metrics.Report]:
        """Score several judges on one file of pairs. No cache is used, or the later ones would seem the faster."""
        require_full_install("Evaluating")
        if not isinstance(labelled := read_labelled(source, reading), LabelledPairs):
            raise InputError("Judges are compared on labelled pairs, and these are answers. Give one judge at a time.")
        return runs.compare(self._entailment, labelled, judges)

    def train(
        self,
        *sources: Labelled,
        output: Source | None = None,
        reading: ReadOptions | None = None,
        on_validated: Callable[["TrainingReport"], object] | None = None,
    ) -> Path | None:
        """Fit the judge to labelled pairs or answers, and return the model's path. Without `output`, it takes effect.

        The default judge is cross-validated first, and `on_validated` is called with the figures. If it is no
        better for its training, nothing takes effect, and None is returned.
        """
        require_full_install("Training")
        from lexmesh.evaluation.training import train

        files = [read_labelled(source, reading) for source in sources]
        return train(self._node, self.settings, files, Path(output) if output else None, on_validated)

    def validate(self, questions: Iterable[Mapping[str, Any]]) -> list[Validation | Failure]:
        """Mark each question's candidates. One that cannot be judged gives a `Failure`, and the rest go on.

        A question has "question", "candidates" and perhaps "id" and "lang". A candidate has "answer",
        "text" and perhaps "id".
        """
        if isinstance(questions, str | os.PathLike | Mapping):
            raise InputError("Pass a list of questions, even for one. For a file, call validate_file.")
        rows = (checked_question(row, number) for number, row in enumerate(questions, 1))
        return [result for _, result in self._answers().validate(rows)]

    def validate_file(
        self, source: Source, output: Source, *, format: str = "", encoding: str = "", overwrite: bool = False
    ) -> answer_files.ValidationSummary:
        """Validate a file of JSON Lines or AVE XML into JSON Lines or AVE's lines, and score it on its gold marks."""
        validate = self._answers().validate
        return answer_files.validate_file(validate, source, output, format, encoding, overwrite=overwrite)

    def index(self, *paths: Source, index: Source | None = None) -> Indexed:
        """Index files, folders and Wikipedia dumps for `ask`, and drop the files that are gone from under them."""
        with self._answers().index(index, create=True) as opened:
            return opened.update(list(map(Path, paths)))

    def ask(self, question: str, *, index: Source | None = None, without: Sequence[str] = ()) -> Answer | None:
        """Return the best supported answer in the index, if any.

        `without` may name "entailment", "reader" or a lookup service.
        """
        return self._answers(without).ask(question, index)

    def relations(self, text: str, template: str) -> list[Instance]:
        """Return the pairs of entities in `text` for which a template such as "{PERSON} was born in {PLACE}" holds."""
        return self._answers().relations(text, template)

    @overload
    def lookup(self, /, kind: str, term: str, *, senses: Literal[False] = False, **options: Any) -> list[Fact]: ...

    @overload
    def lookup(self, /, kind: str, term: str, *, senses: Literal[True], **options: Any) -> list[Sense]: ...

    def lookup(self, /, kind: str, term: str, *, senses: bool = False, **options: Any) -> list[Fact] | list[Sense]:
        """Return the facts that one basic service has about `term`, sense by sense, or with `senses` those senses.

        The `options` are those of `lookup_batch`.
        """
        (found,) = self.lookup_batch(kind, [term], **options)
        return found if senses else [fact for sense in found for fact in sense.facts]

    def lookup_batch(
        self,
        kind: str,
        terms: Iterable[Term],
        *,
        pos: str = "",
        relation: str = "",
        sense: str = "",
        to: str = "",
        lang: str | None = None,
        only_imports: Names = None,
        without_imports: Names = None,
    ) -> list[list[Sense]]:
        """Return the senses of each term, the commonest first. An inflected term is found by its lemma.

        `pos`, `relation` and `sense`, an id such as "car.n.01", keep only a part. `to` is the language of
        "translations". A term may be a pair of a word and its own part of speech.
        """
        if isinstance(terms, str):
            raise InputError("Pass a list of terms. For one, call lookup.")
        settings = self.settings.replacing(
            lang=lang or None, only_imports=only_imports, without_imports=without_imports
        )
        return list(LookupClient(self._node, settings).senses(Question(kind, pos, relation, sense, to), terms))

    def lookup_file(
        self,
        /,
        kind: str,
        source: Source,
        output: Source,
        *,
        format: str = "",
        encoding: str = "",
        overwrite: bool = False,
        **filters: str,
    ) -> int:
        """Look up a file of words into CSV, xlsx or JSON Lines, and return how many of them nothing is known of.

        The `filters` are `pos`, `relation`, `sense` and `to`, as in `lookup_batch`.
        """
        client = LookupClient(self._node, self.settings)
        return look_up_file(client, Question(kind, **filters), source, output, format, encoding, overwrite)

    def parse(self, text: str) -> Parse:
        """Return the dependency tree of each sentence of `text`. The result's `to_conllu` writes CoNLL-U."""
        return self._analysis.parse(text)

    def transform(self, text: str, hypothesis: str) -> Transformation:
        """Expand the words of `hypothesis` towards `text`, and rewrite it. An empty `text` keeps every expansion."""
        return self._analysis.transform(text, hypothesis)

    def fitness(self, text: str, hypothesis: str) -> Fitness:
        """Align `hypothesis` with `text`, and return the fitness of each word and of the whole."""
        return self._analysis.fitness(text, hypothesis)

    def trees(self, *texts: str, lang: str | None = None) -> Sequence[parser_pb2.Tree]:
        """Return the dependency trees of each text, as the judges see them."""
        request = transformation_pb2.TextRequest(options=self.settings.replacing(lang=lang).options(), texts=texts)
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
        max_proposals: int = Thresholds.max_proposals,
        least_probability: float | None = None,
    ) -> mining.Mined:
        """Learn path rules and acronyms from text, on this machine. Without `output`, they become an import."""
        return mining.mine(
            self.settings,
            list(map(Path, corpus)),
            Thresholds(least_score, least_pairs, max_proposals, least_probability),
            name=name,
            output=Path(output) if output else None,
            replace=replace,
            workers=workers,
        )

    def services(self) -> list["ServiceStatus"]:
        """List the services on the client's mesh, or on the mesh "local".

        Those of a server that died are listed too.
        """
        from lexmesh_services.mesh.discovery.listing import list_services

        with nodes.mesh_peers(self.settings, self._node) as peers:
            return list_services(peers)

    def mesh_resources(self) -> list["MeshResourceInfo"]:
        """List every resource on the client's mesh, or on the mesh "local", in any language."""
        from lexmesh_services.mesh.discovery.inventory import list_mesh_resources

        with nodes.mesh_peers(self.settings, self._node) as peers:
            return list_mesh_resources(peers)

    def pull_resource(self, name: str, *, bytes_per_second: float = 0, replace: bool = False) -> inventory.ResourceInfo:
        """Copy the resource `name` from a member that shares it. Only with `replace` may it overwrite an import."""
        from lexmesh_services.mesh.resources.pull import pull

        require_full_install("Keeping a resource on this machine")
        with nodes.mesh_peers(self.settings, self._node) as peers:
            return inventory.of_import(pull(peers, self.settings.lang, name, bytes_per_second, replace=replace))

    def resources(self) -> list[inventory.ResourceInfo]:
        """List the language's resources. Like the four methods below, it concerns this machine and not a mesh."""
        return list(inventory.list_resources(load_pack(self.settings.lang)))

    def build_resources(self, *, force: bool = False) -> None:
        """Download and build what is missing. With `force`, rebuild the built-in stores."""
        inventory.build(load_pack(self.settings.lang), again=force)
        if importers.installed(self.settings.lang):  # Any judge needs the encoder to choose their terms' senses.
            from lexmesh_services.basic.neural.embedding import prepared_encoder

            prepared_encoder(self.settings.lang)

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
        description: str = "",
        private: bool = False,
    ) -> inventory.ResourceInfo:
        """Import a file, all of it or none. Only with `replace` may it take the name of another file's import."""
        store = import_file(
            *(load_pack(self.settings.lang), kind, source),
            name=name,
            licence=licence,
            sheet=sheet,
            encoding=encoding,
            replace=replace,
            description=description,
            private=private,
        )
        if private:
            self.set_private(store.name)
        return inventory.of_import(store)

    def set_private(self, name: str, private: bool = True) -> None:
        """Keep the import `name` to this account, or with False let the members of its meshes use it."""
        from lexmesh_services.mesh.discovery.forgetting import announce_removal

        importers.set_private(self.settings.lang, name, private)
        if private:
            announce_removal(self.settings.lang, name)

    def remove_resource(self, name: str) -> None:
        """Remove the import `name`, also from the meshes that use it. The file that it was read from is not touched."""
        from lexmesh_services.mesh.discovery.forgetting import announce_removal

        importers.remove(self.settings.lang, name)
        announce_removal(self.settings.lang, name)

    def clear_cache(self) -> int:
        """Clear the cached results of this client and this user's on disk, and return the bytes freed there."""
        if self._node.cache:
            self._node.cache.clear_memory()
        return clear_disk()

    def close(self) -> None:
        """Close the client's connections to its mesh."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def _entailment(self) -> EntailmentClient:
        return EntailmentClient(self._node, self.settings)

    @property
    def _analysis(self) -> AnalysisClient:
        return AnalysisClient(self._node, self.settings.options())

    def _check(self, min_support: float | None = None, repair: bool | None = None) -> CheckClient:
        return CheckClient(self._node, self.settings.replacing(min_support=min_support, repair=repair))

    def _answers(self, without: Sequence[str] = ()) -> AnswersClient:
        return AnswersClient(self._node, self.settings.options(without), self.settings.judge)
