"""Headings that say which of several like things the sentences under them are about: "Hotel Alba", or "X200"."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from lexmesh_protos.v1.parser_pb2 import BLOCK_HEADING
from lexmesh_services.nlp.tree import Tree

MODEL_NAME = re.compile(r"\b(?:[A-Z][A-Za-z]*+-?\d[A-Z\d]*+[a-z]?|v?\d++\.\d++\.\d++)\b")


class Sections:
    """The sections of a text that are about a named thing."""

    def __init__(self, tree: Tree, sources: Sequence[str]) -> None:
        """A parser also takes "Key Features" for a name, so only one that the `sources` have counts."""
        self._tree, self._headings, self._names = tree, dict[int, range](), set[str]()
        heading = range(0)
        for number, (tokens, kind, parent) in enumerate(tree.blocks):
            if kind == BLOCK_HEADING:
                known = (name for name in _names(tree, tokens) if _is_in(sources, name))
                words = {*model_names(tree, tokens), *(word for name in known for word in name.split())}
                heading = tokens if words else self._headings.get(parent, range(0))
                self._names.update(word for word in words if not word.islower())
            self._headings[number] = heading

    def subject_of(self, block: int, read: Collection[int]) -> range:
        """Return the heading to read before some tokens of a block, unless they name such a thing themselves."""
        is_named = any(self._tree.words[token].form in self._names for token in read) or model_names(self._tree, read)
        heading = self._headings[block]
        return range(0) if is_named or heading.start in read else heading


def model_names(tree: Tree, tokens: Iterable[int]) -> list[str]:
    """Return the words such as "X200" or "3.1.0"."""
    return [tree.words[token].form for token in tokens if MODEL_NAME.fullmatch(tree.words[token].form)]


def _names(tree: Tree, tokens: range) -> Iterator[str]:
    """Yield what may be a name in a heading: its proper nouns, and all of it."""
    yield from (tree.wording(run) for is_name, run in itertools.groupby(tokens, tree.is_name) if is_name)
    yield from [tree.wording(tokens)] if len(tokens) > 1 else ()


def _is_in(sources: Iterable[str], name: str) -> bool:
    return any(name in source or name.capitalize() in source for source in sources)
