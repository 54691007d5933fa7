"""The JSON API and the probes. Results have the shapes that the commands print with --json."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import create_model

from lexmesh.analysis.parses import Parse
from lexmesh.analysis.results import Fitness, Transformation
from lexmesh.answers.results import Validation
from lexmesh.check.results import CheckedAnswer
from lexmesh.client import Client
from lexmesh.io.remedies import for_program
from lexmesh.results import Fact, Failure, Result, Sense, Verdict
from lexmesh.web import bodies
from lexmesh.web.backend import Backend, BackendDependency
from lexmesh.web.errors import AsciiJSONResponse, describe_invalid, error_responses
from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_services.mesh.discovery.inventory import MeshResourceInfo
from lexmesh_services.mesh.discovery.listing import ServiceStatus

BatchMethod = Callable[..., Iterable[Result]]  # Of a client, for rows and their keywords.

# It only describes the token. The guard is what checks it.
_TOKEN = Depends(
    HTTPBearer(auto_error=False, description="In $LEXMESH_HOME/http-token, or the server's --http-token-file.")
)
_REFUSALS = error_responses({401: "The token is missing or wrong.", 403: "The Host or the Origin is foreign."})
FAILURES = error_responses(
    {
        400: "The body is not JSON.",
        408: "The body came too slowly.",
        413: "The body is over 16 MiB.",
        422: "The input is blank, past a limit or of the wrong shape, or asks for what the mesh does not run.",
        429: "The queue is full. Try again after Retry-After seconds.",
        503: "A service that is needed cannot be reached.",
        504: "The work ran past the server's --timeout.",
    }
)
_Service = create_model("Service", **{name: (kind, ...) for name, kind in ServiceStatus.__annotations__.items()})  # type: ignore[call-overload]

router = APIRouter(dependencies=[_TOKEN], responses=_REFUSALS)
probes = APIRouter()


@router.post("/v1/check", response_model=CheckedAnswer | list[CheckedAnswer | Failure], responses=FAILURES)
async def check(
    request: Request, backend: BackendDependency, answers: Annotated[bodies.OneOrMany[bodies.SourcedAnswer], Body()]
) -> AsciiJSONResponse:
    """Says for each claim of an answer, or of a list of up to 1,000, whether its sources support it."""
    return await backend.run(request, lambda: _judge(backend, answers, Client.check_batch))


@router.post("/v1/entail", response_model=Verdict | list[Verdict | Failure], responses=FAILURES)
async def entail(
    request: Request, backend: BackendDependency, pairs: Annotated[bodies.OneOrMany[bodies.Pair], Body()]
) -> AsciiJSONResponse:
    """Judges a pair, or a list of up to 1,000. In a list, a pair that cannot be judged gives its id and an error."""
    return await backend.run(request, lambda: _judge(backend, pairs, Client.batch))


@router.post("/v1/validate", response_model=Validation | list[Validation | Failure], responses=FAILURES)
async def validate(
    request: Request, backend: BackendDependency, questions: Annotated[bodies.OneOrMany[bodies.Question], Body()]
) -> AsciiJSONResponse:
    """Marks the candidate answers to a question, or to a list of up to 1,000, as selected, validated or rejected."""
    rows = questions if isinstance(questions, list) else [questions]
    for number, row in enumerate(rows, 1):  # As in a file. Later, rows are counted by language and judge.
        row.id = number if row.id is None else row.id
    return await backend.run(request, lambda: _judge(backend, questions, Client.validate))


def _judge(
    backend: Backend, body: bodies.BatchItem | Sequence[bodies.BatchItem | bodies.MalformedRow], method: BatchMethod
) -> AsciiJSONResponse:
    """Run `method` on `body`. A list gets a list, in which a row may fail alone. A single row fails the request."""
    if isinstance(body, bodies.BatchItem):
        if isinstance(result := next(_results(backend, [body], method)), Failure):
            raise InputError(result.error)
        return AsciiJSONResponse(result.to_json())
    judged = _results(backend, [row for row in body if isinstance(row, bodies.BatchItem)], method)
    results = (
        next(judged) if isinstance(row, bodies.BatchItem) else Failure(row.id, describe_invalid(row.problem))
        for row in body
    )
    reworded = (Failure(row.id, for_program(row.error)) if isinstance(row, Failure) else row for row in results)
    return AsciiJSONResponse([result.to_json() for result in reworded])


def _results(backend: Backend, rows: Sequence[bodies.BatchItem], method: BatchMethod) -> Iterator[Result]:
    """Return the result of each row in turn. Rows go together if they share language, judge, imports and keywords."""
    choices = [(row.lang, row.judge, row.imports, tuple(row.keywords.items())) for row in rows]
    groups = defaultdict(list)
    for row, choice in zip(rows, choices, strict=True):
        groups[choice].append(row.model_dump(exclude={*bodies.BatchItem.model_fields} - {"id"}))
    by_choice: dict[object, Iterator[Result]] = {}
    for choice, group in groups.items():
        language, judge, imports, keywords = choice
        try:
            client = backend.client(language, judge, imports)
            by_choice[choice] = iter(list(method(client, group, **dict(keywords))))
        except InputError as error:
            by_choice[choice] = iter([Failure(row["id"], str(error)) for row in group])
    return (next(by_choice[choice]) for choice in choices)


@router.post("/v1/parse", response_model=Parse, responses=FAILURES)
async def parse(request: Request, backend: BackendDependency, query: bodies.ParseQuery) -> AsciiJSONResponse:
    """Gives the dependency tree of each sentence of a text."""
    return await _answer(request, backend, lambda: backend.client(query.lang).parse(query.text))


@router.post("/v1/transform", response_model=Transformation, responses=FAILURES)
async def transform(request: Request, backend: BackendDependency, pair: bodies.TransformQuery) -> AsciiJSONResponse:
    """Gives the expansions of each word of a hypothesis, and the hypothesis in the words of the text."""
    return await _answer(request, backend, lambda: _client(backend, pair).transform(pair.text, pair.hypothesis))


@router.post("/v1/fitness", response_model=Fitness, responses=FAILURES)
async def fitness(request: Request, backend: BackendDependency, pair: bodies.FitnessQuery) -> AsciiJSONResponse:
    """Aligns a hypothesis with a text, and gives the fitness of each word and of the whole."""
    return await _answer(request, backend, lambda: _client(backend, pair).fitness(pair.text, pair.hypothesis))


def _client(backend: Backend, body: bodies.TransformQuery | bodies.FitnessQuery | bodies.Lookup) -> Client:
    return backend.client(body.lang, imports=body.imports)


async def _answer(request: Request, backend: Backend, work: Callable[[], Result]) -> AsciiJSONResponse:
    return await backend.run(request, lambda: AsciiJSONResponse(work().to_json()))


@router.post("/v1/lookup", response_model=list[Fact] | list[Sense], responses=FAILURES)
async def lookup(request: Request, backend: BackendDependency, query: bodies.Lookup) -> AsciiJSONResponse:
    """Asks one basic service about a term, in any of its forms. The commonest sense comes first."""

    def ask() -> Sequence[Result]:
        if query.to:
            backend.client(query.to)  # It refuses a language that the mesh lacks.
        filters = query.model_dump(include={"pos", "relation", "sense", "to"})
        senses = _client(backend, query).lookup(query.kind, query.term, senses=True, **filters)
        return senses if query.senses else [fact for sense in senses for fact in sense.facts]

    return AsciiJSONResponse([result.to_json() for result in await backend.run(request, ask)])


@router.get("/v1/resources", response_model=list[MeshResourceInfo])
def resources(backend: BackendDependency) -> AsciiJSONResponse:
    """Lists every resource on the mesh with its owner, size, licence and version, the lost ones too."""
    return AsciiJSONResponse([vars(resource) for resource in backend.monitor.resources()])


@router.get("/v1/services", response_model=list[_Service])  # type: ignore[valid-type]
def services(backend: BackendDependency) -> AsciiJSONResponse:
    """Lists the services of the mesh with their health and load, those of dead servers too."""
    return AsciiJSONResponse([status._asdict() for status in backend.monitor.statuses()])


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(backend: BackendDependency) -> PlainTextResponse:
    """Gives Prometheus metrics for every service of the mesh."""
    return PlainTextResponse(backend.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@probes.get("/healthz")
async def healthz() -> dict[str, str]:
    """Answers while the process lives, however busy it is. It needs no token."""
    return {"status": "alive"}


@probes.get("/readyz", responses=error_responses({503: "Says what is lost, and which services that breaks."}))
def readyz(request: Request, backend: BackendDependency) -> dict[str, str]:
    """Answers 200 if this server's services have all that they need. Only with the token does it name imports."""
    if problems := backend.monitor.own_problems():
        is_public = not request.state.has_token
        raise UnavailableError(" ".join(problem.text(is_public=is_public) for problem in problems))
    return {"status": "ready"}
