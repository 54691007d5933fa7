"""Rewriting the hypothesis in the text's words, which gives the thesis's H'."""

import itertools
from collections.abc import Sequence

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import MAX_PLACES_TRIED
from lexmesh_services.align.senses import AMBIGUOUS_SCORE
from lexmesh_services.nlp.paths import DependencyPath, RuleMatch, apply_rule
from lexmesh_services.nlp.scope import is_downward
from lexmesh_services.nlp.terms import TermIndex
from lexmesh_services.nlp.tree import Tree

_KEEP_THE_MEANING = {Relation.SYNONYM, Relation.STANDS_FOR, Relation.ABBREVIATED_AS, Relation.IS}
_WITH_THE_PREDICATE = ("aux", "aux:pass", "cop", "compound:prt", "det")


def rewrite(hypothesis: Tree, expansions: Sequence[Expansion], text: Tree, index: TermIndex) -> str:
    """Replace each term that the text lacks by its best counterpart there, and apply the path rules."""
    words = hypothesis.words
    pieces = [word.form for word in words]
    gaps = [hypothesis.text[word.end : after.start] for word, after in itertools.pairwise(words)] + [""]
    changed: set[int] = set()
    rules: list[RuleMatch] = []
    for expansion in sorted(
        expansions, key=lambda item: (not item.fact.pattern, item.start - item.end, -item.fact.score)
    ):
        tokens, fact = range(expansion.start, expansion.end), expansion.fact
        if (
            (fact.score <= AMBIGUOUS_SCORE and not fact.pattern)
            or changed.intersection(tokens)
            or (not expansion.text_end and all(words[t].stop or index.places(words[t].key) for t in tokens))
        ):
            continue
        places = index.places(fold(fact.term if expansion.inverse else fact.value))
        spans = [span for spans in places.values() for span in spans][:MAX_PLACES_TRIED]
        if expansion.text_end:
            spans = [range(expansion.text_start, expansion.text_end)]
        if fact.pattern:
            applied = (apply_rule(fact, hypothesis, tokens.start, text, span.start) for span in spans)
            if not (usable := [rule for rule in applied if rule and _can_rewrite(hypothesis, text, rule)]):
                continue
            rules += usable
        elif (
            expansion.inverse
            or fact.relation in _KEEP_THE_MEANING
            or (fact.relation, fact.score) == (Relation.SIMILAR, 1)
        ):
            if not spans or (expansion.inverse and is_downward(text, text.head_of(spans[0]))):
                continue
            pieces[tokens.start : tokens.stop] = [""] * (len(tokens) - 1) + [text.quote(spans[0])]
            gaps[tokens.start : tokens.stop - 1] = [""] * (len(tokens) - 1)
        else:
            continue
        changed.update(tokens)
        if fact.pattern:
            changed.update(_heads(usable[0].source))

    moved: set[int] = set()
    for rule in rules:
        clause_tokens = _clause_tokens(hypothesis, rule.source)
        if moved.isdisjoint(clause_tokens):
            moved.update(clause_tokens)
            clause = _clause(hypothesis, pieces, gaps, text, rule)
            first, last = min(clause_tokens), max(clause_tokens)
            # Words that stood inside the clause, such as an adverb, now follow it.
            inside = [t for t in range(first, last) if t not in clause_tokens and pieces[t]]
            last_gap = gaps[last]
            for token in clause_tokens:
                pieces[token] = gaps[token] = ""
            pieces[first], gaps[first] = clause, _separator(hypothesis)
            gaps[max(inside, default=first)] = last_gap
    sentence = "".join(piece + gap for piece, gap in zip(pieces, gaps, strict=True))
    return sentence[:1].upper() + sentence[1:] if hypothesis.text[:1].isupper() else sentence


def _heads(path: DependencyPath) -> list[int]:
    return [path.predicate] if path.via is None else [path.predicate, path.via]


def _can_rewrite(hypothesis: Tree, text: Tree, rule: RuleMatch) -> bool:
    """Tell whether the rule can be applied to the wording without losing words.

    Borrowing the text's words keeps the meaning and the grammar only between two plainly stated clauses.
    """

    def is_plain(tree: Tree, path: DependencyPath) -> bool:
        word = tree.words[path.predicate]
        holds_fillers = {path.left, path.right} <= set(tree.subtree(path.predicate))
        is_clause = word.pos == "VERB" or bool(tree.dependents(path.predicate, "cop"))
        return is_clause and holds_fillers and not (word.negated or word.uncertain)

    via = rule.source.via
    loses_words = via is not None and not set(hypothesis.subtree(via)) <= _clause_tokens(hypothesis, rule.source)
    return is_plain(hypothesis, rule.source) and is_plain(text, rule.target) and not (rule.is_backwards or loses_words)


def _separator(tree: Tree) -> str:
    """Return the separator between words: a space, or nothing in a script such as Chinese."""
    return " " if any(word.end < after.start for word, after in itertools.pairwise(tree.words)) else ""


def _frame(tree: Tree, path: DependencyPath) -> list[int]:
    """Return the words of the path itself, with their auxiliaries, particles and articles."""
    return [token for head in _heads(path) for token in (head, *tree.dependents(head, *_WITH_THE_PREDICATE))]


def _other_objects(tree: Tree, path: DependencyPath) -> list[int]:
    """Return the predicate's objects that are not on the path: "a car" in "X sold a car to Y"."""
    return [token for token in tree.dependents(path.predicate, "obj") if token not in (path.via, path.left, path.right)]


def _clause_tokens(hypothesis: Tree, path: DependencyPath) -> set[int]:
    arguments = (path.left, path.right, *_other_objects(hypothesis, path))
    return set(_frame(hypothesis, path)).union(*map(hypothesis.subtree, arguments))


def _clause(hypothesis: Tree, pieces: list[str], gaps: list[str], text: Tree, rule: RuleMatch) -> str:
    """Return the text's predicate and prepositions around the hypothesis's arguments, in the text's order."""

    def phrase(head: int) -> str:
        tokens = [t for t in hypothesis.subtree(head) if t not in hypothesis.dependents(head, "case")]
        wording = "".join(pieces[token] + gaps[token] for token in tokens).strip()
        return (
            wording
            if tokens[0] or hypothesis.is_name(0) or hypothesis.words[0].keeps_its_capital
            else wording[:1].lower() + wording[1:]
        )

    borrowed = _frame(text, rule.target)
    borrowed += (case for _, counterpart in rule.fillers for case in text.dependents(counterpart, "case"))
    parts = [(token, text.words[token].form) for token in borrowed]
    parts += [(counterpart, phrase(argument)) for argument, counterpart in rule.fillers]
    place = next(iter(text.dependents(rule.target.predicate, "obj")), rule.target.predicate)
    parts += [(place, phrase(argument)) for argument in _other_objects(hypothesis, rule.source)]
    return _separator(hypothesis).join(wording for _, wording in sorted(parts, key=lambda part: part[0]))
