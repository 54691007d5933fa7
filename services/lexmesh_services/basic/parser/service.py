"""The parser service."""

import bisect
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import spacy
from spacy.tokens import Doc, Token

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_dbs.acronyms import is_caseless
from lexmesh_dbs.downloads.spacy_models import spacy_model
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.basic.parser.cleaning import Piece, pieces
from lexmesh_services.basic.parser.dependencies import LabelScheme
from lexmesh_services.basic.parser.quantities import Found, QuantityReader
from lexmesh_services.basic.parser.spelling import Speller
from lexmesh_services.basic.parser.words import WordClasses
from lexmesh_services.service import Service, ServiceConfig

# What spaCy gets at once. More is no faster, and takes more memory.
BATCH_CHARACTERS = 32_000
BATCH_PIECES = 256
REMEMBERED_CHARACTERS = 300_000

_NOT_AT_THE_EDGE_OF_A_NAME = {"DET", "PART", "PUNCT"}


class Parser(Service):
    """Parses texts into Universal Dependencies trees, with named entities, quantities and cues."""

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._pack = pack = load_pack(config.language)
        self._words = WordClasses(pack)
        try:
            self._nlp = spacy.load(spacy_model(pack.parser.model, pack.parser.package))
        except (OSError, ImportError, AttributeError) as error:
            raise pack.error("pack", "parser.model", f"spaCy cannot load it ({error})") from error
        self._lock = threading.Lock()  # A memory zone belongs to the whole pipeline.
        self._characters_read = 0
        self._scheme = LabelScheme(pack.parser)
        self._speller = Speller(pack.parser, self._nlp.vocab)
        self._quantities = QuantityReader(pack.quantities)
        self._entity_kinds = pack.parser.entities
        self._tags = pack.parser.tags

    def handle(self, request: pb.ParseRequest) -> pb.ParseResponse:
        limits.check_texts(request.texts)
        response = pb.ParseResponse(phrasebook=self._pack.phrasebook if request.with_phrasebook else None)
        work: list[tuple[pb.Tree, Piece]] = []
        for text in request.texts:
            tree = response.trees.add(text=text)
            work += ((tree, piece._replace(text=self._speller.respell(piece.text))) for piece in pieces(text))
        for batch in limits.batches(work, lambda item: len(item[1].text), BATCH_CHARACTERS, BATCH_PIECES):
            check_deadline()
            with self._lock, self._memory_zone(sum(len(piece.text) for _, piece in batch)):
                docs = self._nlp.pipe([piece.text for _, piece in batch], batch_size=len(batch))
                for (tree, piece), doc in zip(batch, docs, strict=True):
                    self._append(tree, piece, doc)
        return response

    def _memory_zone(self, characters: int) -> AbstractContextManager[object]:
        """Return a context that frees the words that spaCy adds to its vocabulary, which it would keep for ever.

        The first texts bring the common words, so those are kept.
        """
        self._characters_read += characters
        return self._nlp.memory_zone() if self._characters_read > REMEMBERED_CHARACTERS else nullcontext()

    def resources(self) -> list[ResourceDescription]:
        files = Path(self._nlp.path or "").rglob("*")
        return [
            ResourceDescription(
                name=self._pack.parser.model,
                version=f"{self._nlp.meta['version']}+{self._pack.version}",
                licence=self._pack.parser.licence,
                size_bytes=sum(file.stat().st_size for file in files),
            )
        ]

    def note(self) -> str:
        return self._pack.notes.get("parser", "")

    def _append(self, tree: pb.Tree, piece: Piece, doc: Doc) -> None:
        """Add the parse of one piece to the tree of its text."""
        words, base = self._words, len(tree.tokens)
        tokens = list(doc)
        forms = [token.text for token in tokens]
        starts = [token.idx for token in tokens]
        tags = [self._tag(token) if self._tags else token.pos_ for token in tokens]
        lemmas = list(map(words.lemma, forms, (token.lemma_ for token in tokens), tags))
        labels = self._scheme.refine_labels(tokens, tags)
        heads, relations = self._scheme.convert([token.head.i for token in tokens], labels, lemmas, tags)
        if self._pack.parser.particles_are_prefixes:
            for particle in (index for index, relation in enumerate(relations) if relation == "compound:prt"):
                lemmas[heads[particle]] = lemmas[particle] + lemmas[heads[particle]]
                relations[particle] = "mark"

        names = list(self._names(doc, tags))
        in_names = {index for start, end, _ in names for index in range(start, end)}
        for start, end, kind in names:
            tree.entities.add(start=base + start, end=base + end, kind=kind)
        overrides = dict(words.cues_of_phrases(forms))
        for quantity in self._quantities.read(piece.text):
            span = range(bisect.bisect_right(starts, quantity.start) - 1, bisect.bisect_left(starts, quantity.end))
            if _is_inside_a_word(quantity, tokens[span.start], tokens[span.stop - 1]):
                continue
            readings = quantity.readings_given([tags[i] for i in span], [relations[i] for i in span])
            # "Apollo 11" counts nothing, but "5 GB" is a size even if it was taken for a name.
            if readings and (readings[0].unit not in ("", "count", "ordinal") or not in_names.issuperset(span)):
                tree.quantities.add(start=base + span.start, end=base + span.stop, readings=readings)
                _attach_bound_to_number(span, heads, relations)
                overrides.update(dict.fromkeys(span, pb.CUE_UNSPECIFIED))

        tree.sentence_starts.extend(base + sentence.start for sentence in doc.sents)
        for index, token in enumerate(tokens):
            denied = words.denied_lemma(lemmas[index], relations[index])
            lemma, tag = denied or lemmas[index], tags[index]
            cue = pb.CUE_UNSPECIFIED if tag == "PROPN" else words.cue(lemma, tag)
            if cue == pb.CUE_FUTURE and relations[index] == "aux:pass":  # German has one verb for both.
                cue = pb.CUE_UNSPECIFIED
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
                negated=bool(denied),
                plural=tag in ("NOUN", "PROPN") and "Number=Plur" in token.morph,
                participle=tag == "VERB" and "VerbForm=Part" in token.morph and "Tense=Pres" not in token.morph,
            )

    def _tag(self, token: Token) -> str:
        return next((tag for start, tag in self._tags.items() if token.tag_.startswith(start)), token.pos_)

    def _names(self, doc: Doc, tags: list[str]) -> Iterator[tuple[int, int, str]]:
        for entity in doc.ents:
            inner = [i for i in range(entity.start, entity.end) if tags[i] not in _NOT_AT_THE_EDGE_OF_A_NAME]
            if inner and (kind := self._entity_kinds.get(entity.label_)) and self._is_credible(doc, inner, tags):
                yield inner[0], inner[-1] + 1, kind

    def _is_credible(self, doc: Doc, name: list[int], tags: list[str]) -> bool:
        needed = self._pack.parser.names_need
        if not needed or any(tags[index] == "PROPN" for index in name):
            return True
        capitals = [index for index in name if doc[index].text[0].isupper() and not doc[index].is_sent_start]
        return bool(capitals) and (needed == "tag or capital" or len(name) > 1)


def _is_inside_a_word(quantity: Found, first: Token, last: Token) -> bool:
    """Return True if the quantity is only a part of a word.

    Without spaces, a numeral may be a mere syllable: 统一 is "unite", and 十分 is "very".
    """
    if not (is_caseless(first.text) and is_caseless(last.text)) or quantity.readings[0].dimension != "count":
        return is_caseless(first.text) and first.pos_ in ("PROPN", "VERB") and quantity.start > first.idx
    is_part = quantity.start > first.idx or quantity.end < last.idx + len(last)
    return is_part and "NUM" not in (first.pos_, last.pos_)


def _attach_bound_to_number(quantity: range, heads: list[int], relations: list[str]) -> None:
    """Make a quantity's bound a modifier of its number, in place.

    A bound may be a verb, as 超过 is, and then the model makes it govern what is counted.
    """
    bound = quantity.start
    number = next((token for token in quantity if relations[token] == "nummod"), bound)
    counted = heads[number]
    if number != bound and counted not in quantity and heads[counted] == bound and relations[bound] == "ccomp":
        heads[counted], heads[bound], relations[bound] = heads[bound], number, "advmod"
