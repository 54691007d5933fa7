"""Sentences that lean on a removed one. Each is made to stand alone, or else goes too."""

import itertools
import re
from collections.abc import Iterator, Set

from lexmesh_protos.v1.entailment_pb2 import STATEMENT_REMARK
from lexmesh_services.complex.check.answer import Answer
from lexmesh_services.complex.check.citations import pack_pattern
from lexmesh_services.complex.check.parts import AnswerPart
from lexmesh_services.complex.check.repair.edits import Edit


def unleaned(answer: Answer, removed: Set[AnswerPart], *, may_add: bool) -> tuple[set[AnswerPart], list[Edit]]:
    """Return the parts that cannot stay without those `removed`, and the edits that let the others."""
    tie, anaphor = pack_pattern(answer.words.connective), pack_pattern(answer.words.anaphor)
    connective = re.compile(rf"[*_]{{0,3}}?(?P<words>([*_]{{0,3}}+){tie}[,，]?\2[,，]?\s*+)(?=\w)")
    lost, edits, last = set[AnswerPart](), list[Edit](), range(0)
    lost.update(_bare_replies(answer, removed))
    gone = [part.characters for part in removed]
    for part in (part for part in answer.parts if part.statement and not part.value):
        follows_gap, last = last in gone, part.characters
        if part in removed:
            continue
        start, pointer = part.characters.start, part.pointer
        opening = connective.match(answer.text, start, part.characters.stop) if follows_gap else None
        start = opening.end() if opening else start
        is_orphan = pointer and any(target in each for target in pointer.targets for each in gone)
        renaming = list(_renamed(answer, part, start)) if is_orphan and may_add else []
        is_pointing = follows_gap and re.search(anaphor, answer.text[start : part.characters.stop])
        if is_pointing or (is_orphan and not renaming):
            lost.add(part)
            gone.append(part.characters)
            continue
        edits += renaming
        if opening and renaming and renaming[0].characters.start == start:
            edits.append(Edit(range(*opening.span("words"))))
        elif opening:
            edits.append(Edit(range(opening.start("words"), start + 1), answer.text[start].upper()))
    return lost, edits


def _bare_replies(answer: Answer, removed: Set[AnswerPart]) -> Iterator[AnswerPart]:
    """Yield each yes or no that was not judged, for lack of its question, and that a removed sentence spelt out."""
    grammar = answer.words.questions
    reply = re.compile(rf"(?:^|[:：][*_]*+\s)[*_]*+(?:{grammar.yes or '(?!)'}|{grammar.no or '(?!)'})\W*+$")
    for part, following in itertools.pairwise(answer.parts):
        written = answer.text[part.characters.start : part.characters.stop].lower()
        is_unjudged = not part.statement or part.statement.kind == STATEMENT_REMARK
        yield from [part] if following in removed and is_unjudged and reply.search(written) else ()


def _renamed(answer: Answer, part: AnswerPart, start: int) -> Iterator[Edit]:
    """Yield the edit that puts a name in place of the pronoun of `part`, whose words begin at `start`, if one does."""
    assert part.pointer and answer.tree
    _, pronoun, name = part.pointer
    if pronoun and name and answer.text[pronoun.stop : pronoun.stop + 1] not in ("'", "’"):
        is_opening = pronoun.start == start or answer.text[pronoun.start].isupper()
        is_proper = any(word.keeps_its_capital and name.startswith(word.form) for word in answer.tree.words)
        first = name[0].upper() if is_opening else name[0] if is_proper else name[0].lower()
        yield Edit(pronoun, first + name[1:])
