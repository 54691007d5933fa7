"""Asking a MediaWiki API about names, politely, and remembering what it said.

The etiquette is that of mediawiki.org/wiki/API:Etiquette: one request at a time, many titles in
each, a User-Agent that says whom to contact, compression, `maxlag`, backing off, and a cache.
"""

import hashlib
import json
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from typing import Any

import httpx2

from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import UnavailableError
from lexmesh_core.paths import cache_dir
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_dbs.wikipedia.claims import MAX_NAME_CHARACTERS, ClaimExtractor, is_short_for, source_of
from lexmesh_dbs.wikipedia.dump import Page
from lexmesh_dbs.wikipedia.markup import BOLD

CACHE_FORMAT_VERSION = 1
KEEP_S = 30 * 24 * 3600
TITLES_PER_REQUEST = 20  # The most extracts that one reply holds.
TIMEOUT_S = 15
ATTEMPTS = 3
FIRST_PAUSE_S = 5  # When the server asks for a pause and does not say how long.
MAX_WAIT_S = 20  # A call fails sooner than wait longer.

_QUERY = {
    "action": "query",
    "format": "json",
    "prop": "extracts|pageprops",
    "ppprop": "disambiguation",
    "exintro": "1",
    "explaintext": "1",
    "exlimit": str(TITLES_PER_REQUEST),
    "redirects": "1",
    "maxlag": "5",
}
_NOT_IN_A_TITLE = re.compile(r"[#<>\[\]|{}:\x00-\x1f]")


class WikipediaApi:
    def __init__(self, pack: Pack, url: str, contact: str) -> None:
        self._reader = ClaimExtractor(pack)
        self._url = url
        self._agent = f"lexmesh/{VERSION} ({contact}) httpx2/{httpx2.__version__}"
        self._one_at_a_time = threading.Lock()
        self._quiet_until = 0.0
        site = hashlib.sha256(f"{CACHE_FORMAT_VERSION} {pack.version} {url}".encode()).hexdigest()[:12]
        self._cache = cache_dir() / "wikipedia-api" / f"{pack.language}-{site}.db"

    def is_name(self, term: str, pos: str) -> bool:
        """Only names are sent, never the other words of a text."""
        is_title = len(term) <= MAX_NAME_CHARACTERS and not _NOT_IN_A_TITLE.search(term)
        return is_title and (pos == "PROPN" or (not pos and bool(self._reader.grammar.name.fullmatch(term))))

    def find(self, names: Collection[str], check_deadline: Callable[[], None]) -> list[Entry]:
        """The background entries of `names`, from the cache where it has them."""
        known = self._cached(names)
        if len(known) < len(names):
            with self._one_at_a_time, httpx2.Client(headers={"User-Agent": self._agent}, timeout=TIMEOUT_S) as client:
                known = self._cached(names)  # Another thread may have asked meanwhile.
                unknown = sorted(set(names) - set(known))
                for start in range(0, len(unknown), TITLES_PER_REQUEST):
                    check_deadline()
                    known |= self._learn(client, unknown[start : start + TITLES_PER_REQUEST])
        return [entry for entries in known.values() for entry in entries]

    def _open_cache(self) -> closing[sqlite3.Connection]:
        self._cache.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # It shows what was read here.
        db = sqlite3.connect(self._cache, timeout=TIMEOUT_S)
        db.execute("CREATE TABLE IF NOT EXISTS replies (name TEXT PRIMARY KEY, entries TEXT, expires REAL)")
        db.execute("CREATE INDEX IF NOT EXISTS by_age ON replies (expires)")
        return closing(db)

    def _cached(self, names: Collection[str]) -> dict[str, list[Entry]]:
        with self._open_cache() as db:
            rows = db.execute(
                "SELECT name, entries FROM replies WHERE expires > ? AND name IN (SELECT value FROM json_each(?))",
                (time.time(), json.dumps(list(names))),
            )
            return {name: list(map(Entry._make, json.loads(entries))) for name, entries in rows}

    def _learn(self, client: httpx2.Client, names: list[str]) -> dict[str, list[Entry]]:
        try:
            reply = self._ask(client, names)
            learnt = {name: list(self._entries(name, reply)) for name in names}
        except httpx2.HTTPError as error:  # Its message may hold the names, and so is not shown.
            raise self._unavailable(f"cannot be reached ({type(error).__name__})") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._unavailable("does not answer like a MediaWiki API with TextExtracts") from None
        with self._open_cache() as db, db:
            db.execute("DELETE FROM replies WHERE expires <= ?", (time.time(),))
            rows = ((name, json.dumps(entries), time.time() + KEEP_S) for name, entries in learnt.items())
            db.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", rows)
        return learnt

    def _ask(self, client: httpx2.Client, names: list[str]) -> Any:
        for attempt in range(ATTEMPTS):
            if (wait := self._quiet_until - time.monotonic()) > MAX_WAIT_S:
                break
            time.sleep(max(wait, 0))
            response = client.get(self._url, params={**_QUERY, "titles": "|".join(names)})
            if response.status_code not in (httpx2.codes.TOO_MANY_REQUESTS, httpx2.codes.SERVICE_UNAVAILABLE):
                if not response.is_success:
                    raise self._unavailable(f"answered with HTTP status {response.status_code}")
                reply = response.json()
                if reply.get("error", {}).get("code") not in ("maxlag", "ratelimited"):
                    return reply["query"]
            asked = response.headers.get("Retry-After", "")
            self._quiet_until = time.monotonic() + (int(asked) if asked.isdecimal() else FIRST_PAUSE_S * 2**attempt)
        raise self._unavailable("is busy and asks for a pause")

    def _entries(self, name: str, reply: Any) -> Iterator[Entry]:
        """The API does not say why a redirect exists, so one counts only if the article confirms the name."""
        asked = next((step["to"] for step in reply.get("normalized", ()) if step["from"] == name), name)
        redirect = next((step for step in reply.get("redirects", ()) if step["from"] == asked), {"to": asked})
        title = redirect["to"]
        page = next((page for page in reply["pages"].values() if page["title"] == title), {"missing": ""})
        if (
            "tofragment" in redirect
            or {"missing", "invalid"} & {*page}
            or "disambiguation" in page.get("pageprops", ())
        ):
            return
        if not self._reader.has_subject(Page(title, "")):
            return
        # An extract is plain text, so the names that the article would print in bold are marked here.
        names = "|".join(map(re.escape, sorted({title, asked, title.partition(",")[0]}, key=len, reverse=True)))
        opening = re.sub(names, rf"{BOLD}\g<0>{BOLD}", page["extract"].strip().partition("\n")[0])
        claims = list(self._reader.of_definition(title, opening, {}))
        links = [(Relation.IN, claim.name) for claim in claims if claim.relation == Relation.IN]
        if fold(title) != fold(name):
            other_names = {claim.name for claim in claims if claim.relation != Relation.IN}
            if not is_short_for(name, title) and (asked not in other_names or fold(name) in fold(title)):
                return
            links.append((Relation.IS, title))
        for relation, value in links:
            yield Entry("background", fold(name), relation, value, source=source_of(title))

    def _unavailable(self, what: str) -> UnavailableError:
        return UnavailableError(
            f"The Wikipedia API at {self._url} {what}. Check the address, try later, or leave out --wikipedia-api."
        )
