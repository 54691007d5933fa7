"""How many of a terminology's links reach a verdict, and what a large import costs.

python benchmarks/terminology.py verdicts KIND FILE [--judge NAME]... [--pairs N] [--seed N] [--show]
python benchmarks/terminology.py speed [--beside KIND FILE] [--data FILE]

`verdicts` imports the file into an empty home, and puts its terms into texts of two sentences. `speed` makes an
ontology of 20,000 concepts out of the words of the pairs, and times the rules judge with it and without.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lexmesh import Client, Pair, Verdict
from lexmesh.io.datasets import read_whole
from lexmesh_dbs.importers.files import read_terminology
from lexmesh_dbs.importers.terminology.concepts import Terminology
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.tables import opened

CONCEPTS = 20_000
CHUNK = 100  # Pairs.
FRAMES = [
    ("The team met on Monday. Their report describes {} in some detail.", "Their report describes {}."),
    ("Nadia studied {} for two years. She then moved to Lisbon.", "Nadia studied {}."),
    ("The samples arrived late. After a second look, the examiners recorded {}.", "The examiners recorded {}."),
    ("The lecture was about {}, and it drew a crowd. Tickets were free.", "The lecture was about {}."),
    ("Funding ran out in March. By then the students had found evidence of {}.", "The students found evidence of {}."),
    ("Nobody kept a copy. Even so, {} was mentioned in the letter.", "{} was mentioned in the letter."),
]


def links(terminology: Terminology) -> Iterator[tuple[str, str, str]]:
    """Yield the kind of each link, the text's term and the hypothesis's."""
    concepts = {
        id: concept for id, concept in terminology.concepts.items() if concept.labels and not concept.is_obsolete
    }
    for concept in concepts.values():
        name = concept.labels[0]
        for synonym in (*concept.labels[1:], *concept.abbreviations):
            yield "exact synonyms", name, synonym
            yield "exact synonyms", synonym, name
        parents = (concepts[id] for id in (*concept.broader, *concept.unvetted) if id in concepts)
        for id in {id: None for each in parents for id in (*each.broader, *each.unvetted) if id in concepts}:
            yield "kinds two steps up", name, concepts[id].labels[0]
            yield "reversed kinds", concepts[id].labels[0], name


def verdicts(arguments: argparse.Namespace) -> None:
    with opened(arguments.file) as file:
        found = list(links(read_terminology(arguments.kind, file, load_pack("en"))))
    Client().import_resource(arguments.kind, arguments.file)
    chance = random.Random(arguments.seed)
    for kind in ("exact synonyms", "kinds two steps up", "reversed kinds"):
        cases = [(frame, stated, claimed) for link, stated, claimed in found if link == kind for frame in FRAMES]
        pairs = []
        for (text, hypothesis), stated, claimed in chance.sample(cases, min(arguments.pairs, len(cases))):
            hypothesis = hypothesis.format(claimed)
            pairs.append(Pair(text.format(stated), hypothesis[0].upper() + hypothesis[1:]))
        for judge in (arguments.judge or ["rules", "hybrid"]) if pairs else ():
            with Client(judge=judge, cache=False) as client:
                results = list(client.batch(pairs))
            entailed = [isinstance(result, Verdict) and result.label == "ENTAILMENT" for result in results]
            print(f"{kind:20} {judge:8} {sum(entailed):4} of {len(pairs):4} entailed, {sum(entailed) / len(pairs):.1%}")
            for pair, result, is_entailed in zip(pairs, results, entailed, strict=True):
                if arguments.show and is_entailed == (kind == "reversed kinds"):
                    why = (
                        [rule.reason for rule in result.rules if rule.decisive]
                        if isinstance(result, Verdict)
                        else result
                    )
                    print(f"    {pair.text} | {pair.hypothesis} | {why}")


def ontology(pairs: list[Pair]) -> str:
    """Return an OBO file whose terms are made of the pairs' own words, so that the search for them often starts."""
    counts = Counter(word for pair in pairs for word in re.findall(r"\b[a-z]{5,}\b", pair.text))
    words, chance = sorted(counts), random.Random(0)

    def term() -> str:
        return " ".join(chance.sample(words, chance.choice((2, 2, 3, 4))))

    return "".join(
        f'[Term]\nid: X:{number}\nname: {term()}\nsynonym: "{term()}" EXACT []\nsynonym: "{term()}" EXACT []\n'
        + (f"is_a: X:{number // 4}\n\n" if number else "\n")
        for number in range(CONCEPTS)
    )


def speed(arguments: argparse.Namespace) -> None:
    pairs, empty = read_whole(arguments.data), Path(os.environ["LEXMESH_HOME"])
    full, file = empty / "full", empty / "made.obo"
    file.write_text(ontology(pairs))
    os.environ["LEXMESH_HOME"] = str(full)
    for kind, path in [("obo", file), *([arguments.beside] if arguments.beside else [])]:
        subprocess.run([sys.executable, "-m", "lexmesh", "resources", "import", kind, str(path)], check=True)
        if path == file:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            print(
                f"{CONCEPTS:,} concepts: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1e3:.0f} MB"
            )

    seconds = {empty: 0.0, full: 0.0}
    labels: dict[Path, list[object]] = {empty: [], full: []}
    with Client(judge="rules", cache=False) as client:
        client.entail("It is 3 km long.", "It is long.")
        for number, start in enumerate(range(0, len(pairs), CHUNK)):
            # Short turns, in both orders, so that neither side gains from a quiet moment or a warm cache.
            for turn, home in enumerate((empty, full, full, empty) if number % 2 else (full, empty, empty, full)):
                os.environ["LEXMESH_HOME"] = str(home)
                started = time.process_time()
                results = list(client.batch(pairs[start : start + CHUNK]))
                seconds[home] += (time.process_time() - started) / 2
                labels[home] += [getattr(result, "label", None) for result in results] if turn < 2 else []
    without, with_import = seconds[empty], seconds[full]
    changed = sum(first != second for first, second in zip(labels[empty], labels[full], strict=True))
    print(
        f"rules judge: {len(pairs) / without:.1f} pairs/s of CPU, {without / with_import:.2f} of that with the import"
    )
    print(f"{changed} of {len(pairs)} verdicts changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("verdicts")
    command.set_defaults(run=verdicts)
    command.add_argument("kind")
    command.add_argument("file")
    command.add_argument("--judge", action="append")
    command.add_argument("--pairs", type=int, default=200, help="Of each kind of link.")
    command.add_argument("--seed", type=int, default=0)
    command.add_argument("--show", action="store_true", help="Print the pairs that went wrong.")
    command = commands.add_parser("speed")
    command.set_defaults(run=speed)
    command.add_argument("--beside", nargs=2, metavar=("KIND", "FILE"), help="A real terminology to import as well.")
    command.add_argument("--data", default="rte3-dev")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["LEXMESH_HOME"] = home
        arguments.run(arguments)


if __name__ == "__main__":
    main()
