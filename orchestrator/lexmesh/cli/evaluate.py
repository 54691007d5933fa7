"""`lexmesh evaluate`."""

from typing import Annotated

import typer

from lexmesh.cli.answers_report import print_answers_report
from lexmesh.cli.options import JUDGE_OPTIONS, Html, Json, Overrides, with_settings
from lexmesh.cli.output import OverwritePage, print_json, print_table, printable
from lexmesh.cli.read_options import LABELLED_OPTIONS, with_read_options
from lexmesh.client import Client
from lexmesh.evaluation.answers_report import WANTED_PRECISION, AnswersReport
from lexmesh.evaluation.metrics import Report
from lexmesh.io.fields import ReadOptions
from lexmesh.io.outputs import check_page
from lexmesh_core.errors import InputError
from lexmesh_services.judges import JUDGES


@with_settings(*(name for name in JUDGE_OPTIONS if name != "judge"), "min_support")
@with_read_options(*LABELLED_OPTIONS)
def evaluate(
    overrides: Overrides,
    read_options: ReadOptions,
    file: Annotated[
        str, typer.Argument(help="Labelled answers or pairs, - for stdin, or one of rte1-dev to rte3-test.")
    ],
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"{', '.join(JUDGES)}. Repeat it, or list several with commas, to compare."),
    ] = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also score without each resource, import and rule.")
    ] = False,
    precision: Annotated[
        float, typer.Option(metavar="P", help="For answers: advise the --min-support that gives this precision.")
    ] = WANTED_PRECISION,
    json: Json = False,
    html: Html = None,
    overwrite: OverwritePage = False,
) -> None:
    """Score a judge against gold labels, or compare several in one table.

    \b
    Examples:
      lexmesh evaluate our-answers.jsonl --precision 0.95 --html report.html
      lexmesh evaluate rte3-test --judge rules,tera,maxent
    """
    check_page(html, [file, overrides.get("config")], overwrite=overwrite)
    judges = list(dict.fromkeys(name for listed in judge or () for name in listed.replace(",", " ").split()))
    if len(judges) > 1:
        if ablate:
            raise InputError("--ablate takes one judge at a time. Pass a single name to --judge.")
        with Client(**overrides) as client:
            reports = client.compare(file, judges, reading=read_options)
        if json:
            print_json([report.to_json() for report in reports])
        else:
            _print_comparison(reports)
        if html:
            from lexmesh.web.files import write_comparison

            write_comparison(html, reports, file, client.settings.lang)
        return
    with Client(**overrides, judge=next(iter(judges), None)) as client:
        report = client.evaluate(file, ablate=ablate, reading=read_options, precision=precision)
    if json:
        print_json(report.to_json())
    elif isinstance(report, AnswersReport):
        print_answers_report(report)
    else:
        _print_report(report)
    if html:
        from lexmesh.web.files import write_report

        write_report(html, report, file, client.settings.lang)


def _accuracy(accuracy: float | None, interval: list[float] | None) -> list[str]:
    if accuracy is None or interval is None:
        return []
    return [f"{accuracy:.2%}", "{:.1%} to {:.1%}".format(*interval)]


def _print_comparison(reports: list[Report]) -> None:
    print(f"{reports[0].pairs} pairs\n")
    three_way = [] if reports[0].three_way_accuracy is None else ["Three-way>", "95% interval>"]
    print_table(
        ["Judge", "Two-way>", "95% interval>", *three_way, "Pairs/s>"],
        (
            [
                report.judge,
                *_accuracy(report.two_way_accuracy, report.two_way_interval),
                *_accuracy(report.three_way_accuracy, report.three_way_interval),
                report.pairs_per_second,
            ]
            for report in reports
        ),
    )
    for report in reports:
        if report.second_opinion:
            print(printable(f"{report.judge}: {report.second_opinion.summary}"))


def _print_report(report: Report) -> None:
    is_timed = report.pairs_per_second is not None
    speed = f"{report.pairs_per_second} pairs/s" if is_timed else "helped by the cache (--no-cache measures speed)"
    print(f"{report.pairs} pairs, {report.judge} judge, {speed}\n")
    print(
        "Accuracy, two-way    {}  (95% interval {})".format(
            *_accuracy(report.two_way_accuracy, report.two_way_interval)
        )
    )
    if three_way := _accuracy(report.three_way_accuracy, report.three_way_interval):
        print("Accuracy, three-way  {}  (95% interval {})".format(*three_way))
    if report.average_precision is not None:
        print(f"Average precision    {report.average_precision:.2%}")
    if report.second_opinion:
        print(printable(f"\n{report.second_opinion.summary}"))
    print()
    print_table(
        ["Class", "Precision>", "Recall>", "F1>", "Pairs>"],
        (
            (scores.label, f"{scores.precision:.2%}", f"{scores.recall:.2%}", f"{scores.f1:.2%}", scores.support)
            for scores in report.classes
        ),
    )
    print()
    print_table(
        ["Gold \\ verdict", *(f"{name}>" for name in report.confusion)],
        ((name, *row.values()) for name, row in report.confusion.items()),
    )
    if report.overrulings:
        count, right = sum(row.count for row in report.overrulings), sum(row.right for row in report.overrulings)
        print()
        print_table(
            ["Rule", "Overruled the model>", "Was right>"],
            [
                *((row.rule, row.count, row.right) for row in report.overrulings),
                ("All", count, f"{right} ({right / count:.0%})"),
            ],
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
