"""Downloads from a hub on loopback, which fails in the ways that the real one does."""

import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import assert_refused, lexmesh

NAME, REVISION = "yaxili96/FactCG-DeBERTa-v3-Large", "a" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves one folder as the repository of a checker whose description ships."""

    def do_GET(self):
        server, name = self.server, self.path.partition("?")[0].rpartition("/")[2]
        if server.status != 200:
            self.reply(server.status)
        elif self.path.startswith(f"/api/models/{NAME}"):
            siblings = [{"rfilename": path.name} for path in server.folder.iterdir()]
            self.reply(200, json.dumps({"id": NAME, "sha": REVISION, "siblings": siblings}).encode())
        elif "/resolve/" in self.path:
            content = (server.folder / name).read_bytes()
            headers = {"X-Repo-Commit": REVISION, "ETag": (digest := hashlib.sha256(content).hexdigest())}
            if server.has_xet and name.endswith(".safetensors"):
                headers |= {"X-Xet-Hash": digest, "X-Xet-Refresh-Route": f"{server.url}/xet-token"}
            self.reply(200, content, headers)
        elif name == "xet-token":
            token = {
                "X-Xet-Access-Token": "token",
                "X-Xet-Token-Expiration": 2**32,
                "X-Xet-Cas-Url": f"{server.url}/cas",
            }
            self.reply(200, b"{}", token)
        else:  # Xet's storage.
            self.reply(403)

    do_HEAD = do_GET

    def reply(self, status, content=b"", headers=None):
        self.send_response(status)
        for header in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.status, server.has_xet = tiny, 200, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def entail(hub, tmp_path):
    def run(**variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "NO_PROXY": "127.0.0.1", **variables}
        return lexmesh("entail", "It rains.", "It is wet.", "--judge", "neural", "--model", NAME, env=environment)

    return run


def test_a_failed_download_through_xet_is_one_message_whose_remedy_works(hub, entail):
    hub.has_xet = True
    assert_refused(entail(), 1, NAME, "Xet", "HF_HUB_DISABLE_XET=1")
    assert entail(HF_HUB_DISABLE_XET="1").returncode == 0


def test_a_whole_copy_in_the_hugging_face_cache_outlasts_the_hub(hub, entail, tiny, tmp_path):
    hub.status, repository = 503, tmp_path / "hf" / "hub" / f"models--{NAME.replace('/', '--')}"
    snapshot = repository / "snapshots" / REVISION
    shutil.copytree(tiny, snapshot, ignore=shutil.ignore_patterns("*.safetensors"))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(REVISION)
    assert_refused(entail(), 1, "the download failed", "503")

    shutil.copy(tiny / "model.safetensors", snapshot)
    result = entail()
    assert (result.returncode, "taken from your Hugging Face cache" in result.stderr) == (0, True)
