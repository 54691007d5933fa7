"""Mining paraphrase rules and acronyms: a corpus is parsed on every core, and rules are proposed and verified."""

import signal
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lexmesh.resources.extraction import Extraction, extract
from lexmesh.resources.proposals import Proposer, Thresholds
from lexmesh.resources.verification import Verifier
from lexmesh.resources.wording import Writer
from lexmesh.settings import Settings
from lexmesh_core import contracts, limits
from lexmesh_core.disk import writing
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import cache_dir, replacing
from lexmesh_core.progress import say
from lexmesh_dbs import importers
from lexmesh_dbs.dirt import corpus, table
from lexmesh_dbs.dirt.counts import Counts
from lexmesh_dbs.packs import Pack, load_pack
from lexmesh_protos.v1.transformation_pb2 import TextRequest
from lexmesh_services.judges import DEFAULT_JUDGE
from lexmesh_services.nlp.tree import Tree
from lexmesh_services.runtime.cache import Cache
from lexmesh_services.runtime.node import Node
from lexmesh_services.runtime.registry import CONTRACTS
from lexmesh_services.service import Backend

BATCH_CHARACTERS = 50_000  # A few seconds of parsing, which is also about what starting a worker costs.
ACRONYM_SCORE = 0.9  # Short of sure, since another text may mean something else by the same letters.
SCREEN_MODEL = "xsmall"
LEAST_PROBABILITY = 0.985
LEAST_PROBABILITY_BY_MODEL = {"multilingual": 0.8}  # It gives plain synonyms only 0.8 to 0.95.


class NodeSetup(NamedTuple):
    """What a process needs to start the services. They all run on this machine, so the corpus never leaves it."""

    language: str
    model: str
    disk_cache_mb: int  # Parses and scores are kept there, so a run that is repeated or resumed is quick.
    backend: Backend

    def start(self) -> Node:
        cache = Cache(self.disk_cache_mb) if self.disk_cache_mb else None
        services = list(CONTRACTS.values())
        return Node(
            services,
            None,
            language=self.language,
            judge=DEFAULT_JUDGE,
            model=self.model,
            backend=self.backend,
            cache=cache,
        )


class Mined(NamedTuple):
    """The counts of one mining run."""

    paths: int  # Occurrences in the corpus.
    rules: int
    acronyms: int
    name: str  # Of the import, or empty if a table was written instead.


def mine(
    settings: Settings,
    sources: Sequence[Path],
    thresholds: Thresholds,
    *,
    name: str,
    output: Path | None,
    replace: bool,
    workers: int | None,
) -> Mined:
    """Mine rules and acronyms from `sources`, and write them to `output` or install them as an import."""
    pack = load_pack(settings.lang)
    setup = NodeSetup(pack.language, settings.model, settings.disk_cache_mb if settings.cache else 0, settings.backend)
    if workers is not None and workers < 1:
        raise InputError("Give --workers a number of 1 or more.")
    files = corpus.corpus_files(sources)
    if output:
        if output.is_dir() or (output.exists() and not replace) or output.resolve() in map(Path.resolve, files):
            raise InputError(f"{output} exists. Name another file, or pass --replace if it is an earlier table.")
        with replacing(output) as scratch:
            paths, findings = _mine_files(setup, files, thresholds, workers)
            table.write_table(scratch, findings)
        name = ""
    else:
        name = name or f"mined-{sources[0].resolve().stem}"
        origin = " + ".join(str(source.resolve()) for source in sources)
        if not origin.isprintable():
            raise InputError(f"The path {origin!r} is not plain Unicode text. Rename it.")
        target = importers.Import(pack.language, name, "mined", origin, f"DIRT on {name}", replace=replace)
        importers.check_name_is_free(target)
        paths, findings = _mine_files(setup, files, thresholds, workers)
        importers.install(target, table.entries(findings))
    rules = sum(finding.kind == table.ENTAILS for finding in findings)
    return Mined(paths, rules, len(findings) - rules, name)


def _mine_files(
    setup: NodeSetup, files: Sequence[Path], thresholds: Thresholds, workers: int | None
) -> tuple[int, list[table.MinedEntry]]:
    """Parse and count `files`, and return the number of paths with the rules and acronyms found."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    with (
        writing(cache_dir()),
        tempfile.TemporaryDirectory(dir=cache_dir(), prefix="mining-") as folder,  # The system's may be in memory.
        closing(Counts(Path(folder, "counts.db"))) as counts,
    ):
        for extraction in _parse(setup, files, workers):
            counts.add(*extraction)
        say(f"Weighing {counts.total:,} paths")
        counts.finish()
        findings = _rules(counts, load_pack(setup.language), thresholds, setup)
        findings += [table.MinedEntry(table.ACRONYM, *definition, ACRONYM_SCORE) for definition in counts.acronyms()]
    if not findings:
        raise InputError(
            f"The corpus has {counts.total:,} paths, and they give no rule and no acronym, so nothing was written. "
            "Mine more text, check --lang, or lower --least-score and --least-probability."
        )
    return counts.total, findings


def _rules(counts: Counts, pack: Pack, thresholds: Thresholds, setup: NodeSetup) -> list[table.MinedEntry]:
    """Propose rules and verify them, and return those that hold as rows of a table."""
    from lexmesh_services.basic.neural.engine.presets import model_for

    model = model_for(pack.language, setup.model)
    least_probability = thresholds.least_probability or LEAST_PROBABILITY_BY_MODEL.get(model, LEAST_PROBABILITY)
    is_screened = model_for(pack.language, SCREEN_MODEL) != model
    screen = setup._replace(model=SCREEN_MODEL).start() if is_screened else None
    verifier = Verifier(pack, Writer(counts, pack.paths), setup.start(), screen)
    proposer = Proposer(counts, pack, thresholds)
    proposed = proposer.propose()
    verified = dict(verifier.verify(proposed, least_probability))
    verified.update(verifier.verify(proposer.follow_up(verified, set(proposed)), least_probability))
    return sorted(
        table.MinedEntry(table.ENTAILS, premise.write(), conclusion.write(swapped=swapped), round(probability, 3))
        for (premise, conclusion, swapped), probability in verified.items()
    )


def _parse(setup: NodeSetup, files: Sequence[Path], workers: int | None) -> Iterator[Extraction]:
    """Parse `files` in parallel, and yield the paths and acronyms of each batch.

    joblib starts fresh interpreters, so an open gRPC channel is never forked, and it reads only a little ahead.
    """
    import joblib

    passages = corpus.passages(files, load_pack(setup.language))
    batches = limits.batches(passages, len, BATCH_CHARACTERS, limits.PAIRS_PER_CALL)
    workers = workers or min(joblib.cpu_count(), 1 + sum(path.stat().st_size for path in files) // BATCH_CHARACTERS)
    # Ctrl-C reaches every process. This one answers it, and ends the others.
    ignore_sigint = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    parallel = joblib.Parallel(workers, return_as="generator", batch_size=1, **ignore_sigint)
    try:
        yield from parallel(joblib.delayed(_parse_batch)(setup, batch) for batch in batches)
    except BrokenExecutor as error:
        raise LexmeshError("A parsing process died, probably for lack of memory. Pass fewer --workers.") from error


_worker_node = lru_cache(maxsize=1)(NodeSetup.start)


def _parse_batch(setup: NodeSetup, texts: list[str]) -> Extraction:
    messages = _worker_node(setup).call(contracts.TEXT_TRANSFORMATION, TextRequest(texts=texts)).trees
    return extract(list(map(Tree.read, messages)), load_pack(setup.language).paths)
