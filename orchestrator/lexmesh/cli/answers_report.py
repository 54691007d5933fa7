"""Printing the scores on labelled answers."""

from lexmesh.cli.output import print_table, printable
from lexmesh.evaluation.answers_report import BINS, AnswersReport
from lexmesh.evaluation.wording import advice_lines, score_rows

MAX_ERRORS = 5
BAR_WIDTH = 20


def print_answers_report(report: AnswersReport) -> None:
    """Print the scores, the reliability diagram, the surest errors and the advice."""
    threshold = "" if report.min_support is None else f" at --min-support {report.min_support:g}"
    print(f"The {report.judge} judge{threshold}, with 95% intervals\n")
    print_table(["", *(f"By {name}>" for name in report.levels)], score_rows(report))
    if report.second_opinion:
        print(printable(f"\n{report.second_opinion.summary}"))
    print()
    print_table(
        ["Support", "Claims>" if report.by_claim else "Answers>", "Labelled supported>", ""],
        (
            (
                f"{each.start:.1f} to {each.start + 1 / BINS:.1f}",
                f"{each.count:,}",
                f"{each.supported:.0%}",
                "#" * round(each.supported * BAR_WIDTH),
            )
            for each in report.reliability
        ),
    )
    if report.errors:
        print(f"\nThe surest of {len(report.errors):,} errors. --html and --json have them all, with their evidence.")
    for error in report.errors[:MAX_ERRORS]:
        label = "supported" if error.is_supported else "unsupported"
        print(printable(f"  {error.id}: labelled {label}, judged {error.claim.status}: {error.claim.text}"))
    print("", *advice_lines(report), sep="\n")
