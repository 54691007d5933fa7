"""How fast a file of words is looked up from a cold start, against NLTK's WordNet, and over a mesh.

python benchmarks/lookups.py [--words FILE] [--runs N]

Each side is a new process that writes every sense of every word, with its gloss and its synonyms, as CSV. lexmesh
also writes the other links. By default the words are the 10,000 commonest of the RTE sets.
"""

import argparse
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from lexmesh.io.datasets import read_whole
from lexmesh_dbs.downloads.nltk_data import nltk_corpus

WORDS = 10_000
SETS = ("rte1-dev", "rte1-test", "rte2-dev", "rte2-test", "rte3-dev")
LEXMESH = [sys.executable, "-m", "lexmesh"]
NLTK = """
import csv, sys
from nltk.corpus import wordnet
table = csv.writer(sys.stdout)
for word in open(sys.argv[1]).read().split():
    for synset in wordnet.synsets(word):
        table.writerow([word, synset.name(), synset.definition(), "; ".join(synset.lemma_names())])
"""


def commonest_words() -> list[str]:
    """Return words as running text has them, inflected or not, names among them."""
    pairs = (pair for name in SETS for pair in read_whole(name))
    counts = Counter(word for pair in pairs for word in re.findall(r"[A-Za-z]{2,}", f"{pair.text} {pair.hypothesis}"))
    return [word for word, _ in counts.most_common(WORDS)]


def seconds(command: list[str], runs: int) -> float:
    """Return the shortest wall time of `command`. The first run also compiles Python's bytecode."""
    times = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return min(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--words", type=Path, help="A file with one on each line.")
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {"LEXMESH_HOME": home, "PYTHONPYCACHEPREFIX": f"{home}/bytecode"}
        os.environ["NLTK_DATA"] = str(nltk_corpus("wordnet").resolve().parents[1])
        if not (words := arguments.words):
            (words := Path(home, "words.txt")).write_text("\n".join(commonest_words()))
        lookup, mesh = (
            [*LEXMESH, "lookup", "synonyms", "--file", str(words)],
            ["--mesh", f"b{secrets.token_hex(4)}", "--no-mdns"],
        )
        nltk, embedded = (
            seconds(command, arguments.runs) for command in ([sys.executable, "-c", NLTK, str(words)], lookup)
        )
        serve = [*LEXMESH, "serve", "synonyms", *mesh]
        with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(found[1] for line in server.stderr or () if (found := re.search(r" at (\S+:\d+)", line)))
                remote = seconds([*lookup, *mesh, "--peer", address], arguments.runs)
            finally:
                server.terminate()
        count = len(words.read_text().split())
    print(f"{count:,} words: NLTK {nltk:.1f} s, embedded {embedded:.1f} s, over a mesh {remote:.1f} s")
    print(f"{nltk / embedded:.1f} times as fast as NLTK, and a mesh takes {remote / embedded:.2f} of the embedded time")


if __name__ == "__main__":
    main()
