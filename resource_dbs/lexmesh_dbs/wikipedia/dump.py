"""Streaming the pages of a MediaWiki XML dump."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from defusedxml import DefusedXmlException, ElementTree

from lexmesh_core.errors import InputError
from lexmesh_core.progress import bar
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.packs.schema import WikipediaSettings
from lexmesh_dbs.wikipedia.markup import Markup

ARTICLES = "0"  # The number of their namespace, in every language.

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {".bz2": bz2.open, ".gz": gzip.open, ".xz": lzma.open}


class Page(NamedTuple):
    """An article with its wikitext, or a redirect."""

    title: str
    text: str
    redirect: str = ""  # The title that it leads to.


def pages(path: Path) -> Iterator[Page]:
    """Yield the articles and redirects, one at a time, with a progress bar."""
    with path.open("rb") as file, bar(path.name, total=path.stat().st_size) as progress:
        try:
            opener = _OPENERS.get(path.suffix.lower())
            for page in _parse(opener(file) if opener else file):
                progress.update(file.tell() - progress.n)
                yield page
        except (ElementTree.ParseError, DefusedXmlException, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(
                f"{path} is not a whole MediaWiki dump ({error}). Give a pages-articles file that ends in "
                ".xml, .bz2, .gz or .xz, and download it again if it was cut short."
            ) from error


def articles(path: Path, pack: Pack) -> Iterator[tuple[str, str]]:
    """Yield each article's title and prose, a paragraph to a line, without headings, lists, tables or notes."""
    markup = Markup(pack.wikipedia or WikipediaSettings())
    for page in pages(path):
        if not page.redirect and (text := markup.prose(page.text)):
            yield page.title, text


def article_texts(path: Path, pack: Pack) -> Iterator[str]:
    """Yield the prose of each article, as `articles` does, without its title."""
    return (text for _, text in articles(path, pack))


def _parse(file: IO[bytes]) -> Iterator[Page]:
    events = ElementTree.iterparse(file, ("start", "end"), forbid_dtd=True)
    _, root = next(events)
    if not root.tag.endswith("mediawiki"):
        raise ElementTree.ParseError("its root element is not <mediawiki>")
    text = ""
    for event, element in events:
        tag = element.tag.rpartition("}")[2] if event == "end" else ""
        if tag == "revision":  # The last is the newest.
            text = element.findtext("{*}text", "")
            element.clear()
        elif tag == "page":
            if element.findtext("{*}ns") == ARTICLES:
                redirect = element.find("{*}redirect")
                yield Page(
                    element.findtext("{*}title", ""), text, "" if redirect is None else redirect.get("title", "")
                )
            text = ""
            root.clear()
