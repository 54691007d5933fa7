"""What is known of an answer's sources beside their texts, and the names by which it may cite them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from lexmesh_protos.v1.check_pb2 import Source
from lexmesh_protos.v1.entailment_pb2 import SourceLabel
from lexmesh_services.nlp.document.json_records import as_words

MAX_LABELS = 20  # Of one source.
MAX_LABEL_CHARACTERS = 200

_TITLE_KEYS = ("title", "name")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,4}$")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{3,}+(?![^\W_])|[\u3400-\u9fff]")
_ADDRESS_EDGES = re.compile(r"^(?:https?://)?(?:www\.)?|/?(?:[?&]utm_[^#]*)?(?:#.*)?$", re.DOTALL)


def labels(source: Source, index: int) -> Iterator[SourceLabel]:
    """Yield its title, its metadata and, if that has a word in it, its id."""
    name = _EXTENSION.sub("", _base_name(source.id))
    known = {"title": source.title, "id": as_words(name.replace("-", " ")) if _WORD.search(name) else ""}
    for key, value in sorted(source.metadata.items()):
        known[key] = known.get(key) or (value if key in _TITLE_KEYS else f"{as_words(key)}: {value}")
    short = [(key, " ".join(text.split())) for key, text in known.items() if 0 < len(text) <= MAX_LABEL_CHARACTERS]
    return (SourceLabel(source=index, name=key, text=text) for key, text in short[:MAX_LABELS])


class SourceNames:
    """Finds a source by its id, its file's name, its title, an address in its metadata, or its number."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources, self.ids = sources, {source.id: None for source in sources}
        # Documents often carry ids that the answer's writer never saw, and it then cites them by their place.
        is_numbered = any(id.isdecimal() for id in self.ids)
        self._by_place = {} if is_numbered else {str(number): id for number, id in enumerate(self.ids, 1)}

    def named(self, name: str) -> list[str]:
        """Return the ids of the sources that have `name`. Chunks of one file share its."""
        return [name] if name in self.ids else self._by_name.get(_key(name), [])

    def numbered(self, number: str) -> str:
        """Return the id that a number stands for, which no source may have."""
        return self._by_place.get(number, number)

    def number_of(self, id: str) -> str:
        """Return the number that stands for the source `id` by its place, or "" if none does."""
        return next((number for number, each in self._by_place.items() if each == id), "")

    def could_have(self, address: str) -> bool:
        """Tell whether some source is known by an address of that kind, so that one which none has must be missing."""
        return _is_on_the_web(address) in self._kinds_of_address

    @cached_property
    def _kinds_of_address(self) -> set[bool]:
        names = (name for source in self.sources for name in (source.id, source.title, *source.metadata.values()))
        return {_is_on_the_web(name) for name in names if _EXTENSION.search(name) or "/" in name}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for source in self.sources:
            values = [
                v for key, v in source.metadata.items() if key in _TITLE_KEYS or _EXTENSION.search(v) or "://" in v
            ]
            names = [name for name in (source.id, source.title, *values) if len(name) <= 10 * MAX_LABEL_CHARACTERS]
            for name in {*map(_key, names), *(_key(_base_name(name)) for name in names if _EXTENSION.search(name))}:
                by_name.setdefault(name, []).append(source.id)
        by_name.pop("", None)
        return by_name


def _is_on_the_web(address: str) -> bool:
    return address.startswith(("http://", "https://", "www."))


def _base_name(name: str) -> str:
    return PurePosixPath(unquote(name).replace("\\", "/")).name


def _key(name: str) -> str:
    return _ADDRESS_EDGES.sub("", unquote(name).strip(' *_`"“”<>.').casefold())
