"""`lexmesh entail`, and the explanation that it prints."""

import itertools
from collections.abc import Iterator
from statistics import fmean
from typing import Annotated

import typer
from rich.text import Text

from lexmesh.cli.options import JUDGING, Given, Json, with_settings
from lexmesh.cli.output import console, print_json, print_table, printable
from lexmesh.client import Client
from lexmesh.results import Fact, Label, Mapping, Verdict

_COLOURS = {Label.ENTAILMENT: "green", Label.CONTRADICTION: "red", Label.UNKNOWN: "yellow"}
_WITHOUT_A_FACT = {
    "none": "not found",
    "same": "the same",
    "spelling": "another spelling",
    "implies": "quantities: implies it",
    "weaker": "quantities: need not imply it",
    "opposite": "quantities: excludes it",
}


@with_settings(*JUDGING, "four_way")
def entail(
    given: Given,
    text: Annotated[str, typer.Argument(help="What is taken to be true.")],
    hypothesis: Annotated[str, typer.Argument(help="What may follow from it.")],
    json: Json = False,
) -> None:
    """Judge one pair and explain the verdict.

    Example: lexmesh entail "Mira owns a beagle." "Mira owns a dog."
    """
    with Client(**given) as client:
        verdict = client.entail(text, hypothesis)
    if json:
        print_json(verdict.to_json())
    else:
        explain(verdict)


def explain(verdict: Verdict) -> None:
    out = console()
    figures = [f"confidence {verdict.confidence:.2f}", f"{verdict.judge} judge"]
    if verdict.global_fitness is not None:
        figures.append(f"global fitness {verdict.global_fitness:.2f}")
    out.print(Text.assemble((verdict.label, f"bold {_COLOURS[verdict.label]}"), f"  ({', '.join(figures)})\n"))
    for heading, line in _grounds(verdict):
        out.print(Text.assemble((f"{heading:<10} ", "bold"), printable(line)), soft_wrap=True)
    if verdict.alignment:
        out.print()
        print_table(["Hypothesis", "Text", "Through", "Local>", "Extended>"], _alignment_rows(verdict.alignment))


def _grounds(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.relation:
        yield "Relation", verdict.relation
    for finding in sorted(verdict.rules, key=lambda finding: not finding.decisive):
        yield "Decided by" if finding.decisive else "Also noted", f"{finding.rule}: {finding.reason}"
    for claim in verdict.claims:
        yield "Claim", f"{claim.label} ({claim.confidence:.2f}): {claim.hypothesis.text}"
    for span in verdict.evidence:
        yield "Evidence", span.text
    for fact in verdict.facts:
        yield "Fact", f"{_statement(fact)} ({fact.source})"
    if verdict.degraded:
        yield "Degraded", f"judged without {', '.join(verdict.degraded)}"


def _statement(fact: Fact) -> str:
    if fact.pattern:
        return f"{fact.pattern} ≈ {fact.rewrite}"
    return f"{fact.term} → {fact.relation.replace('_', ' ')} → {fact.value}"


def _alignment_rows(alignment: list[Mapping]) -> Iterator[tuple[str, ...]]:
    """The words of a name that was mapped as a whole share one row."""
    for _, group in itertools.groupby(alignment, key=lambda mapping: (mapping.hypothesis, mapping.text)):
        first, *_ = mappings = list(group)
        if first.fact:
            caveat = ", the wrong way round" if first.match == "weaker" else ""
            through = f"{first.fact.source}: {first.fact.relation.replace('_', ' ')}{caveat}"
        else:
            through = _WITHOUT_A_FACT[first.match]
        extended = fmean(mapping.extended_local_fitness for mapping in mappings)
        counterpart = first.text.text if first.text else "-"
        yield first.hypothesis.text, counterpart, through, f"{first.local_fitness:.2f}", f"{extended:.2f}"
