"""The parts of an Office file, and the links between them."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, TypeAlias
from xml.parsers import expat

from lxml import etree

from lexmesh.io.documents.transcript import MAX_MARKUP_BYTES, Transcript, check_elements
from lexmesh_core.errors import InputError

MAX_UNPACKED_BYTES = 2 * 10**9  # With the pictures and films.
STORED_PER_SHOWN = 3  # A part also stores what it does not show, such as deleted text and a number's last digits.

Element: TypeAlias = etree._Element


class Package:
    """An open archive. Links that lead out of it are never followed."""

    def __init__(self, file: IO[bytes], transcript: Transcript) -> None:
        self.file, self._archive, self._transcript = file, zipfile.ZipFile(file), transcript
        self._names = set(self._archive.namelist())
        sizes = {part.filename: part.file_size for part in self._archive.infolist()}
        markup = [name for name in sizes if name.endswith((".xml", ".rels"))]
        if sum(sizes[name] for name in markup) > MAX_MARKUP_BYTES:
            raise InputError(f"unpacks to over {MAX_MARKUP_BYTES // 10**6} MB. Split it.")
        if sum(sizes.values()) > MAX_UNPACKED_BYTES:
            raise InputError(f"unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Split it, or take out its films.")
        check_elements(map(self._archive.read, markup))
        self.main = next(self.related("", "officeDocument"), "")
        for name, size in sizes.items():
            if name.endswith(".xml") and size > STORED_PER_SHOWN * transcript.max_characters:
                self._check_length(name)

    def tree(self, part: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        with self._archive.open(part) as xml:
            return etree.parse(xml, parser).getroot()

    def related(self, part: str, kind: str) -> Iterator[str]:
        """Yield the parts of one `kind`, such as "styles", that `part` links to."""
        return (target for found, target in self.links(part).values() if found == kind)

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """Return the kind and the name of each part that `part` links to, by the id of the link."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._names:
            return {}
        return {
            link.get("Id", ""): (posixpath.basename(link.get("Type", "")), target)
            for link in self.tree(listing)
            if (target := posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")) in self._names
        }

    def _check_length(self, part: str) -> None:
        """Refuse a part that is far past the limit on characters, before its tree is built."""
        stored = 0

        def count(text: str) -> None:
            nonlocal stored
            stored += len(text.strip())
            self._transcript.check_room(stored // STORED_PER_SHOWN)

        parser = expat.ParserCreate()
        parser.CharacterDataHandler = count
        with self._archive.open(part) as xml:
            parser.ParseFile(xml)


def name_of(element: Element) -> str:
    """Return an element's name without its namespace, which differs between the strict and the usual format."""
    return _local(str(element.tag))


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """Return the attribute `name`, in whatever namespace, of an element that may be missing."""
    items = () if element is None else element.items()
    return next((value for key, value in items if _local(key) == name), default)


def child(element: Element | None, *path: str) -> Element | None:
    """Return the first element at `path` below an element that may be missing."""
    for name in path:
        element = None if element is None else next(element.iterchildren(f"{{*}}{name}"), None)
    return element


@lru_cache(maxsize=10_000)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
