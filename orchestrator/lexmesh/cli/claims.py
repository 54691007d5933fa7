"""Printing a checked answer for people to read."""

import itertools
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from lexmesh.check.results import CheckedAnswer, CheckedClaim, ClaimStatus, Evidence
from lexmesh.check.wording import citation_note, headline
from lexmesh.cli.output import console, printable
from lexmesh.io.documents.places import place_name
from lexmesh.io.explanation import adds_words, statement
from lexmesh.io.language_notes import language_note
from lexmesh_core.progress import say
from lexmesh_services.service import LLM_PREFIX

_MARKS = {
    ClaimStatus.SUPPORTED: ("✓", "+", "green"),
    ClaimStatus.CONTRADICTED: ("✗", "x", "red"),
    ClaimStatus.UNSUPPORTED: ("?", "?", "yellow"),
    ClaimStatus.NOT_A_CLAIM: ("–", "-", "dim"),
}
_INDENT = 2 + max(map(len, ClaimStatus)) + 2


def print_claims(result: CheckedAnswer) -> None:
    """Print each claim with its status and grounds, and then the share that is supported."""
    out = console()
    for claim in result.claims:
        sign, ascii_sign, colour = _MARKS[claim.status]
        mark = f"{sign if out.encoding.startswith('utf') else ascii_sign} {claim.status.replace('_', ' ')}"
        _print_line(out, Text(mark, f"bold {colour}"), _marked(claim, colour))
        for heading, line in _grounds(claim):
            _print_line(out, Text(f"  {heading}", "dim"), Text(printable(line)))
        out.print()
    out.print(Text(headline(result), "bold"), soft_wrap=True)
    if note := language_note(result.languages, result.lacking):
        out.print(printable(note), soft_wrap=True)
    if result.degraded:
        out.print(_lacking(result), soft_wrap=True)


def print_repaired(result: CheckedAnswer) -> None:
    """Print the repaired answer alone, and on stderr how the given one fared. A terminal gets no control characters."""
    text = (result.repaired or "").rstrip()
    print("\n".join(map(printable, text.splitlines())) if sys.stdout.isatty() else text, end="\n" if text else "")
    say(f"As given: {headline(result)}" + ("" if text else " Nothing is left of it."))
    if result.degraded:
        say(_lacking(result))


def _lacking(result: CheckedAnswer) -> str:
    return printable(f"Checked without {'; '.join(result.degraded)}.")


def _print_line(out: Console, heading: Text, text: Text) -> None:
    """Print `text` beside `heading`. On a terminal it wraps under itself, and in a pipe it stays on one line."""
    for line in text.wrap(out, max(out.width - _INDENT, _INDENT)) if out.is_terminal else [text]:
        out.print(Text.assemble(heading, " " * (_INDENT - len(heading)), line), soft_wrap=True)
        heading = Text()


def _marked(claim: CheckedClaim, colour: str) -> Text:
    text = Text(printable(claim.text), "dim" if claim.status == ClaimStatus.NOT_A_CLAIM else "")
    for span in claim.doubtful:
        if span.end > claim.start:
            text.stylize(f"bold underline {colour}", max(span.start - claim.start, 0), span.end - claim.start)
    return text


def _grounds(claim: CheckedClaim) -> Iterator[tuple[str, str]]:
    if adds_words(claim.statement, claim.text):
        yield "Read as", claim.statement
    if claim.doubtful:
        yield "Doubtful", ", ".join(f"“{span.text}”" for span in claim.doubtful)
    if claim.has_failed or claim.decided_by.startswith(LLM_PREFIX):
        yield "Why", claim.reason
    for (heading, where), spans in itertools.groupby(claim.evidence, lambda evidence: _origin(claim, evidence)):
        yield heading, f"[{where}] {' … '.join(span.text for span in spans)}"
    for fact in claim.facts:
        yield "Fact", f"{statement(fact)} ({fact.source})"
    if note := citation_note(claim):
        yield "Citation", note


def _origin(claim: CheckedClaim, evidence: Evidence) -> tuple[str, str]:
    """Return what `evidence` is to `claim`, and where it stands."""
    heading = "Closest" if claim.status == ClaimStatus.UNSUPPORTED else "Evidence"
    where = filter(None, [str(evidence.source), place_name(evidence.source, evidence.page, evidence.heading)])
    return "Conflict" if evidence in claim.conflicts else heading, ", ".join(where)
