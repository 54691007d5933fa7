"""How often a preset gives the label that its checkpoint gives, by its own scores and through its head.

    python benchmarks/agreement.py MODEL FILE… [--first N] [--transformers DEVICE]

The reference is lexmesh's own conversion in float32, whose log-probabilities are within 0.001 of those of
transformers, or else the transformers engine on DEVICE. Pairs that are too long for the model are left out. The
checkpoint stays in your Hugging Face cache.
"""

import argparse
import math
import os
import tempfile
from pathlib import Path
from statistics import fmean

from huggingface_hub import hf_hub_download

from lexmesh.io.datasets import read_whole
from lexmesh_services.basic.neural.engine import PRESETS, Scores, load_model
from lexmesh_services.basic.neural.engine.hub import PRESET_FILES
from lexmesh_services.judges.base import LABELS
from lexmesh_services.judges.hybrid.head import Head, shipped_heads
from lexmesh_services.judges.hybrid.opinions import Opinion
from lexmesh_services.judges.nli import NliScores
from lexmesh_services.service import TRANSFORMERS, Backend


def label(scores: Scores, head: Head | None) -> int:
    return Opinion.of(NliScores(dict(zip(LABELS, scores[:3], strict=True)), 0, 0, scores.states), head, 1).label


def largest_change(ours: Scores, exact: Scores) -> float:
    return max(abs(math.exp(rounded) - math.exp(true)) for rounded, true in zip(ours[:3], exact[:3], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", choices=PRESETS)
    parser.add_argument("files", type=Path, nargs="+", metavar="file")
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N pairs of each file")
    parser.add_argument("--transformers", metavar="DEVICE", help="compare with that engine, on cpu or cuda")
    options = parser.parse_args()

    preset, model = PRESETS[options.model], load_model(options.model)
    heads = [None, shipped_heads().get(model.identity.fingerprint)]
    paths = [hf_hub_download(preset.repository, name, revision=preset.revision) for name in PRESET_FILES]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["LEXMESH_CACHE"] = cache
        backend = Backend(TRANSFORMERS, options.transformers) if options.transformers else Backend()
        reference = load_model(str(Path(paths[0]).parent), backend)
        print("| File | Pairs | Same label % | With the head % | Mean change of probability |\n|---|--:|--:|--:|--:|")
        for file in options.files:
            pairs = [(pair.text, pair.hypothesis) for pair in read_whole(file)[: options.first]]
            both = [each for each in zip(model.score(pairs), reference.score(pairs), strict=True) if all(each)]
            plain, headed = (fmean(label(ours, head) == label(exact, head) for ours, exact in both) for head in heads)
            change = fmean(largest_change(*each) for each in both)
            print(f"| {file.name} | {len(both)} | {100 * plain:.1f} | {100 * headed:.1f} | {change:.3f} |", flush=True)


if __name__ == "__main__":
    main()
