"""Making a known term one node of its tree, whatever the parser made of its words.

A parser that meets "increased number of cells" may take it for a clause, and misread the whole sentence. So the
sentence is parsed again with one word in the term's place, and that parse is grafted onto the tokens as they are.
"""

from collections.abc import Collection, Mapping, Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp import roles
from lexmesh_services.nlp.tree import Tree, only

PLACEHOLDER = "Quorvex"  # No word of any language, so that a parser goes by its surroundings.
MAX_STRETCH_TOKENS = 300  # A longer sentence keeps its parse.

_PARSED = (
    "lemma",
    "pos",
    "relation",
    "stop",
    "cue",
    "operator",
    "plural",
    "negated",
    "uncertain",
    "participle",
    "past",
)


class Regrouping:
    """The terms of one tree that are to be single nodes, with the sentences to parse again for that."""

    def __init__(self, tree: Tree, terms: Collection[range], masked: Collection[range]) -> None:
        """Those of `terms` that are `masked` are hidden from the parser. No two terms may overlap."""
        self._tree, self._terms = tree, terms
        # A parser reads "a toy Quorvex" as a toy with a name, and the term would lose a modifier that it cannot drop.
        masked = [term for term in masked if not term.start or tree.words[term.start - 1].cue != pb.CUE_PRIVATIVE]
        self._stretches = [_units(stretch, masked) for stretch in _stretches(tree, masked)]
        self._masked = set(masked)

    def wordings(self) -> list[str]:
        """Return the texts to parse."""
        return [self._wording(units) for units in self._stretches]

    def apply(self, original: pb.Tree, parses: Mapping[str, pb.Tree]) -> pb.Tree:
        """Return a copy of `original`, the tree's message, with each term as one node. `parses` has the wordings'."""
        message = pb.Tree()
        message.CopyFrom(original)
        grafted: set[range] = set()
        for units in self._stretches:
            parse = parses[self._wording(units)]
            if [word.form for word in Tree.read(parse).words] == list(map(self._form, units)):
                self._graft(message, units, parse)
                grafted.update(units)
        for term in self._terms:
            if term not in grafted:
                _collapse(message, term, min(term, key=lambda token: _depth(message, token)), self._tree)
        covered = {token: term for term in self._terms for token in term}
        quantities = [part for part in original.quantities if covered.keys().isdisjoint(range(part.start, part.end))]
        entities = [
            part
            for part in original.entities
            if all(_is_within(covered.get(token, only(token)), part) for token in (part.start, part.end - 1))
        ]
        del message.quantities[:], message.entities[:], message.edges[:]
        message.quantities.extend(quantities)
        message.entities.extend(entities)
        for head, role, dependent in roles.edges(Tree.read(message)):
            message.edges.add(head=head, role=role, dependent=dependent)
        return message

    def _form(self, unit: range) -> str:
        return PLACEHOLDER if unit in self._masked else self._tree.words[unit.start].form

    def _wording(self, units: Sequence[range]) -> str:
        words = self._tree.words
        return "".join(self._form(unit) + ("" if words[unit[-1]].joined else " ") for unit in units).strip()

    def _graft(self, message: pb.Tree, units: Sequence[range], parse: pb.Tree) -> None:
        words = self._tree.words
        heads = [max(unit, key=lambda token: (words[token].form[0].isalnum(), token)) for unit in units]
        for unit, head, parsed in zip(units, heads, parse.tokens, strict=True):
            token, word = message.tokens[head], words[head]
            for name in _PARSED:
                setattr(token, name, getattr(parsed, name))
            token.head = heads[parsed.head]
            if unit in self._masked:
                token.lemma, token.plural = word.lemma, word.plural
                token.pos = "PROPN" if word.pos == "PROPN" and self._tree.is_name(head) else "NOUN"
                for inner in unit:
                    message.tokens[inner].head = token.head if inner == head else head
                _collapse(message, unit, head, self._tree)
        stretch = range(units[0].start, units[-1].stop)
        starts = {start for start in message.sentence_starts if start not in stretch}
        message.sentence_starts[:] = sorted(starts | {units[start].start for start in parse.sentence_starts})


def _stretches(tree: Tree, terms: Collection[range]) -> list[range]:
    """Return the runs of sentences that hold `terms`, across any break that the parser made with no punctuation."""
    stretches = (passage for passage in tree.passages if len(passage) <= MAX_STRETCH_TOKENS)
    return [stretch for stretch in stretches if any(term.start in stretch for term in terms)]


def _units(stretch: range, terms: Collection[range]) -> list[range]:
    """Split `stretch` into its terms and its other tokens."""
    term_at = {token: term for term in terms for token in term}
    return list(dict.fromkeys(term_at.get(token, only(token)) for token in stretch))


def _depth(message: pb.Tree, token: int) -> int:
    depth = 0
    while (head := message.tokens[token].head) != token:
        token, depth = head, depth + 1
    return depth


def _collapse(message: pb.Tree, term: range, head: int, tree: Tree) -> None:
    """Hang the words of `term`, and their dependents, on its `head`, which alone counts from now on."""
    message.tokens[head].stop, message.tokens[head].cue = False, pb.CUE_UNSPECIFIED
    for index in term:
        message.tokens[index].operator = pb.OPERATOR_UNSPECIFIED
    if len(term) == 1:
        return
    message.tokens[head].lemma = tree.wording(term)
    sentences = tree.sentences_in(term)
    for index in range(tree.sentences[sentences.start].start, tree.sentences[sentences[-1]].stop):
        token = message.tokens[index]
        if index in term and index != head:
            token.head, token.relation, token.pos, token.stop = head, "fixed", "X", True
            token.cue, token.negated, token.uncertain = pb.CUE_UNSPECIFIED, False, False
        elif index != head and token.head in term:
            token.head = head


def _is_within(term: range, entity: pb.Entity) -> bool:
    return entity.start <= term.start and term.stop <= entity.end
