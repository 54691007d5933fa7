"""Asking a server that speaks the OpenAI chat API.

What it sends back may quote the text or the key, so no part of a reply is ever shown, and only a label is kept.
"""

import contextvars
import hashlib
import json
import os
import re
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import httpx2

from lexmesh_core import deadlines
from lexmesh_core.deadlines import CHECK_INTERVAL_S, check_deadline, deadline, seconds_left
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import DeadlineError, InputError, UnavailableError
from lexmesh_dbs.downloads.http import retry_after_s
from lexmesh_protos.v1.entailment_pb2 import Label
from lexmesh_services.judges.second_opinion.prompt import LABELS, Messages, label_in
from lexmesh_services.service import CacheStore, Llm

KEY_VARIABLE = "LEXMESH_LLM_API_KEY"
ATTEMPTS = 3
FIRST_PAUSE_S = 0.5  # When the server fails and does not say how long to wait.
MAX_PAUSE_S = 60  # A call fails sooner than wait longer.
MAX_WAIT_SHARE = 0.8  # Of the time left, so that a caller hears of the LLM's failure before its own deadline.
MAX_REPLY_BYTES = 1_000_000

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_DROPPED = (httpx2.RemoteProtocolError, httpx2.ReadError)  # As a connection is that has been idle too long.
_FAILURES_OF_ONE = {400, 413, 422, 500}  # Such as a passage that is too long for the model.
_REMEDIES = {
    **dict.fromkeys((401, 403), f"Check the key in {KEY_VARIABLE}"),
    404: "Check --llm-model, and that --llm-url ends where the API starts, as in /v1",
    **dict.fromkeys((400, 413, 422), "Check --llm-model, and that it takes a temperature of 0 and a text so long"),
    **dict.fromkeys(_PASSING_STATUSES, "Try again later"),
    **dict.fromkeys(range(300, 400), "No redirect is followed, so give --llm-url the final address"),
}


class LlmError(Exception):
    """Why one prompt has no label, as a predicate: "answered with HTTP status 404"."""

    def __init__(self, cause: str, remedy: str = "Check the server and --llm-url", *, is_of_one: bool = False) -> None:
        super().__init__(cause)
        self.remedy = remedy
        self.is_of_one = is_of_one  # False if the other prompts would fare no better.

    def message(self, llm: Llm) -> str:
        return (
            f"The LLM {llm.model!r} at {llm.host} {self}. {self.remedy}. "
            "To keep the judge's own verdicts, pass --allow-degraded."
        )


class Chat:
    """One process's way to the LLM. Its limit on requests and its pauses hold for all callers together."""

    def __init__(self, llm: Llm, cache: CacheStore | None) -> None:
        self._llm, self._cache = llm, cache
        self._headers = {"User-Agent": f"lexmesh/{VERSION}", "Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise InputError(f"{KEY_VARIABLE} holds a space or a character outside ASCII. Set it to the key alone.")
            self._headers["Authorization"] = f"Bearer {key}"
        self._slots = threading.Semaphore(llm.concurrency)
        self._quiet_until = 0.0

    def labels(self, prompts: Sequence[Messages], *, allow_degraded: bool) -> list[Label | LlmError]:
        """Return each prompt's label or error. Unless `allow_degraded`, a failed server raises `UnavailableError`."""
        settings = {"model": self._llm.model, "temperature": 0}
        bodies = [json.dumps({**settings, "messages": each}, ensure_ascii=False).encode() for each in prompts]
        keys = [hashlib.sha256(self._llm.url.encode() + body).digest() for body in bodies]
        cached = self._cache.get(keys) if self._cache and keys else {}
        replies: dict[bytes, Label | LlmError] = {key: cast(Label, int(label)) for key, label in cached.items()}
        if missing := {key: body for key, body in zip(keys, bodies, strict=True) if key not in replies}:
            replies |= self._ask_all(missing, allow_degraded=allow_degraded)
        error = next((each for each in replies.values() if isinstance(each, LlmError) and not each.is_of_one), None)
        if error and not allow_degraded:
            raise UnavailableError(error.message(self._llm))
        return [replies[key] for key in keys]

    def _ask_all(self, bodies: dict[bytes, bytes], *, allow_degraded: bool) -> dict[bytes, Label | LlmError]:
        """Send `bodies` side by side. Once the server has failed or the caller has gone, the rest are not sent."""
        waiting, replies, failures = deque(bodies), dict[bytes, Label | LlmError](), list[LlmError]()
        is_over = threading.Event()

        def work(client: httpx2.Client) -> None:
            with suppress(IndexError, DeadlineError):  # None is left, or no time.
                while not failures:
                    key = waiting.popleft()
                    try:
                        replies[key] = label = self._ask(client, bodies[key])
                    except LlmError as error:
                        replies[key] = error
                        failures.extend([] if error.is_of_one else [error])
                    else:
                        if self._cache:
                            self._cache.put({key: b"%d" % label})

        with self._client() as client, deadline(seconds_left() * MAX_WAIT_SHARE, lambda: not is_over.is_set()):
            # As daemons, since a request cannot be interrupted, and must not hold up Ctrl-C.
            workers = [
                threading.Thread(target=contextvars.copy_context().run, args=(work, client), name="llm", daemon=True)
                for _ in range(min(self._llm.concurrency, len(bodies)))
            ]
            try:
                for worker in workers:
                    worker.start()
                with suppress(DeadlineError):
                    for worker in workers:
                        while worker.is_alive() and (allow_degraded or not failures):
                            check_deadline()
                            worker.join(CHECK_INTERVAL_S)
            finally:
                is_over.set()
        check_deadline()
        return dict.fromkeys(bodies, failures[0] if failures else _late()) | replies

    def _client(self) -> httpx2.Client:
        try:
            # A proxy could read plain HTTP, so only HTTPS goes through the one that the environment names.
            return httpx2.Client(headers=self._headers, trust_env=self._llm.url.startswith("https:"))
        except (httpx2.InvalidURL, ValueError, OSError):
            raise InputError("The LLM cannot be asked. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None

    def _ask(self, client: httpx2.Client, body: bytes) -> Label:
        """Send one request, again if its failure is a passing one."""
        for attempt in range(ATTEMPTS):
            try:
                response, content = self._post(client, body)
            except _DROPPED:
                if attempt + 1 < ATTEMPTS:
                    continue
                raise LlmError("hung up before it had answered", "Check the server's log") from None
            if response.is_success:
                return _label_of(content)
            if response.status_code not in _PASSING_STATUSES:
                break
            pause_s = retry_after_s(response.headers, FIRST_PAUSE_S * 2**attempt)
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause_s)
        status = response.status_code
        remedy = _REMEDIES.get(status, "Check the server")
        raise LlmError(f"answered with HTTP status {status}", remedy, is_of_one=status in _FAILURES_OF_ONE)

    def _post(self, client: httpx2.Client, body: bytes) -> tuple[httpx2.Response, bytes]:
        while not self._slots.acquire(timeout=CHECK_INTERVAL_S):
            check_deadline()
        try:
            while (pause_s := self._quiet_until - time.monotonic()) > 0:
                if pause_s > min(MAX_PAUSE_S, seconds_left()):
                    raise LlmError(f"asks for a pause of {pause_s:,.0f} s", "Try again later")
                deadlines.sleep(pause_s)
            check_deadline()
            return self._exchange(client, body)
        finally:
            self._slots.release()

    def _exchange(self, client: httpx2.Client, body: bytes) -> tuple[httpx2.Response, bytes]:
        url, timeout_s = f"{self._llm.url.rstrip('/')}/chat/completions", min(self._llm.timeout_s, seconds_left())
        content, give_up_at = bytearray(), time.monotonic() + timeout_s
        try:
            with client.stream("POST", url, content=body, timeout=max(timeout_s, CHECK_INTERVAL_S)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise LlmError("sent a reply that is far too long")
                    if time.monotonic() > give_up_at:
                        raise _late()
        except httpx2.TimeoutException:
            raise _late() from None
        except _DROPPED:
            raise
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, RuntimeError) as error:  # The last, once closed.
            raise LlmError(f"cannot be reached ({type(error).__name__})") from None
        return response, bytes(content)


def _late() -> LlmError:
    return LlmError("did not answer in time", "Raise --timeout, lower --llm-share")


def _label_of(content: bytes) -> Label:
    try:
        choice = json.loads(content)["choices"][0]
        reply = choice["message"]["content"] or ""
        label = label_in(reply if isinstance(reply, str) else "".join(part.get("text", "") for part in reply))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise LlmError("does not answer as the OpenAI chat API does") from None
    if label is None and choice.get("finish_reason") == "length":
        raise LlmError("ran out of tokens before it gave a label", "Let the server write more", is_of_one=True)
    if label is None:
        cause = f"gave a reply that is not plainly one of {', '.join(LABELS)}"
        raise LlmError(cause, "Choose a model that follows instructions", is_of_one=True)
    return label
