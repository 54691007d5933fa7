"""Turning spaCy's parse of one piece of text into a part of our tree."""

import bisect
import re
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Token
from spacy.util import filter_spans

from lexmesh_dbs.acronyms import is_caseless
from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.basic.parser.cleaning import Piece
from lexmesh_services.basic.parser.concord import Negations
from lexmesh_services.basic.parser.dependencies import LabelScheme, attach_count, restore_subjects
from lexmesh_services.basic.parser.quantities import labels
from lexmesh_services.basic.parser.quantities.parser import Found, QuantityParser, Usage
from lexmesh_services.basic.parser.quantities.phrases import LETTER, any_of
from lexmesh_services.basic.parser.words import WordClasses

MAX_REMARK_CHARACTERS = 400

_NOT_AT_THE_EDGE_OF_A_NAME = {"DET", "PART", "PUNCT"}
_EDGES = re.compile(r"^\W+|\W+$")
_ALPHANUMERIC = re.compile(LETTER)


class TreeBuilder:
    """Adds to spaCy's parse what one language's pack knows: relations, names, quantities and cues."""

    def __init__(self, pack: Pack, quantities: QuantityParser) -> None:
        self._settings = pack.parser
        self._words = WordClasses(pack)
        self._scheme = LabelScheme(pack.parser)
        self._quantities = quantities
        affixes = pack.words.affixes.split()
        prefix, suffix = (any_of(affix for affix in affixes if affix[edge] == "-") for edge in (-1, 0))
        word = r"[^\W\d]{2,30}"
        self._affixed = re.compile(rf"(?<![\w-])(?:{prefix}{word}|{word}{suffix})(?![\w-])", re.IGNORECASE)
        self._aside, self._remark, self._bibliography = (
            re.compile(pattern, re.IGNORECASE | re.VERBOSE)
            for pattern in (pack.words.aside, pack.words.remark, pack.words.bibliography)
        )

    def join_affixes(self, doc: Doc) -> Doc:
        """Make one token of a word with a hyphenated affix, before `doc` is parsed."""
        text = doc.text
        spans = [doc.char_span(*match.span()) for match in self._affixed.finditer(text)] if "-" in text else []
        if split := [span for span in spans if span is not None and len(span) > 1]:
            with doc.retokenize() as retokenizer:
                for span in filter_spans(split):
                    retokenizer.merge(span)
        return doc

    def build(self, doc: Doc, *, is_cell: bool) -> pb.Tree:
        """Return the tree of one piece, with offsets in that piece. In a table's cell, even a "No" is no aside."""
        tree, words, text = pb.Tree(), self._words, doc.text
        tokens = list(doc)
        forms = [token.text for token in tokens]
        starts = [token.idx for token in tokens]
        tags = [self._tag(token) if self._settings.tags else token.pos_ for token in tokens]
        if self._settings.names_have_capitals and not text.islower():
            tags = ["NOUN" if tag == "PROPN" and form.islower() else tag for form, tag in zip(forms, tags, strict=True)]
        lemmas = list(map(self._lemma, forms, (token.lemma_ for token in tokens), tags))
        refined = self._scheme.refine_labels(tokens, tags)
        heads, relations = self._scheme.convert([token.head.i for token in tokens], refined, lemmas, tags)
        after_nouns = (i for i in range(1, len(tags)) if tags[i] == "VERB" and tags[i - 1] in ("NOUN", "PROPN"))
        restore_subjects((verb for verb in after_nouns if "VerbForm=Fin" in tokens[verb].morph), heads, relations)
        if self._settings.particles_are_prefixes:
            for particle in (index for index, relation in enumerate(relations) if relation == "compound:prt"):
                # It stands for the whole verb too, or the "nahm" of "nahm zu" would match that of "nahm ab".
                lemmas[particle] = lemmas[heads[particle]] = lemmas[particle] + lemmas[heads[particle]]
                tags[particle] = tags[heads[particle]]

        names = list(self._names(doc, tags))
        in_names = {index for start, end, _ in names for index in range(start, end)}
        for start, end, kind in names:
            tree.entities.add(start=start, end=end, kind=kind)

        overrides, operators = dict(words.cues.of_phrases(forms)), dict(words.operators.of_phrases(forms))
        for span, readings in self._read_quantities(text, tokens, tags, heads, relations):
            # "Apollo 11" counts nothing, but "5 GB" is a size even if it was taken for a name.
            if readings[0].unit not in ("", "count", "ordinal") or not in_names.issuperset(span):
                tree.quantities.add(start=span.start, end=span.stop, readings=readings)
                _attach_bound_to_number(span, heads, relations)
                overrides.update(dict.fromkeys(span, pb.CUE_UNSPECIFIED))

        self._settle_negations(forms, lemmas, tags, heads, relations, overrides, operators)

        sentences = [range(sentence.start, sentence.end) for sentence in doc.sents]
        tree.sentence_starts.extend(sentence.start for sentence in sentences)
        asides = {index for sentence in sentences if not is_cell for index in self._asides(text, starts, sentence)}
        for index, token in enumerate(tokens):
            denied = words.denied_lemma(lemmas[index], relations[index])
            lemma, tag = denied or lemmas[index], tags[index]
            cue = pb.CUE_UNSPECIFIED if tag == "PROPN" else words.cues.of_word(lemma, tag)
            if cue == pb.CUE_FUTURE and relations[index] == "aux:pass":  # German has one verb for both.
                cue = pb.CUE_UNSPECIFIED
            if not cue and tag == "AUX" and "Mood=Cnd" in token.morph:  # "Aurait fui" is only said to have fled.
                cue = pb.CUE_MODAL
            if not cue and tag in ("ADJ", "ADV") and "Degree=Sup" in token.morph:
                cue = pb.CUE_SUPERLATIVE
            tree.tokens.add(
                start=starts[index],
                end=starts[index] + len(forms[index]),
                joined=not token.whitespace_,
                lemma=lemma,
                pos=tag,
                head=heads[index],
                relation=relations[index],
                stop=words.is_stop(lemma, tag, relations[index], overrides.get(index) or cue),
                aside=index in asides,
                cue=overrides.get(index, cue),
                operator=operators[index] if index in operators else self._operator(forms[index], lemma, tag),
                negated=bool(denied),
                person=_person(token) if tag in ("PRON", "DET") else 0,
                plural=tag in ("NOUN", "PROPN") and "Number=Plur" in token.morph,
                past="Tense=Past" in token.morph and "VerbForm=Part" not in token.morph,
                participle=tag == "VERB" and "VerbForm=Part" in token.morph and "Tense=Pres" not in token.morph,
            )
        return tree

    def set_bibliography_aside(self, tree: pb.Tree) -> None:
        """Mark as asides a paragraph, a list or a table's column that has a title such as "Sources:"."""
        is_listing, text, titles = False, tree.text, set()
        for number, block in enumerate(tree.blocks):
            tokens = tree.tokens[block.start : block.end]
            start, end = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
            if is_title := bool(
                self._bibliography.fullmatch(re.split("[:：]", text[start:end], maxsplit=1)[0].strip("* "))
            ):
                titles.add(number)
            is_entry = block.kind == pb.BLOCK_ITEM or "]" in text[max(start - 2, 0) : start]
            is_listing = is_title or (is_listing and is_entry)
            is_sentence = any(token.relation == "root" and token.pos in ("VERB", "ADJ") for token in tokens)
            if (is_listing and not is_sentence) or (block.kind == pb.BLOCK_CELL and block.lead in titles):
                for token in tokens:
                    token.aside = True

    def _settle_negations(
        self,
        forms: Sequence[str],
        lemmas: Sequence[str],
        tags: Sequence[str],
        heads: list[int],
        relations: list[str],
        cues: dict[int, pb.Cue],
        operators: dict[int, pb.Operator],
    ) -> None:
        """Add to `cues` and `operators` the classes that a negative word gets from the rest of its clause."""
        listed = self._words.cues.of_word
        negative = [i for i, tag in enumerate(tags) if cues.get(i, listed(lemmas[i], tag)) == pb.CUE_NEGATION]
        negations = Negations(negative, heads, relations, tags)
        agreeing = {i for i in negative if self._operator(forms[i], lemmas[i], tags[i]) == pb.OPERATOR_ANY}
        operators.update(dict.fromkeys(negations.denying_alone(agreeing), pb.OPERATOR_UNSPECIFIED))
        further = [i for i, form in enumerate(forms) if form in self._words.after_negation and i not in cues]
        completing = set(negations.completing(further))
        for first, last in negations.restrictions(lemmas, self._words.restrictions):
            cues[first], operators[first], operators[last] = pb.CUE_UNSPECIFIED, pb.OPERATOR_EMPHASIS, pb.OPERATOR_EXACT
            relations[last] = "advmod"
            if relations[heads[last]] in ("ccomp", "advcl") and tags[heads[last]] == "NOUN":  # It was read as "that".
                relations[heads[last]] = "obj"
            completing = completing.difference(range(first, last))
        for word in completing:
            cues[word], operators[word] = pb.CUE_NEGATION, pb.OPERATOR_ANY
        # The model hangs what follows on such a word, as it would in a comparison.
        for token in (token for token, head in enumerate(heads) if head in completing):
            heads[token] = heads[heads[token]]

    def _lemma(self, form: str, lemma: str, tag: str) -> str:
        """Return the lemma, in which "non-toxic" is "nontoxic", as dictionaries list it."""
        lemma = self._words.lemma(form, lemma, tag)
        return lemma.replace("-", "") if "-" in lemma and self._affixed.fullmatch(form) else lemma

    def _operator(self, form: str, lemma: str, tag: str) -> pb.Operator:
        """Return the word's operator. Its form goes first, since "fewer" is no kind of "few"."""
        operators = self._words.operators
        return (
            pb.OPERATOR_UNSPECIFIED if tag == "PROPN" else operators.of_word(form, tag) or operators.of_word(lemma, tag)
        )

    def _asides(self, text: str, starts: Sequence[int], sentence: range) -> Iterator[int]:
        """Yield the tokens of a sentence that are about the text itself: all of a remark, or a phrase at an edge."""
        offset, stop = starts[sentence.start], starts[sentence.stop] if sentence.stop < len(starts) else len(text)
        wording = text[offset:stop]
        while match := self._aside.search(wording):
            first, last = (bisect.bisect_left(starts, offset + edge) for edge in match.span())
            yield from range(first, last)
            if match.start() or not match.end():
                wording = wording[: match.start()]
                break
            rest = wording[match.end() :].lstrip()
            offset, wording = offset + len(wording) - len(rest), rest
        if len(wording) <= MAX_REMARK_CHARACTERS and self._remark.fullmatch(_EDGES.sub("", wording)):
            yield from sentence

    def _read_quantities(
        self, text: str, tokens: Sequence[Token], tags: list[str], heads: list[int], relations: list[str]
    ) -> list[tuple[range, list[pb.Interval]]]:
        """Return the tokens and the readings of each quantity. One that shares a token with anything else is opaque."""
        starts = [token.idx for token in tokens]
        quantities: list[tuple[range, list[pb.Interval]]] = []
        for found in self._quantities.read(text):
            start = found.start + (text[found.start] == " ")
            span = range(bisect.bisect_right(starts, start) - 1, bisect.bisect_left(starts, found.end))
            if not span or _is_inside_a_word(found, tokens[span.start], tokens[span.stop - 1]):
                continue
            if self._settings.numbers_precede_nouns and _counts_the_next_word(found, span, tags, relations):
                attach_count(span, heads, relations)
                tags[span[-1]] = "NUM"
            nouns = [tokens[heads[index]] for index in span if relations[index] in ("nummod", "amod")]
            before = tokens[span.start - 1] if span.start else None
            usage = Usage(
                tags=tags[span.start : span.stop],
                counts=bool(nouns),
                counts_several=any(noun.i >= span.stop and "Number=Sing" not in noun.morph for noun in nouns),
                follows_name=before is not None and tags[before.i] == "PROPN" and not before.is_upper,
            )
            if not (readings := found.readings_given(usage)):
                continue
            is_shared = bool(quantities) and quantities[-1][0].stop > span.start
            if is_shared:
                span = range(quantities.pop()[0].start, span.stop)
            first, last = starts[span.start], starts[span.stop - 1] + len(tokens[span.stop - 1])
            unread = text[first:start] + text[found.end : last]
            if is_shared or (readings[0].dimension != "date" and _ALPHANUMERIC.search(unread)):
                readings = [labels.opaque(text[first:last])]
            quantities.append((span, readings))
        return quantities

    def _tag(self, token: Token) -> str:
        return next((tag for start, tag in self._settings.tags.items() if token.tag_.startswith(start)), token.pos_)

    def _names(self, doc: Doc, tags: list[str]) -> Iterator[tuple[int, int, str]]:
        for entity in doc.ents:
            inner = [i for i in range(entity.start, entity.end) if tags[i] not in _NOT_AT_THE_EDGE_OF_A_NAME]
            if inner and (kind := self._settings.entities.get(entity.label_)) and self._is_credible(doc, inner, tags):
                yield inner[0], inner[-1] + 1, kind

    def _is_credible(self, doc: Doc, name: list[int], tags: list[str]) -> bool:
        needed = self._settings.names_need
        if not needed or any(tags[index] == "PROPN" for index in name):
            return True
        capitals = [index for index in name if doc[index].text[0].isupper() and not doc[index].is_sent_start]
        return bool(capitals) and (needed == "tag or capital" or len(name) > 1)


def append(tree: pb.Tree, given: str, piece: Piece, part: pb.Tree) -> None:
    """Add `part`, which is the tree of `piece`, to the tree of the text `given`."""
    base = len(tree.tokens)
    tree.sentence_starts.extend(base + start for start in part.sentence_starts)
    for entity in part.entities:
        tree.entities.add(start=base + entity.start, end=base + entity.end, kind=entity.kind)
    for quantity in part.quantities:
        tree.quantities.add(start=base + quantity.start, end=base + quantity.end, readings=quantity.readings)
    tree.tokens.extend(part.tokens)
    for token in tree.tokens[base:]:
        first, last = token.start, token.end
        start, end = piece.starts[first], piece.ends[last - 1]
        token.start, token.end, token.head = start, end, base + token.head
        is_replaced = given[start] != piece.text[first] and (
            piece.text[first] == "-" or (not given[start].isalnum() and piece.text[first].isalpha())
        )
        if end - start != last - first or is_replaced:
            token.form = piece.text[first:last]


def _person(pronoun: Token) -> int:
    return next((person for person in (1, 2) if f"Person={person}" in pronoun.morph), 0)


def _counts_the_next_word(quantity: Found, span: range, tags: Sequence[str], relations: Sequence[str]) -> bool:
    is_number = not quantity.must_count or tags[span[-1]] == "NUM" or relations[span[-1]] == "nummod"
    is_count = quantity.readings[0].dimension == "count" and not quantity.otherwise
    return is_number and is_count and tags[span.stop : span.stop + 1] == ["NOUN"]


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
