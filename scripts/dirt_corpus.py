"""Write the NLTK corpora behind the shipped DIRT rules as plain text. See docs/dirt.md.

Usage: python scripts/dirt_corpus.py FOLDER
"""

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from nltk.tokenize.treebank import TreebankWordDetokenizer

from lexmesh_dbs.downloads.nltk_data import nltk_corpus

CORPORA = ("masc_tagged", "state_union", "inaugural", "wordnet")
GLOSSES = 114_073  # Those that the shipped table was mined from. The rest are of adjectives and adverbs.
MASC_LEFT_OUT = {"email", "face-to-face", "jokes", "movie-script", "spam", "telephone", "twitter"}


def masc(folder: Path) -> Iterator[str]:
    join = TreebankWordDetokenizer().detokenize
    for line in sorted((folder / "categories.txt").read_text(encoding="utf-8").splitlines()):
        name, category = line.split()
        if category not in MASC_LEFT_OUT and (folder / name).exists():
            words = [tagged.rpartition("_")[0] for tagged in (folder / name).read_text(encoding="utf-8").split()]
            yield re.sub(r" (?=\.)| (-) ", r"\1", join(words))


def files(folder: Path) -> Iterator[str]:
    """These corpora mix encodings. Only dashes and quotes lie outside ASCII."""
    for path in sorted(folder.glob("*.txt")):
        yield path.read_text(encoding="utf-8", errors="replace").replace("\ufffd", " ")


def glosses(folder: Path) -> Iterator[str]:
    """Definitions and examples that are long enough to join two nouns."""
    for part in ("verb", "noun", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            for clause in line.partition(" | ")[2].split(";"):
                if len(words := clause.strip(' "').split()) >= 5:
                    yield " ".join(words) + "."


def main(target: Path) -> None:
    folder = {name: nltk_corpus(name, *CORPORA) for name in CORPORA}
    target.mkdir(parents=True, exist_ok=True)
    for name, paragraphs in {
        "masc": masc(folder["masc_tagged"]),
        "state_union": files(folder["state_union"]),
        "inaugural": files(folder["inaugural"]),
        "wordnet": itertools.islice(glosses(folder["wordnet"]), GLOSSES),
    }.items():
        (target / f"{name}.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
