"""How well the default judge tells supported claims from others, and how far its probabilities can be believed.

python benchmarks/grounding.py [--model NAME] [--first N] [--without PART...] -- FILE...

A file holds labelled pairs. `--without` takes the parts that `lexmesh evaluate --ablate` lists, and `all` for the model
alone on the same passages.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from lexmesh import Verdict
from lexmesh.entailment import EntailmentClient
from lexmesh.io.datasets import read_whole
from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_services.judges.hybrid.proofs import RULES

ALL = ("head", "facts", "context", "conflict", "records", "literal", *RULES)
BINS = 10
SURE = 0.9


def calibration(support: np.ndarray, is_supported: np.ndarray) -> str:
    """Describe the expected calibration error of the probabilities of support, and how good the sure ones are."""
    bins = np.minimum(support * BINS, BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, support - is_supported)).sum() / len(support)
    is_sure = np.maximum(support, 1 - support) >= SURE
    right = np.mean(((support > 0.5) == is_supported)[is_sure])
    return f"Expected calibration error {error:.3f}. Of the {is_sure.mean():.0%} beyond {SURE}, {right:.1%} are right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--without", nargs="+", default=[])
    parser.add_argument("--model")
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N pairs of each file")
    arguments = parser.parse_args()
    settings = Settings().replacing(model=arguments.model)
    without = ALL if arguments.without == ["all"] else arguments.without
    accuracies, support, expected = [], [], []
    with client_node(settings) as node:
        for path in arguments.files:
            pairs = read_whole(path)[: arguments.first]
            results = list(EntailmentClient(node, settings).batch(pairs, without))
            is_supported = [pair.label == "ENTAILMENT" for pair in pairs]
            judged = [isinstance(each, Verdict) and each.label == "ENTAILMENT" for each in results]
            accuracies.append(balanced_accuracy_score(is_supported, judged))
            support += [each.probabilities["ENTAILMENT"] if isinstance(each, Verdict) else 0 for each in results]
            expected += is_supported
            print(f"{path.name}: balanced accuracy {accuracies[-1]:.1%} on {len(pairs)}", flush=True)
    print(f"Mean {fmean(accuracies):.1%}. {calibration(np.array(support), np.array(expected))}")


if __name__ == "__main__":
    main()
