"""Reading a thesaurus in SKOS, as Turtle or RDF/XML."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import IO, cast

from pyoxigraph import Literal, Quad, RdfFormat, parse

from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.terminology.concepts import Terminology, is_in_language
from lexmesh_dbs.importers.terminology.xml_events import start_tags
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.tables import Input

SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
ISO_THES = "http://purl.org/iso25964/skos-thes#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
LICENCE = "http://purl.org/dc/terms/license"
BASE = "file:///"  # For relative IRIs. It is left off the ids.

_IS_PREFERRED = {f"{space}{name}Label": name == "pref" for space in (SKOS, SKOS_XL) for name in ("pref", "alt")}
_UPWARD = {
    **{f"{SKOS}{name}": "broader" for name in ("broader", "broaderTransitive", "broadMatch")},
    **{f"{ISO_THES}{name}": "kind" for name in ("broaderGeneric", "broaderInstantial")},
    f"{ISO_THES}broaderPartitive": "part",
}
_DOWNWARD = {name.replace("#broad", "#narrow"): link for name, link in _UPWARD.items()}
_UPWARD["http://www.w3.org/2000/01/rdf-schema#subClassOf"] = "kind"
_NOT_CONCEPTS = {f"{SKOS}{name}" for name in ("Collection", "OrderedCollection", "ConceptScheme")}
_LEFT_OUT = {
    **{f"{SKOS}{name}": "related and close concepts, which prove nothing" for name in ("related", "relatedMatch")},
    f"{SKOS}closeMatch": "related and close concepts, which prove nothing",
    f"{SKOS}hiddenLabel": "hidden labels, which are for searching",
}
_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")


def read(file: Input, pack: Pack) -> Terminology:
    """Return the concepts of a SKOS file, with their labels in the pack's language or with no language.

    Its links are as the file gives them, and prove nothing before they are vetted.
    """
    terminology = Terminology()
    labels: list[tuple[str, bool, Literal | str]] = []  # SKOS-XL gives the id of a label in place of its text.
    literals: dict[str, Literal] = {}
    links: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    not_concepts, obsolete = set(), set()
    for quad in _statements(file):
        subject, predicate, value = _id(quad.subject), quad.predicate.value, _id(quad.object)
        if predicate in _IS_PREFERRED:
            labels.append(
                (subject, _IS_PREFERRED[predicate], quad.object if isinstance(quad.object, Literal) else value)
            )
        elif predicate == f"{SKOS_XL}literalForm" and isinstance(quad.object, Literal):
            literals[subject] = quad.object
        elif predicate in _UPWARD:
            links[_UPWARD[predicate]].append((subject, value))
        elif predicate in _DOWNWARD:
            links[_DOWNWARD[predicate]].append((value, subject))
        elif predicate == f"{SKOS}exactMatch":  # Each of two equals is a kind of the other.
            links["kind"] += [(subject, value), (value, subject)]
        elif predicate == TYPE and value in _NOT_CONCEPTS:
            not_concepts.add(subject)
        elif predicate == DEPRECATED and value.lower() in ("true", "1"):
            obsolete.add(subject)
        elif predicate in _LEFT_OUT:
            terminology.left_out[_LEFT_OUT[predicate]] += 1
        elif predicate == LICENCE:
            terminology.licence = value

    for id, is_preferred, label in labels:
        if id not in not_concepts and (literal := literals.get(label) if isinstance(label, str) else label):
            concept = terminology.concept(id)
            concept.is_obsolete = id in obsolete
            if not literal.language or is_in_language(literal.language, pack):
                concept.labels.insert(0 if is_preferred else len(concept.labels), literal.value)
            else:
                terminology.left_out["labels in other languages"] += 1
    parts, kinds = set(links["part"]), set(links["kind"])
    terminology.left_out["links from a part to its whole, which make no kind"] = len(parts)
    terminology.left_out["collections and schemes, which are no concepts"] = len(not_concepts)
    for narrower, broader in dict.fromkeys((*links["broader"], *links["kind"])):
        if (found := terminology.concepts.get(narrower)) and (narrower, broader) not in parts:
            (found.broader if (narrower, broader) in kinds else found.unvetted).append(broader)
    return terminology


def _id(node: object) -> str:
    return str(getattr(node, "value", node)).removeprefix(BASE)


def _statements(file: Input) -> Iterator[Quad]:
    """Yield the file's statements. The content tells the syntax, since a download may have any name."""
    if is_xml := _XML.match(file.rewound().read(1000).decode(file.encoding, "ignore").lstrip("\ufeff")):
        deque(start_tags(file), maxlen=0)  # The RDF parser has no limit on entities, and takes a cut file for whole.
    with file.text() as text:
        lines = _LineReader(text)
        try:
            yield from parse(
                cast(IO[bytes], lines), RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE, base_iri=BASE, lenient=True
            )
        except SyntaxError as error:
            cause = re.sub(r"^Parser error (at|between) [^:]*: ", "", error.msg)
            raise InputError(
                f"{file.name}, line {error.lineno or lines.count}: this is not {'RDF/XML' if is_xml else 'Turtle'} "
                f"({cause}). Correct it, or export it again as Turtle or RDF/XML."
            ) from None
        except MemoryError:  # The parser's own limit on one token.
            raise InputError(f"{file.name}, line {lines.count}: a value is over 16 MiB. Shorten it.") from None


class _LineReader(io.RawIOBase):
    """Hands out text as UTF-8, at most a line at a time, to tell the line of an error that names none."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._is_at_start, self.count = text, True, 0

    def read(self, size: int = -1) -> bytes:
        piece = self._text.readline(max(size // 4, 1))  # A character takes up to four bytes.
        if not self.count:
            piece = re.sub(r"""(<\?xml[^<>]{0,200}?)\s++encoding=["'][^"']*["']""", r"\1", piece)
        self.count += self._is_at_start and bool(piece)
        self._is_at_start = piece.endswith(("\n", "\r"))
        return piece.encode()
