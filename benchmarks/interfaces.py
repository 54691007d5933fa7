"""CPU time of each command and route on a small and a large input, beside the Python call that does the same.

PYTHONPATH=tests python benchmarks/interfaces.py [NAME...]

The judge is `rules` and nothing is cached, so no model hides what an interface adds. The texts are RTE-2's test
set. A call and a route are timed warm, and a command with its start.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

import processor

from lexmesh import Client, Pair
from lexmesh.io.datasets import read_whole
from sites import running_site

SIZES = {"small": 2, "large": 200}  # In pairs. A text is all of theirs, and an answer a fifth of their hypotheses.
JUDGING = ("--judge", "rules", "--no-cache")
RELATION, QUESTION = "{PERSON} works for {ORGANISATION}", "Who is the president?"


class Operation(NamedTuple):
    """One piece of work, as each interface is asked for it."""

    name: str
    call: Callable[[Client], object]
    command: Sequence[str] = ()
    route: str = ""
    body: object = None  # None for a GET.


def operations(pairs: Sequence[Pair]) -> Iterator[Operation]:
    """Write the files that `pairs` make into the current folder, and yield the operations on them."""
    text, hypothesis = "\n\n".join(pair.text for pair in pairs), pairs[0].hypothesis
    answer = " ".join(pair.hypothesis for pair in pairs[::5])
    rows = [{"text": pair.text, "hypothesis": pair.hypothesis} for pair in pairs]
    words = list(dict.fromkeys(filter(str.isalpha, text.split())))
    candidates = [{"answer": pair.hypothesis.split()[0], "text": pair.text} for pair in pairs]
    question, one = {"question": QUESTION, "candidates": candidates}, {"text": text, "hypothesis": hypothesis}
    checked, source = {"answer": answer, "sources": [text]}, Path("source.txt")
    source.write_text(text, encoding="utf-8")
    Path("words.txt").write_text("\n".join(words), encoding="utf-8")
    Path("questions.jsonl").write_text(json.dumps(question), encoding="utf-8")
    with Path("pairs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "hypothesis", "label"), *((*each[:2], each.label) for each in pairs)])
    index = ("--index", f"{len(pairs)}.sqlite")

    def entail(client: Client) -> object:
        return client.entail(text, hypothesis)

    def check(client: Client) -> object:
        return client.check(answer, [text])

    yield Operation("entail", entail, ("entail", text, hypothesis, *JUDGING), "/v1/entail", one)
    playground = one | {"lang": "", "judges": ["rules"]}
    command: Sequence[str] = ("entail", text, hypothesis, "--html", "page.html", *JUDGING)
    yield Operation("entail, as a page", entail, command, "/parts/verdicts", playground)
    command = ("check", "--answer", answer, "--source", source.name, *JUDGING)
    yield Operation("check", check, command, "/v1/check", checked)
    form = {"answer": answer, "sources": [{"text": text}], "question": "", "lang": "", "judge": "rules"}
    yield Operation("check, as a page", check, (*command, "--html", "page.html"), "/parts/check", form)
    command = ("batch", "pairs.csv", *JUDGING)
    yield Operation("batch", lambda client: list(client.batch(rows)), command, "/v1/entail", rows)
    command = ("evaluate", "pairs.csv", "--html", "page.html", *JUDGING)
    yield Operation("evaluate", lambda client: client.evaluate(pairs), command)
    command = ("validate", "questions.jsonl", *JUDGING)
    yield Operation("validate", lambda client: client.validate([question]), command, "/v1/validate", question)
    command = ("index", source.name, *index)
    yield Operation("index", lambda client: client.index(source, index=f"{time.time()}.sqlite"), command)
    command = ("ask", QUESTION, *index, *JUDGING)
    yield Operation("ask", lambda client: client.ask(QUESTION, index=index[1]), command)
    command = ("relations", text, RELATION, *JUDGING)
    yield Operation("relations", lambda client: client.relations(text, RELATION), command)
    yield Operation("parse", lambda client: client.parse(text), ("parse", text), "/v1/parse", {"text": text})
    for step in ("transform", "fitness"):
        call = getattr(Client, step)
        command = (step, text, hypothesis)
        yield Operation(step, lambda client, call=call: call(client, text, hypothesis), command, f"/v1/{step}", one)
    command = ("lookup", "synonyms", "--file", "words.txt")
    yield Operation("lookup, a list", lambda client: list(client.lookup_batch("synonyms", words)), command)
    word, query = words[-1], {"kind": "synonyms", "term": words[-1]}
    command = ("lookup", "synonyms", word)
    yield Operation("lookup", lambda client: client.lookup("synonyms", word), command, "/v1/lookup", query)
    yield Operation("read", lambda client: client.read_source(source), ("read", source.name))
    yield Operation("resources", Client.resources, ("resources", "list"), "/v1/resources")


def warm_seconds(work: Callable[[], object], *, is_first: bool) -> float:
    """Return the CPU time of `work`. The first size is run twice, so that all that it needs is loaded."""
    for _ in range(1 + is_first):
        started = time.process_time()
        work()
    return time.process_time() - started


def command_seconds(arguments: Sequence[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    Path("page.html").unlink(missing_ok=True)
    subprocess.run([sys.executable, "-m", "lexmesh", *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def row(operation: Operation, client: Client, http: Any, *, is_first: bool) -> list[str]:
    """Return the milliseconds of the call, and of the route and the command with their ratios to it."""

    def request() -> None:
        http.request(
            "GET" if operation.body is None else "POST", operation.route, json=operation.body
        ).raise_for_status()

    call = warm_seconds(lambda: operation.call(client), is_first=is_first)
    others = [operation.route and warm_seconds(request, is_first=is_first), command_seconds(operation.command)]
    return [f"{1000 * call:,.0f}", *(f"{1000 * each:,.0f} ({each / call:.1f})" if each else "" for each in others)]


def main(*names: str) -> None:
    pairs = read_whole("rte2-test")
    print(processor.describe(), "\n\n| What | Input | Call, ms | Route | Command |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(LEXMESH_HOME=f"{folder}/home", LEXMESH_RESULTS=f"{folder}/results")
        with Client(judge="rules", cache=False) as client, running_site() as site:
            for number, (size, count) in enumerate(SIZES.items()):
                for operation in (each for each in operations(pairs[:count]) if not names or each.name in names):
                    cells = row(operation, client, site.http, is_first=not number)
                    print("|", " | ".join([operation.name, size, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
