import hashlib
import io
import os
import shutil
import socket
import ssl
import tarfile
import threading
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nltk.data
import pytest
import trustme
from nltk.downloader import Downloader

from lexmesh import InputError, UnavailableError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_dbs.builders.wordnet.senses import Senses, open_wordnet
from lexmesh_dbs.downloads import nltk_data
from lexmesh_dbs.downloads.http import DownloadError, download
from lexmesh_dbs.downloads.nltk_data import CORPUS_SHA256, folder_sha256, nltk_corpus
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.packs.schema import CondaPackage
from support import assert_refused, lexmesh

ARCHIVE = "/mirror/noarch/data.tar.bz2"


@contextmanager
def serving(files, tls=None):
    """A web server on loopback. `files` may be changed while it runs, and `sent` counts its bytes by path."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path, b"")
            server.sent[self.path] += len(body)
            self.send_response(200 if self.path in files else 404)
            self.send_header("Content-Length", str(len(body) + server.withheld))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.files, server.sent, server.withheld = files, Counter(), 0
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def zipped(folder):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()


def publish(server, folders):
    """Serve `folders` as NLTK's index does."""
    packages = ""
    for folder in folders:
        body = server.files[f"/{folder.name}.zip"] = zipped(folder)
        packages += f'<package id="{folder.name}" size="{len(body)}" url="{server.url}/{folder.name}.zip"/>'
    server.files["/index.xml"] = f"<nltk_data><packages>{packages}</packages></nltk_data>".encode()


def small_archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        for name in (*CORPUS_SHA256, "brown"):
            member = tarfile.TarInfo(f"lib/nltk_data/corpora/{name}/README")
            member.size, member.mode = len(name), 0o664
            tar.addfile(member, io.BytesIO(name.encode()))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def real_corpora():
    return {name: nltk_corpus(name) for name in CORPUS_SHA256}


@pytest.fixture
def mirror(real_corpora, tmp_path, monkeypatch):
    """Stands in for both sources: a small conda-forge archive, and an index that has the real `rte` alone."""
    archive = small_archive()
    with serving({ARCHIVE: archive}) as server:
        publish(server, [real_corpora["rte"]])
        monkeypatch.setenv("LEXMESH_CHANNEL", f"{server.url}/mirror")
        monkeypatch.setenv("LEXMESH_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("LEXMESH_CORPORA")
        monkeypatch.setattr(Downloader, "DEFAULT_URL", f"{server.url}/index.xml")
        monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "own")])
        package = CondaPackage(path="noarch/data.tar.bz2", sha256=hashlib.sha256(archive).hexdigest(), megabytes=1)
        monkeypatch.setattr(nltk_data, "CONDA_ARCHIVE", package)
        yield server


def test_the_pinned_hashes_are_those_of_the_real_corpora(real_corpora):
    assert {name: folder_sha256(folder) for name, folder in real_corpora.items()} == CORPUS_SHA256


def test_a_corpus_comes_alone_from_the_index(mirror):
    assert (nltk_corpus("rte") / "rte3_dev.xml").is_file()
    assert set(mirror.sent) == {"/index.xml", "/rte.zip"}


@pytest.mark.languages
def test_the_first_verdict_by_rules_downloads_under_150_megabytes(real_corpora, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "spacy").symlink_to(cache_dir() / "spacy")  # Counted below.
    with serving({}) as server:
        publish(server, [real_corpora[name] for name in ("wordnet", "lin_thesaurus", "verbnet3")])
        places = {"LEXMESH_CACHE": str(tmp_path / "cache"), "HOME": str(tmp_path), "NLTK_DATA": ""}
        env = os.environ | places | {"LEXMESH_CORPORA": f"{server.url}/index.xml"}
        result = lexmesh("entail", "Mira owns a beagle.", "Mira owns a dog.", "--judge", "rules", env=env)
    assert result.stdout.startswith("ENTAILMENT"), result.stderr
    assert 50 < server.sent.total() / 1e6 + load_pack("en").parser.package.megabytes < 150


def test_a_pair_in_another_language_than_the_named_one_is_refused_before_any_download(tmp_path):
    (tmp_path / "pairs.tsv").write_text("text\thypothesis\nGuvernul a aprobat legea.\tLegea a fost aprobată.", "utf-8")
    with serving({}) as server:
        sources = dict.fromkeys(("LEXMESH_CHANNEL", "LEXMESH_CORPORA", "HF_ENDPOINT"), server.url)
        env = os.environ | sources | {"LEXMESH_CACHE": str(tmp_path / "cache")}
        assert_refused(
            lexmesh("entail", "Guvernul a aprobat legea.", "Legea a fost aprobată.", "--lang", "en", env=env),
            2,
            "--lang ro",
        )
        assert "--lang ro" in lexmesh("batch", tmp_path / "pairs.tsv", "--lang", "en", env=env).stdout
    assert not server.sent


@pytest.mark.parametrize("body", [b"not a zip", "another corpus", None])
def test_conda_forge_stands_in_for_an_index_that_gives_the_wrong_file(mirror, tmp_path, body):
    (tmp_path / "rte").mkdir()
    (tmp_path / "rte" / "stray").write_text("changed")
    mirror.files["/rte.zip"] = zipped(tmp_path / "rte") if isinstance(body, str) else body
    if body is None:
        mirror.files["/index.xml"] = b"<html>Sign in to the network"
    assert [path.name for path in nltk_corpus("rte").iterdir()] == ["README"]


def test_an_index_that_never_answers_is_given_up(mirror, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(Downloader, "DEFAULT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/index.xml")
        assert (nltk_corpus("rte") / "README").read_text() == "rte"


def test_a_source_that_is_set_is_the_only_one_tried(mirror, monkeypatch):
    monkeypatch.setenv("LEXMESH_CORPORA", "nltk")
    with pytest.raises(UnavailableError, match="LEXMESH_CORPORA"):
        nltk_corpus("wordnet")
    assert set(mirror.sent) == {"/index.xml"}
    mirror.sent.clear()
    monkeypatch.setenv("LEXMESH_CORPORA", "github")
    with pytest.raises(InputError, match="nltk, conda-forge"):
        nltk_corpus("rte")
    monkeypatch.setenv("LEXMESH_CORPORA", "conda-forge")
    nltk_corpus("rte")
    assert set(mirror.sent) == {ARCHIVE}


@pytest.mark.parametrize(
    ("fault", "cause"), [("missing", "404"), ("cut", "Could not download"), ("damaged", "SHA-256")]
)
def test_a_failed_download_says_why_and_the_next_run_works(mirror, monkeypatch, fault, cause):
    monkeypatch.setenv("LEXMESH_CORPORA", "conda-forge")
    archive = mirror.files.pop(ARCHIVE)
    if fault != "missing":
        mirror.files[ARCHIVE], mirror.withheld = archive[::-1], 50 * (fault == "cut")
    with pytest.raises(UnavailableError, match=cause):
        nltk_corpus("wordnet")
    mirror.files[ARCHIVE], mirror.withheld = archive, 0
    assert (nltk_corpus("wordnet") / "README").read_text() == "wordnet"


def test_one_archive_serves_every_usual_corpus_even_when_started_twice(mirror, monkeypatch):
    monkeypatch.setenv("LEXMESH_CORPORA", "conda-forge")
    with ThreadPoolExecutor() as pool:
        folders = list(pool.map(nltk_corpus, ["wordnet", "rte", "wordnet"]))
    assert mirror.sent == {ARCHIVE: len(mirror.files[ARCHIVE])}
    assert not (folders[0].parent / "brown").exists()
    assert (folders[1] / "README").stat().st_mode & 0o022 == 0


def test_a_corpus_that_the_user_has_is_not_downloaded(mirror, real_corpora, tmp_path):
    installed = tmp_path / "own" / "corpora" / "wordnet"
    installed.mkdir(parents=True, mode=0o755)
    installed.with_name("rte.zip").write_bytes(mirror.files["/rte.zip"])
    assert nltk_corpus("wordnet") == installed
    assert folder_sha256(nltk_corpus("rte")) == CORPUS_SHA256["rte"]
    assert not mirror.sent


def test_wordnet_as_conda_installs_it_can_be_read(mirror, real_corpora, tmp_path):
    installed = tmp_path / "own" / "corpora" / "wordnet"
    installed.mkdir(parents=True)
    for path in real_corpora["wordnet"].iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
        (tmp_path / path.name).chmod(0o664)
        (installed / path.name).hardlink_to(tmp_path / path.name)
    assert Senses(nltk_corpus("wordnet")).frequency["dog", "NOUN"]
    assert not mirror.sent


def test_an_authority_that_the_system_trusts_is_trusted(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    with serving({"/file": b"data"}, tls) as server:
        with pytest.raises(DownloadError, match="certificate"):
            download(f"{server.url}/file", tmp_path / "file")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
        assert download(f"{server.url}/file", tmp_path / "file") == hashlib.sha256(b"data").hexdigest()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "gopher"])
def test_a_proxy_that_fails_gives_a_message(mirror, monkeypatch, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UnavailableError, match="any proxy"):
            nltk_corpus("rte")
    assert not mirror.sent


def test_an_interrupted_build_leaves_nothing_that_looks_finished(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_once(tmp_path / "store", interrupted)
    assert make_once(tmp_path / "store", lambda path: path.write_text("whole")).read_text() == "whole"


def test_a_wordnet_that_a_backup_has_hard_linked_is_read(tmp_path):
    folder = shutil.copytree(nltk_data.nltk_corpus("wordnet"), tmp_path / "data" / "corpora" / "wordnet")
    shutil.copytree(folder, tmp_path / "backup", copy_function=os.link)
    assert open_wordnet(folder).synsets("geese")[0].lemma_names() == ["goose"]
