"""How many claims each --llm-share would send, and how many of the judge's errors are among them. No LLM is asked.

    python benchmarks/unsure.py FILE… [--model NAME] [--first N]

Each file has pairs that are labelled ENTAILMENT or otherwise. A pair of several claims counts as its weakest. The last
column is the margin that would send just that share of these pairs, which is how `MARGINS` is fitted.
"""

import argparse
from pathlib import Path

import numpy as np

from lexmesh import Client
from lexmesh.io.datasets import read_whole
from lexmesh_services.judges.hybrid.judge import HybridJudge
from lexmesh_services.judges.second_opinion import MARGINS, is_unsure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="file")
    parser.add_argument("--model", default="large")
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N pairs of each file")
    options = parser.parse_args()

    pairs = [pair for file in options.files for pair in read_whole(file)[: options.first]]
    with Client(model=options.model) as client:
        verdicts = list(client.batch(pairs))
    rows = [
        (
            verdict.probabilities["ENTAILMENT"],
            any(finding.rule in HybridJudge.proofs for finding in verdict.rules),
            (verdict.label == "ENTAILMENT") != (str(pair.label).upper() == "ENTAILMENT"),
        )
        for pair, verdict in zip(pairs, verdicts, strict=True)
    ]
    errors = sum(is_wrong for *_, is_wrong in rows)
    print(f"| `--llm-share` | Sent, of {len(rows)} | Errors among them, of {errors} | Margin |\n|--:|--:|--:|--:|")
    margins = [abs(support - 0.5) for support, is_proved, _ in rows if not is_proved]
    for share in list(MARGINS)[1:-1]:
        sent = [is_wrong for support, is_proved, is_wrong in rows if is_unsure(support, share) and not is_proved]
        print(f"| {share} | {len(sent)} | {sum(sent)} | {np.quantile(margins, share):.2f} |")


if __name__ == "__main__":
    main()
