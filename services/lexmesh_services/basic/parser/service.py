"""The parser service."""

import bisect
import threading
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from lexmesh_dbs.downloads import spacy_model
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services import limits
from lexmesh_services.basic.parser.cleaning import Piece, pieces
from lexmesh_services.basic.parser.dependencies import Scheme
from lexmesh_services.basic.parser.quantities import QuantityReader
from lexmesh_services.basic.parser.words import Words
from lexmesh_services.contracts import Service, Setup
from lexmesh_services.deadlines import check_deadline

# What spaCy gets at once. More is no faster, and takes 10 MB for each 1,000 characters.
BATCH_CHARACTERS = 16_000
BATCH_PIECES = 256

_NOT_AT_THE_EDGE_OF_A_NAME = {"DET", "PART", "PUNCT"}


class Parser(Service):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._pack = pack = load_pack(setup.language)
        self._nlp = spacy.load(spacy_model(pack.parser["model"], pack.model_package))
        self._lock = threading.Lock()  # A memory zone belongs to the whole pipeline.
        self._scheme = Scheme(pack.parser)
        self._words = Words(pack.words)
        self._quantities = QuantityReader(pack.quantities)
        self._phrasebook = pb.Phrasebook(**pack.table("phrasebook"))
        self._entity_kinds: dict[str, str] = pack.parser["entities"]

    def handle(self, request: pb.ParseRequest) -> pb.ParseResponse:
        limits.check_texts(request.texts)
        response = pb.ParseResponse(phrasebook=self._phrasebook if request.with_phrasebook else None)
        work: list[tuple[pb.Tree, Piece]] = []
        for text in request.texts:
            tree = response.trees.add(text=text)
            work += ((tree, piece) for piece in pieces(text))
        for batch in limits.batches(work, lambda item: len(item[1].text), BATCH_CHARACTERS, BATCH_PIECES):
            check_deadline()
            # The zone frees the new words, which spaCy would otherwise keep for ever.
            with self._lock, self._nlp.memory_zone():
                docs = self._nlp.pipe([piece.text for _, piece in batch], batch_size=len(batch))
                for (tree, piece), doc in zip(batch, docs, strict=True):
                    self._append(tree, piece, doc)
        return response

    def resources(self) -> list[ResourceDescription]:
        files = Path(self._nlp.path or "").rglob("*")
        return [
            ResourceDescription(
                name=self._pack.parser["model"],
                version=f"{self._nlp.meta['version']}+{self._pack.version}",
                licence=self._pack.parser["licence"],
                size_bytes=sum(file.stat().st_size for file in files),
            )
        ]

    def _append(self, tree: pb.Tree, piece: Piece, doc: Doc) -> None:
        """Add the parse of one piece to the tree of its text."""
        words, base = self._words, len(tree.tokens)
        tokens = list(doc)
        forms = [token.text for token in tokens]
        starts = [token.idx for token in tokens]
        tags = [token.pos_ for token in tokens]
        lemmas = [words.lemma(token.lemma_ or token.text, tag) for token, tag in zip(tokens, tags, strict=True)]
        heads, relations = self._scheme.convert(
            [token.head.i for token in tokens], [token.dep_ for token in tokens], lemmas, tags
        )

        names = list(self._names(doc, tags))
        in_names = {index for start, end, _ in names for index in range(start, end)}
        for start, end, kind in names:
            tree.entities.add(start=base + start, end=base + end, kind=kind)
        overrides = dict(words.cues_of_phrases(forms))
        for found in self._quantities.read(piece.text):
            span = range(bisect.bisect_right(starts, found.start) - 1, bisect.bisect_left(starts, found.end))
            readings = found.readings_given([tags[i] for i in span], [relations[i] for i in span])
            # "Apollo 11" counts nothing, but "5 GB" is a size even if it was taken for a name.
            if readings and (readings[0].unit not in ("", "count", "ordinal") or not in_names.issuperset(span)):
                tree.quantities.add(start=base + span.start, end=base + span.stop, readings=readings)
                overrides.update(dict.fromkeys(span, pb.CUE_UNSPECIFIED))

        tree.sentence_starts.extend(base + sentence.start for sentence in doc.sents)
        for index, token in enumerate(tokens):
            lemma, tag = lemmas[index], tags[index]
            cue = pb.CUE_UNSPECIFIED if tag == "PROPN" else words.cue(lemma, tag)
            if not cue and tag in ("ADJ", "ADV") and "Degree=Sup" in token.morph:
                cue = pb.CUE_SUPERLATIVE
            tree.tokens.add(
                start=piece.starts[starts[index]],
                end=piece.ends[starts[index] + len(forms[index]) - 1],
                lemma=lemma,
                pos=tag,
                head=base + heads[index],
                relation=relations[index],
                stop=words.is_stop(lemma, tag, relations[index], overrides.get(index) or cue),
                cue=overrides.get(index, cue),
                plural=tag in ("NOUN", "PROPN") and "Number=Plur" in token.morph,
                participle=tag == "VERB" and "VerbForm=Part" in token.morph and "Tense=Pres" not in token.morph,
            )

    def _names(self, doc: Doc, tags: list[str]) -> Iterator[tuple[int, int, str]]:
        for entity in doc.ents:
            inner = [i for i in range(entity.start, entity.end) if tags[i] not in _NOT_AT_THE_EDGE_OF_A_NAME]
            if inner and (kind := self._entity_kinds.get(entity.label_)):
                yield inner[0], inner[-1] + 1, kind
