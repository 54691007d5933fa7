"""`lexmesh entail`, and the explanation that it prints."""

from collections.abc import Iterator

from rich.text import Text

from lexmesh.cli import options
from lexmesh.cli.options import JUDGE_OPTIONS, Html, Json, Overrides, with_settings
from lexmesh.cli.output import OverwritePage, console, print_json, print_table, printable
from lexmesh.client import Client
from lexmesh.io.explanation import links, statement
from lexmesh.io.language_notes import language_note
from lexmesh.io.outputs import check_page
from lexmesh.results import Label, Mapping, Verdict

_COLOURS = {Label.ENTAILMENT: "green", Label.CONTRADICTION: "red", Label.UNKNOWN: "yellow"}


@with_settings(*JUDGE_OPTIONS, "four_way")
def entail(
    overrides: Overrides,
    text: options.Text,
    hypothesis: options.Hypothesis,
    json: Json = False,
    html: Html = None,
    overwrite: OverwritePage = False,
) -> None:
    """Judge one pair and explain the verdict.

    Example: lexmesh entail "Mira owns a beagle." "Mira owns a dog."
    """
    check_page(html, [overrides.get("config")], overwrite=overwrite)
    with Client(**overrides) as client:
        verdict = client.entail(text, hypothesis)
        if html:
            from lexmesh.web.files import write_explanation

            write_explanation(html, client, text, hypothesis, verdict)
    if json:
        print_json(verdict.to_json())
    else:
        explain(verdict)


def explain(verdict: Verdict) -> None:
    """Print a verdict with its grounds and its alignment."""
    out = console()
    figures = [f"confidence {verdict.confidence:.2f}", f"{verdict.judge} judge"]
    if verdict.model:
        figures.append(f"model {printable(verdict.model)}")
    if verdict.global_fitness is not None:
        figures.append(f"global fitness {verdict.global_fitness:.2f}")
    out.print(Text.assemble((verdict.label, f"bold {_COLOURS[verdict.label]}"), f"  ({', '.join(figures)})\n"))
    for heading, line in _grounds(verdict):
        out.print(Text.assemble((f"{heading:<10} ", "bold"), printable(line)), soft_wrap=True)
    if verdict.alignment:
        out.print()
        print_alignment(verdict.alignment)


def print_alignment(alignment: list[Mapping]) -> None:
    """Print where each word of the hypothesis went, with its local and extended local fitness."""
    print_table(
        ["Hypothesis", "Text", "Through", "Local>", "Extended>"],
        (
            (
                link.hypothesis.text,
                link.text.text if link.text else "-",
                link.through,
                f"{link.local_fitness:.2f}",
                f"{link.extended_local_fitness:.2f}",
            )
            for link in links(alignment)
        ),
    )


def _grounds(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.relation:
        yield "Relation", verdict.relation
    for finding in sorted(verdict.rules, key=lambda finding: not finding.decisive):
        yield "Decided by" if finding.decisive else "Also noted", f"{finding.rule}: {finding.reason}"
    for claim in verdict.claims:
        yield "Claim", f"{claim.label} ({claim.confidence:.2f}): {claim.statement}"
    if verdict.doubtful:
        yield "Doubtful", ", ".join(f"“{span.text}”" for span in verdict.doubtful)
    for span in verdict.evidence:
        yield "Evidence", span.text
    for fact in verdict.facts:
        yield "Fact", f"{statement(fact)} ({fact.source})"
    if note := language_note(verdict.languages, verdict.lacking):
        yield "Language", note
    if verdict.degraded:
        yield "Degraded", f"judged without {', '.join(verdict.degraded)}"
