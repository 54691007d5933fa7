"""Two-way accuracy in other languages and across them, with no language named.

python benchmarks/languages.py [--judges NAME...] -- FILE...

A file holds labelled pairs as JSON Lines. Each has `languages`: "de", or "en-de" for an English text and a German
hypothesis. The judge `passage` is the model alone, on the passages that `hybrid` selects.
"""

import argparse
import gzip
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from grounding import ALL

from lexmesh import Client, Verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--judges", nargs="+", default=["hybrid", "neural"])
    arguments = parser.parse_args()
    for path in arguments.files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            rows = list(map(json.loads, file))
        for judge in arguments.judges:
            are_right, detected, failed = defaultdict(list), 0, 0
            with Client(judge="hybrid" if judge == "passage" else judge) as client:
                for row, result in zip(rows, client.batch(rows, without=ALL * (judge == "passage")), strict=True):
                    is_judged = isinstance(result, Verdict)
                    is_right = is_judged and (result.label == "ENTAILMENT") == (row["expected"] == "ENTAILMENT")
                    for group in ("all", row["languages"]):
                        are_right[group].append(is_right)
                    detected += is_judged and result.languages[::-1] == row["languages"].split("-")
                    failed += not is_judged
            figures = ", ".join(f"{group} {fmean(each):.1%}" for group, each in are_right.items())
            print(f"{path.name}, {judge}: {figures}. Of {len(rows)}, {detected} detected, {failed} failed", flush=True)


if __name__ == "__main__":
    main()
