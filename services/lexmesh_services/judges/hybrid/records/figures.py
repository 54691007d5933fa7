"""The figures of a claim."""

from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CellValue
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.tree import Tree, only


class Figure(NamedTuple):
    """A quantity of a claim."""

    tokens: range
    wording: str
    value: CellValue


def figure_tokens(claim: Tree) -> Iterator[range]:
    """Yield where the figures of a claim stand, without unread words beside them. A span of years gives both ends."""
    for tokens, readings in claim.quantities:
        digits = [token for token in tokens if claim.words[token].pos == "NUM" or claim.words[token].form[-1].isdigit()]
        if readings[0].dimension == intervals.OPAQUE:
            signs = [token for token in tokens if token in digits or not claim.words[token].form.isalpha()]
            signs += [last + 1 for last in signs[-1:] if claim.words[last].joined and last + 1 in tokens]  # "$28K"
            stop = next((t for t in tokens if signs and t > signs[-1] and claim.words[t].stop), tokens.stop)
            is_unit = bool(signs) and stop == signs[-1] + 2 and claim.words[stop - 1].pos == "NOUN"
            yield from [range(signs[0], signs[-1] + 1 + is_unit)] if signs else ()
        elif readings[0].dimension == "date" and len(digits) == 2 and readings[0].high - readings[0].low > 366:
            yield from map(only, digits)
        elif readings[0].low == readings[0].high and not readings[0].approximate:  # "A total of 5" is just 5.
            first = next((t for t in tokens if t in digits or not claim.words[t].form.isalpha()), tokens.start)
            yield range(first if readings[0].dimension not in intervals.TIMES else tokens.start, tokens.stop)
        else:
            yield tokens
