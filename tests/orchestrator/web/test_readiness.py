"""/readyz, the mesh page and the metrics say what is lost, and what that breaks."""

import html
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2

from labs import MESH, Lab, crash
from lexmesh_core.contracts import ACRONYMS
from lexmesh_services.runtime.load import MAX_RUNNING
from lexmesh_services.runtime.registry import CONTRACTS
from sites import neighbour, running_site
from support import wait_until


def unready(site, **options):
    response = site.http.get("/readyz", **options)
    return response.status_code == 503 and response.json()["error"]


def test_a_lost_import_is_named_to_the_tokens_holder_alone(tmp_path):
    north = Lab.found(tmp_path / "north")
    south = north.invite("south")
    south.add("acronyms", "south.tsv", ("ZRC", "Zinc Research Council"))
    with north.at_home(), running_site(mesh=MESH) as site:
        with south.serve("acronyms", peer=site.server):
            assert not unready(site)
        assert "south.tsv" in unready(site)
        assert "south" not in unready(site, auth=None)
        page = site.http.get("/mesh").text
        for said in (unready(site, auth=None), page):
            assert "This breaks: acronyms, hypothesis-transformation, fitness, entailment, answers, check." in said
        assert "south.tsv" in page and page.count("vertex broken") == 6
        assert "lexmesh_problems 1.0" in site.http.get("/metrics").text


def banners(site):
    found = re.findall(r'<p class="problem">(.*?)</p>', site.http.get("/parts/mesh").text)
    return [html.unescape(re.sub("<.*?>", "", banner)) for banner in found]


def test_a_dead_server_gets_one_banner_and_its_imports_another(tmp_path):
    north = Lab.found(tmp_path / "north")
    south = north.invite("south")
    south.add("acronyms", "short.tsv", ("ZRC", "Zinc Research Council"))
    south.add("antonyms", "unlike.tsv", ("glorp", "lantern"))
    with (
        north.at_home(),
        running_site("lemmatizer", mesh=MESH) as site,
        south.serve("acronyms", "antonyms", "background", peer=site.server) as peer,
    ):
        crash(peer)
        services, imports = wait_until(lambda: banners(site))
    assert peer.address in services and "`lexmesh serve antonyms acronyms background --lang en" in services
    assert "'unlike.tsv' and 'short.tsv'" in imports and f"mesh forget {peer.address}" in imports
    assert "--allow-degraded" not in imports


def test_a_dead_server_that_only_another_judge_needs_gets_a_banner_and_leaves_the_rest_ready():
    with running_site(*(CONTRACTS.keys() - {"neural", "verbnet"})) as site, neighbour(site, "verbnet") as peer:
        assert not banners(site)
        crash(peer)
        (banner,) = wait_until(lambda: banners(site))
        assert banner.endswith("This breaks: the verbnet judge.")
        assert not unready(site)


def test_an_expiry_is_shown_before_it_comes_and_named_after(tmp_path):
    south = Lab.found(tmp_path / "north").invite("south", days=5 / 86_400)
    with south.at_home(), running_site("acronyms", mesh=MESH) as site:
        assert 'lexmesh_certificate_expiry_timestamp_seconds{member="south"}' in site.http.get("/metrics").text
        assert "The certificate of south expire" in site.http.get("/mesh").text
        assert "certificate has expired" in wait_until(lambda: unready(site, auth=None))
        assert "mesh invite south" in unready(site)


def test_a_server_whose_workers_are_all_stuck_is_not_ready(monkeypatch):
    def give_up():
        with suppress(httpx2.ReadTimeout):
            site.http.post("/v1/lookup", json={"kind": "acronym", "term": "EU"}, timeout=2)

    release = threading.Event()
    with running_site("acronyms") as site, ThreadPoolExecutor(MAX_RUNNING) as pool:
        monkeypatch.setattr(site.server.node.service(ACRONYMS), "handle", lambda request: release.wait(60))
        for _ in range(MAX_RUNNING):
            pool.submit(give_up)
        try:
            assert "Every worker of the acronyms service" in wait_until(lambda: unready(site))
        finally:
            release.set()
        wait_until(lambda: not unready(site))
