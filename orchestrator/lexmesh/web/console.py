"""The console's pages, and the fragments that their script asks for."""

import contextvars
import json
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from lexmesh.check.sources import to_sources
from lexmesh.resources.lookups import read_senses
from lexmesh.results import Label, Verdict
from lexmesh.web import bodies
from lexmesh.web.backend import Backend, BackendDependency
from lexmesh.web.claims import marked_answer
from lexmesh.web.drawing.graph import call_graph
from lexmesh.web.drawing.trees import parse_figures
from lexmesh.web.explanation import JudgeFailure, explain
from lexmesh.web.explorer import explore
from lexmesh.web.pages import render
from lexmesh_core import contracts, limits
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, Query
from lexmesh_protos.v1.neural_pb2 import ScoreRequest
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Pair
from lexmesh_services.judges import JUDGES
from lexmesh_services.mesh.discovery.problems import server_warnings
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.registry import CONTRACTS

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

MAX_UNREAD = 100  # Kinds of things in one file.
_BASIC = {name: contract for name, contract in CONTRACTS.items() if contract.is_basic}


class ComparisonForm(bodies.Body):
    text: str
    hypothesis: str
    lang: Annotated[str, Field(max_length=16)]
    judges: Annotated[list[bodies.JudgeName], Field(default_factory=list, max_length=len(JUDGES))]


class SourceForm(bodies.Source):
    unread: Annotated[list[str], Field(default_factory=list, max_length=MAX_UNREAD, fail_fast=True)]  # Of its file.


class CheckForm(bodies.Body):
    answer: str
    question: str
    sources: Annotated[list[SourceForm], Field(fail_fast=True)]
    lang: Annotated[str, Field(max_length=16)]
    judge: bodies.JudgeName


class WordForm(bodies.Body):
    term: str
    lang: Annotated[str, Field(max_length=16)]


class TrialForm(bodies.Body):
    service: str
    lang: Annotated[str, Field(max_length=16)]
    address: str
    text: str
    hypothesis: str = ""


@router.get("/")
def playground(backend: BackendDependency) -> str:
    return _render_form("playground.html", backend)


@router.get("/check")
def check_page(backend: BackendDependency) -> str:
    return _render_form("check.html", backend)


def _render_form(template: str, backend: Backend) -> str:
    return render(
        template,
        languages=backend.monitor.languages(),
        language=backend.language,
        judges=backend.judges(),
        judge=backend.judge,
        max_file_bytes=limits.MESSAGE_BYTES,
    )


@router.post("/parts/check")
async def checked(request: Request, backend: BackendDependency, form: CheckForm) -> str:
    return await backend.run(request, lambda: _check(backend, form))


def _check(backend: Backend, form: CheckForm) -> str:
    typed = to_sources([source.model_dump() for source in form.sources])
    sources = [source._replace(unread=given.unread) for source, given in zip(typed, form.sources, strict=True)]
    result = backend.client(form.lang, form.judge).check(form.answer, sources, form.question)
    marked = marked_answer(form.answer, sources, result)
    return render("checked.html", result=result, marked=marked, language=result.languages[0])


@router.post("/parts/verdicts")
async def verdicts(request: Request, backend: BackendDependency, form: ComparisonForm) -> str:
    return await backend.run(request, lambda: _compare(backend, form))


def _compare(backend: Backend, form: ComparisonForm) -> str:
    limits.check_pair(form.text, form.hypothesis)
    if not form.judges:
        raise InputError("No judge is chosen. Tick at least one.")
    client = backend.client(form.lang)

    def ask(judge: str) -> Verdict | JudgeFailure:
        try:
            return backend.client(form.lang, judge).entail(form.text, form.hypothesis)
        except Exception as error:  # Whatever fails one judge must not spoil the others.
            shown = error if isinstance(error, LexmeshError) else logs.fault(error, "entailment")
            return JudgeFailure(judge, backend.for_console(str(shown)))

    with ThreadPoolExecutor(len(form.judges)) as pool:
        futures = [pool.submit(contextvars.copy_context().run, ask, judge) for judge in dict.fromkeys(form.judges)]
    results = [future.result() for future in futures]
    return render("verdicts.html", explanation=explain(client, form.text, form.hypothesis, results))


@router.get("/words")
def words_page(backend: BackendDependency) -> str:
    return _render_form("words.html", backend)


@router.post("/parts/word")
async def word(request: Request, backend: BackendDependency, form: WordForm) -> str:
    entry = await backend.run(request, lambda: explore(backend, form.term, form.lang))
    return render("word.html", entry=entry, term=form.term, language=form.lang)


@router.get("/resources")
def catalogue(backend: BackendDependency) -> str:
    monitor = backend.monitor
    return render("resources.html", mesh=monitor.peers.membership.mesh, resources=monitor.resources())


@router.get("/mesh")
def mesh(backend: BackendDependency) -> str:
    return _render_mesh("mesh.html", backend)


@router.get("/parts/mesh")
def mesh_state(backend: BackendDependency) -> str:
    return _render_mesh("mesh_state.html", backend)


def _render_mesh(template: str, backend: Backend) -> str:
    views = backend.monitor.views()
    membership = backend.monitor.peers.membership
    return render(
        template,
        mesh=membership.mesh,
        servers=views,
        problems=backend.monitor.problems(),
        warnings=list(server_warnings(backend.monitor.peers)),
        graph=call_graph(views),
        basic=_BASIC,
    )


@router.post("/parts/trial")
async def trial(request: Request, backend: BackendDependency, form: TrialForm) -> str:
    return await backend.run(request, lambda: _run_trial(backend, form))


def _run_trial(backend: Backend, form: TrialForm) -> str:
    if not (contract := _BASIC.get(form.service)):
        raise InputError(f"Only these services can be tried: {', '.join(_BASIC)}.")
    if contract is contracts.NEURAL:
        limits.check_pair(form.text, form.hypothesis)
        request = ScoreRequest(language=form.lang, pairs=[Pair(text=form.text, hypothesis=form.hypothesis)])
        scores = backend.call_at(form.address, contracts.NEURAL, request).scores[0]
        if scores.too_long:
            raise InputError("The pair is longer than the model reads. Shorten it, or use the playground.")
        return render("trial.html", chances={label: math.exp(getattr(scores, label.lower())) for label in Label})
    if contract is contracts.PARSER:
        limits.check_string(form.text, "text", limits.TERM_CHARACTERS)
        parsed = backend.call_at(form.address, contracts.PARSER, ParseRequest(language=form.lang, texts=[form.text]))
        return render("trial.html", figures=parse_figures(parsed.trees[0]), language=form.lang)
    limits.check_string(form.text, "term", limits.TERM_CHARACTERS)
    response = backend.call_at(
        form.address, contract, LookupRequest(language=form.lang, queries=[Query(term=form.text)], by_sense=True)
    )
    return render("trial.html", senses=read_senses(response.results[0]), term=form.text, language=form.lang)


@router.get("/api")
def reference(request: Request) -> str:
    examples = {path: json.dumps(example) for path, example in bodies.EXAMPLES.items()}
    base = str(request.base_url).removesuffix("/")
    return render("api.html", description=request.app.openapi(), examples=examples, base=base)
