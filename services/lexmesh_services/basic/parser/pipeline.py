"""Running a pack's spaCy pipeline."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from spacy.tokens import Doc

from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.basic.parser.loading import load_pipeline
from lexmesh_services.basic.parser.spelling import Speller

REMEMBERED_CHARACTERS = 300_000

_FIGURE = re.compile(r"[-+$€£]{0,2}\d[\d.,]{0,20}%?")


class Pipeline:
    """A spaCy model, for any thread."""

    def __init__(self, pack: Pack, retokenize: Callable[[Doc], Doc]) -> None:
        try:
            self._nlp = load_pipeline(pack.parser)
        except (OSError, ImportError, AttributeError) as error:
            raise pack.error("pack", "parser.model", f"spaCy cannot load it ({error})") from error
        self._pack, self._retokenize = pack, retokenize
        self._lock = threading.Lock()  # A memory zone belongs to the whole pipeline.
        self._characters_read = 0
        self._speller = Speller(pack.parser, self._nlp.vocab)

    @contextmanager
    def parsing(self, texts: Sequence[str]) -> Iterator[Iterator[Doc]]:
        """Yield the parses of `texts`, which hold only inside the block.

        Its end frees the words that spaCy adds to its vocabulary, and would keep for ever. The first texts bring the
        common words, so those are kept.
        """
        with self._lock:
            self._characters_read += sum(map(len, texts))
            with self._nlp.memory_zone() if self._characters_read > REMEMBERED_CHARACTERS else nullcontext():
                yield self._parse(texts)

    def is_word(self, spelling: str) -> bool:
        """Tell whether the model has a vector for `spelling`. One with no vectors is taken to know every word."""
        vectors = self._nlp.vocab.vectors
        return not vectors.n_keys or self._nlp.vocab.strings[spelling.lower()] in vectors

    def describe(self) -> ResourceDescription:
        files = Path(self._nlp.path or "").rglob("*")
        return ResourceDescription(
            name=self._pack.parser.model,
            version=f"{self._nlp.meta['version']}+{self._pack.version}",
            description="A spaCy pipeline",
            licence=self._pack.parser.licence,
            size_bytes=sum(file.stat().st_size for file in files),
        )

    def _parse(self, texts: Sequence[str]) -> Iterator[Doc]:
        """Yield the parse of each text. A bare figure needs no model, and a table may have thousands."""
        docs = [self._retokenize(self._nlp.make_doc(self._speller.respell(text))) for text in texts]
        are_figures = [bool(_FIGURE.fullmatch(text)) for text in texts]
        worded = (doc for doc, is_figure in zip(docs, are_figures, strict=True) if not is_figure)
        parsed = self._nlp.pipe(worded, batch_size=len(docs))
        return (
            _as_figure(doc) if is_figure else next(parsed) for doc, is_figure in zip(docs, are_figures, strict=True)
        )


def _as_figure(doc: Doc) -> Doc:
    """Annotate `doc` as one number with the symbols around it."""
    number = next(token for token in doc if any(map(str.isdecimal, token.text)))
    for token in doc:
        token.pos_, token.dep_ = ("NUM", "ROOT") if token == number else ("PUNCT", "punct")
        token.lemma_, token.head = token.text, number
    return doc
