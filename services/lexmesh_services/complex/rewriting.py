"""The hypothesis in the text's words: H' in the thesis."""

import itertools
from collections.abc import Sequence

from lexmesh_dbs.keys import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.complex.expansion import MOST_PLACES_TRIED
from lexmesh_services.complex.paths import Application, apply_rule
from lexmesh_services.complex.terms import Index
from lexmesh_services.complex.tree import Tree

_KEEP_THE_MEANING = {Relation.SYNONYM, Relation.STANDS_FOR, Relation.ABBREVIATED_AS, Relation.IS}
_WITH_THE_PREDICATE = ("aux", "aux:pass", "cop", "compound:prt", "det")


def rewrite(hypothesis: Tree, expansions: Sequence[Expansion], text: Tree, index: Index) -> str:
    """Replace each term that the text lacks by its best counterpart there, and apply the path rules."""
    words = hypothesis.words
    pieces = [word.form for word in words]
    gaps = [hypothesis.text[word.end : after.start] for word, after in itertools.pairwise(words)] + [""]
    changed: set[int] = set()
    rules: list[Application] = []
    for expansion in sorted(expansions, key=lambda one: (one.start - one.end, not one.fact.pattern, -one.fact.score)):
        tokens, fact = range(expansion.start, expansion.end), expansion.fact
        if changed.intersection(tokens) or all(words[t].stop or index.places(words[t].key) for t in tokens):
            continue
        places = index.places(fold(fact.term if expansion.inverse else fact.value))
        spans = [span for spans in places.values() for span in spans][:MOST_PLACES_TRIED]
        if fact.pattern:
            rules += filter(None, (apply_rule(fact, hypothesis, tokens.start, text, span.start) for span in spans))
        elif (
            expansion.inverse
            or fact.relation in _KEEP_THE_MEANING
            or (fact.relation, fact.score) == (Relation.SIMILAR, 1)
        ):
            if not spans or (expansion.inverse and text.is_downward(text.head_of(spans[0]))):
                continue
            pieces[tokens.start : tokens.stop] = [""] * (len(tokens) - 1) + [text.quote(spans[0])]
            gaps[tokens.start : tokens.stop - 1] = [""] * (len(tokens) - 1)
        else:
            continue
        changed.update(tokens)

    moved: set[int] = set()
    for rule in rules:
        tokens_moved = _own_tokens(hypothesis, rule)
        if moved.isdisjoint(tokens_moved):
            moved.update(tokens_moved)
            clause = _clause(hypothesis, pieces, gaps, text, rule)
            last_gap = gaps[max(tokens_moved)]
            for token in tokens_moved:
                pieces[token] = gaps[token] = ""
            first = min(tokens_moved)
            is_whole = len(tokens_moved) == max(tokens_moved) - first + 1
            pieces[first], gaps[first] = clause, last_gap if is_whole else " "
    sentence = "".join(piece + gap for piece, gap in zip(pieces, gaps, strict=True))
    return sentence[:1].upper() + sentence[1:] if hypothesis.text[:1].isupper() else sentence


def _phrase(tree: Tree, filler: int, predicate: int) -> list[int]:
    """The filler with its modifiers, but not the predicate if that is one of them."""
    below = tree.subtree(filler)
    return sorted(set(below) - set(tree.subtree(predicate))) if predicate in below else below


def _own_tokens(hypothesis: Tree, rule: Application) -> set[int]:
    path = rule.source
    heads = [path.predicate] if path.via is None else [path.predicate, path.via]
    tokens = {
        *heads,
        *(token for head in heads for token in hypothesis.dependents(head, *_WITH_THE_PREDICATE)),
    }
    return tokens.union(*(_phrase(hypothesis, filler, path.predicate) for filler in (path.left, path.right)))


def _clause(hypothesis: Tree, pieces: list[str], gaps: list[str], text: Tree, rule: Application) -> str:
    """The text's predicate and prepositions around the hypothesis's arguments, in the text's order."""
    path = rule.target
    heads = [path.predicate] if path.via is None else [path.predicate, path.via]
    borrowed = [*heads, *(token for head in heads for token in text.dependents(head, *_WITH_THE_PREDICATE))]
    parts = {}
    for own, counterpart in rule.fillers:
        borrowed += text.dependents(counterpart, "case")
        tokens = [
            t for t in _phrase(hypothesis, own, rule.source.predicate) if t not in hypothesis.dependents(own, "case")
        ]
        phrase = "".join(pieces[token] + gaps[token] for token in tokens).strip()
        parts[counterpart] = phrase if hypothesis.is_name(tokens[0]) else phrase[:1].lower() + phrase[1:]
    parts.update({token: text.words[token].form for token in borrowed})
    return " ".join(parts[token] for token in sorted(parts))
