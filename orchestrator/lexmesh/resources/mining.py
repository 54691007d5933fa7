"""Mining paraphrase rules and acronyms: the services parse a corpus on every core, and the paths are counted."""

import signal
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lexmesh_core import contracts, limits
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import cache_dir, replacing
from lexmesh_core.progress import say
from lexmesh_dbs import importers
from lexmesh_dbs.acronyms import abbreviates
from lexmesh_dbs.dirt import corpus, table
from lexmesh_dbs.dirt.counts import Counts, Triple
from lexmesh_dbs.dirt.rules import Thresholds, find_rules
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store_set import StoreSet
from lexmesh_protos.v1.transformation_pb2 import TextRequest
from lexmesh_services.judges import DEFAULT_JUDGE
from lexmesh_services.nlp.paths import paths_from
from lexmesh_services.nlp.tree import Tree
from lexmesh_services.runtime.node import Node
from lexmesh_services.runtime.registry import CONTRACTS

BATCH_CHARACTERS = 50_000  # A few seconds of parsing, which is also about what starting a worker costs.
ACRONYM_SCORE = 0.9  # Short of sure, since another text may mean something else by the same letters.

Extraction = tuple[list[Triple], list[tuple[str, str]]]  # Paths, and acronyms with their meanings.


class Mined(NamedTuple):
    """The counts of one mining run."""

    paths: int  # Occurrences in the corpus.
    rules: int
    acronyms: int
    name: str  # Of the import, or empty if a table was written instead.


def mine(
    pack: Pack,
    sources: Sequence[Path],
    thresholds: Thresholds,
    *,
    name: str,
    output: Path | None,
    replace: bool,
    workers: int | None,
) -> Mined:
    """Mine rules and acronyms from `sources`, and write them to `output` or install them as an import."""
    if workers is not None and workers < 1:
        raise InputError("Give --workers a number of 1 or more.")
    files = corpus.corpus_files(sources)
    if output:
        if output.is_dir() or (output.exists() and not replace) or output.resolve() in map(Path.resolve, files):
            raise InputError(f"{output} exists. Name another file, or pass --replace if it is an earlier table.")
        with replacing(output) as scratch:
            paths, findings = _mine_files(pack, files, thresholds, workers)
            table.write_table(scratch, findings)
        name = ""
    else:
        name = name or f"mined-{sources[0].resolve().stem}"
        origin = " + ".join(str(source.resolve()) for source in sources)
        if not origin.isprintable():
            raise InputError(f"The path {origin!r} is not plain Unicode text. Rename it.")
        target = importers.Import(pack.language, name, "mined", origin, f"DIRT on {name}", replace=replace)
        importers.check_name_is_free(target)
        paths, findings = _mine_files(pack, files, thresholds, workers)
        importers.install(target, table.entries(findings))
    rules = sum(finding.kind == table.RULE for finding in findings)
    return Mined(paths, rules, len(findings) - rules, name)


def _mine_files(
    pack: Pack, files: Sequence[Path], thresholds: Thresholds, workers: int | None
) -> tuple[int, list[table.MinedEntry]]:
    """Parse and count `files`, and return the number of paths with the rules and acronyms found."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=cache_dir(), prefix="mining-") as folder,  # The system's may be in memory.
        closing(Counts(Path(folder, "counts.db"))) as counts,
    ):
        for triples, acronyms in _parse(pack, files, workers):
            counts.add(triples, acronyms)
        say(f"Weighing {counts.total:,} paths")
        counts.finish()
        findings = findings_of(counts, pack, thresholds)
    if not findings:
        raise InputError(
            f"The corpus has {counts.total:,} paths, and they give no rule and no acronym, so nothing was written. "
            "Mine more text, check --lang, or lower --least-score and --least-pairs."
        )
    return counts.total, findings


def findings_of(counts: Counts, pack: Pack, thresholds: Thresholds) -> list[table.MinedEntry]:
    """Return the rules that pass `thresholds` and the acronyms, as rows of a table."""
    findings = [
        table.MinedEntry(table.RULE, rule.first.write(), rule.second.write(swapped=rule.swapped), round(rule.score, 4))
        for rule in find_rules(counts, StoreSet(pack, "synonyms").stores(), thresholds)
    ]
    return findings + [table.MinedEntry(table.ACRONYM, *definition, ACRONYM_SCORE) for definition in counts.acronyms()]


def _parse(pack: Pack, files: Sequence[Path], workers: int | None) -> Iterator[Extraction]:
    """Parse `files` in parallel, and yield the paths and acronyms of each batch.

    joblib starts fresh interpreters, so an open gRPC channel is never forked, and it reads only a little ahead.
    """
    import joblib

    batches = limits.batches(corpus.passages(files, pack), len, BATCH_CHARACTERS, limits.PAIRS_PER_CALL)
    workers = workers or min(joblib.cpu_count(), 1 + sum(path.stat().st_size for path in files) // BATCH_CHARACTERS)
    # Ctrl-C reaches every process. This one answers it, and ends the others.
    ignore_sigint = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    parallel = joblib.Parallel(workers, return_as="generator", batch_size=1, **ignore_sigint)
    try:
        yield from parallel(joblib.delayed(_parse_batch)(pack.language, batch) for batch in batches)
    except BrokenExecutor as error:
        raise LexmeshError("A parsing process died, probably for lack of memory. Pass fewer --workers.") from error


@cache
def _node(language: str) -> Node:
    return Node(list(CONTRACTS.values()), None, language=language, judge=DEFAULT_JUDGE)


def _parse_batch(language: str, texts: list[str]) -> Extraction:
    messages = _node(language).call(contracts.TEXT_TRANSFORMATION, TextRequest(texts=texts)).trees
    return extract(list(map(Tree.read, messages)))


def extract(trees: Sequence[Tree]) -> Extraction:
    """Return the dependency paths and the acronym definitions in `trees`."""
    triples = [triple for tree in trees for triple in _triples(tree)]
    return triples, [definition for tree in trees for definition in _acronyms(tree)]


def _acronyms(tree: Tree) -> Iterator[tuple[str, str]]:
    """Yield each plausible acronym with its meaning.

    Letters also fit by chance: across a comma, or from the "of" in "Office of Program Performance (OPP)".
    """
    for acronym, meaning in tree.definitions:
        is_one_name = acronym[0].isalnum() and meaning[0].isalnum() and not {*acronym, *meaning} & {*",;|，；"}
        if is_one_name and (acronym + meaning).isprintable() and abbreviates(acronym, meaning):
            first = meaning.split()[0]
            if not any(word.stop and word.form == first for word in tree.words):
                yield acronym, meaning


def _triples(tree: Tree) -> Iterator[Triple]:
    """Yield each path with its two fillers.

    A negated path is left out, or "X lacks Y" would learn from "X has no Y".
    """
    sentences = [zlib.crc32(tree.quote(sentence).encode()) for sentence in tree.sentences]
    for predicate in tree.arguments:
        if not tree.words[predicate].negated:
            for pattern, _, _, left, right in paths_from(tree, predicate):
                if any(map(str.isalpha, pattern.predicate)):
                    fillers = tree.words[left].key, tree.words[right].key
                    yield Triple(pattern, *fillers, sentences[tree.sentence_of(predicate)])
