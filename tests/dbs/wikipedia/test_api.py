"""The replies here have the shapes of the MediaWiki Action API's, and come from a server on loopback."""

import json
import threading
import unicodedata
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from lexmesh import Client, InputError, UnavailableError
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.wikipedia import api

EXTRACTS = {
    "Velmora": "Velmora (Portuguese: [vɛl]) is a town in Portugal. It has a port.\nIt sells cod.",
    "Mira Dunn": "Mira Dunn (born Mira Holtby; 3 May 1970) is a singer.",
    "Tavi and Orlen": "Tavi and Orlen are twins.",
    "Fenby": "Fenby is a suburb in Perth, Scotland.",
    "Sétra": "Sétra is a town in Portugal.",
    "Setra": "Setra is a town in Peru.",
    "Quorn Vale": "Quorn Vale is a town in Peru.",
}
REDIRECTS = {
    "Mira Holtby": {"to": "Mira Dunn"},
    "MD": {"to": "Mira Holtby"},
    "Orlen": {"to": "Tavi and Orlen"},
    "Velm Docks": {"to": "Velmora", "tofragment": "Port"},
}
LAGGED = {"error": {"code": "maxlag", "info": "Waiting for a database server: 6 seconds lagged.", "lag": 6}}


def reply_to(titles):
    query = {"pages": {}}
    for number, title in enumerate(titles, 1):
        if not unicodedata.is_normalized("NFC", title):
            step = {"fromencoded": "", "from": quote(title), "to": (title := unicodedata.normalize("NFC", title))}
            query.setdefault("normalized", []).append(step)
        if "_" in title:
            query.setdefault("normalized", []).append({"from": title, "to": (title := title.replace("_", " "))})
        while title in REDIRECTS:
            query.setdefault("redirects", []).append({"from": title, **REDIRECTS[title]})
            title = REDIRECTS[title]["to"]
        if title not in EXTRACTS:
            query["pages"][str(-number)] = {"ns": 0, "title": title, "missing": ""}
            continue
        page = query["pages"][str(number)] = {"pageid": number, "ns": 0, "title": title, "extract": EXTRACTS[title]}
        if title == "Quorn Vale":
            page["pageprops"] = {"disambiguation": ""}
    return {"batchcomplete": "", "query": query}


class Replay(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append({**query, **self.headers, "titles": query["titles"].split("|")})
        usual = (200, {}, reply_to(query["titles"].split("|")))
        status, headers, body = self.server.first_replies.pop(0) if self.server.first_replies else usual
        self.send_response(status)
        for header in {"Content-Type": "application/json; charset=utf-8", **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wiki(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "wikipedia_replies_dir", lambda: tmp_path / "wikipedia-api")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        server.requests, server.first_replies = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/w/api.php"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def asking(wiki):
    return Client(judge="rules", wikipedia_api=wiki.url, wikipedia_contact="lab@example.org")


def lookup(client, name):
    return {(fact.relation, fact.value) for fact in client.lookup("background", name)}


def test_nothing_is_asked_by_default_or_without_a_contact(wiki):
    with Client(wikipedia_contact="lab@example.org") as client:
        assert not lookup(client, "Velmora")
    with pytest.raises(InputError, match="--wikipedia-contact"):
        Client(wikipedia_api=wiki.url)
    assert not wiki.requests


def test_only_unknown_names_leave_the_machine_and_the_reply_decides(wiki):
    with asking(wiki) as client:
        verdict = client.entail("The secret patient lives in Velmora.", "The secret patient lives in Portugal.")
    assert verdict.label == "ENTAILMENT"
    assert "Wikipedia: Velmora" in {one.fact.source for one in verdict.alignment if one.fact}
    (request,) = wiki.requests
    assert request["titles"] == ["Velmora"]
    assert request["User-Agent"].startswith("lexmesh/")
    assert "lab@example.org" in request["User-Agent"]
    assert "gzip" in request["Accept-Encoding"]
    assert request["maxlag"] == "5"


def test_a_redirect_counts_only_if_the_article_confirms_it(wiki):
    with asking(wiki) as client:
        assert lookup(client, "Mira_Holtby") == {("is", "Mira Dunn")}
        assert not any(lookup(client, name) for name in ("Orlen", "Velm Docks", "Quorn Vale"))


def test_replies_and_misses_are_cached_privately_until_they_expire(wiki, tmp_path, monkeypatch):
    for _ in range(2):
        with asking(wiki) as client:
            assert lookup(client, "Velmora") >= {("in", "Portugal"), ("in", "Europe")}
            assert not lookup(client, "Zzyrx")
    assert len(wiki.requests) == 2
    assert (tmp_path / "wikipedia-api").stat().st_mode & 0o077 == 0
    monkeypatch.setattr(api, "KEEP_S", -1)
    with asking(wiki) as client:
        assert lookup(client, "Mira Holtby") == lookup(client, "Mira Holtby")
    assert len(wiki.requests) == 4


def test_names_are_asked_in_batches(wiki):
    api.WikipediaApi(load_pack("en"), wiki.url, "lab").find([f"Town{n}" for n in range(45)], lambda: None)
    assert [len(request["titles"]) for request in wiki.requests] == [20, 20, 5]


def test_a_short_pause_is_waited_out_and_a_long_one_keeps_later_calls_away(wiki):
    wiki.first_replies = [(200, {"Retry-After": "0"}, LAGGED), (503, {"Retry-After": "0"}, {})]
    with asking(wiki) as client:
        assert lookup(client, "Velmora")
        wiki.first_replies = [(429, {"Retry-After": "600"}, {})]
        for name in ("Orlen", "Zzyrx"):
            with pytest.raises(UnavailableError, match="pause"):
                lookup(client, name)
    assert len(wiki.requests) == 4


@pytest.mark.parametrize("reply", [(403, {}, {}), (200, {}, "<html>"), (200, {}, {"error": {"code": "readapidenied"}})])
def test_a_failure_is_reported_and_not_cached(wiki, reply):
    wiki.first_replies = [reply]
    with asking(wiki) as client:
        with pytest.raises(UnavailableError, match="--wikipedia-api"):
            lookup(client, "Velmora")
        assert lookup(client, "Velmora")


def test_an_error_sent_with_status_200_is_named_and_a_passing_one_is_retried(wiki):
    now = {"Retry-After": "Thu, 01 Jan 1970 00:00:00 GMT"}
    wiki.first_replies = [(200, now, {"error": {"code": "internal_api_error_DBQueryError"}}), (502, now, {})]
    with asking(wiki) as client:
        assert lookup(client, "Velmora")
        wiki.first_replies = [(200, {}, {"error": {"code": "readapidenied", "info": "About Orlen"}})]
        with pytest.raises(UnavailableError, match="'readapidenied'") as raised:
            lookup(client, "Orlen")
        assert "Orlen" not in str(raised.value)
        wiki.first_replies = [(429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, {})]
        with pytest.raises(UnavailableError, match="pause"):
            lookup(client, "Orlen")
    assert len(wiki.requests) == 5


def test_continuations_and_http_redirects_are_followed(wiki):
    bare = {"pages": {"1": {"pageid": 1, "ns": 0, "title": "Velmora"}}}
    wiki.first_replies = [
        (301, {"Location": f"{wiki.url}?titles=Velmora"}, {}),
        (200, {}, {"continue": {"excontinue": 1, "continue": "||pageprops"}, "query": bare}),
    ]
    with asking(wiki) as client:
        assert ("in", "Portugal") in lookup(client, "Velmora")
    assert (wiki.requests[-1]["excontinue"], wiki.requests[-1]["continue"]) == ("1", "||pageprops")


def test_a_title_is_found_in_the_other_script_of_chinese(wiki):
    query = {
        "converted": [{"from": "维城", "to": "維城"}],
        "redirects": [{"from": "維城", "to": "維莫拉"}],
        "pages": {"1": {"pageid": 1, "ns": 0, "title": "維莫拉", "extract": "維莫拉，又稱維城，是一座城市。"}},
    }
    wiki.first_replies = [(200, {}, {"query": query})]
    entries = api.WikipediaApi(load_pack("zh"), wiki.url, "lab").find(["维城"], lambda: None)
    assert [(entry.relation, entry.value) for entry in entries] == [("is", "維莫拉")]
    assert wiki.requests[0]["converttitles"] == "1"


def test_other_wikis_double_redirects_and_decomposed_accents(wiki):
    redirect = {"from": "Zzyrx", "to": "wikt:Zzyrx", "tointerwiki": "wikt"}
    wiki.first_replies = [(200, {}, {"query": {"redirects": [redirect], "interwiki": [{"title": "wikt:Zzyrx"}]}})]
    with asking(wiki) as client:
        assert not lookup(client, "Zzyrx")
    client = api.WikipediaApi(load_pack("en"), wiki.url, "lab")
    found = client.find(["MD", unicodedata.normalize("NFD", "Sétra")], lambda: None)
    assert {entry.value for entry in found} == {"Mira Dunn", "Portugal"}


def test_places_that_share_a_name_are_kept_apart(wiki):
    with asking(wiki) as client:
        places = {value for _, value in lookup(client, "Fenby")}
        assert {"Perth", "Scotland", "Europe"} <= places
        assert places.isdisjoint({"Australia", "Western Australia", "Oceania"})
        pairs = [(f"Ana lives in {town}.", "Ana lives in Peru.") for town in ("Setra", "Sétra")]
        assert [verdict.label for verdict in client.batch(pairs)] == ["ENTAILMENT", "UNKNOWN"]
