"""Whether a text and a claim are about the same thing.

Models call two unrelated sentences a contradiction, and accept a famous fact whatever the text.
"""

from collections.abc import Collection

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import CUE_INDEFINITE, CUE_NEGATION, CUE_UNIVERSAL
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.nlp.tree import POSSESSOR, Tree

MIN_SHARED = 0.75  # Of the claim's words, for it to be about the same thing.
MIN_SHARED_IN_A_SHORT_TEXT, MIN_SHARED_IN_A_LONG_TEXT = 0.3, 0.5
MIN_FACT_WORDS, MAX_SHARED_BY_CHANCE = 3, 0.25


def is_plainly_related(case: Case, passage: Collection[int]) -> bool:
    """Tell whether the words alone show that `passage` and the claim are about one thing.

    "A man" need not be the man of the text, so the rest must agree. Nor is "the bus" the ferry.
    """
    subject, is_whole_text = _subject(case), len(passage) == len(case.text.sentences)
    if subject and is_whole_text and _is_identified(case, subject):
        return True
    if subject and _is_said_of_all(case, subject):
        return all(mapped.target is not None for mapped in case.mapped if mapped.node > subject.node)
    is_anyone = subject is not None and not _is_definite(case, subject)
    if is_whole_text and not (is_anyone or _tells_of_anyone(case.text) or _has_other_subject(case)):
        return _shared_part(case, passage) >= MIN_SHARED_IN_A_SHORT_TEXT
    is_same_subject = subject is None or _is_spoken_of(case, subject, passage)
    return is_same_subject and _shared_part(case, passage) >= (1 if is_anyone else MIN_SHARED)


def may_be_related(case: Case, passage: Collection[int]) -> bool:
    """Tell whether it is worth asking the model. In a long text, some sentence always seems to clash with a claim."""
    is_whole_text = len(passage) == len(case.text.sentences)
    return (is_whole_text or _shared_part(case, passage) >= MIN_SHARED_IN_A_LONG_TEXT) and not _has_other_subject(case)


def is_known_from_elsewhere(case: Case) -> bool:
    """Tell whether the text has none of the names in a claim and hardly a word of it: "The Titanic sank in 1912"."""
    found = [mapped for mapped in case.mapped if mapped.is_supported and mapped.match != pb.MATCH_SIMILAR]
    names = [mapped for mapped in case.mapped if mapped.word.pos == "PROPN" and case.hypothesis.is_name(mapped.node)]
    is_foreign = bool(names) and not any(mapped.is_supported for mapped in names)
    return is_foreign and len(case.mapped) >= MIN_FACT_WORDS and len(found) <= MAX_SHARED_BY_CHANCE * len(case.mapped)


def _has_other_subject(case: Case) -> bool:
    """Tell whether the claim says of one named thing just what the text says of another, but for a quantity."""
    subject = _subject(case)
    others = [mapped for mapped in case.mapped if mapped is not subject]
    if subject is None or subject.match in (pb.MATCH_SAME, pb.MATCH_SPELLING) or not case.is_close:
        return False
    is_replaced = subject.target is None or subject.match == pb.MATCH_SIMILAR
    clashes = [mapped for mapped in others if not mapped.is_supported]
    return is_replaced and len(clashes) == 1 and clashes[0].node in case.hypothesis.quantity_at


def _shared_part(case: Case, passage: Collection[int]) -> float:
    """Return the share of the claim's words that `passage` speaks of, for or against."""
    return sum(_is_spoken_of(case, mapped, passage) for mapped in case.mapped) / max(len(case.mapped), 1)


def _is_spoken_of(case: Case, mapped: Mapped, passage: Collection[int]) -> bool:
    is_linked = mapped.target is not None and mapped.match != pb.MATCH_SIMILAR
    return is_linked and case.text.sentence_of(case.target_of[mapped.node]) in passage


def _subject(case: Case) -> Mapped | None:
    """Return the word that the claim's main clause is about."""
    subjects = (mapped for mapped in case.mapped if mapped.word.relation.startswith("nsubj"))
    return next((mapped for mapped in subjects if case.hypothesis.words[mapped.word.head].relation == "root"), None)


def _is_definite(case: Case, subject: Mapped) -> bool:
    tree, noun = case.hypothesis, subject.node
    is_counted = tree.dependents(noun, "nummod") and not tree.dependents(noun, "det")
    return not (is_counted or tree.has_cue(noun, CUE_INDEFINITE) or tree.dependents(subject.word.head, "expl"))


def _tells_of_anyone(text: Tree) -> bool:
    """Tell whether a text has an indefinite subject. What "a man" does rules out little about anyone else."""
    subjects = (token for token, word in enumerate(text.words) if word.relation.startswith("nsubj"))
    return any(text.has_cue(subject, CUE_INDEFINITE) or text.dependents(subject, "nummod") for subject in subjects)


def _is_identified(case: Case, subject: Mapped) -> bool:
    """Tell whether the subject is definite, and the text has it or its owner."""
    nodes = (subject.node, *case.hypothesis.fillers(subject.node, POSSESSOR))
    named = (case.at[node] for node in nodes if node in case.at)
    return _is_definite(case, subject) and any(mapped.match == pb.MATCH_SAME for mapped in named)


def _is_said_of_all(case: Case, subject: Mapped) -> bool:
    """Tell whether the text has the claim's verb with a subject such as "nobody" or "everyone"."""
    text, verb = case.text, case.target_of.get(subject.word.head)
    subjects = text.dependents(verb, "nsubj", "nsubj:pass") if verb is not None else ()
    return any(text.words[token].cue in (CUE_NEGATION, CUE_UNIVERSAL) for token in subjects)
