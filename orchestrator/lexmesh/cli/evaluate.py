"""`lexmesh evaluate`."""

from typing import Annotated

import typer

from lexmesh.cli.options import JUDGING, Given, Html, Json, with_settings
from lexmesh.cli.output import print_json, print_table
from lexmesh.cli.reading import COLUMNS, LABELS, with_reading
from lexmesh.client import Client
from lexmesh.evaluation import Report
from lexmesh.readers import ReadOptions


@with_settings(*JUDGING)
@with_reading(*COLUMNS, *LABELS)
def evaluate(
    given: Given,
    reading: ReadOptions,
    file: Annotated[str, typer.Argument(help="Labelled pairs, - for stdin, or one of rte1-dev to rte3-test.")],
    ablate: Annotated[bool, typer.Option("--ablate", help="Also score without each resource and rule.")] = False,
    json: Json = False,
    html: Html = None,
) -> None:
    """Score a judge against gold labels.

    Example: lexmesh evaluate rte3-test --judge rules
    """
    with Client(**given) as client:
        report = client.evaluate(file, ablate=ablate, reading=reading)
    if json:
        print_json(report.to_json())
    else:
        _print_report(report)
    if html:
        from lexmesh.web.files import write_report

        write_report(html, report, file, client.settings.lang)


def _print_report(report: Report) -> None:
    is_timed = report.pairs_per_second is not None
    speed = f"{report.pairs_per_second} pairs/s" if is_timed else "helped by the cache (--no-cache measures speed)"
    print(f"{report.pairs} pairs, {report.judge} judge, {speed}\n")
    print(f"Accuracy, two-way    {report.two_way_accuracy:.2%}")
    if report.three_way_accuracy is not None:
        print(f"Accuracy, three-way  {report.three_way_accuracy:.2%}")
    if report.average_precision is not None:
        print(f"Average precision    {report.average_precision:.2%}")
    print()
    print_table(
        ["Class", "Precision>", "Recall>", "F1>", "Pairs>"],
        ((c.label, f"{c.precision:.2%}", f"{c.recall:.2%}", f"{c.f1:.2%}", c.support) for c in report.classes),
    )
    print()
    print_table(
        ["Gold \\ verdict", *(f"{name}>" for name in report.confusion)],
        ((name, *row.values()) for name, row in report.confusion.items()),
    )
    if report.ablation:
        print()
        print_table(
            ["Without", "Accuracy, two-way>", "Contribution>", "Weighted relevance>"],
            (
                (
                    row.without,
                    f"{row.accuracy:.2%}",
                    f"{row.contribution:+.2%}",
                    f"{row.weighted_relevance:+.2%}",
                )
                for row in report.ablation
            ),
        )
