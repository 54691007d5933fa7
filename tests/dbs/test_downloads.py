import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nltk.data
import pytest

from lexmesh import UnavailableError
from lexmesh_core.paths import make_once
from lexmesh_dbs import downloads


def small_archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        for name in (*downloads.USUAL_CORPORA, "brown"):
            member = tarfile.TarInfo(f"lib/nltk_data/corpora/{name}/README")
            member.size, member.mode = len(name), 0o664
            tar.addfile(member, io.BytesIO(name.encode()))
    return buffer.getvalue()


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A mirror on loopback that serves a small NLTK archive, with the fault that a test sets."""
    archive = small_archive()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(404 if server.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(archive)))
            self.end_headers()
            self.wfile.write({"cut": archive[:50], "damaged": archive[::-1]}.get(server.fault, archive))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.requests = None, 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("LEXMESH_CHANNEL", f"http://127.0.0.1:{server.server_port}/mirror")
        monkeypatch.setenv("LEXMESH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "own")])
        package = downloads.Package("noarch/data.tar.bz2", hashlib.sha256(archive).hexdigest(), 1)
        monkeypatch.setattr(downloads, "NLTK_DATA", package)
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "cause"), [("missing", "404"), ("cut", "Could not download"), ("damaged", "SHA-256")]
)
def test_a_failed_download_says_why_and_the_next_run_works(channel, fault, cause):
    channel.fault = fault
    with pytest.raises(UnavailableError, match=cause):
        downloads.nltk_corpus("wordnet")
    channel.fault = None
    assert (downloads.nltk_corpus("wordnet") / "README").read_text() == "wordnet"


def test_one_download_serves_every_usual_corpus_even_when_started_twice(channel):
    with ThreadPoolExecutor() as pool:
        folders = list(pool.map(downloads.nltk_corpus, ["wordnet", "rte", "wordnet"]))
    assert channel.requests == 1
    assert not (folders[0].parent / "brown").exists()
    assert (folders[1] / "README").stat().st_mode & 0o022 == 0


def test_a_corpus_that_the_user_has_is_not_downloaded(channel, tmp_path):
    own = tmp_path / "own" / "corpora" / "wordnet"
    own.mkdir(parents=True)
    assert downloads.nltk_corpus("wordnet") == own
    assert channel.requests == 0


def test_an_interrupted_build_leaves_nothing_that_looks_finished(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_once(tmp_path / "store", interrupted)
    assert make_once(tmp_path / "store", lambda path: path.write_text("whole")).read_text() == "whole"
