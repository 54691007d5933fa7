"""Checking to the letter what a reader copies. It takes no model, so it is the same for every judge."""

from collections.abc import Sequence

from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.judges.reasons import quoted
from lexmesh_services.judges.verbatim.search import CodeIndex, Match, bare_address, find
from lexmesh_services.judges.verbatim.tokens import lines_of_code, tokens_of
from lexmesh_services.nlp.literals import LINK, literals

__all__ = ["LITERAL", "CodeIndex", "check_code", "check_literals"]

LITERAL = "literal"  # The name of its findings, and its name in `Options.without`.


def check_code(code: str, sources: Sequence[CodeIndex]) -> pb.Verdict:
    """Return the verdict on a block of code. The sources must have all of it in any layout, or each of its lines."""
    lines = lines_of_code(code)
    whole = find(sources, [token for line in lines for token in line], is_whole=True)
    matches = [whole] if whole.is_complete else [find(sources, line, is_whole=True) for line in lines]
    if not (failed := [match for match in matches if not match.is_complete]):
        found = [span for match in matches for span in match.places]
        return _verdict(pb.ENTAILMENT, "The text has this code, to the letter.", found, [])
    doubtful = [Span(start=t.start, end=t.end, text=code[t.start : t.end]) for each in failed for t in each.missing]
    first = failed[0]
    return _verdict(
        pb.UNKNOWN, _reason(code[first.tokens[0].start : first.tokens[-1].end], first), first.places, doubtful
    )


def check_literals(statement: pb.Statement, sources: Sequence[CodeIndex]) -> pb.Verdict | None:
    """Return the verdict on a claim that has a literal which the sources do not, or else None."""
    for text, is_marked in literals(statement.written):
        if any(source.has(text) for source in sources):
            continue
        match = find(sources, tokens_of(text), is_whole=False)
        if not match.is_complete and (is_marked or match.is_lookalike):
            start = statement.text.find(text)
            doubtful = [Span(start=start, end=start + len(text), text=text)] if start >= 0 else []
            return _verdict(pb.UNKNOWN, _reason(text, match), match.places, doubtful)
    for words, address in (link.group("words", "address") for link in LINK.finditer(statement.written)):
        theirs = {each: place for source in sources for each, place in source.links(words).items()}
        if theirs and bare_address(address) not in theirs and " " in words:  # One word, such as "here", names no page.
            place = next(iter(theirs.values()))
            reason = f"In the text, {quoted(words)} leads to {quoted(place.text)}, and not to {quoted(address)}."
            return _verdict(pb.UNKNOWN, reason, [place], [])
    return None


def _reason(literal: str, match: Match) -> str:
    nearest = f" The nearest is {quoted(match.places[0].text)}." if match.places else ""
    return f"The text does not have {quoted(literal)}, which must be right to the letter.{nearest}"


def _verdict(label: pb.Label, reason: str, evidence: Sequence[Span], doubtful: Sequence[Span]) -> pb.Verdict:
    return pb.Verdict(
        label=label,
        confidence=1,
        probabilities=pb.Probabilities(entailment=label == pb.ENTAILMENT, unknown=label == pb.UNKNOWN),
        rules=[pb.Finding(rule=LITERAL, label=label, reason=reason, decisive=True)],
        evidence=evidence,
        doubtful=doubtful,
    )
