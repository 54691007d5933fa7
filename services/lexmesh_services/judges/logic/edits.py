"""The insertions, deletions and substitutions that turn a clause of the text into the claim."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.pipeline import Analysis
from lexmesh_services.judges.logic.lexical import Change, Link, links
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.clauses import SUBJECTS, enclosing_clause, is_past
from lexmesh_services.nlp.monotonicity import (
    DOWNWARD,
    UPWARD,
    Context,
    context,
    determiner_context,
    is_definite,
    is_nominal,
    outer_context,
)
from lexmesh_services.nlp.tree import NOUNS, Tree

_FUNCTIONS = ("det", "case", "mark", "cc", "aux", "aux:pass", "cop", "expl", "punct")
_BEFORE_A_NOUN = ("amod", "compound", "advmod", "nmod")
_MODIFIERS = (*_BEFORE_A_NOUN, "obl", "obl:npmod", "obl:tmod", "iobj", "acl", "acl:relcl", "advcl", "appos", "nummod")
_NEVER_DROPPED = (pb.CUE_NEGATION, pb.CUE_MODAL, pb.CUE_CONDITION, pb.CUE_PRIVATIVE, pb.CUE_SUPERLATIVE)
_AMOUNTS = (pb.OPERATOR_SOME, pb.OPERATOR_MANY, pb.OPERATOR_MOST)
_HARMLESS = (pb.OPERATOR_UNSPECIFIED, pb.OPERATOR_RESTRICTIVE, pb.OPERATOR_INDEPENDENT)


class Kind(Enum):
    """What an edit does to the text's clause."""

    INSERTION, DELETION, SUBSTITUTION = range(3)


class Edit(NamedTuple):
    """One difference between the clause and the claim."""

    kind: Kind
    stated: Sequence[int]  # The tokens that it takes from the text.
    claimed: Sequence[int]  # Those that it puts in the claim.
    change: Change | None  # None for two phrases that no fact links.
    head: int  # The word whose meaning it changes: in the hypothesis for an insertion, and otherwise in the text.
    context: Context  # Of that word.
    is_sure: bool
    fact: Fact | None = None


def find_edits(analysis: Analysis, clause: Sequence[int], claim: Sequence[int]) -> list[Edit] | None:
    """Return the edits from the text's tokens `clause` to the hypothesis's tokens `claim`.

    Return None unless they account for every word, and the two parses agree on the context of each word that stays.
    """
    text, hypothesis = analysis.text, analysis.hypothesis
    stated, claimed = content_words(text, clause), content_words(hypothesis, claim)
    matcher = difflib.SequenceMatcher(None, keys(text, stated), keys(hypothesis, claimed), autojunk=False)
    dropped, added, substitutions = set[int](), set[int](), list[Link]()
    same: list[tuple[int, int]] = []
    for opcode, text_start, text_stop, start, stop in matcher.get_opcodes():
        old, new = stated[text_start:text_stop], claimed[start:stop]
        if opcode == "equal":
            same += zip(old, new, strict=True)
            continue
        found = links(analysis, old, new)
        substitutions += found
        dropped.update(token for token in old if not any(token in link.stated for link in found))
        added.update(token for token in new if not any(token in link.claimed for link in found))

    deletions = list(_phrases(text, clause, dropped, Kind.DELETION))
    insertions = list(_phrases(hypothesis, claim, added, Kind.INSERTION))
    edits = [*deletions, *(_substitution(analysis, link) for link in substitutions), *insertions]
    rest = _skeleton(text, clause, [edit.stated for edit in edits], dropped)
    if rest is None or rest != _skeleton(hypothesis, claim, [edit.claimed for edit in edits], added):
        return None
    kept = ((old, new) for old, new in same if not text.words[old].stop)
    agree = (context(text, old).direction == context(hypothesis, new).direction for old, new in kept)
    return edits if all(agree) else None


def content_words(tree: Tree, tokens: Sequence[int]) -> list[int]:
    """Return the words among `tokens` that can be edited by themselves. A quantity counts as its head."""
    return [
        token
        for token in tokens
        if (
            tree.node_of[token] == token
            if token in tree.quantity_at
            else tree.words[token].relation not in (*_FUNCTIONS, "fixed") and not _is_idle(tree, token)
        )
    ]


def keys(tree: Tree, tokens: Sequence[int]) -> list[str]:
    """Return what must be equal for words to be the same: their spelling, with any contraction written out."""

    def key(token: int) -> str:
        word = tree.words[token]
        if quantity := tree.quantity_at.get(token):
            return "".join(tree.wording(quantity.tokens).casefold().split())
        if word.pos == "AUX" or word.cue == pb.CUE_NEGATION:
            return f"{word.key} {word.past}"
        return word.form.casefold() if word.relation != "case" else fold(word.form)

    return list(map(key, tokens))


def _is_idle(tree: Tree, token: int) -> bool:
    """Tell whether a word may come or go without changing what follows, as "a", "ever" and the "any" of "not any"."""
    word = tree.words[token]
    if word.pos in ("PUNCT", "SPACE") or word.aside or word.operator in (pb.OPERATOR_ARTICLE, pb.OPERATOR_EMPHASIS):
        return True
    if word.relation != "det":
        return False
    outside = determiner_context(tree, word.head)
    is_existential = word.operator == pb.OPERATOR_ANY and not outside.is_plain
    return is_existential or (word.operator == pb.OPERATOR_SOME and outside.direction >= 0)


def _skeleton(
    tree: Tree, tokens: Sequence[int], edited: Sequence[Sequence[int]], extra: Collection[int]
) -> list[str] | None:
    """Return the keys of the `tokens` that no edit touches, or None if one of the `extra` words is among them."""
    gone = {token for phrase in edited for token in phrase}
    if not gone.issuperset(extra):
        return None
    rest = [token for token in tokens if token not in gone and not _is_idle(tree, token)]

    def is_loose(token: int) -> bool:
        """An "and" or an "although" may be left over from a phrase that has gone."""
        word = tree.words[token]
        if word.relation == "cc" and word.cue != pb.CUE_NEGATION:
            seconds = (second for second in present if second > token and tree.words[second].relation == "conj")
            pairs = ((tree.words[second].head, second) for second in seconds)
            return not any(word.head in pair and pair[0] in present for pair in pairs)
        return word.operator == pb.OPERATOR_INDEPENDENT and tree.words[word.head].head not in present

    present = set(tokens).difference(token for phrase in edited for token in phrase if token in extra)
    return keys(tree, [token for token in rest if not is_loose(token)])


def _substitution(analysis: Analysis, link: Link) -> Edit:
    text, hypothesis = analysis.text, analysis.hypothesis

    def around(tree: Tree, tokens: range) -> Context:
        quantity = tree.quantity_at.get(tokens.start)
        if quantity and intervals.is_restrictive(tree, quantity):  # "Children under 5", however it was parsed.
            return context(tree, tokens.start - 1)
        return (determiner_context if link.is_whole_phrase else context)(tree, tree.head_of(tokens))

    head, before, after = text.head_of(link.stated), around(text, link.stated), around(hypothesis, link.claimed)
    is_sure = before.direction == after.direction and before.is_sure and after.is_sure
    return Edit(Kind.SUBSTITUTION, link.stated, link.claimed, link.change, head, before, is_sure, link.fact)


def _phrases(tree: Tree, tokens: Sequence[int], extra: Collection[int], kind: Kind) -> Iterator[Edit]:
    """Yield an edit for each modifier or conjunct that is made of `extra` words, which only this side has."""
    staying = set(content_words(tree, tokens)).difference(extra)
    staying.update(token for token in tokens if token in tree.quantity_at and tree.node_of[token] in staying)
    for top in sorted(extra):
        word = tree.words[top]
        if word.head != top and tree.node_of[word.head] != top and _hangs_on(tree, top, extra):
            continue
        phrase = [token for token in tree.subtree(top) if token in tokens]
        kept = [token for token in phrase if token in staying]
        if word.operator == pb.OPERATOR_MANY:
            yield _amount(tree, phrase, top, kind)
        elif second := next((token for token in kept if tree.words[token].relation == "conj"), None):
            yield _conjunct(tree, _first_conjunct(tree, top, second, staying), second, kind)
        elif word.relation == "conj" and not kept:
            yield _conjunct(tree, phrase, top, kind)
        elif not kept and word.relation in _MODIFIERS and _is_modifier(tree, top):
            yield _modifier(tree, phrase, top, kind)
        elif word.relation in _BEFORE_A_NOUN and phrase[-1] < word.head and _is_modifier(tree, top):
            # Parsers nest "clean drinking water" in any way.
            yield _modifier(tree, [token for token in phrase if token in extra], top, kind)


def _hangs_on(tree: Tree, token: int, extra: Collection[int]) -> bool:
    head = tree.words[token].head
    return head in extra or tree.node_of[head] in extra


def _amount(tree: Tree, phrase: Sequence[int], top: int, kind: Kind) -> Edit:
    """Return the edit of "much" or "a lot of", which narrows its noun even where the parse makes it the head."""
    own = [token for token in phrase if tree.words[token].operator == pb.OPERATOR_MANY]
    noun = next(iter(tree.dependents(top, "nmod")), tree.words[top].head)
    around = determiner_context(tree, top if noun > top and tree.words[noun].head == top else noun)
    return _edit(kind, own, Change.NARROWER, noun, around, is_sure=around.is_sure)


def _first_conjunct(tree: Tree, first: int, second: int, staying: Collection[int]) -> list[int]:
    """Return the tokens of a first conjunct, without those that the `second` shares: the "to" of "to Ann and Bob"."""
    taken = {tree.words[child].relation for child in tree.children[second]}
    phrase = [first]
    for child in tree.children[first]:
        relation, below = tree.words[child].relation, tree.subtree(child)
        is_shared = relation in _FUNCTIONS and relation not in taken
        if child < second and not is_shared and not any(token in staying for token in below):
            phrase += below
    return sorted(phrase)


def _is_modifier(tree: Tree, top: int) -> bool:
    """Tell whether a phrase only narrows its head, unlike "fake", "almost", "except Ann" or "if it rains"."""
    word = tree.words[top]
    links = [tree.words[token] for token in tree.dependents(top, "case", "mark")]
    is_idle_predicate = word.operator in (pb.OPERATOR_OPAQUE, pb.OPERATOR_REVERSING) and word.relation != "advmod"
    is_operator = word.cue in _NEVER_DROPPED or not (word.operator in _HARMLESS or is_idle_predicate)
    is_operator |= word.cue in (pb.CUE_DOUBTS, pb.CUE_DENIES) and word.pos not in NOUNS
    is_count = word.relation == "nummod"
    return not (is_operator or is_count) and all(
        link.operator in _HARMLESS and link.cue != pb.CUE_CONDITION for link in links
    )


def _modifier(tree: Tree, phrase: Sequence[int], top: int, kind: Kind) -> Edit:
    head = tree.words[top].head
    around, at_head = outer_context(tree, top), context(tree, head)
    is_sure = at_head.is_sure and around.is_sure and around.direction == at_head.direction
    if not at_head.is_plain:
        is_sure &= _restricts(tree, top, phrase) and not _takes_for_granted(tree, phrase, kind, at_head)
    if kind == Kind.INSERTION and not at_head.is_plain:
        is_sure &= not _may_change_the_subject(tree, top, at_head)
    return _edit(kind, phrase, Change.NARROWER, head, at_head, is_sure=is_sure)


def _restricts(tree: Tree, top: int, phrase: Sequence[int]) -> bool:
    """Tell whether a phrase stays under a negation, as a reason, a source or "of any kind" does not."""
    word, first = tree.words[top], tree.words[phrase[0]]
    is_idiom = any(tree.words[token].operator in (pb.OPERATOR_ANY, pb.OPERATOR_EXCEPT) for token in phrase)
    if is_idiom or word.relation in ("appos", "advcl"):
        return False
    if tree.dependents(top, "case", "mark") or word.relation in ("obl", "advmod"):
        is_one_word = len(phrase) == 1 and word.relation == "advmod"
        return is_one_word or (first.operator == pb.OPERATOR_RESTRICTIVE and word.pos != "VERB")
    return True


def _takes_for_granted(tree: Tree, phrase: Sequence[int], kind: Kind, around: Context) -> bool:
    """Tell whether a phrase points to something, which a negation leaves standing.

    "No deaths" does not give "no deaths in the 2019 trial", and "no weapons at the scene" is how people say "none".
    """
    if kind == Kind.DELETION:
        is_event = _is_denied(tree, around) and is_past(tree, enclosing_clause(tree, [tree.words[phrase[-1]].head]))
        is_known = any(token in tree.quantity_at or is_definite(tree, token) for token in phrase)
        return is_event and is_known and tree.words[phrase[0]].pos == "ADP"
    if any(token in tree.quantity_at or tree.words[token].past for token in phrase):
        return True
    nouns = [token for token in phrase if tree.words[token].relation not in ("amod", "compound", "punct")]
    definites = [noun for noun in nouns if is_definite(tree, noun)]
    is_described = any(tree.dependents(noun, "nmod:poss", "amod", "compound", "acl:relcl") for noun in definites)
    is_an_event = is_past(tree, enclosing_clause(tree, phrase[:1])) and not tree.words[phrase[0]].cue  # "for the theft"
    return bool(definites) and (is_described or is_an_event or any(map(tree.is_name, phrase)))


def _may_change_the_subject(tree: Tree, top: int, around: Context) -> bool:
    """Tell whether a modifier may bring in a case that the speaker never meant to cover.

    "All tickets" are not expired ones, "if you pay" is not paying late, and "at most 8 tablets" is not 8 in a year.
    """
    word = tree.words[top]
    if word.relation in _BEFORE_A_NOUN and top < word.head and is_nominal(tree, word.head):
        return word.pos == "VERB" or (word.pos == "ADJ" and "-" in tree.wording(tree.subtree(top)))
    measured = (word.head, *tree.dependents(word.head, "obj"))
    is_rate = any(token in tree.quantity_at or tree.dependents(token, "nummod") for token in measured)
    is_manner = word.relation == "advmod" and not is_nominal(tree, word.head)
    return is_rate or (is_manner and not _is_denied(tree, around))


def _conjunct(tree: Tree, phrase: Sequence[int], later: int, kind: Kind) -> Edit:
    """Return the edit of one of two conjuncts, of which `later` is the second."""
    first = tree.words[later].head
    chain = [token for token in tree.subtree(first) if tree.words[token].relation == "conj"]
    is_choice = any(tree.has_cue(token, pb.CUE_ALTERNATIVE) for token in (first, *chain))
    around = outer_context(tree, later)
    # "Not A and B" may deny each, and "we take cash or cards" offers each, though "five chose tea or milk" does not.
    if is_choice:
        is_ambiguous = around.direction == UPWARD and not _is_counted(tree, first)
    else:
        is_ambiguous = around.direction == DOWNWARD and (is_nominal(tree, first) or _is_denied(tree, around))
    is_sure = around.is_sure and not is_ambiguous
    change = Change.WIDER if is_choice else Change.NARROWER
    return _edit(kind, phrase, change, later if first in phrase else first, around, is_sure=is_sure)


def _is_denied(tree: Tree, around: Context) -> bool:
    return any(tree.words[effect.tokens.start].cue == pb.CUE_NEGATION for effect in around.effects)


def _is_counted(tree: Tree, token: int) -> bool:
    """Tell whether `token` stands in a clause that says of how many something is true."""
    clause = enclosing_clause(tree, [token])
    subjects = [part for subject in tree.dependents(clause, *SUBJECTS) for part in (subject, *tree.children[subject])]
    return not tree.words[clause].uncertain and any(
        part in tree.quantity_at or tree.words[part].operator in _AMOUNTS for part in subjects
    )


def _edit(kind: Kind, phrase: Sequence[int], if_added: Change, head: int, around: Context, *, is_sure: bool) -> Edit:
    if kind == Kind.INSERTION:
        return Edit(kind, (), phrase, if_added, head, around, is_sure)
    return Edit(kind, phrase, (), Change(-if_added), head, around, is_sure)
