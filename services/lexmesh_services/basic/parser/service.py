"""The parser service."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.packs.features import lacks
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.basic.parser.cleaning import Cleaner, Piece
from lexmesh_services.basic.parser.pipeline import Pipeline
from lexmesh_services.basic.parser.quantities.cells import CellParser
from lexmesh_services.basic.parser.quantities.parser import QuantityParser
from lexmesh_services.basic.parser.tokenizing import WordSplitter
from lexmesh_services.basic.parser.trees import TreeBuilder, append
from lexmesh_services.nlp.document import markdown
from lexmesh_services.service import Service, ServiceConfig

# What spaCy gets at once. More is no faster, and takes more memory.
BATCH_CHARACTERS = 32_000
BATCH_PIECES = 256


class _Wording(NamedTuple):
    """All that the tree of a piece depends on."""

    text: str
    is_cell: bool


class Parser(Service):
    """Parses texts into Universal Dependencies trees, with named entities, quantities and cues."""

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._pack = pack = load_pack(config.language)
        quantities = QuantityParser(pack.quantities)
        self._builder, self._cells = TreeBuilder(pack, quantities), CellParser(pack.quantities, quantities)
        self._pipeline = Pipeline(pack, self._builder.join_affixes) if pack.parser.model else WordSplitter(pack)
        self._cleaner = Cleaner(pack.words, self._pipeline.is_word)

    def handle(self, request: pb.ParseRequest) -> pb.ParseResponse:
        limits.check_texts(request.texts)
        limits.check_count(len(request.cells), "cells", limits.TERMS_PER_CALL)
        pack, response = self._pack, pb.ParseResponse(values=map(self._cells.read, request.cells))
        if request.with_phrasebook:
            response.phrasebook.CopyFrom(pack.phrasebook)
            response.phrasebook.citations.bibliography = pack.words.bibliography
            response.phrasebook.lacks.extend(lacks(pack))
        work: list[tuple[pb.Tree, str, pb.Block, Piece]] = []
        for text in request.texts:
            tree = response.trees.add(
                text=text, language=pack.language, letters=pack.letters, possessive=pack.paths.possessive
            )
            for block in markdown.blocks(text):
                message = tree.blocks.add(kind=block.kind, lead=block.lead)
                work += ((tree, text, message, piece) for piece in self._cleaner.pieces(text, block))
        wordings = [_Wording(piece.text, message.kind == pb.BLOCK_CELL) for *_, message, piece in work]
        parts = dict(self._parse(dict.fromkeys(wordings)))  # Each once, since the passages of one answer overlap.
        for (tree, given, message, piece), wording in zip(work, wordings, strict=True):
            message.start = message.start if message.end else len(tree.tokens)
            append(tree, given, piece, parts[wording])
            message.end = len(tree.tokens)
        for tree in response.trees:
            self._builder.set_bibliography_aside(tree)
        return response

    def _parse(self, wordings: Iterable[_Wording]) -> Iterator[tuple[_Wording, pb.Tree]]:
        for batch in limits.batches(wordings, lambda wording: len(wording.text), BATCH_CHARACTERS, BATCH_PIECES):
            check_deadline()
            with self._pipeline.parsing([wording.text for wording in batch]) as docs:
                for wording, doc in zip(batch, docs, strict=True):
                    yield wording, self._builder.build(doc, is_cell=wording.is_cell)

    def resources(self) -> list[ResourceDescription]:
        return [self._pipeline.describe()]

    def note(self) -> str:
        lack = "" if self._pack.parser.model else f"No parser for {self._pack.name}, only its words and sentences."
        return self._pack.notes.get("parser", lack)
