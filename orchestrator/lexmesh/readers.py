"""Reading pairs from RTE XML and JSON Lines."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from lexmesh.pairs import Pair
from lexmesh.results import Failure
from lexmesh_dbs.downloads import nltk_corpus
from lexmesh_dbs.errors import InputError

Source = str | os.PathLike[str]


def locate(source: Source) -> Path:
    """The file that `source` names. The names rte1-dev to rte3-test stand for NLTK's files."""
    path = Path(source)
    if not path.exists() and re.fullmatch(r"rte[123]-(dev|test)", str(source)):
        return nltk_corpus("rte") / f"{str(source).replace('-', '_')}.xml"
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a file of pairs, or one of rte1-dev to rte3-test.")
    return path


def read_pairs(source: Source) -> Iterator[Pair | Failure]:
    path = locate(source)
    return _read_xml(path) if path.suffix.lower() == ".xml" else _read_json_lines(path)


def _read_xml(path: Path) -> Iterator[Pair | Failure]:
    try:
        for _, element in ElementTree.iterparse(path):
            if element.tag == "pair":
                label = element.get("entailment") or element.get("value")
                yield Pair(element.findtext("t", ""), element.findtext("h", ""), element.get("id"), label)
                element.clear()
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise InputError(f"{path} is not RTE XML: {error}. Mend the file there.") from error


def _read_json_lines(path: Path) -> Iterator[Pair | Failure]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except ValueError as error:
                yield Failure(number, f"Line {number} is not JSON: {error}")
                continue
            fields = row if isinstance(row, dict) else {}
            text, hypothesis, id = fields.get("text"), fields.get("hypothesis"), fields.get("id", number)
            if isinstance(text, str) and isinstance(hypothesis, str):
                yield Pair(text, hypothesis, id, fields.get("label", fields.get("expected")), fields.get("lang"))
            else:
                yield Failure(id, f'Line {number} needs the strings "text" and "hypothesis".')


def read_whole(source: Source) -> list[Pair]:
    """Every pair, for a job whose figures a skipped row would falsify."""
    pairs = []
    for row in read_pairs(source):
        if isinstance(row, Failure):
            raise InputError(f"{source}: {row.error}")
        pairs.append(row)
    if not pairs:
        raise InputError(f"{source} holds no pairs. Give RTE XML or JSON Lines.")
    return pairs
