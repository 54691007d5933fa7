"""Pairs in the XML of the RTE challenges. No entity is expanded, and no DTD is fetched."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from lexmesh.io.fields import InputRow, ReadOptions, Schema
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Column, Input

_FULL_NAMES = {"t": "text", "h": "hypothesis"}


def xml_rows(file: Input, schema: Schema, options: ReadOptions) -> Iterator[InputRow]:
    """Yield a row for each <pair> element."""
    if not schema.has_xml:
        raise InputError(f"{file.name} is XML. Give {schema.noun} as {schema.formats}.")
    for number, pair in enumerate(xml_elements(file, "pair", "RTE XML", options.encoding), 1):
        yield _pair_row(pair, f"Pair {number}", schema.columns)


def xml_elements(file: Input, tag: str, format: str, encoding: str) -> Iterator[Element]:
    """Yield each element called `tag`. The file's own declaration gives its encoding, unless the user named one."""
    try:
        with file.text() if encoding else nullcontext(file.rewound()) as stream:
            yield from _elements(stream, tag)
    except DefusedXmlException as error:
        raise InputError(
            f"{file.name} is not {format}: it declares an entity, and those are never expanded. Write the text out."
        ) from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{file.name} is not {format}: {error}. Mend the file there, or name its encoding with --encoding."
        ) from error


def _elements(stream: Any, tag: str) -> Iterator[Element]:
    ancestors: list[Element] = []
    for event, element in ElementTree.iterparse(stream, ("start", "end")):
        if event == "start":
            ancestors.append(element)
            continue
        ancestors.pop()
        if _name(element.tag) == tag:
            yield element
            if ancestors:
                ancestors[-1].remove(element)  # Or the tree would grow with the file.


def _pair_row(pair: Element, place: str, columns: Sequence[Column]) -> InputRow:
    """Return the row for a <pair> element. A column is a child element or an attribute."""
    children = [(_name(child.tag), "".join(child.itertext()).strip()) for child in pair]
    fields = {_name(name): value for name, value in pair.items()} | dict(children)
    values, problem = {}, ""
    for column in columns:
        usual = (column.name, *column.headings, *(["value"] if column.name == "label" else []))  # RTE-1 has `value`.
        name = next((name for name in ([column.exact.lower()] if column.exact else usual) if name in fields), "")
        values[column.name] = fields.get(name)
        if sum(tag == name for tag, _ in children) > 1:
            problem = f"It has more than one <{name}>. Make a pair of each."
    headings = {short: full for short, full in _FULL_NAMES.items() if full not in fields}
    return InputRow(place, values, problem, {headings.get(name, name): value for name, value in fields.items()})


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()
