"""Whether the default judge finds one fact, and its denial, in long prose, and how its time grows.

python benchmarks/long_texts.py [MODEL]
"""

import sys
import time
from statistics import fmean

from lexmesh import Client
from lexmesh.io.datasets import read_whole

CLAIM = "Ingrid Dahl repaired the lighthouse."
PLANTED = {
    "After the storm, the lighthouse was repaired by Ingrid Dahl.": "ENTAILMENT",
    "Ingrid Dahl never repaired the lighthouse.": "CONTRADICTION",
}


def prose(characters: int) -> list[str]:
    """News texts from RTE-3's development set, to about that length."""
    texts: list[str] = []
    for text in dict.fromkeys(pair.text.strip() for pair in read_whole("rte3-dev")):
        if text.endswith(".") and sum(map(len, texts)) + len(texts) < characters:
            texts.append(text)
    return texts


def mean_seconds(client: Client, characters: int) -> float:
    texts, times = prose(characters), []
    for place, before in (("first", 0), ("middle", len(texts) // 2), ("last", len(texts))):
        for sentence, expected in PLANTED.items():
            text = " ".join([*texts[:before], sentence, *texts[before:]])
            started = time.perf_counter()
            verdict = client.entail(text, CLAIM)
            times.append(time.perf_counter() - started)
            is_right = verdict.label == expected and [text[s.start : s.end] for s in verdict.evidence] == [sentence]
            print(f"{len(text):>7,} characters, {place:<6} {expected:<13} {'found' if is_right else 'MISSED'}")
    return fmean(times)


def main() -> None:
    with Client(model=sys.argv[1] if sys.argv[1:] else None, cache=False) as client:
        client.entail("It is 3 km long.", "It is long.")
        short, long = mean_seconds(client, 10_000), mean_seconds(client, 100_000)
    print(f"{short:.1f} s and {long:.1f} s: ten times the text takes {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
