"""Reading an ontology in the OBO flat file format, version 1.2 or 1.4.

Published files break the grammar of either in many small ways, so only the few clauses that are used are parsed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import pycountry

from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.terminology.concepts import Concept, Terminology, is_in_language
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.tables import Input

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_STANZA = re.compile(r"\[([^\]]+)\]\s*(?:!.*)?")
_CLAUSE = re.compile(r"([\w-]+)\s*:\s*+(.*)")
_UP_TO_COMMENT = re.compile(rf"(?:{_QUOTED}|\\.|[^!\\]|(?<=\S)!)*")
_MODIFIERS = re.compile(rf"(?<!\\)\{{((?:{_QUOTED}|\\.|[^{{}}\\\"=])*+=(?:{_QUOTED}|\\.|[^{{}}\\\"])*+)\}}$")
_MODIFIER = re.compile(rf"(?<![^\s,=\"])([^\s,=\"]++)\s*+=\s*({_QUOTED}|[^,]*)")
_SYNONYM = re.compile(rf"({_QUOTED})(?:@([\w-]+))?([^\[]*).*")
_SYNONYM_TAG = re.compile(r"(?:(exact|broad|narrow|related)_)?synonym")
_LANGUAGE_SUFFIX = re.compile(r"(.+\w)@([a-z]{2}(?:-\w+)?)")
_LICENCE = re.compile(r'\S*license "?([^\s"]+)')
_ABBREVIATION = re.compile(r"abbrev|acronym|OMO:0003000", re.IGNORECASE)
_ESCAPES = {"W": " ", "n": "\n", "t": "\t"}  # Any other character stands for itself.
_SCOPES = ("EXACT", "BROAD", "NARROW", "RELATED")
_LINKS = {"relationship", "intersection_of", "union_of", "disjoint_from", "equivalent_to"}


class _Clause(NamedTuple):
    tag: str
    value: str  # With its escapes.
    modifiers: dict[str, str]


def read(file: Input, pack: Pack) -> Terminology:
    """Return the terms of an OBO file, in the pack's language. The ontologies that it imports are not fetched."""
    reader = _Parser(pack)
    with file.text() as lines:
        for number, line in _joined(lines):
            try:
                reader.read(line)
            except ValueError as error:
                raise InputError(
                    f"{file.name}, line {number}: this is not OBO ({error}). Correct it, or export it again."
                ) from None
    return reader.terminology


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield each line that says something, with its number. One that ends in a backslash goes on in the next."""
    begun = ""
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        if (len(line) - len(line.rstrip("\\"))) % 2 and not line.startswith("!"):
            begun += line[:-1]
            continue
        whole, begun = (begun + line).strip(), ""
        if whole and not whole.startswith("!"):
            yield number, whole


class _Parser:
    """Gathers terms from lines, each of which belongs to the last stanza before it."""

    def __init__(self, pack: Pack) -> None:
        self._pack, self.terminology = pack, Terminology()
        self._stanza = ""  # Empty in the header.
        self._concept: Concept | None = None
        self._synonym_types: dict[str, str] = {}  # Their descriptions, by id.

    def read(self, line: str) -> None:
        if stanza := _STANZA.fullmatch(line):
            self._stanza, self._concept = stanza[1], None
            self.terminology.left_out["stanzas of unknown kinds"] += stanza[1] not in ("Term", "Typedef", "Instance")
        elif not self._stanza:
            self._read_header(_clause(line))
        elif self._stanza == "Term":
            self._read_term(_clause(line))

    def _read_header(self, clause: _Clause) -> None:
        terminology = self.terminology
        terminology.left_out["imported ontologies, which are never fetched"] += clause.tag == "import"
        if clause.tag == "synonymtypedef":
            id, _, description = clause.value.partition(" ")
            self._synonym_types[id] = description
        elif clause.tag == "property_value" and (licence := _LICENCE.match(clause.value)):
            terminology.licence = terminology.licence or licence[1]

    def _read_term(self, clause: _Clause) -> None:
        tag, value, left_out = clause.tag, _unescaped(clause.value), self.terminology.left_out
        if tag == "id":
            self._concept = self.terminology.concept(value)
        elif (concept := self._concept) is None:
            raise ValueError("a term must begin with its id")
        elif tag == "name":
            if name := self._in_language(value, clause):
                concept.labels.insert(0, name)
        elif tag == "is_a" and any(modifier.startswith("gci_") for modifier in clause.modifiers):
            left_out["is_a links that hold only under a condition"] += 1
        elif tag == "is_a":
            concept.broader += value.split()[:1]
        elif tag == "is_obsolete":
            concept.is_obsolete = value.lower() == "true"
        elif synonym := _SYNONYM_TAG.fullmatch(tag):
            self._read_synonym(concept, clause, (synonym[1] or "").upper())
        else:
            left_out["other links, such as part_of, which make no kind"] += tag in _LINKS

    def _read_synonym(self, concept: Concept, clause: _Clause, scope: str) -> None:
        if not (parts := _SYNONYM.fullmatch(clause.value)):
            raise ValueError("a synonym must stand in quotes")
        words = parts[3].split()
        if not scope and words and words[0] not in self._synonym_types:
            scope = words.pop(0)
        if scope not in ("", *_SCOPES):
            raise ValueError(f"a synonym's scope is one of {', '.join(_SCOPES)}")
        kind = f"{words[0]} {self._synonym_types.get(words[0], '')}" if words else ""
        if label := self._in_language(_unescaped(parts[1][1:-1]), clause, parts[2] or _language_named(kind)):
            exact = concept.abbreviations if _ABBREVIATION.search(kind) else concept.labels
            by_scope = {"EXACT": exact, "BROAD": concept.broad_synonyms, "NARROW": concept.narrow_synonyms}
            if scope in by_scope:
                by_scope[scope].append(label)
            else:
                self.terminology.left_out["related synonyms, which prove nothing"] += 1

    def _in_language(self, label: str, clause: _Clause, language: str = "") -> str:
        """Return `label`, or "" if it is marked with another language. OBO has no one way to do that."""
        if tagged := _LANGUAGE_SUFFIX.fullmatch(label):
            label, language = tagged.groups()
        marks = (value for name, value in clause.modifiers.items() if name.lower().endswith(("lang", "language")))
        language = next(marks, language)
        if language and not is_in_language(_language_named(language) or language, self._pack):
            self.terminology.left_out["labels in other languages"] += 1
            return ""
        return label


def _clause(line: str) -> _Clause:
    if not (clause := _CLAUSE.fullmatch(line)):
        raise ValueError("a line must be a tag, a colon and a value")
    value = (_UP_TO_COMMENT.match(clause[2]) or [""])[0].strip()
    if not (value.endswith("}") and (modifiers := _MODIFIERS.search(value))):
        return _Clause(clause[1], value, {})
    named = {name: setting.strip().strip('"') for name, setting in _MODIFIER.findall(modifiers[1])}
    return _Clause(clause[1], value[: modifiers.start()].rstrip(), named)


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)


@cache
def _language_named(description: str) -> str:
    """Return the code of the language that `description` names, as "Spanish synonym" does, or "" if there is none."""
    languages = (pycountry.languages.get(name=word) for word in re.findall("[A-Za-z]+", description))
    codes = (getattr(language, "alpha_2", "") for language in languages)
    return next((code for code in codes if code and code != "la"), "")  # Latin terms stand in any language's texts.
