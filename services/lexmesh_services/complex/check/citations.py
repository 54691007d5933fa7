"""Finding the citations of an answer as models write them, and the sources that they name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CitationWords
from lexmesh_services.complex.check.sources import SourceNames
from lexmesh_services.nlp.document.fences import fences
from lexmesh_services.nlp.document.markdown import overwritten
from lexmesh_services.nlp.literals import CODE_SPAN, URL
from lexmesh_services.nlp.tree import Tree

MAX_CITED_RANGE = 50
PLAIN_MARK = "[1]"  # The parser takes it for a citation in any language.
INVISIBLE = "\u200b"

_TARGET = r"\((?P<target>(?:[^()\s]|\([^()\s]{0,99}\)){1,2000}+)(?: \"[^\"\n]{0,300}\")?\)"
_LINK = re.compile(rf"(?P<open>\()?\[\[?(?P<anchor>[^\[\]\n]{{1,300}}+)\]\]?{_TARGET}(?(open)\))|<?(?P<url>{URL})>?")
_MARK = re.compile(
    r"(?:\[\[?|[(（【]|<sup>|<cite>)(?P<inside>[^()\[\]（）【】<\n]{1,300}+)(?:\]\]?|[)）】]|</(?:sup|cite)>)"
)
# Raised digits, where they can be no exponent.
_RAISED = re.compile(r"(?:(?<=[.,;:!?。])|[$€£¥]\d[\d,.]{0,15}+)(?P<digits>[¹²³⁴-⁹][⁰¹²³⁴-⁹]?)(?![⁰¹²³⁴-⁹])")
_ENTRY = re.compile(
    r"[ \t]*+(?:[-*+] )?(?:\[\^?(?P<label>[^\]\n]{1,100})\](?!\()(?P<colon>:)?|(?P<number>\d{1,3})[.)] )?(?P<rest>.*)"
)
_LABEL = re.compile(r"^(?:[\d:]{1,9}†|\w{1,30} ?[:：](?!//)\s*|\^)")
_NUMBERED = re.compile(r"(?:[^\W\d]++ ?)*+#?(?P<first>\d{1,6})(?:\s?[-–]\s?(?P<last>\d{1,6}))?")
_ADDRESS = re.compile(rf"{URL}|(?<!\S)[^\s\[\]()\"“*`]{{1,200}}\.[A-Za-z]\w{{1,4}}\b")
_ENDS_A_CLAUSE = re.compile(r"[.,;:!?。\[]|[ \t]*+(?:\n|\Z)")


def pack_pattern(regex: str) -> str:
    """Return a phrasebook's regular expression as a group that ignores case and spaces. An empty one never matches."""
    return f"(?xi:{regex or '(?!)'}\n)"


class Citation(NamedTuple):
    """One mark, or the words that name a source."""

    characters: range
    ids: list[str]
    words: str = ""  # Those of a link, which are read with the sentence.
    is_in_prose: bool = False  # True if the sentence would be incomplete without it.


class Reference(NamedTuple):
    """A line of the answer's own list of sources. Its title has neither a label nor ids."""

    characters: range
    label: str
    ids: list[str]


class Citations:
    """The citations of one answer."""

    def __init__(self, answer: str, names: SourceNames, words: CitationWords) -> None:
        self._names = names
        source, locator, conjunction, title = map(
            pack_pattern, (words.source, words.locator, words.conjunction, words.bibliography)
        )
        self._is_generic, self._is_title = (
            re.compile(source).fullmatch,
            re.compile(rf"\W*+{title}[*_:：\s]*+").match,
        )
        self._locator = re.compile(rf"(?:,? ?(?<![^\W\d]){locator} ?\d[\d.]{{0,9}}+(?:[-–]\d{{1,6}})?)++|#page=\d+")
        self._separator = re.compile(rf"\s*+[,;，、]\s*+(?:{conjunction}\s)?|\s{conjunction}\s")
        self._passage_label = re.compile(
            rf"^[ #*\[]{{0,6}}+{source} ?#?(?P<worded>\d{{1,3}})\b|^\[(?P<bare>\d{{1,3}})\]", re.MULTILINE
        )
        self._in_prose = re.compile(
            rf"(?<![^\W\d]){source} ?#?\d{{1,3}}(?:(?:, | {conjunction} )(?:{source} )?\d{{1,3}}\b){{0,9}}"
        )

        code = overwritten(
            answer, ((fence.body, "") for fence in fences(answer) if fence.language not in ("markdown", "md"))
        )
        self._prose = re.sub(CODE_SPAN, lambda span: "`" * len(span[0]), code)
        self._references: dict[str, list[str]] = {}
        self._sure: list[Citation] = []  # Those that need no parse to be told.
        self.references = list(self._read_references(answer))
        self._prose = overwritten(self._prose, ((line.characters, "") for line in self.references))
        self.masked = overwritten(answer, ((line.characters, "") for line in self.references))
        for find in (self._links, self._named_marks, self._raised):
            changes = list(find())
            self.masked = overwritten(self.masked, changes)
            self._prose = overwritten(self._prose, ((characters, "") for characters, _ in changes))

    def find(self, tree: Tree) -> list[Citation]:
        """Return all of them, given the tree of the masked answer, which tells a mark from a value in brackets."""
        found, prose = list(self._sure), self._prose
        for mark in _MARK.finditer(prose):
            is_index = prose[mark.start() - 1 : mark.start()].isalnum() and prose.isascii() and mark[0][0] == "["
            is_index = is_index and not _ENDS_A_CLAUSE.match(prose, mark.end())
            is_target = prose[mark.start() - 1 : mark.start() + 1] == "](" or prose.startswith("(", mark.end())
            if not (is_index or is_target) and _is_unread(tree, mark):
                found.append(Citation(range(*mark.span()), self._ids(mark["inside"])))
        for mention in self._in_prose.finditer(_MARK.sub(lambda mark: " " * len(mark[0]), prose)):
            if _is_unread(tree, mention):
                found.append(Citation(range(*mention.span()), self._ids(mention[0]), is_in_prose=True))
        return sorted(found, key=lambda citation: citation.characters.start)

    def label_of(self, id: str) -> str:
        """Return what a mark must hold to cite the source `id`: its label as a reference, its number or its id."""
        labels = (*self._references, *filter(None, [self._names.number_of(id)]))
        return next((label for label in labels if self._ids(label) == [id]), id)

    def _read_references(self, answer: str) -> Iterator[Reference]:
        """Learn what the answer's own list of references says each mark means, and yield the lines of that list."""
        is_listing = False
        cited = {mark["inside"]: mark.start() for mark in reversed(list(_MARK.finditer(self._prose)))}
        for line in re.finditer(r"(?<![^\r\n])[^\r\n]*\S", self._prose):
            title = self._is_title(line[0])
            is_title = bool(title and (title.end() == len(line[0]) or title[0].rstrip("*_ ").endswith((":", "："))))
            start = line.start() + (title.end() if title and is_title else 0)
            entry = _ENTRY.match(answer, start, line.end())
            assert entry
            label, ids = entry["label"] or entry["number"], self._in_entry(entry["rest"])
            is_note = entry["colon"] and self._prose.count(f"{label}]") > 1
            is_sentence = entry["rest"].endswith((".", "。")) and len(entry["rest"].split()) > 3 and not ids
            is_listed = is_listing and (label or ids or entry.start("rest") > start + 1)
            is_listing = is_title or bool(is_listed)
            is_bare = entry["label"] and ids and len(entry["rest"].split()) == 1
            # Whatever its list is called, it explains an earlier mark, and ends in a source's address.
            is_explained = ids and _ADDRESS.fullmatch(line[0].split()[-1]) and cited.get(label, len(answer)) < start
            if (is_listing or is_note or is_bare or is_explained) and not is_sentence:
                self._references |= {label: ids} if label and ids else {}
                yield Reference(range(*line.span()), label or "", ids or self._ids(label or ""))

    def _in_entry(self, entry: str) -> list[str]:
        """Return the sources that an entry names. An address that none has is missing, if any source has one."""
        addresses = [self._locator.sub("", each) for each in _ADDRESS.findall(entry)]
        for name in (entry, self._locator.sub("", entry), *addresses, *re.split(r"[\[\]\"“”,]| [-–—] ", entry)):
            if ids := self._names.named(name):
                return ids
        return list(filter(self._names.could_have, addresses))[:1]

    def _links(self) -> Iterator[tuple[range, str]]:
        """Yield what to hide of each link or bare address that cites. One whose words are read keeps those."""
        for link in _LINK.finditer(self._prose):
            anchor, target = (link["anchor"] or "").strip(), link["target"] or link["url"]
            ids, before = self._names.named(target), self._prose[max(link.start() - 3, 0) : link.start()].rstrip(" ")
            is_number = anchor.lstrip("^").isdecimal()
            is_apart = link["open"] or before.endswith(("(", ".", "!", "。", ")", "]"))
            is_name = anchor and (self._is_generic(anchor) or self._in_prose.fullmatch(anchor) or is_number)
            is_mark = is_name or (is_apart and bool(ids or _ADDRESS.fullmatch(anchor) or self._names.named(anchor)))
            if not ids and is_mark:
                is_checkable = self._names.could_have(target) or not (is_number or self._names.named(anchor))
                ids = [target] if is_checkable else self._ids(anchor)
            if ids:
                is_wrapped = before.endswith("(") and self._prose.startswith(")", link.end())
                if is_mark or link["url"]:
                    whole = range(link.start() - is_wrapped, link.end() + is_wrapped)
                    self._sure.append(Citation(whole, ids))
                    yield whole, PLAIN_MARK.rjust(len(whole))
                else:
                    self._sure.append(Citation(range(*link.span()), ids, words=anchor))
                    yield range(link.start("target"), link.end("target")), "#"

    def _named_marks(self) -> Iterator[tuple[range, str]]:
        """Yield a plain mark for each that names only sources, or names one as a search tool does."""
        for mark in _MARK.finditer(self._prose):
            ids, inside = self._ids(mark["inside"]), mark["inside"]
            is_plain = re.fullmatch(r"\[[\d, ]+\]", mark[0]) or self._prose.startswith("(", mark.end())
            is_round = mark[0][0] in "(（"  # It must be unlike a number or a word in brackets.
            is_named = self._in_prose.search(inside) or _ADDRESS.search(inside) if is_round else True
            is_known = ids and all(id in self._names.ids for id in ids)
            address = self._locator.sub("", inside)
            is_missing = not is_round and _ADDRESS.fullmatch(address) and self._names.could_have(address)
            if not is_plain and is_named and (is_known or is_missing or "†" in inside or self._in_prose.match(inside)):
                self._sure.append(Citation(range(*mark.span()), ids))
                yield range(*mark.span()), PLAIN_MARK.rjust(len(mark[0]))

    def _raised(self) -> Iterator[tuple[range, str]]:
        for mark in _RAISED.finditer(self._prose):
            digits = range(*mark.span("digits"))
            self._sure.append(Citation(digits, self._ids(unicodedata.normalize("NFKC", mark["digits"]))))
            yield digits, INVISIBLE * len(digits)

    def _numbered(self, number: str) -> list[str]:
        """Return the source of that number or, if there is none, those that have a passage of it in their texts."""
        id = self._names.numbered(number)
        return [id] if id in self._names.ids else self._passages.get(number, [id])

    @cached_property
    def _passages(self) -> dict[str, list[str]]:
        passages: dict[str, list[str]] = {}
        for source in self._names.sources:
            for number in {label["worded"] or label["bare"] for label in self._passage_label.finditer(source.text)}:
                passages.setdefault(number, []).append(source.id)
        return passages

    def _ids(self, inside: str) -> list[str]:
        """Return the id of each source that the inside of a mark names, or the name itself where no source has it."""
        whole = self._locator.sub("", inside).strip()
        ids: list[str] = []
        for name in [inside] if self._names.named(inside) else filter(None, self._separator.split(whole)):
            bare = _LABEL.sub("", name)
            if known := self._references.get(bare) or self._names.named(name) or self._names.named(bare):
                ids += known
            elif numbered := _NUMBERED.fullmatch(bare):
                first, last = int(numbered["first"]), int(numbered["last"] or numbered["first"])
                numbers = range(first, last + 1) if 0 <= last - first <= MAX_CITED_RANGE else (first, last)
                ids += (id for n in map(str, numbers) for id in self._references.get(n) or self._numbered(n))
            elif not self._is_generic(bare):
                ids.append(bare)
        return ids


def _is_unread(tree: Tree, mark: re.Match[str]) -> bool:
    return all(tree.words[token].aside for token in tree.tokens_between(*mark.span()))
