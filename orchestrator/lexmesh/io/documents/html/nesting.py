"""Refusing a page that nests too deeply. A standard HTML parser goes through all the open elements at each tag."""

from typing import Any

from lxml import etree

from lexmesh_core.errors import InputError

MAX_NESTING = 10_000  # Browsers show only 512 levels, but an old page may leave a tag open in each of its paragraphs.


def check_nesting(page: bytes) -> None:
    """Raise `InputError` if over `MAX_NESTING` elements are open at once. No tree is built."""
    if page.count(b"<") > MAX_NESTING:
        counter: Any = _OpenElements()  # lxml's stubs want the optional methods too.
        parser = etree.HTMLParser(target=counter, encoding="latin1", huge_tree=True)
        parser.feed(page.replace(b"\0", b""))  # Without these, tags are ASCII in UTF-16 too.
        parser.close()


class _OpenElements:
    """A target of lxml's parser, which counts them."""

    def __init__(self) -> None:
        self._count = 0

    def start(self, tag: object, attributes: object) -> None:
        self._count += 1
        if self._count > MAX_NESTING:
            raise InputError(f"nests over {MAX_NESTING:,} deep, or leaves so many tags open. Save it as a PDF or text.")

    def end(self, tag: object) -> None:
        self._count -= 1

    def close(self) -> None:
        pass
