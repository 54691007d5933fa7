"""How often `ask` is right, with and without ranking by entailment.

    python benchmarks/ask.py QUESTIONS.jsonl [--model NAME]

The file is one that `lexmesh validate` reads, in English and with gold marks. Its supporting texts are indexed,
and its who, when, where and how-many questions that have a right candidate are asked.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from lexmesh import Client

ASKED = re.compile(r"(who|when|where|how many)\b", re.IGNORECASE)


def words(answer: str) -> list[str]:
    return [word for word in re.findall(r"\w+", answer.lower()) if word not in ("a", "an", "the")]


def overlap(found: str, gold: str) -> float:
    """The F1 over words that SQuAD uses."""
    return 2 * len(set(words(found)) & set(words(gold))) / (len(set(words(found))) + len(set(words(gold))) or 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    texts = dict.fromkeys(candidate["text"] for row in rows for candidate in row["candidates"])
    gold = {
        row["question"]: candidate["answer"]
        for row in rows
        for candidate in row["candidates"]
        if candidate["correct"] and ASKED.match(row["question"].strip())
    }
    with tempfile.TemporaryDirectory() as folder, Client(model=arguments.model) as client:
        corpus, index = Path(folder, "corpus.txt"), Path(folder, "index.sqlite")
        corpus.write_text("\n\n".join(texts), encoding="utf-8")
        client.index(corpus, index=index)
        print(f"{len(gold)} questions, {len(texts)} paragraphs")
        for title, without in (("without entailment", ["entailment"]), ("with entailment", [])):
            found = [(client.ask(question, index=index, without=without), right) for question, right in gold.items()]
            scores = [overlap(answer.answer, right) for answer, right in found if answer]
            exact, close = sum(score == 1 for score in scores), sum(score >= 0.5 for score in scores)
            print(f"{title}: {exact} exact, {close} with an F1 of 0.5 or more, {len(found) - len(scores)} unanswered")


if __name__ == "__main__":
    main()
