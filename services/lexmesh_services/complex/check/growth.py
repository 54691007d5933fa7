"""Checking an answer that is still being written: which of its parts are final, and which have been judged."""

import hashlib

from lexmesh_protos.v1.parser_pb2 import BLOCK_CODE, BLOCK_HEADING, BLOCK_ITEM
from lexmesh_services.complex.check.answer import Answer
from lexmesh_services.complex.check.outcomes import trials
from lexmesh_services.complex.check.parts import AnswerPart
from lexmesh_services.nlp.claims import is_clause
from lexmesh_services.nlp.clauses import COLONS
from lexmesh_services.nlp.document.sentences import is_open

FINGERPRINT_BYTES = 12


def final_parts(answer: Answer) -> list[AnswerPart]:
    """Return the parts up to the first that may yet grow, gain a citation, or be read in another way."""
    parts, tree = answer.parts[:-1], answer.tree
    if not tree or not tree.words:
        return parts
    open_from = answer.parts[-1].characters.start

    # The sentence before a list or a command is its lead-in, or not, according to what comes.
    block = tree.blocks[-1]
    while block.kind in (BLOCK_ITEM, BLOCK_CODE):
        lead = len(tree.blocks) - 2 if block.kind == BLOCK_CODE else block.lead
        if lead < 0:
            break
        is_code, block = block.kind == BLOCK_CODE, tree.blocks[lead]
        if block.tokens and block.kind != BLOCK_HEADING:
            last = tree.words[block.tokens[-1]]
            open_from = min(open_from, last.start) if is_code or last.form not in COLONS else open_from
        if block.kind == BLOCK_CODE:
            break

    # With no stop between them, only the parser parts two sentences, and it may think again.
    if parts and is_open(answer.text[parts[-1].characters.start : parts[-1].characters.stop]):
        stop = parts[-1].characters.stop
        is_in_last_block = tree.blocks[-1].tokens and tree.words[tree.blocks[-1].tokens.start].start < stop
        open_from = min(open_from, stop - 1) if is_in_last_block and not parts[-1].citations else open_from

    # A phrase that opens the answer is read with the question, or not, according to whether a claim follows.
    claims = [part for part in answer.parts if part.statement]
    if len(claims) == 2:
        first = claims[0].characters
        if (tokens := tree.tokens_between(first.start, first.stop)) and not is_clause(tree, tokens):
            open_from = min(open_from, first.start)
    return [part for part in parts if part.characters.stop <= open_from]


def fingerprint(answer: Answer, part: AnswerPart) -> bytes:
    """Return a hash of all that the result for `part` depends on, the sources aside."""
    judged = [statement.SerializeToString() for statement in trials(answer, part)]
    known = (part.characters, part.cited, part.reason, judged, answer.tree and answer.tree.language)
    return hashlib.sha256(repr(known).encode()).digest()[:FINGERPRINT_BYTES]
