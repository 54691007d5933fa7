"""Natural logic for the hybrid judge. The model knows the words, and the prover what "no" and "every" do to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexmesh_protos.v1.entailment_pb2 import ENTAILMENT, UNKNOWN
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.opinions import Opinions, Question
from lexmesh_services.judges.hybrid.proofs.proof import Proof
from lexmesh_services.judges.hybrid.proofs.terms import MIN_TERM_SCORE
from lexmesh_services.judges.logic import wording
from lexmesh_services.judges.logic.edit import Change, Edit, Kind
from lexmesh_services.judges.logic.prover import LOGIC, Derivation, derive, is_safe
from lexmesh_services.nlp.terms import adjectives
from lexmesh_services.nlp.tree import NOUNS, Tree

PHRASE = "{phrase}"

_PRENOMINAL = ("amod", "compound")


def find_derivation(case: Case) -> Derivation | None:
    """Return a derivation that may know better than the model."""
    derivation = derive(case)
    if derivation is None or not all(edit.is_sure for edit in derivation.edits):
        return None
    if any(_is_doubtful_import(derivation, edit) for edit in derivation.edits):
        return None
    return derivation if any(map(_misleads_models, derivation.edits)) else None


def comparisons(derivation: Derivation | None, example: str) -> list[Question]:
    """Return the questions that tell how the two noun phrases of each edit relate.

    Each phrase is put into the sentence `example`, where nothing reverses it. So the model supplies the links that no
    resource has, and vetoes "no lions, so no sea lions".
    """
    return [each for edit in derivation.edits for each in _questions(derivation, edit, example)] if derivation else []


def prove(proposed: Derivation | None, example: str, opinions: Opinions) -> Iterator[Proof]:
    """Yield the proof that is left of a derivation once the model has compared its phrases."""
    if proposed is None:
        return
    derivation = replace(proposed, edits=[_checked(proposed, edit, example, opinions) for edit in proposed.edits])
    if derivation.label:
        text, claim = derivation.case.text, range(len(derivation.case.hypothesis.words))
        replacements = {claim: wording.sentence(text, derivation.clause)}
        proof = Proof(LOGIC, derivation.label, wording.explain(derivation), replacements, derivation.facts)
        # A contradiction stands, since the model may have seen an exception. But models take any two numbers to clash.
        is_arithmetic = all(
            edit.kind == Kind.SUBSTITUTION and edit.head in text.quantity_at for edit in derivation.edits
        )
        yield proof if is_arithmetic else proof._replace(answers=[ENTAILMENT, UNKNOWN])


def _questions(derivation: Derivation, edit: Edit, example: str) -> list[Question]:
    """Return whether the text's phrase entails the claim's, and the reverse, or nothing if there is no need to ask."""
    phrases = _noun_phrases(derivation, edit)
    if not (phrases and example and (edit.kind == Kind.SUBSTITUTION or is_safe(edit))):
        return []
    stated, claimed = (example.replace(PHRASE, phrase) for phrase in phrases)
    return [(stated, claimed), (claimed, stated)]


def _checked(derivation: Derivation, edit: Edit, example: str, opinions: Opinions) -> Edit:
    """Return `edit` with the change that the model finds, or with none if the model does not bear it out."""
    if not (questions := _questions(derivation, edit, example)):
        is_unchecked = edit.kind == Kind.INSERTION and is_safe(edit) and _noun_phrases(derivation, edit)
        return edit._replace(change=None) if is_unchecked else edit
    is_wider, is_narrower = (opinions[question].label == ENTAILMENT for question in questions)
    if edit.change is None:
        return edit if is_wider == is_narrower else edit._replace(change=Change.WIDER if is_wider else Change.NARROWER)
    return edit if (is_wider if edit.change == Change.WIDER else is_narrower) else edit._replace(change=None)


def _is_doubtful_import(derivation: Derivation, edit: Edit) -> bool:
    """Tell whether a lab's link would need the model's check, which cannot compare terms that it does not know."""
    if not (edit.fact and edit.fact.imported):
        return False
    return edit.fact.score < MIN_TERM_SCORE or (edit.change != Change.SAME and bool(_kept_adjectives(derivation, edit)))


def _misleads_models(edit: Edit) -> bool:
    """Tell whether an edit is under an operator or is one of "or". Any other the model reads better than a rule."""
    if (edit.kind, edit.change) == (Kind.INSERTION, Change.WIDER):
        return is_safe(edit)  # If a model accepts "no clue or idea" for "no clue", it has seen a synonym.
    return (edit.kind, edit.change) == (Kind.DELETION, Change.NARROWER) or not edit.context.is_plain


def _noun_phrases(derivation: Derivation, edit: Edit) -> tuple[str, str] | None:
    """Return the text's and the claim's noun phrase, if `edit` changes a noun or a word before one, and is no lab's."""
    text, hypothesis = derivation.case.text, derivation.case.hypothesis
    if edit.kind != Kind.SUBSTITUTION:
        tree, tokens = (hypothesis, edit.claimed) if edit.kind == Kind.INSERTION else (text, edit.stated)
        if tree.words[edit.head].pos not in NOUNS or tree.words[tokens[-1]].relation not in _PRENOMINAL:
            return None
        phrases = (tree.words[edit.head].form, wording.phrase(tree, [*tokens, edit.head]))
        return phrases if edit.kind == Kind.INSERTION else (phrases[1], phrases[0])
    if (edit.fact and (edit.fact.imported or edit.change == Change.SAME)) or text.words[edit.head].pos == "PROPN":
        return None
    stated, claimed = _with_noun(text, edit.stated), _with_noun(hypothesis, edit.claimed)
    if not (stated and claimed) or edit.head in text.quantity_at:
        return None
    kept = wording.phrase(text, tokens) + " " if (tokens := _kept_adjectives(derivation, edit)) else ""
    return kept + stated, kept + claimed


def _kept_adjectives(derivation: Derivation, edit: Edit) -> list[int]:
    """Return the text's adjectives before the noun that `edit` replaces, if the claim has them too."""
    edited = {token for each in derivation.edits for token in each.stated}
    return [token for token in adjectives(derivation.case.text, edit.head) if token < edit.head and token not in edited]


def _with_noun(tree: Tree, tokens: Sequence[int]) -> str:
    """Return a noun phrase, with its noun if `tokens` only stand before one, or "" for any other phrase."""
    last = tree.words[tokens[-1]]
    whole = [*tokens, last.head] if last.relation in _PRENOMINAL else tokens
    return wording.phrase(tree, whole) if tree.words[whole[-1]].pos in NOUNS else ""
