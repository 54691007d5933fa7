"""Reading an ontology in the OBO flat file format."""

import re
import tempfile
from collections.abc import Iterable, Iterator

import fastobo
from fastobo import term as clauses

from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.terminology.concepts import Concept, Terminology
from lexmesh_dbs.tables import Input

_TAG = re.compile(r"\s*([\w-]+):")
_READ = {"id", "name", "is_a", "is_obsolete", "synonym"}
_SYNONYM = re.compile(r'\s*(?:(exact|broad|narrow|related)_)?synonym:\s*("(?:[^"\\]|\\.)*")([^\[{!]*)')
_LINKS = {"relationship", "intersection_of", "union_of", "disjoint_from", "equivalent_to"}
_LICENCE = re.compile(r'property_value: \S*license "?([^\s"]+)')
_ABBREVIATION = re.compile(r"abbrev|acronym|OMO:0003000", re.IGNORECASE)


def read(file: Input) -> Terminology:
    """Return the terms of an OBO file. The ontologies that it imports are not fetched."""
    terminology = Terminology()
    with file.text() as lines, tempfile.TemporaryFile() as reduced:
        reduced.writelines(f"{line}\n".encode() for line in _reduced(lines, terminology))
        reduced.seek(0)
        try:
            for frame in fastobo.iter(reduced, threads=1):
                if isinstance(frame, clauses.TermFrame):
                    _read_term(frame, terminology.concept(str(frame.id)), terminology)
        except SyntaxError as error:
            raise InputError(
                f"{file.name}, line {error.lineno}: this is not OBO ({error.msg}). Correct it, or export it again."
            ) from None
    return terminology


def _reduced(lines: Iterable[str], terminology: Terminology) -> Iterator[str]:
    """Yield a line for each of `lines`, blank for a clause that is not read.

    fastobo takes only strict OBO 1.4. Published files break that in cross-references and in tags of their own, and
    OBO 1.2 may leave out a synonym's scope.
    """
    is_term = False
    for line in map(str.strip, lines):
        is_term = line.startswith("[Term]") or (is_term and not line.startswith("["))
        tag = match[1] if (match := _TAG.match(line)) else ""
        if synonym := _SYNONYM.match(line):
            scope = f"{(synonym[1] or '').upper()} {synonym[3]}".strip() or "RELATED"
            yield f"synonym: {synonym[2]} {scope} []"
        elif tag == "is_a" and "gci_" in line:
            terminology.left_out["is_a links that hold only under a condition"] += 1
            yield ""
        elif tag in _READ or not (tag or line.startswith("!")):
            yield line
        else:
            terminology.left_out["other links, such as part_of, which make no kind"] += is_term and tag in _LINKS
            terminology.left_out["imported ontologies, which are never fetched"] += tag == "import"
            if not terminology.licence and (licence := _LICENCE.match(line)):
                terminology.licence = licence[1]
            yield ""


def _read_term(frame: clauses.TermFrame, concept: Concept, terminology: Terminology) -> None:
    for clause in frame:
        if isinstance(clause, clauses.NameClause):
            concept.labels.insert(0, clause.name)
        elif isinstance(clause, clauses.IsAClause):
            concept.broader.append(str(clause.term))
        elif isinstance(clause, clauses.IsObsoleteClause):
            concept.is_obsolete = clause.obsolete
        elif isinstance(clause, clauses.SynonymClause):
            synonym = clause.synonym
            exact = concept.abbreviations if _ABBREVIATION.search(str(synonym.type)) else concept.labels
            by_scope = {"EXACT": exact, "BROAD": concept.broad_synonyms, "NARROW": concept.narrow_synonyms}
            if synonym.scope in by_scope:
                by_scope[synonym.scope].append(synonym.desc)
            else:
                terminology.left_out["related synonyms, which prove nothing"] += 1
