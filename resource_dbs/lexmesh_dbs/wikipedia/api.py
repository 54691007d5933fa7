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
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import unquote

import httpx2

from lexmesh_core.disk import writing
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import UnavailableError
from lexmesh_core.paths import wikipedia_replies_dir
from lexmesh_dbs.downloads.http import retry_after_s
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_dbs.wikipedia import source_of
from lexmesh_dbs.wikipedia.claims import MAX_NAME_CHARACTERS, ClaimExtractor, is_short_for
from lexmesh_dbs.wikipedia.dump import Page
from lexmesh_dbs.wikipedia.markup import BOLD

CACHE_FORMAT_VERSION = 3
KEEP_S = 30 * 24 * 3600
TITLES_PER_REQUEST = 20  # The most extracts that one reply holds.
TIMEOUT_S = 15
ATTEMPTS = 3
FIRST_PAUSE_S = 5  # When the server asks for a pause and does not say how long.
MAX_CONTINUATIONS = 2 * TITLES_PER_REQUEST  # Each brings at least one page of one property.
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
    "converttitles": "1",  # Between the scripts of one language, as in Chinese. Other wikis ignore it.
    "maxlag": "5",
}
_PASSING_STATUSES = {429, 502, 503, 504}
_PASSING_ERRORS = re.compile(r"maxlag|ratelimited|readonly|internal_api_error_.*")
_NOT_IN_A_TITLE = re.compile(r"[#<>\[\]|{}:\x00-\x1f]")


class WikipediaApi:
    def __init__(self, pack: Pack, url: str, contact: str) -> None:
        self._reader = ClaimExtractor(pack)
        self._url = url
        self._agent = f"lexmesh/{VERSION} ({contact}) httpx2/{httpx2.__version__}"
        self._one_at_a_time = threading.Lock()
        self._quiet_until = 0.0
        site = hashlib.sha256(f"{CACHE_FORMAT_VERSION} {pack.version} {url}".encode()).hexdigest()[:12]
        self._cache = wikipedia_replies_dir() / f"{pack.language}-{site}.db"

    def is_name(self, term: str, pos: str) -> bool:
        """Only names are sent, never the other words of a text."""
        is_title = len(term) <= MAX_NAME_CHARACTERS and not _NOT_IN_A_TITLE.search(term)
        return is_title and (pos == "PROPN" or (not pos and bool(self._reader.grammar.name.fullmatch(term))))

    def find(self, names: Collection[str], check_deadline: Callable[[], None]) -> list[Entry]:
        """The background entries of `names`, from the cache where it has them."""
        known = self._cached(names)
        if len(known) < len(names):
            headers = {"User-Agent": self._agent}
            with (
                self._one_at_a_time,
                httpx2.Client(headers=headers, timeout=TIMEOUT_S, follow_redirects=True) as client,
            ):
                known = self._cached(names)  # Another thread may have asked meanwhile.
                unknown = sorted(set(names) - set(known))
                for start in range(0, len(unknown), TITLES_PER_REQUEST):
                    check_deadline()
                    known |= self._learn(client, unknown[start : start + TITLES_PER_REQUEST], check_deadline)
        return [entry for entries in known.values() for entry in entries]

    @contextmanager
    def _open_cache(self) -> Iterator[sqlite3.Connection]:
        self._cache.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # It shows what was read here.
        with writing(self._cache), closing(sqlite3.connect(self._cache, timeout=TIMEOUT_S)) as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("CREATE TABLE IF NOT EXISTS replies (name TEXT PRIMARY KEY, entries TEXT, expires REAL)")
            db.execute("CREATE INDEX IF NOT EXISTS by_age ON replies (expires)")
            yield db

    def _cached(self, names: Collection[str]) -> dict[str, list[Entry]]:
        with self._open_cache() as db:
            rows = db.execute(
                "SELECT name, entries FROM replies WHERE expires > ? AND name IN (SELECT value FROM json_each(?))",
                (time.time(), json.dumps(list(names))),
            )
            return {name: list(map(Entry._make, json.loads(entries))) for name, entries in rows}

    def _learn(
        self, client: httpx2.Client, names: list[str], check_deadline: Callable[[], None]
    ) -> dict[str, list[Entry]]:
        try:
            reply = self._query(client, names, check_deadline)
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

    def _query(self, client: httpx2.Client, names: list[str], check_deadline: Callable[[], None]) -> "_Reply":
        """Ask about `names`, and go on for as long as the API says that there is more."""
        query = {**_QUERY, "titles": "|".join(dict.fromkeys(map(_composed, names)))}
        reply = _Reply()
        continuation: dict[str, str] = {}
        for _ in range(MAX_CONTINUATIONS):
            check_deadline()
            part = self._get(client, query | continuation)
            reply.add(part["query"])
            if not (continuation := part.get("continue")):
                return reply
        raise self._unavailable("never ends its reply")

    def _get(self, client: httpx2.Client, parameters: dict[str, str]) -> Any:
        """Send one request, again if its failure is a passing one."""
        cause = "is busy"
        for attempt in range(ATTEMPTS):
            if (wait := self._quiet_until - time.monotonic()) > MAX_WAIT_S:
                break
            time.sleep(max(wait, 0))
            response = client.get(self._url, params=parameters)
            cause = f"answered with HTTP status {response.status_code}"
            is_passing = response.status_code in _PASSING_STATUSES
            if response.is_success:
                if "error" not in (reply := response.json()):
                    return reply
                code = str(reply["error"]["code"])[:100]  # Its `info` may hold the names, and so is not shown.
                cause, is_passing = f"answered with the error {code!r}", bool(_PASSING_ERRORS.fullmatch(code))
            if not is_passing:
                raise self._unavailable(cause)
            self._quiet_until = time.monotonic() + retry_after_s(response.headers, FIRST_PAUSE_S * 2**attempt)
        raise self._unavailable(f"{cause} and needs a pause")

    def _entries(self, name: str, reply: "_Reply") -> Iterator[Entry]:
        """The API does not say why a redirect exists, so one counts only if the article confirms the name."""
        asked = reply.title_of(_composed(name))
        if not (page := reply.article(asked)):
            return
        title = page["title"]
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


class _Reply:
    """The parts of the reply to one query, put together."""

    def __init__(self) -> None:
        self._respellings: dict[str, str] = {}
        self._redirects: dict[str, dict[str, str]] = {}
        self._pages: dict[str, dict[str, Any]] = {}

    def add(self, query: Any) -> None:
        for step in (*query.get("normalized", ()), *query.get("converted", ())):
            self._respellings[unquote(step["from"]) if "fromencoded" in step else step["from"]] = step["to"]
        self._redirects |= {step["from"]: step for step in query.get("redirects", ())}
        for page in query.get("pages", {}).values():  # There are none if every title leads to another wiki.
            self._pages.setdefault(page["title"], {}).update(page)

    def title_of(self, name: str) -> str:
        """Return `name` as the wiki spells it: normalised, and in the script of its page."""
        for _ in self._respellings:
            name = self._respellings.get(name, name)
        return name

    def article(self, title: str) -> dict[str, Any] | None:
        """Return the article that `title` leads to, or None for a section, another wiki, a circle or no article."""
        for _ in self._redirects:
            if redirect := self._redirects.get(title):
                if "tofragment" in redirect or "tointerwiki" in redirect:
                    return None
                title = self.title_of(redirect["to"])
        page = self._pages.get(title)
        if not page or title in self._redirects or {"missing", "invalid", "special"} & {*page} or page.get("ns"):
            return None
        return None if "disambiguation" in page.get("pageprops", ()) else page


def _composed(name: str) -> str:
    """Return `name` in Unicode's form NFC, which is the only one that MediaWiki takes."""
    return unicodedata.normalize("NFC", name)
