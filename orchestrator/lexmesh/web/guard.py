"""What every HTTP request passes through: who may ask, how much at once, and what is logged and traced."""

import base64
import hmac
import logging
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from http import HTTPMethod, HTTPStatus

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexmesh.web.errors import FRAGMENTS, response_to
from lexmesh.web.metrics import Metrics
from lexmesh_core import tracing
from lexmesh_core.errors import LexmeshError, OverloadedError
from lexmesh_core.limits import MESSAGE_BYTES
from lexmesh_services.mesh.addresses import is_loopback
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.load import MAX_ADMITTED

UPLOAD_S = 60.0  # Or stalled callers could keep every place in the queue.
PROBES = ("/healthz", "/readyz")  # They need no token, and without one they name nothing of a user's.

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """ASGI middleware that authenticates, limits and logs requests.

    It runs on the event loop and never waits for work, so refusals and health checks are always quick.
    """

    def __init__(self, app: ASGIApp, metrics: Metrics, token: str, *, is_local: bool) -> None:
        self._app, self._metrics, self._token, self._is_local = app, metrics, token.encode(), is_local
        self._admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started, status = Request(scope, receive), time.perf_counter(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS | {logs.REQUEST_ID_HEADER: request_id})
            await send(message)

        with logs.request(request.headers.get(logs.REQUEST_ID_HEADER, "")) as request_id, _span(request) as span:
            span.set({logs.REQUEST_ID_ATTRIBUTE: request_id})
            try:
                self._check_caller(scope, request.headers)
                await (self._admit(request, reply) if request.method == "POST" else self._app(scope, receive, reply))
            except ClientDisconnect:
                return
            except Exception as error:
                shown = error if isinstance(error, LexmeshError | HTTPException) else logs.fault(error, "HTTP")
                if not status:
                    await response_to(shown)(scope, receive, reply)
            self._record(request, span, status, time.perf_counter() - started)

    def _check_caller(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        # Another site's name can be made to resolve to loopback. Elsewhere, the certificate and the token stop that.
        if self._is_local and not is_loopback(host):
            raise HTTPException(HTTPStatus.FORBIDDEN, "This server answers only to localhost or 127.0.0.1.")
        if headers.get("origin") not in (None, f"{scope['scheme']}://{host}"):
            raise HTTPException(HTTPStatus.FORBIDDEN, "Pages of other sites may not call this server.")
        has_token = scope.setdefault("state", {})["has_token"] = hmac.compare_digest(_token_in(headers), self._token)
        if not has_token and scope["path"].startswith(FRAGMENTS) and "authorization" in headers:
            # Asked for a password, the browser would hold the script's request until the page gave it up as unanswered.
            message = "The server's token has changed. Reload the page, or open the link that `lexmesh serve` printed."
            raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": 'Bearer realm="lexmesh"'})
        if not has_token and scope["path"] not in PROBES:
            raise HTTPException(
                HTTPStatus.UNAUTHORIZED,
                "Send the token as `Authorization: Bearer TOKEN`. In a browser, open the link that `lexmesh serve` "
                "printed. The token is in $LEXMESH_HOME/http-token, unless --http-token-file names another file.",
                {"WWW-Authenticate": 'Basic realm="lexmesh", Bearer realm="lexmesh"'},
            )

    async def _admit(self, request: Request, reply: Send) -> None:
        """Read the body and run the request, unless too many are admitted.

        That bounds the bodies that are held, as well as the work.
        """
        _check_size(int(request.headers.get("content-length", 0)))
        if self._admitted == MAX_ADMITTED:
            raise OverloadedError("The server is busy. Try again soon, or start another.")
        self._admitted += 1
        try:
            unread: list[Message] = [{"type": "http.request", "body": await _body(request)}]

            async def receive() -> Message:
                return unread.pop() if unread else await request.receive()

            await self._app(request.scope, receive, reply)
        finally:
            self._admitted -= 1

    def _record(self, request: Request, span: tracing.Span, status: int, seconds: float) -> None:
        """Count, trace and log a request under its route's name, since the path that was asked for is a user's text."""
        route = getattr(request.scope.get("route"), "path", "other")
        self._metrics.count(route, status, seconds)
        span.rename(f"{_method(request)} {route}")
        span.set({"http.route": route, "http.response.status_code": status})
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            span.fail(str(status))
        has_failed = status >= HTTPStatus.BAD_REQUEST
        if has_failed or request.method == "POST":  # Pages and probes ask every second.
            level = logging.WARNING if has_failed else logging.INFO
            logs.event(level, "http", route=route, status=status, ms=round(seconds * 1000, 1))


def _span(request: Request) -> AbstractContextManager[tracing.Span]:
    """Return the span of a request. Pages and probes, which ask every second, have one only in a caller's trace."""
    method, parent = _method(request), request.headers.get(tracing.PARENT_HEADER)
    if method != "POST" and not parent:
        return nullcontext(tracing.Span())
    return tracing.span(method, {"http.request.method": method}, kind="SERVER", parent=parent)


def _method(request: Request) -> str:
    return request.method if request.method in HTTPMethod.__members__ else "_OTHER"


def _token_in(headers: Headers) -> bytes:
    """Return the token of a Bearer or Basic authorization header.

    Browsers sign in by Basic. They would send a cookie to any other account's port on the same host.
    """
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.strip().encode() if scheme.lower() == "bearer" else b""


async def _body(request: Request) -> bytes:
    body = bytearray()
    with anyio.move_on_after(UPLOAD_S):
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
        return bytes(body)
    raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, f"The body took more than {UPLOAD_S:.0f} s. Send less at once.")


def _check_size(size: int) -> None:
    if size > MESSAGE_BYTES:
        raise HTTPException(413, f"The body is over the limit of {MESSAGE_BYTES:,} bytes. Send smaller batches.")
