"""The one place where errors become HTTP statuses. Every error is `{"error": message}`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from lexmesh.io.remedies import for_program
from lexmesh_core.errors import (
    DeadlineError,
    InputError,
    LexmeshError,
    MembershipError,
    OverloadedError,
    UnavailableError,
    UnservedLanguageError,
)

FRAGMENTS = "/parts/"  # Where the paths start that the console's script asks for.
MAX_MESSAGE_CHARACTERS = 1_000  # A message may name a key that the caller sent.
_WITH_REMEDY = {  # By the framework's own words.
    "Not Found": "Nothing is at this path. /openapi.json lists the paths.",
    "Method Not Allowed": "This path does not take that method. Use one that the Allow header names.",
    "There was an error parsing the body": "The body cannot be read. Send JSON in UTF-8, with no compression.",
}
_STATUSES: dict[type[LexmeshError], HTTPStatus] = {
    InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    UnservedLanguageError: HTTPStatus.UNPROCESSABLE_ENTITY,  # No retry could help.
    OverloadedError: HTTPStatus.TOO_MANY_REQUESTS,
    UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
    MembershipError: HTTPStatus.SERVICE_UNAVAILABLE,  # It is this server that the mesh refuses, and not the caller.
    DeadlineError: HTTPStatus.GATEWAY_TIMEOUT,
}


@dataclass
class Problem:
    """Names the cause and a remedy."""

    error: str


class AsciiJSONResponse(JSONResponse):
    def render(self, content: Any) -> bytes:
        """Encode `content` in ASCII, since an id may hold half a surrogate pair, which UTF-8 cannot."""
        return json.dumps(content, separators=(",", ":")).encode()


def error_responses(meanings: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """Return the OpenAPI description of error responses, given the meaning of each status."""
    return {status: {"model": Problem, "description": meaning} for status, meaning in meanings.items()}


def response_to(error: Exception, reword: Callable[[str], str] = for_program) -> AsciiJSONResponse:
    """Return the JSON response for `error`, with its HTTP status."""
    headers: Mapping[str, str] | None = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, _WITH_REMEDY.get(error.detail, error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        status, message = _invalid(error.errors()[0], error.body)
    else:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
        message, headers = reword(str(error)), {"Retry-After": "1"} if isinstance(error, OverloadedError) else None
    return AsciiJSONResponse({"error": message[:MAX_MESSAGE_CHARACTERS]}, status, headers)


def _invalid(problem: Mapping[str, Any], body: object) -> tuple[int, str]:
    if problem["type"] == "json_invalid":
        return (
            HTTPStatus.BAD_REQUEST,
            f"The body is not JSON. At character {problem['loc'][1]}: {problem['ctx']['error']}.",
        )
    if (not body and problem["type"] == "missing" and len(problem["loc"]) == 1) or isinstance(body, bytes):
        return HTTPStatus.BAD_REQUEST, "Send a JSON body, with the header Content-Type: application/json."
    return HTTPStatus.UNPROCESSABLE_ENTITY, describe_invalid(problem)


def describe_invalid(problem: Mapping[str, Any]) -> str:
    """Word one of pydantic's errors."""
    place = ".".join(str(part) for part in problem["loc"] if part != "") or "row"
    return f"{place}: {problem['msg']}. /openapi.json describes the body."[:MAX_MESSAGE_CHARACTERS]


async def _handle(request: Request, error: Exception) -> AsciiJSONResponse:
    is_console = request.url.path.startswith(FRAGMENTS)
    return response_to(error, request.app.state.backend.for_console if is_console else for_program)


HANDLERS: dict[Any, Any] = dict.fromkeys((LexmeshError, HTTPException, RequestValidationError), _handle)
