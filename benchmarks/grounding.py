"""How well the default judge and `check` tell supported claims from others, in generated text.

python benchmarks/grounding.py [--second-half] FILE...

A file is JSON Lines of pairs, with "expected" and perhaps the "original" that a false hypothesis was edited from. Or
it has answers, with "question", "sources" and "sentences" of "text" and "expected". Only its first half is read,
since the second is for tuning.
"""

import difflib
import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.metrics import balanced_accuracy_score

from lexmesh import Client, Verdict

MAX_DOUBTFUL_SHARE = 1 / 3

Row = dict[str, Any]


def edited_words(original: str, edited: str) -> list[range]:
    """The characters of each word of `edited` that `original` does not have in that place."""
    words = list(re.finditer(r"\w+", edited))
    matcher = difflib.SequenceMatcher(None, re.findall(r"\w+", original), [word[0] for word in words], autojunk=False)
    changes = (words[start:stop] for kind, _, _, start, stop in matcher.get_opcodes() if kind != "equal")
    return [range(*word.span()) for change in changes for word in change]


def points_at_the_edit(row: Row, verdict: Verdict) -> bool:
    marked = {place for span in verdict.doubtful for place in range(span.start, span.end)}
    is_found = any(not marked.isdisjoint(word) for word in edited_words(row["original"], row["hypothesis"]))
    return is_found and len(marked) <= MAX_DOUBTFUL_SHARE * len(row["hypothesis"])


def judge_pairs(client: Client, rows: Sequence[Row]) -> Iterator[tuple[bool, bool]]:
    """Yield whether each pair is supported, and whether it was judged to be."""
    pointed = []
    for row, verdict in zip(rows, client.batch(rows), strict=True):
        is_supported = isinstance(verdict, Verdict) and verdict.label == "ENTAILMENT"
        yield row["expected"] == "ENTAILMENT", is_supported
        if "original" in row and isinstance(verdict, Verdict) and row["expected"] != "ENTAILMENT" and not is_supported:
            pointed.append(points_at_the_edit(row, verdict))
    if pointed:
        print(f"The doubtful words point at the edit in {fmean(pointed):.1%} of the {len(pointed)} that were caught")


def check_answers(client: Client, rows: Sequence[Row]) -> Iterator[tuple[bool, bool]]:
    """Yield the same for each sentence of each answer. It counts as supported if no claim in it fails."""
    for row in rows:
        sentences = [sentence["text"] for sentence in row["sentences"]]
        claims, start = client.check(" ".join(sentences), row["sources"], row["question"]).claims, 0
        for sentence in row["sentences"]:
            end = start + len(sentence["text"])
            statuses = {claim.status for claim in claims if claim.start < end and start < claim.end}
            yield sentence["expected"] == "ENTAILMENT", statuses <= {"SUPPORTED", "NOT_A_CLAIM"}
            start = end + 1


def main() -> None:
    with Client(cache=False) as client:
        client.entail("It is 3 km long.", "It is long.")
        for path in (Path(argument) for argument in sys.argv[1:] if argument != "--second-half"):
            rows = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
            rows = rows[len(rows) // 2 :] if "--second-half" in sys.argv else rows[: len(rows) // 2]
            started = time.process_time()
            expected, judged = zip(
                *(check_answers if "sentences" in rows[0] else judge_pairs)(client, rows), strict=True
            )
            accuracy, seconds = balanced_accuracy_score(expected, judged), time.process_time() - started
            print(
                f"{path.name}: balanced accuracy {accuracy:.1%} on {len(judged)}, in {seconds:.0f} s of CPU", flush=True
            )


if __name__ == "__main__":
    main()
