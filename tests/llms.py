"""A server on loopback that speaks the OpenAI chat API, and says what a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def data(self):
        """What it asks about."""
        return json.loads(self.body["messages"][-1]["content"])


class Reply(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: tuple = ()


def saying(content):
    return Reply(body=json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(self.path, dict(self.headers), body))
        reply = self.server.script(request)
        if reply is None:  # It hangs up.
            return
        status, content, headers = saying(reply) if isinstance(reply, str) else reply
        with suppress(ConnectionError):
            self.send_response(status)
            for header in (*headers, ("Content-Length", len(content))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def llm_server():
    """Yield a server. Its `script` takes a `Request`, and gives what the model says or a whole `Reply`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.script = [], lambda request: "SUPPORTED"
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
