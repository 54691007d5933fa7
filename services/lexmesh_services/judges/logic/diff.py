"""Finding the insertions, deletions and substitutions that turn a clause of the text into the claim."""

import difflib
from collections.abc import Sequence

from lexmesh_services.align.pipeline import Analysis
from lexmesh_services.judges.logic.edit import Edit, Kind
from lexmesh_services.judges.logic.lexical import Link, links
from lexmesh_services.judges.logic.phrases import extra_phrases
from lexmesh_services.judges.logic.tokens import content_words, keys, skeleton
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.scope import context, determiner_context
from lexmesh_services.nlp.scope.effects import Context
from lexmesh_services.nlp.tree import Tree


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

    deletions = list(extra_phrases(text, clause, dropped, Kind.DELETION))
    insertions = list(extra_phrases(hypothesis, claim, added, Kind.INSERTION))
    edits = [*deletions, *(_substitution(analysis, link) for link in substitutions), *insertions]
    rest = skeleton(text, clause, [edit.stated for edit in edits], dropped)
    if rest is None or rest != skeleton(hypothesis, claim, [edit.claimed for edit in edits], added):
        return None
    kept = ((old, new) for old, new in same if not text.words[old].stop)
    agree = (context(text, old).direction == context(hypothesis, new).direction for old, new in kept)
    return edits if all(agree) else None


def _substitution(analysis: Analysis, link: Link) -> Edit:
    text, hypothesis = analysis.text, analysis.hypothesis

    def around(tree: Tree, tokens: range) -> Context:
        quantity = tree.quantity_at.get(tokens.start)
        if quantity and intervals.is_restrictive(tree, quantity):  # "Children under 5", however it was parsed.
            return context(tree, tokens.start - 1)
        return (determiner_context if link.is_whole_phrase else context)(tree, tree.head_of(tokens))

    head, before, after = text.head_of(link.stated), around(text, link.stated), around(hypothesis, link.claimed)
    is_sure = before.direction == after.direction and before.is_sure and after.is_sure and not link.is_guessed
    return Edit(Kind.SUBSTITUTION, link.stated, link.claimed, link.change, head, before, is_sure, link.fact)
