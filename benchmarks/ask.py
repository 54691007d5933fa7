"""How often `ask` is right, wrong and silent.

    python benchmarks/ask.py QUESTIONS.jsonl [--lang CODE] [--judge NAME] [--model NAME] [--without NAME]

The file is one that `lexmesh validate` reads, with gold marks. Its supporting texts are indexed, and its questions
that have a right candidate are asked. Each is asked again of an index of half the texts, which lacks its own.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from lexmesh import Client

MIN_OVERLAP = 0.5


def overlap(found: str, gold: str) -> float:
    """Return the F1 over words that SQuAD uses."""
    found_words, gold_words = (
        Counter(word for word in re.findall(r"\w+", answer.lower()) if word not in ("a", "an", "the"))
        for answer in (found, gold)
    )
    return 2 * (found_words & gold_words).total() / (found_words.total() + gold_words.total() or 1)


def indexed(client: Client, texts: list[str], index: Path) -> Path:
    index.with_suffix(".txt").write_text("\n\n".join(texts), encoding="utf-8")
    client.index(index.with_suffix(".txt"), index=index)
    return index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    for setting in ("--lang", "--judge", "--model"):
        parser.add_argument(setting)
    parser.add_argument("--without", action="append", default=[], help='"reader" or "entailment"')
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    texts = list(dict.fromkeys(candidate["text"] for row in rows for candidate in row["candidates"]))
    asked = [(row["question"], right) for row in rows for right in row["candidates"] if right["correct"]]
    client = Client(lang=arguments.lang, judge=arguments.judge, model=arguments.model, cache=False)
    with client, tempfile.TemporaryDirectory() as folder:
        whole, *halves = (
            indexed(client, part, Path(folder, str(number)))
            for number, part in enumerate([texts, texts[0::2], texts[1::2]])
        )
        client.ask(asked[0][0], index=whole, without=arguments.without)  # Loading the models is not timed.
        counts: Counter[str] = Counter(dict.fromkeys(["right", "wrong", "no answer"], 0))
        started = time.process_time()
        for question, right in asked:
            answer = client.ask(question, index=whole, without=arguments.without)
            is_right = answer and overlap(answer.answer, right["answer"]) >= MIN_OVERLAP
            counts["right" if is_right else "wrong" if answer else "no answer"] += 1
        seconds = (time.process_time() - started) / len(asked)
        counts["answered without its paragraph"] = sum(
            bool(client.ask(question, index=halves[1 - texts.index(right["text"]) % 2], without=arguments.without))
            for question, right in asked
        )
    print(f"{len(asked)} questions, {len(texts)} paragraphs, {seconds:.2f} s of CPU time a question")
    for name, count in counts.items():
        print(f"{name}: {count} ({count / len(asked):.0%})")


if __name__ == "__main__":
    main()
